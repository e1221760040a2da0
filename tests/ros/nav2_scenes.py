"""Fixtures for the tests of the planner-server mode, which skip loudly where ROS has no Jazzy nav2_msgs."""

import importlib.util
import os

import pytest

if os.environ.get("ROS_DISTRO") != "jazzy" or not importlib.util.find_spec("nav2_msgs"):
    pytest.skip("the Nav2 mode needs Jazzy's nav2_msgs, which this ROS 2 lacks", allow_module_level=True)

from action_msgs.msg import GoalStatus  # noqa: E402
from nav2_client import Nav2Client  # noqa: E402
from nav_msgs.msg import OccupancyGrid  # noqa: E402
from scenes import fresh  # noqa: E402


def serve(peer, start_node, cells=None, *arguments, **params):
    """Starts an active planner server that has this map, and returns its client."""
    node = start_node(*arguments, nav2=True, **params)
    client = Nav2Client(peer)
    client.node = node
    client.activate()
    if cells is not None:
        costmaps = peer.record(OccupancyGrid, "global_costmap/costmap")
        peer.send_map(fresh(cells))
        peer.wait_for(lambda: costmaps, "the costmap")
    return client


def path_of(outcome):
    result = outcome.result
    assert (outcome.status, result.error_code, result.error_msg) == (GoalStatus.STATUS_SUCCEEDED, 0, "")
    return result.path


def assert_aborted(outcome, code, words=""):
    result = outcome.result
    assert (outcome.status, result.error_code) == (GoalStatus.STATUS_ABORTED, code), result.error_msg
    assert words in result.error_msg and result.error_msg and not result.path.poses
