"""Times the node's cameras from outside, over DDS: from a cloud to the new path, and the CPU that three of them take.

A crate jumps from one side of the route to the other, so that each cloud needs a new path. The time runs from just
before a serialized cloud is published to the stamp of that path, and so includes DDS.
"""

import statistics
import time

import numpy as np
import rclpy
from node_process import NodeProcess
from peer import Peer
from rclpy.qos import QoSProfile
from rclpy.serialization import serialize_message
from ros_messages import grid, pose, raw_path
from sensor_messages import cloud, depth_image, mount, optical
from sensor_msgs.msg import PointCloud2

ROBOT, GOAL = (2.0, 15.0), (28.0, 15.0)
CRATES = [((4.02, 14.2, 0), (4.6, 15.1, 0.8)), ((4.02, 14.9, 0), (4.6, 15.8, 0.8))]
BACK_WALL = ((9.0, 0, 0), (9.2, 30, 4))
RELIABLE = QoSProfile(depth=2)
WINDOW_SECONDS = 10


def frames(size: tuple[int, int]) -> list[bytes]:
    images = (depth_image((*ROBOT, 1), [crate, BACK_WALL], 0.3, size) for crate in CRATES)
    return [serialize_message(cloud(image, "image")) for image in images]


def start_node(namespace: str, cameras: int) -> NodeProcess:
    settings = ("data_type:=PointCloud2", "reliable:=true", "timeout:=0.0")
    arguments = (("-p", f"sensors.camera{camera}.{setting}") for camera in range(cameras) for setting in settings)
    return NodeProcess(namespace, *(word for pair in arguments for word in pair))


def set_off(peer: Peer) -> None:
    links = mount("map", "base_link", (*ROBOT, 0)), mount("base_link", "camera", (0, 0, 1), 0.3)
    peer.send_static_tf(*links, optical("camera", "image"))
    peer.send_map(grid(np.zeros((600, 600), np.int8)))
    peer.send_goal(pose(*GOAL))
    peer.next_status("ok")


def latency(size: tuple[int, int]) -> None:
    namespace, messages, times = f"/camera{size[0]}", frames(size), []
    with start_node(namespace, 1), Peer(namespace, raw_paths=True) as peer:
        set_off(peer)
        publisher = peer.publisher(PointCloud2, "camera0", RELIABLE)
        for count in range(42):
            peer.spin(0.1)
            peer.paths.clear()
            began = time.time()
            publisher.publish(messages[count % 2])
            times.append((raw_path(peer.wait_for(lambda: peer.paths, "a new path")[0])[0] - began) * 1e3)
    median, most = statistics.median(times[2:]), np.percentile(times[2:], 95)
    print(f"{size[0]}x{size[1]}, {len(messages[0]) / 1e6:.1f} MB, to a path: median {median:.1f} ms, p95 {most:.1f} ms")


def load() -> None:
    messages = frames((640, 480))
    with start_node("/three", 3) as node, Peer("/three", raw_paths=True) as peer:
        set_off(peer)
        publishers = [peer.publisher(PointCloud2, f"camera{camera}", RELIABLE) for camera in range(3)]
        began, cpu = time.monotonic(), node.cpu_seconds()
        peer.paths.clear()
        for count in range(45 * WINDOW_SECONDS):
            publishers[count % 3].publish(messages[count % 2])
            peer.spin(began + (count + 1) / 45 - time.monotonic())
        took, cpu = time.monotonic() - began, node.cpu_seconds() - cpu
        print(f"three 640x480 cameras at {15 * WINDOW_SECONDS / took:.1f} Hz: {cpu / took:.0%} of a core, ", end="")
        print(f"{node.resident_mb():.0f} MB, {len(peer.paths)} paths for {45 * WINDOW_SECONDS} clouds")


if __name__ == "__main__":
    rclpy.init()
    latency((640, 480))
    latency((2024, 1518))
    load()
