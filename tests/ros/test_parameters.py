"""Parameters at start-up and while running."""

import math

import pytest
import yaml
from nav_msgs.msg import OccupancyGrid
from node_process import ROOT
from peer import RVIZ
from rcl_interfaces.msg import ParameterEvent
from rcl_interfaces.srv import DescribeParameters, GetParameters, GetParameterTypes, ListParameters, SetParameters
from rclpy.parameter import Parameter, parameter_value_to_python
from scenes import is_empty, plan_across, through, wait_for_log


def get(peer, *names):
    values = peer.call(GetParameters, "planner/get_parameters", names=names).values
    return [parameter_value_to_python(value) for value in values]


def test_listing_and_describing_agree_with_the_default_file(peer, start_node):
    start_node()
    defaults = yaml.safe_load((ROOT / "config" / "planner.yaml").read_text())["/**"]["ros__parameters"]
    names = peer.call(ListParameters, "planner/list_parameters").result.names
    assert dict(zip(names, get(peer, *names), strict=True)) == {**defaults, "use_sim_time": False}

    descriptors = peer.call(DescribeParameters, "planner/describe_parameters", names=names).descriptors
    types = peer.call(GetParameterTypes, "planner/get_parameter_types", names=names).types
    assert [each.type for each in descriptors] == list(types)
    assert all(each.description for each in descriptors)
    assert descriptors[names.index("robot_radius")].floating_point_range[0].from_value == 0
    assert get(peer, "no_such_name") == [None]


def test_change_takes_effect_at_once(peer, start_node):
    start_node()
    events = peer.record(ParameterEvent, "/parameter_events", RVIZ)
    plan_across(peer)
    for algorithm in ["dijkstra", "weighted_astar", "bidirectional", "greedy", "bfs", "dfs", "iddfs", "astar"]:
        assert peer.set_params(algorithm=algorithm).successful
        assert peer.next_status("ok")["algorithm"] == algorithm
    assert peer.set_params(robot_radius=1).successful
    peer.next_status("no_path")
    peer.latest_path(is_empty)
    assert get(peer, "robot_radius") == [1.0]
    peer.wait_for(lambda: events and events[-1].changed_parameters[0].name == "robot_radius")


def test_bad_values_are_refused_by_name_and_the_old_ones_stay(peer, start_node):
    start_node()
    plan_across(peer)
    for name, value in [
        ("robot_radius", -1.0),
        ("robot_radius", math.nan),
        ("robot_radius", [1.0, 2.0]),
        ("inflation_radius", 1e300),
        ("transform_timeout", math.inf),
        ("max_planning_time", 0.0),
        ("lethal_threshold", 2**62),
        ("free_threshold", 90),
        ("algorithm", "magic"),
        ("connectivity", 6),
        ("robot_frame", "base\x1blink"),
        ("use_sim_time", "perhaps"),
        ("nav2", True),
    ]:
        before, result = get(peer, name), peer.set_params(**{name: value})
        assert not result.successful and name in result.reason
        assert get(peer, name) == before
    assert "did you mean robot_radius?" in peer.set_params(robot_raduis=0.3).reason

    assert not peer.set_params(robot_radius=1.0, cost_weight=-1.0).successful
    assert peer.set_params(free_threshold=90, lethal_threshold=95).successful
    singly = [Parameter(name, value=value).to_parameter_msg() for name, value in [("smooth", 7), ("smooth", False)]]
    results = peer.call(SetParameters, "planner/set_parameters", parameters=singly).results
    assert [result.successful for result in results] == [False, True]
    assert get(peer, "robot_radius", "smooth") == [0.22, False]
    peer.latest_path(through("south"))


@pytest.mark.parametrize("block", ["/**", "/**/planner", "/*/planner", "{namespace}/planner"])
def test_every_block_that_matches_applies(peer, start_node, namespace, tmp_path, block):
    file = tmp_path / "params.yaml"
    ours = {"robot_radius": 1, "cost_weight": 3.0, "use_sim_time": True}
    blocks = {block.format(namespace=namespace): ours, "/elsewhere/planner": {"robot_radius": 5}}
    file.write_text(yaml.safe_dump({name: {"ros__parameters": values} for name, values in blocks.items()}))
    node = start_node("--params-file", file, "-p", "other_node:smooth:=false", cost_weight=4)
    assert get(peer, "robot_radius", "cost_weight", "use_sim_time", "smooth") == [1.0, 4.0, True, True]
    assert "robot_radius=1.0" in node.log


def test_file_with_no_block_for_the_node_is_warned_of(peer, start_node, tmp_path):
    (tmp_path / "params.yaml").write_text("/r9/planner:\n  ros__parameters:\n    cost_weight: 1.0\n")
    wait_for_log(peer, start_node("--params-file", tmp_path / "params.yaml"), "only for: /r9/planner")


def test_size_given_only_to_another_planner_stops_the_node(start_node, tmp_path):
    (tmp_path / "params.yaml").write_text("/r9/planner:\n  ros__parameters:\n    robot_radius: 1.0\n")
    node = start_node("--params-file", tmp_path / "params.yaml")
    assert node.process.wait(30) == 2
    assert 'size is given for "/r9/planner"' in node.log


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["-p", "robot_raduis:=0.5"], "did you mean robot_radius?"),
        (["-p", "robot_radius:=-1"], "robot_radius must be"),
        (["-p", "keepout_file:=nowhere.yaml"], "nowhere.yaml"),
        (["--params-file", "nowhere.yaml"], "nowhere.yaml"),
        (["-r", "map:=9 lives"], "ROS could not start"),
        (["--", "-p", "robot_radius:=0.5"], "unexpected argument"),
    ],
)
def test_node_does_not_start_on_settings_that_it_cannot_honour(start_node, arguments, cause):
    node = start_node(*arguments)
    assert node.process.wait(30) == 2
    assert cause in node.log


def test_profiles_are_made_listed_described_and_chosen(peer, start_node):
    start_node()
    plan_across(peer)
    name = "profiles.wide.robot_radius"
    assert "wide" in peer.set_params(profile="wide").reason
    assert "shared by all" in peer.set_params(**{"profiles.wide.robot_frame": "x"}).reason
    assert peer.set_params(**{name: 1.0}).successful and get(peer, name, "robot_radius") == [1.0, 0.22]
    listed = peer.call(ListParameters, "planner/list_parameters", prefixes=["profiles"]).result
    assert (listed.names, listed.prefixes) == ([name], ["profiles.wide"])
    assert name not in peer.call(ListParameters, "planner/list_parameters", depth=1).result.names
    assert (
        "radius"
        in peer.call(DescribeParameters, "planner/describe_parameters", names=[name]).descriptors[0].description
    )
    assert peer.set_params(profile="wide").successful
    peer.next_status("no_path")
    assert peer.set_params(profile="").successful
    peer.latest_path(through("south"))


def test_the_map_may_come_on_another_topic(peer, start_node):
    start_node(map_topic="floor", map_file=ROOT / "maps" / "office.yaml")
    maps, costmaps = peer.record(OccupancyGrid, "floor"), peer.record(OccupancyGrid, "costmap")
    peer.wait_for(lambda: maps and costmaps)
    assert "start-up" in peer.set_params(map_topic="map").reason
