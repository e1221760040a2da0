"""Floods the node with maps, patches, TF, goals, two lasers and a camera, and checks every path that comes back.

Two walls cross the map. Each new map moves the door in the first, so a path shows which map it was planned on, and a
patch then shuts one of the doors in the second. Every few seconds the flood pauses after a last goal, whose answer
must be safe on exactly the map and patch in force. The robot circles a crate that only the sensors know of, and a
person walks about.
"""

import collections
import math
import statistics
import sys
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import rclpy
from node_process import NodeProcess
from peer import Peer
from rclpy.qos import qos_profile_sensor_data
from ros_messages import clearance, grid, patch, pose, raw_path, time_of, transform
from sensor_messages import Box, cloud, depth_image, laser, mount, optical

SIDE, RESOLUTION, RADIUS = 2000, 0.05, 0.22
MOVING_WALL, PATCHED_WALL, DOOR = 700, 1300, 20
# Patches shut the first two in turn. One can overtake its map, so a third is always open.
PATCHED_DOORS = (600, 1400, 1000)
# The cells cut from the left and the bottom of each size of map.
CROPS = ((0, 0), (40, 100), (120, 16))
ROUND_SECONDS = 5.0
# How long ago the map of a path may have been replaced. Each door comes round again only after 8 s.
MAX_LAG = 4.0
MAX_GROWTH_MB = 25.0
CRATE = ((11.5, 49.5, 0), (12.5, 50.5, 0.4))
LASERS = {"low": 0.15, "high": 0.8}
# The node's parameters for a soak with sensors.
SENSORS: dict[str, Any] = {"sensors.camera.data_type": "PointCloud2"} | {
    f"sensors.{name}.{key}_max_range": 6.0 for name in (*LASERS, "camera") for key in ("obstacle", "raytrace")
}


@dataclass
class World:
    """A map as the node should have it, since when, and until when."""

    cells: np.ndarray
    origin: tuple[float, float]
    since: float
    until: float = math.inf

    def allows(self, points: np.ndarray) -> bool:
        return clearance(points, self.cells, RESOLUTION, self.origin, RADIUS) >= RADIUS - 1e-6


@dataclass
class Tally:
    sent: collections.Counter[str] = field(default_factory=collections.Counter)
    statuses: collections.Counter[str] = field(default_factory=collections.Counter)
    lags: list[float] = field(default_factory=list)
    memory: list[float] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


class Soak:
    def __init__(self, peer: Peer, node: NodeProcess, has_sensors: bool = False) -> None:
        self.sensors = {self.send_scans: 0.05, self.send_cloud: 1 / 15} if has_sensors else {}
        self.robot, self.stamp, self.sensed = (0.0, 0.0), 0.0, 0.0
        self.peer, self.node, self.tally = peer, node, Tally()
        self.random = np.random.default_rng(1)
        self.worlds: collections.deque[World] = collections.deque(maxlen=int(MAX_LAG * 20) + 20)
        self.latest = np.empty((0, 2))
        self.goal = (0.0, 0.0)
        self.floor = np.zeros((SIDE, SIDE), np.int8)
        for x, y in self.random.integers((400, 0), (1700, SIDE - 20), (400, 2)):
            if min(abs(x - MOVING_WALL), abs(x - PATCHED_WALL)) > 60:
                self.floor[y : y + 20, x : x + 20] = 100
        self.floor[:, [MOVING_WALL, PATCHED_WALL]] = 100
        for door in PATCHED_DOORS:
            self.floor[door : door + DOOR, PATCHED_WALL] = 0

    def run(self, seconds: float) -> Tally:
        lasers = (mount("base_link", name, (0, 0, height)) for name, height in LASERS.items())
        self.peer.send_static_tf(*lasers, mount("base_link", "camera", (0, 0, 1), 0.3), optical("camera", "image"))
        self.send_map()
        self.answer_last_goal()
        for _ in range(math.ceil(seconds / ROUND_SECONDS)):
            self.flood(ROUND_SECONDS)
            self.answer_last_goal()
            self.tally.memory.append(self.node.resident_mb())
        early, late = self.memory_early_and_late()
        if late - early > MAX_GROWTH_MB:
            self.tally.faults.append(f"memory grew from {early:.0f} to {late:.0f} MB")
        return self.tally

    def memory_early_and_late(self) -> tuple[float, float]:
        """The medians of the second quarter of the run and of the last."""
        memory, quarter = self.tally.memory, max(len(self.tally.memory) // 4, 1)
        return statistics.median(memory[: 2 * quarter][-quarter:]), statistics.median(memory[-quarter:])

    def flood(self, seconds: float) -> None:
        periods = {self.send_map: 0.1, self.send_patch: 0.1, self.send_tf: 0.01, self.send_goal: 0.02} | self.sensors
        began = time.monotonic()
        due = {send: began + 0.05 * (send == self.send_patch) for send in periods}
        while time.monotonic() < began + seconds:
            send = min(due, key=due.__getitem__)
            self.peer.executor.spin_once(timeout_sec=max(due[send] - time.monotonic(), 0))
            if time.monotonic() >= due[send]:
                send()
                due[send] += periods[send]
            self.check_paths()

    def answer_last_goal(self) -> None:
        def is_answered() -> bool:
            self.send_tf()
            # Each reading brings a new path, and these must not come faster than they are read.
            if self.stamp - self.sensed > 0.4:
                for send in self.sensors:
                    send()
            self.check_paths()
            ends_there = len(self.latest) > 0 and np.allclose(self.latest[-1], self.goal)
            return ends_there and self.worlds[-1].allows(self.latest)

        self.send_goal()
        self.peer.wait_for(is_answered, "the answer to the last goal, on the last map")
        self.tally.sent["last goals answered"] += 1

    def enter(self, cells: np.ndarray, origin: tuple[float, float]) -> float:
        now = time.time()
        if self.worlds:
            self.worlds[-1].until = now
        self.worlds.append(World(cells, origin, now))
        return now

    def send_map(self) -> None:
        number = self.tally.sent["maps"]
        left, bottom = CROPS[number // 10 % len(CROPS)]
        cells, door = self.floor[bottom:, left:].copy(), 200 + DOOR * (number % 80) - bottom
        cells[door : door + DOOR, MOVING_WALL - left] = 0
        origin = left * RESOLUTION, bottom * RESOLUTION
        self.peer.send_map(grid(cells, RESOLUTION, origin, stamp=self.enter(cells, origin)))
        self.tally.sent["maps"] += 1

    def send_patch(self) -> None:
        world, door = self.worlds[-1], PATCHED_DOORS[self.tally.sent["maps"] % 2]
        x, y = PATCHED_WALL - round(world.origin[0] / RESOLUTION), door - round(world.origin[1] / RESOLUTION)
        cells = world.cells.copy()
        cells[y : y + DOOR, x] = 100
        self.peer.send("map_updates", patch(x, y, np.full((DOOR, 1), 100), stamp=self.enter(cells, world.origin)))
        self.tally.sent["patches"] += 1

    def send_tf(self) -> None:
        self.stamp = time.time()
        self.robot = 12 + 4 * math.cos(self.stamp / 4), 50 + 4 * math.sin(self.stamp / 4)
        self.peer.send_tf(transform("map", "base_link", *self.robot, 0, self.stamp))
        self.tally.sent["transforms"] += 1

    def solids(self) -> list[Box]:
        x, y = 12 + 2.2 * math.cos(self.stamp / 1.7), 50 + 2.2 * math.sin(self.stamp / 2.9)
        return [CRATE, ((x - 0.2, y - 0.2, 0), (x + 0.2, y + 0.2, 1.8))]

    def send_reading(self, topic: str, message: Any) -> None:
        message.header.stamp, self.sensed = time_of(self.stamp), self.stamp
        self.peer.send(topic, message, qos_profile_sensor_data, listeners=0)

    def send_scans(self) -> None:
        for name, height in LASERS.items():
            self.send_reading(name, laser(name, (*self.robot, height), self.solids()))
            self.tally.sent["scans"] += 1

    def send_cloud(self) -> None:
        self.send_reading("camera", cloud(depth_image((*self.robot, 1), self.solids(), 0.3), "image"))
        self.tally.sent["clouds"] += 1

    def send_goal(self) -> None:
        self.goal = self.random.uniform(88, 98), self.random.uniform(10, 95)
        self.peer.send_goal(pose(*self.goal))
        self.tally.sent["goals"] += 1

    def check_paths(self) -> None:
        self.tally.statuses.update(status.message for status in self.peer.statuses)
        for stamp, points in map(raw_path, self.peer.paths):
            self.latest = points
            if self.sensors and (np.abs(points - (12, 50)).max(axis=1, initial=0) < 0.4).any():
                self.tally.faults.append(f"the path stamped {stamp:.3f} goes through the crate")
            if len(points):
                recent = (world for world in reversed(self.worlds) if world.since <= stamp <= world.until + MAX_LAG)
                if world := next((world for world in recent if world.allows(points)), None):
                    self.tally.lags.append(max(stamp - world.until, 0))
                else:
                    self.tally.faults.append(f"the path stamped {stamp:.3f} is safe on no map that was current for it")
        self.peer.paths.clear()
        self.peer.statuses.clear()


def main(seconds: float) -> None:
    rclpy.init()
    with NodeProcess("/soak", **SENSORS) as node, Peer("/soak", raw_paths=True) as peer:
        soak, began = Soak(peer, node, has_sensors=True), time.monotonic()
        tally = soak.run(seconds)
        took, cpu = time.monotonic() - began, node.cpu_seconds()
        if status := node.stop():
            tally.faults.append(f"the node exited with status {status}")
    lags = np.percentile(tally.lags, [50, 99, 100]) * 1e3
    print(f"{took:.0f} s; " + ", ".join(f"{count} {name} ({count / took:.1f}/s)" for name, count in tally.sent.items()))
    print(f"{len(tally.lags)} safe paths; statuses: {dict(tally.statuses)}")
    print("time since a path's map was replaced: median {:.0f} ms, 99% {:.0f} ms, most {:.0f} ms".format(*lags))
    print(
        "memory: {:.0f} MB in the second quarter, {:.0f} MB in the last".format(*soak.memory_early_and_late()), end=""
    )
    print(f", {max(tally.memory):.0f} MB at most; CPU: {cpu / took:.0%} of a core")
    print("\n".join(tally.faults[:20]) or "no faults")
    sys.exit(bool(tally.faults))


if __name__ == "__main__":
    main(float(sys.argv[1]))
