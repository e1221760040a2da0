"""The node as a process: signals, restarts, stalled peers, idling, and what it tells of itself."""

import resource
import signal
import subprocess
import sys

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from peer import RVIZ
from rcl_interfaces.msg import Log
from ros_messages import click, pose, values_of
from scenes import GOAL, START, begin_endless_replan, fresh, is_empty, joins, plan_across, room, through


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_signal_in_mid_search_stops_the_follower_and_exits_cleanly(peer, start_node, how):
    node = start_node()
    begin_endless_replan(peer)
    assert node.stop(how) == 0
    peer.next_status("cancelled")
    assert peer.latest_path(is_empty).header.frame_id == "map"


def test_restarted_node_picks_up_the_latched_map(peer, start_node):
    node = start_node()
    plan_across(peer, by_tf=True)
    node.stop(signal.SIGKILL)
    start_node()
    peer.wait_for(lambda: peer.send_goal(pose(8, 5)) or joins(START, (8, 5))(peer.paths[-1]))


def test_worker_that_fails_ends_the_process(peer, start_node):
    """Memory enough to take a map in, but not to plan on it."""
    node = start_node()
    plan_across(peer)
    resource.prlimit(node.process.pid, resource.RLIMIT_DATA, (1, 1))
    peer.send_map(fresh(np.zeros((3000, 3000), np.int8)))
    peer.wait_for(lambda: not node.is_alive, "the node to exit")
    assert node.process.returncode != 0


STALLING_SUBSCRIBER = """
import os, signal, sys, rclpy
from nav_msgs.msg import OccupancyGrid, Path
rclpy.init()
node = rclpy.create_node("stalled", namespace=sys.argv[1])
node.create_subscription(OccupancyGrid, "costmap", lambda _: None, 1)
node.create_subscription(Path, "plan", lambda _: os.kill(os.getpid(), signal.SIGSTOP), 1)
rclpy.spin(node)
"""


def test_stalled_subscriber_holds_nothing_up(peer, start_node, namespace):
    node = start_node()
    plan_across(peer)
    stalled = subprocess.Popen([sys.executable, "-c", STALLING_SUBSCRIBER, namespace])
    try:
        with open(f"/proc/{stalled.pid}/stat") as stat:
            peer.wait_for(lambda: peer.send_goal(pose(*GOAL)) or (stat.seek(0), stat.read())[1].split()[2] == "T")
        before = node.resident_mb()
        for number in range(100):
            is_open = bool(number % 2)
            peer.send_map(fresh(room(south_open=is_open)))
            peer.latest_path(through("south" if is_open else "north"))
        assert node.resident_mb() - before < 20
        assert node.stop() == 0
    finally:
        stalled.kill()
        stalled.wait()


def test_idle_node_with_a_goal_uses_little_cpu(peer, start_node):
    """The bound is loose, to catch a busy loop on any machine; benches/node.py has the figure."""
    node = start_node()
    plan_across(peer)
    peer.spin(1)
    before = node.cpu_seconds()
    peer.spin(2)
    assert node.cpu_seconds() - before < 0.1


def test_diagnostics_and_rosout_say_what_the_node_is_waiting_for(peer, start_node, namespace):
    summaries, lines = peer.record(DiagnosticArray, "diagnostics", RVIZ), peer.record(Log, "/rosout", RVIZ)
    start_node()

    def summary(level, text):
        def find():
            return [s for s in summaries[-1].status if ord(s.level) == level and text in s.message] if summaries else []

        return peer.wait_for(find, text)[0]

    summary(1, f"waiting for a map on {namespace}/map")
    peer.send_map(fresh(room()))
    summary(1, "waiting for TF or an initialpose")
    peer.send_click(click(*START))
    summary(0, "ready")
    peer.send_goal(pose(50, 50))
    assert values_of(summary(2, "goal_outside_map"))["refused_inputs"] == "0"
    errors = peer.wait_for(lambda: [line for line in lines if line.level == 40 and "goal_outside_map" in line.msg])
    assert [line.name for line in errors] == [f"{namespace[1:]}.planner"]
