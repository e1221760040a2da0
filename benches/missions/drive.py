"""A kinematic robot with a laser, which drives missions as Nav2 tells it to."""

import cmath
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import hall
import nav2_stack
import numpy as np
import rclpy
import ros_messages
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Twist
from hall import Mission, Robot
from nav2_msgs.action import NavigateToPose
from nav2_msgs.srv import ClearEntireCostmap
from nav2_stack import Setup
from nav_msgs.msg import Odometry
from nav_msgs.msg import Path as PathMessage
from peer import LATCHED, RVIZ, Peer
from rclpy.action import ActionClient
from rclpy.serialization import deserialize_message
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

TICK = 0.05
RAYS = np.linspace(-math.pi, math.pi, 360)
ACCELERATION, TURN_ACCELERATION = 2.5, 3.2
# The base stops when its commands do.
COMMAND_TIMEOUT = 0.5
TIME_LIMIT = 60.0
COSTMAPS = ("local_costmap", "global_costmap")
# Nav2 accepts a goal within 0.25 m, and the robot may then still turn on the spot.
ARRIVED_WITHIN = 0.35


@dataclass
class Drive:
    seed: int
    began: float
    has_arrived: bool = False
    recoveries: int = 0
    seconds: float = 0
    clearance: float = math.inf
    # Rows of seconds, x, y and yaw; and each plan's poses.
    track: list[list[float]] = field(default_factory=list)
    plans: list[list[list[float]]] = field(default_factory=list)


class Base:
    """The robot in the true world. Its odometry is perfect, and nothing stops it at a contact."""

    def __init__(self, peer: Peer, robot: Robot) -> None:
        self.peer, self.robot, self.outline = peer, robot, robot.outline()
        self.walls = self.boxes = hall.walls(robot.door)
        self.crate: complex | None = None
        self.place, self.yaw, self.speed, self.turn = 3 + 3j, 0.0, 0.0, 0.0
        self.command, self.commanded, self.moved, self.ticks = Twist(), 0.0, time.time(), 0
        self.drive = Drive(0, self.moved)
        peer.node.create_subscription(Twist, "cmd_vel", self.obey, 1)
        peer.node.create_timer(TICK, self.tick)

    def obey(self, command: Twist) -> None:
        self.move()
        self.command, self.commanded = command, self.moved

    def move(self) -> None:
        now = time.time()
        seconds, self.moved = min(now - self.moved, COMMAND_TIMEOUT), now
        wanted = self.command if now - self.commanded < COMMAND_TIMEOUT else Twist()

        def toward(value: float, target: float, rate: float) -> float:
            return value + max(-rate * seconds, min(rate * seconds, target - value))

        self.speed = toward(self.speed, wanted.linear.x, ACCELERATION)
        self.turn = toward(self.turn, wanted.angular.z, TURN_ACCELERATION)
        if self.robot.turning_radius:
            most = abs(self.speed) / nav2_stack.tightest_turn(self.robot)
            self.turn = max(-most, min(most, self.turn))
        self.place += cmath.rect(self.speed * seconds, self.yaw + self.turn * seconds / 2)
        self.yaw += self.turn * seconds

    def tick(self) -> None:
        self.move()
        self.ticks += 1
        x, y, now = self.place.real, self.place.imag, self.moved
        if self.crate is not None and abs(self.crate - self.place) < hall.CRATE_SURPRISE:
            self.boxes, self.crate = np.vstack([self.walls, hall.box_around(self.crate, hall.CRATE_SIDE)]), None
        body = self.place + self.outline * cmath.rect(1, self.yaw)
        self.drive.clearance = min(self.drive.clearance, hall.clearance(self.boxes, body))
        self.drive.track.append([now - self.drive.began, x, y, self.yaw])

        frames = [ros_messages.transform("odom", "base_link", x, y, self.yaw, now)]
        self.peer.send("tf", TFMessage(transforms=frames), listeners=0)
        odometry = Odometry(header=frames[0].header, child_frame_id="base_link")
        odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = self.speed, self.turn
        self.peer.send("odom", odometry, listeners=0)
        if self.ticks % 4 == 0:
            readings = hall.ranges(self.boxes, self.place, RAYS + self.yaw).clip(max=9.9)
            self.peer.send("scan", ros_messages.scan(readings.tolist(), "laser", now), listeners=0)

    def begin(self, mission: Mission) -> None:
        x, y, self.yaw = mission.start
        self.place, self.speed, self.turn, self.command = complex(x, y), 0.0, 0.0, Twist()
        self.boxes, self.crate = self.walls, mission.crate


def drive_mission(base: Base, navigator: Any, plans: list[bytes], seed: int) -> Drive:
    peer, mission = base.peer, hall.draw_mission(base.robot, seed)
    base.begin(mission)
    peer.spin(0.5)
    for costmap in COSTMAPS:
        peer.call(ClearEntireCostmap, f"{costmap}/clear_entirely_{costmap}")
    peer.spin(1.2)
    plans.clear()
    drive = base.drive = Drive(seed, time.time())

    def note(message: Any) -> None:
        drive.recoveries = max(drive.recoveries, message.feedback.number_of_recoveries)

    sent = navigator.send_goal_async(NavigateToPose.Goal(pose=ros_messages.pose(*mission.goal)), note)
    handle = peer.wait_for(sent.result, "the navigator to take the goal")
    result = handle.get_result_async()
    peer.wait_for(lambda: result.done() or time.time() - drive.began > TIME_LIMIT, patience=2 * TIME_LIMIT)
    drive.seconds = time.time() - drive.began
    if not result.done():
        handle.cancel_goal_async()
    is_success = peer.wait_for(result.result, "the navigator's result").status == GoalStatus.STATUS_SUCCEEDED
    drive.has_arrived = is_success and abs(base.place - complex(*mission.goal[:2])) < ARRIVED_WITHIN
    base.drive = Drive(seed, time.time())
    # Decoding is slow, so only the first plan is kept of a drive without trouble.
    for raw in plans[: 1 if drive.has_arrived and not drive.recoveries else 30]:
        poses = deserialize_message(raw, PathMessage).poses
        drive.plans.append([[each.pose.position.x, each.pose.position.y, ros_messages.yaw_of(each)] for each in poses])
    return drive


def drive_missions(setup: Setup, seeds: list[int], folder: Path) -> Iterator[Drive]:
    rclpy.init()
    with nav2_stack.running(setup, folder), Peer(f"/{setup}", raw_paths=True) as peer:
        base = Base(peer, hall.ROBOTS[setup.robot])
        laser = ros_messages.transform("base_link", "laser")
        laser.transform.translation.z = 0.2
        peer.send_static_tf(ros_messages.transform("map", "odom"), laser)
        peer.send("map", ros_messages.grid(hall.occupancy(base.walls), hall.RESOLUTION), LATCHED, listeners=0)
        plans = peer.record(PathMessage, "plan", RVIZ, raw=True)
        navigator = ActionClient(peer.node, NavigateToPose, "navigate_to_pose")
        # Smac Hybrid takes a while to fill its tables, and the manager answers only once all are up.
        peer.wait_for(navigator.server_is_ready, f"Nav2 to start; see {folder}/log", patience=300)

        def is_active() -> bool:
            # DDS may lose the reply to a new client, so each try is a request of its own.
            reply = peer.client(Trigger, "lifecycle_manager/is_active").call_async(Trigger.Request())
            peer.spin(1)
            return bool(reply.done() and reply.result().success)

        peer.wait_for(is_active, f"Nav2 to become active; see {folder}/log", patience=300)
        for costmap in COSTMAPS:
            peer.client(ClearEntireCostmap, f"{costmap}/clear_entirely_{costmap}")
        peer.spin(1)
        for seed in seeds:
            yield drive_mission(base, navigator, plans, seed)
