"""Gazebo as the judge of a drive sees it: the true poses, and a crate to drop."""

import math
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from gz import transport
from gz.msgs import boolean_pb2, entity_factory_pb2, physics_pb2, pose_v_pb2
from obstacles import Point, Pose

WORLD = "/world/gridway"
CRATE_SIDE = 0.6


def call(service: str, request: Any) -> bool:
    answered, reply = transport.Node().request(
        f"{WORLD}/{service}", request, type(request), boolean_pb2.Boolean, 20_000
    )
    return bool(answered and reply.data)


class World:
    """Gazebo, reached without ROS or the bridge."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.track: list[Pose] = []
        self.crate: Point | None = None
        # A request holds Python's lock, which a subscription needs on the very thread that would bring the reply.
        self.caller = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self.node = transport.Node()
        self.node.subscribe(pose_v_pb2.Pose_V, f"{WORLD}/pose/info", self._on_poses)

    def _on_poses(self, message: Any) -> None:
        self.seconds = message.header.stamp.sec + message.header.stamp.nsec / 1e9
        for pose in message.pose:
            if pose.name == "robot":
                yaw = 2 * math.atan2(pose.orientation.z, pose.orientation.w)
                self.track.append((pose.position.x, pose.position.y, yaw))
            elif pose.name == "crate":
                self.crate = (pose.position.x, pose.position.y)

    def _ask(self, service: str, request: Any) -> None:
        if not self.caller.submit(call, service, request).result():
            raise TimeoutError(f"Gazebo did not accept {service}")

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
