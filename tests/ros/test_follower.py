"""The follower as a real process: above all, each way in which it must stop the robot."""

import math
import signal
import subprocess

import numpy as np
import pytest
import ros_messages
import yaml
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry, Path
from node_process import ROOT, program
from obstacles import clearance, read_obstacles
from peer import LATCHED, RVIZ
from PIL import Image


def path(xs, frame="map"):
    return Path(header=ros_messages.header(frame, 0), poses=[ros_messages.pose(x, 0) for x in xs])


@pytest.mark.parametrize("cause", ["empty path", "bad path", "other frame", "no odometry", "SIGINT", "SIGTERM"])
def test_the_robot_drives_and_is_then_stopped(peer, namespace, cause):
    follower = subprocess.Popen([program("gridway_follower"), "--ros-args", "-r", f"__ns:={namespace}"])
    try:
        commands = peer.record(Twist, "cmd_vel", RVIZ)
        odometry = peer.publisher(Odometry, "odom")
        timer = peer.node.create_timer(0.02, lambda: odometry.publish(Odometry(header=ros_messages.header("map", 0))))
        peer.send("plan", path([0, 0.5, 1]), LATCHED)
        peer.wait_for(lambda: commands and commands[-1].linear.x > 0.3, "the robot to drive")

        paths = {"empty path": path([]), "bad path": path([0, 1, math.nan]), "other frame": path([0, 1], "earth")}
        if cause in paths:
            peer.send("plan", paths[cause])
        elif cause == "no odometry":
            timer.cancel()
        else:
            follower.send_signal(signal.Signals[cause])
            follower.wait(20)
        peer.wait_for(lambda: commands[-1] == Twist(), "the robot to stop")
        peer.spin(0.3)
        assert commands[-1] == Twist()
    finally:
        follower.terminate()
        assert follower.wait(20) == 0


def test_the_simulated_office_is_the_one_on_the_map():
    solids = read_obstacles(ROOT / "sim/models/office/model.sdf")
    description = yaml.safe_load((ROOT / "maps/office.yaml").read_text())
    greys = np.asarray(Image.open(ROOT / "maps/office.png"))[::-1]

    def gaps(grey):
        cells = np.random.default_rng(1).permutation(np.argwhere(greys == grey))[:4000, ::-1]
        return [clearance(point, solids) for point in (cells + 0.5) * 0.05 + description["origin"][:2]]

    assert max(gaps(0)) < 0.08, "the map has a wall where the world has none"
    assert min(gaps(254)) > 0, "the map is free where the world is solid"
