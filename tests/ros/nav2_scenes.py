"""Fixtures for the tests of the planner-server mode, which skip loudly where ROS has no nav2_msgs."""

import importlib.util
from types import SimpleNamespace

import pytest

if not importlib.util.find_spec("nav2_msgs"):
    pytest.skip("the Nav2 mode needs nav2_msgs, which this ROS 2 lacks", allow_module_level=True)

from action_msgs.msg import GoalStatus  # noqa: E402
from nav2_client import RELEASE, Nav2Client  # noqa: E402
from nav2_msgs import srv  # noqa: E402
from nav_msgs.msg import OccupancyGrid, Path  # noqa: E402
from ros_messages import header, pose, transform  # noqa: E402
from scenes import fresh  # noqa: E402

CODES = """UNKNOWN INVALID_PLANNER TF_ERROR START_OUTSIDE_MAP GOAL_OUTSIDE_MAP START_OCCUPIED GOAL_OCCUPIED TIMEOUT
    NO_VALID_PATH NO_VIAPOINTS_GIVEN""".split()  # noqa: SIM905
TO_POSE, THROUGH = (SimpleNamespace(**{name: first + at for at, name in enumerate(CODES)}) for first in (200, 300))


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
    assert outcome.status == GoalStatus.STATUS_SUCCEEDED, result
    assert RELEASE == "humble" or (result.error_code, result.error_msg) == (0, "")
    return result.path


def assert_aborted(outcome, code, words=""):
    """Humble's results have no codes."""
    result = outcome.result
    assert outcome.status == GoalStatus.STATUS_ABORTED and not result.path.poses
    if RELEASE != "humble":
        assert result.error_code == code, result.error_msg
        assert words in result.error_msg and result.error_msg


def cost_at(peer, x, y, yaw=0.0, **fields):
    """By the release's cost service, with -1 for a point off the map; or else from the whole costmap."""
    name = "global_costmap/get_cost_global_costmap"
    if hasattr(srv, "GetCost"):
        return peer.call(srv.GetCost, name, x=float(x), y=float(y), theta=float(yaw), **fields).cost
    if hasattr(srv, "GetCosts"):
        reply = peer.call(srv.GetCosts, name, poses=[pose(x, y, yaw)], **fields)
        return reply.costs[0] if reply.success else -1
    costmap = peer.call(srv.GetCostmap, "global_costmap/get_costmap").map
    return costmap.data[int(y / 0.05) * costmap.metadata.size_x + int(x / 0.05)]


def check_path(peer, path, **fields):
    """Whether it is valid, and every pose that is not."""
    if RELEASE == "lyrical":
        fields.setdefault("stop_at_first_collision", False)
    reply = peer.call(srv.IsPathValid, "is_path_valid", path=path, **fields)
    return reply.is_valid, list(reply.invalid_pose_indices)


def stand(peer, x, y):
    """Puts the robot somewhere for good."""
    peer.send_static_tf(transform("map", "base_link", x, y))
    peer.wait_for(lambda: check_path(peer, Path(header=header("base_link", 0), poses=[pose(0, 0)]))[0], "the pose")


needs_cost_service = pytest.mark.skipif(
    not hasattr(srv, "GetCost") and not hasattr(srv, "GetCosts"), reason="this Nav2 has no cost service"
)
