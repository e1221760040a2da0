#!/usr/bin/env python3
"""Stands in for ros_gz_bridge where that is not installed. Usage: bridge.py bridge.yaml

It knows only the five message types that this simulation needs, and runs on a Python that has both rclpy and
Gazebo's bindings.
"""

import array
import contextlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import rclpy
import yaml
from geometry_msgs.msg import TransformStamped, Twist
from gz import transport
from gz.msgs import clock_pb2, laserscan_pb2, odometry_pb2, pose_v_pb2, twist_pb2
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage


def copy(source: Any, target: Any, fields: str = "xyz") -> None:
    for field in fields:
        setattr(target, field, getattr(source, field))


def copy_header(source: Any, target: Any) -> None:
    frames = {entry.key: entry.value[0] for entry in source.header.data}
    target.header.stamp.sec, target.header.stamp.nanosec = source.header.stamp.sec, source.header.stamp.nsec
    target.header.frame_id = frames["frame_id"]
    if "child_frame_id" in frames:
        target.child_frame_id = frames["child_frame_id"]


def copy_clock(source: Any, target: Any) -> None:
    target.clock.sec, target.clock.nanosec = source.sim.sec, source.sim.nsec


def copy_transforms(source: Any, target: Any) -> None:
    for pose in source.pose:
        link = TransformStamped()
        copy_header(pose, link)
        copy(pose.position, link.transform.translation)
        copy(pose.orientation, link.transform.rotation, "xyzw")
        target.transforms.append(link)


def copy_twist(source: Any, target: Any) -> None:
    copy(source.linear, target.linear)
    copy(source.angular, target.angular)


def copy_odometry(source: Any, target: Any) -> None:
    copy_header(source, target)
    copy(source.pose.position, target.pose.pose.position)
    copy(source.pose.orientation, target.pose.pose.orientation, "xyzw")
    copy_twist(source.twist, target.twist.twist)


def copy_scan(source: Any, target: Any) -> None:
    copy_header(source, target)
    target.angle_min, target.angle_max, target.angle_increment = source.angle_min, source.angle_max, source.angle_step
    target.range_min, target.range_max = source.range_min, source.range_max
    target.ranges = array.array("f", source.ranges)


ROUTES: dict[tuple[str, str, str], tuple[Any, Any, Callable[[Any, Any], None]]] = {
    ("rosgraph_msgs/msg/Clock", "gz.msgs.Clock", "GZ_TO_ROS"): (Clock, clock_pb2.Clock, copy_clock),
    ("tf2_msgs/msg/TFMessage", "gz.msgs.Pose_V", "GZ_TO_ROS"): (TFMessage, pose_v_pb2.Pose_V, copy_transforms),
    ("nav_msgs/msg/Odometry", "gz.msgs.Odometry", "GZ_TO_ROS"): (Odometry, odometry_pb2.Odometry, copy_odometry),
    ("sensor_msgs/msg/LaserScan", "gz.msgs.LaserScan", "GZ_TO_ROS"): (LaserScan, laserscan_pb2.LaserScan, copy_scan),
    ("geometry_msgs/msg/Twist", "gz.msgs.Twist", "ROS_TO_GZ"): (Twist, twist_pb2.Twist, copy_twist),
}


def connect(ros: Any, gazebo: Any, entry: dict[str, str]) -> None:
    route = (entry["ros_type_name"], entry["gz_type_name"], entry.get("direction", "BIDIRECTIONAL"))
    if route not in ROUTES or "topic_name" not in entry:
        sys.exit(f"bridge.py cannot carry {entry}; install ros_gz_bridge for that")
    ros_type, gz_type, convert = ROUTES[route]
    topic, to_ros = entry["topic_name"], route[2] == "GZ_TO_ROS"
    publisher = ros.create_publisher(ros_type, topic, 10) if to_ros else gazebo.advertise(topic, gz_type)

    def forward(source: Any) -> None:
        target = ros_type() if to_ros else gz_type()
        convert(source, target)
        # Gazebo's threads go on delivering while ROS shuts down, and an exception in one aborts the process.
        try:
            publisher.publish(target)
        except Exception:
            if rclpy.ok():
                raise

    if to_ros:
        gazebo.subscribe(gz_type, topic, forward)
    else:
        ros.create_subscription(ros_type, topic, forward, 10)


def main() -> None:
    rclpy.init()
    ros, gazebo = rclpy.create_node("gz_bridge"), transport.Node()
    for entry in yaml.safe_load(Path(sys.argv[1]).read_text()):
        connect(ros, gazebo, entry)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(ros)
    # Gazebo's threads cannot be stopped, and one that calls into Python while that winds down aborts the process.
    os._exit(0)


if __name__ == "__main__":
    main()
