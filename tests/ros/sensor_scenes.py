"""A robot with two lasers and a camera, and what it may find in its way."""

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import qos_profile_sensor_data
from ros_messages import cells_of, points_of, pose
from scenes import GOAL, START, fresh
from sensor_messages import cloud, depth_image, laser, mount, optical
from tf2_msgs.msg import TFMessage

OPEN = np.zeros((120, 200), np.int8)
LOW_CRATE = ((3.02, 1.2, 0), (3.4, 1.8, 0.3))


class Robot:
    """Stands where it is put, and sends each sensor's message again and again, stamped as its pose is."""

    def __init__(self, peer, costmap="costmap"):
        self.peer, self.at, self.floor, self.pitch = peer, START, 0, 0
        self.messages, self.qos = [], qos_profile_sensor_data
        self.costmaps = peer.record(OccupancyGrid, costmap)
        heights = {"low": 0.15, "high": 0.8}
        lasers = [mount("base_link", name, (0, 0, height)) for name, height in heights.items()]
        peer.send_static_tf(*lasers, mount("base_link", "camera", (0, 0, 1), 0.4), optical("camera", "image"))
        peer.node.create_timer(0.05, self.send)

    def send(self):
        link = mount("map", "base_link", (*self.at, self.floor), self.pitch)
        link.header.stamp = self.peer.node.get_clock().now().to_msg()
        self.peer.send("tf", TFMessage(transforms=[link]), listeners=0)
        for topic, message in self.messages:
            message.header.stamp = link.header.stamp
            self.peer.send(topic, message, self.qos, listeners=0)

    def scans(self, *boxes, at=None, **options):
        self.at = at or self.at
        self.messages = [("scan", laser("low", (*self.at, 0.15), boxes, **options))]

    def films(self, *boxes, **options):
        self.messages = [("camera", cloud(depth_image((*self.at, 1), boxes, 0.4, (64, 48)), "image", **options))]

    def sets_off(self, cells=OPEN, goal=GOAL):
        self.peer.send_map(fresh(cells))
        self.peer.send_goal(pose(*goal))

    def marks(self):
        """Where the costmap has obstacles."""
        if not self.costmaps:
            return np.empty((0, 2))
        info = self.costmaps[-1].info
        cells = np.argwhere(cells_of(self.costmaps[-1]) == 100)[:, ::-1]
        return (cells + 0.5) * info.resolution + (info.origin.position.x, info.origin.position.y)


def goes_round(box):
    (x, south, _), (_, north, _) = box

    def check(path):
        points = points_of(path)
        return len(points) and np.linalg.norm(points - points.clip((x, south), (x, north)), axis=1).min() > 0.2

    return check


def is_straight(path):
    return path.poses and np.abs(points_of(path)[:, 1] - START[1]).max() < 0.06


def stays(peer, accept, seconds=1.0):
    """The path in force, and each for a while after it, is one that `accept` takes."""
    peer.latest_path(accept)
    first = len(peer.paths) - 1
    peer.spin(seconds)
    assert all(map(accept, peer.paths[first:]))
