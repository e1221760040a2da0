"""Sends the simulated robot to a goal, drops a crate on its route, and judges the drive by Gazebo's true poses."""

import argparse
import math
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
import ros_messages
from gz import transport
from gz.msgs import boolean_pb2, entity_factory_pb2, physics_pb2, pose_v_pb2
from map_msgs.msg import OccupancyGridUpdate
from nav_msgs.msg import OccupancyGrid
from node_process import ROOT
from peer import Peer
from PIL import Image, ImageDraw
from obstacles import Obstacle, Point, clearance, read_obstacles

WORLD = "/world/gridway"
WALLS = read_obstacles(ROOT / "sim/models/office/model.sdf")
BODY_RADIUS = read_obstacles(ROOT / "sim/models/robot/model.sdf")[0].radius
CRATE_SIDE = 0.6
ARRIVAL_DISTANCE = 0.1


def require(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {failure}")


def call(service: str, request: Any) -> bool:
    answered, reply = transport.Node().request(
        f"{WORLD}/{service}", request, type(request), boolean_pb2.Boolean, 20_000
    )
    return bool(answered and reply.data)


class World:
    """Gazebo, reached without ROS or the bridge."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.track: list[Point] = []
        self.crate: Point | None = None
        # A request holds Python's lock, which a subscription needs on the very thread that would bring the reply.
        self.caller = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self.node = transport.Node()
        self.node.subscribe(pose_v_pb2.Pose_V, f"{WORLD}/pose/info", self._on_poses)

    def _on_poses(self, message: Any) -> None:
        self.seconds = message.header.stamp.sec + message.header.stamp.nsec / 1e9
        for pose in message.pose:
            if pose.name == "robot":
                self.track.append((pose.position.x, pose.position.y))
            elif pose.name == "crate":
                self.crate = (pose.position.x, pose.position.y)

    def _ask(self, service: str, request: Any) -> None:
        require(self.caller.submit(call, service, request).result(), f"Gazebo did not accept {service}")

    def set_speed(self, speed: float) -> None:
        # The request sets every field, so gravity would be switched off if it were left out.
        self._ask("set_physics", physics_pb2.Physics(real_time_factor=speed, max_step_size=0.01, gravity={"z": -9.8}))

    def drop_crate(self, at: Point) -> None:
        shape = f"<geometry><box><size>{CRATE_SIDE} {CRATE_SIDE} {CRATE_SIDE}</size></box></geometry>"
        link = f'<link name="box"><collision name="box">{shape}</collision><visual name="look">{shape}</visual></link>'
        pose = f"<pose>{at[0]} {at[1]} {CRATE_SIDE / 2} 0 0 0</pose>"
        sdf = f'<sdf version="1.8"><model name="crate"><static>true</static>{pose}{link}</model></sdf>'
        self._ask("create", entity_factory_pb2.EntityFactory(sdf=sdf))

    def close(self) -> None:
        self.caller.shutdown()
        self.node.unsubscribe(f"{WORLD}/pose/info")


def to_grid(point: Point, info: Any) -> Point:
    return (point[0] - info.origin.position.x) / info.resolution, (point[1] - info.origin.position.y) / info.resolution


def points(path: Any) -> list[Point]:
    return [(x, y) for x, y in ros_messages.points_of(path)]


def length(track: list[Point]) -> float:
    return sum(math.dist(a, b) for a, b in pairwise(track))


def place_for_crate(path: list[Point]) -> Point:
    """The most open spot well along the path, so that there is a way round."""
    spots = [point for point in path if math.dist(point, path[0]) > 6 and math.dist(point, path[-1]) > 1.5]
    require(bool(spots), "the goal is too near the robot to put a crate between them")
    return max(spots, key=lambda point: clearance(point, WALLS))


def crate_patch(at: Point, info: Any) -> Any:
    x, y = map(math.floor, to_grid((at[0] - CRATE_SIDE / 2, at[1] - CRATE_SIDE / 2), info))
    side = round(CRATE_SIDE / info.resolution) + 1
    return ros_messages.patch(x, y, np.full((side, side), 100, np.int8))


def drive(world: World, peer: Peer, info: Any, goal: Point, speed: float) -> tuple[list[Point], Obstacle]:
    """Returns the first plan and the crate."""
    patches = peer.publisher(OccupancyGridUpdate, "map_updates")
    world.set_speed(speed)
    peer.send_goal(ros_messages.pose(*goal))
    plan, patience = peer.latest_path(), 60 + 200 / speed
    first = points(plan)
    require(abs(plan.header.stamp.sec - world.seconds) < 60, "the plan is not stamped with simulated time")
    print(f"{world.seconds:6.1f} s  planned {length(first):.1f} m to {goal}")

    spot = place_for_crate(first)
    peer.wait_for(lambda: math.dist(world.track[-1], spot) < 4, "the robot to drive", patience)
    world.drop_crate(spot)
    patches.publish(crate_patch(spot, info))
    crate = Obstacle(peer.wait_for(lambda: world.crate, "the crate to appear in Gazebo"), CRATE_SIDE, CRATE_SIDE)
    require(min(map(crate.distance, first)) == 0, "the crate missed the route")
    print(f"{world.seconds:6.1f} s  dropped a crate on the route at ({spot[0]:.1f}, {spot[1]:.1f})")
    detour = peer.latest_path(lambda path: path.poses and min(map(crate.distance, points(path))) > BODY_RADIUS)
    print(f"{world.seconds:6.1f} s  replanned, with {length(points(detour)):.1f} m to go")

    peer.wait_for(lambda: peer.statuses[-1].message == "reached", "the robot to arrive", patience)
    print(f"{world.seconds:6.1f} s  the planner says reached")
    peer.wait_for(lambda: length(world.track[-60:]) < 0.001, "the robot to come to rest")
    return first, crate


def draw(file: Path, info: Any, first: list[Point], crate: Obstacle, track: list[Point]) -> None:
    picture = Image.open(ROOT / "maps/office.png").convert("RGB")
    picture = picture.resize((2 * picture.width, 2 * picture.height), Image.Resampling.NEAREST)

    def pixels(line: list[Point]) -> list[Point]:
        return [(2 * x, picture.height - 2 * y) for x, y in (to_grid(point, info) for point in line)]

    pen = ImageDraw.Draw(picture)
    (x, y), half = crate.centre, CRATE_SIDE / 2
    pen.rectangle(pixels([(x - half, y + half), (x + half, y - half)]), fill="darkorange")
    pen.line(pixels(first), fill="cornflowerblue", width=2)
    pen.line(pixels(track), fill="crimson", width=3)
    file.parent.mkdir(parents=True, exist_ok=True)
    picture.save(file)


def parse_arguments() -> argparse.Namespace:
    def point(text: str) -> Point:
        x, y = map(float, text.split(","))
        return x, y

    parser = argparse.ArgumentParser(prog="scripts/sim", description=__doc__)
    parser.add_argument("--goal", type=point, default=(22.0, 13.0), metavar="X,Y", help="in metres (default: 22,13)")
    parser.add_argument("--speed", type=int, default=4, choices=range(1, 11), metavar="N", help="times real time")
    parser.add_argument("--image", type=Path, default=ROOT / "target/sim.png", metavar="FILE.png", help="of the drive")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    rclpy.init()
    world, peer = World(), Peer("/")
    try:
        maps = peer.record(OccupancyGrid, "map")
        peer.wait_for(lambda: maps and peer.node.count_subscribers("cmd_vel"), "the planner and the bridge", 120)
        peer.wait_for(lambda: world.track, "Gazebo", 120)
        first, crate = drive(world, peer, maps[0].info, arguments.goal, arguments.speed)
    except TimeoutError as error:
        sys.exit(f"FAILED: {error}")
    finally:
        world.close()
    gap = min(clearance(point, [*WALLS, crate]) for point in world.track) - BODY_RADIUS
    miss = math.dist(world.track[-1], arguments.goal)
    draw(arguments.image, maps[0].info, first, crate, world.track)
    print(f"Drove {length(world.track):.1f} m, stopped {miss:.3f} m from the goal, and kept {gap:.3f} m clear")
    print(f"The first plan (blue) and the true track (red) are in {arguments.image}")
    require(gap > 0.01, "the robot touched an obstacle")
    require(miss <= ARRIVAL_DISTANCE, "the robot stopped short of the goal")
    print("PASSED")


if __name__ == "__main__":
    main()
