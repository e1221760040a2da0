"""launch/nav2.launch.py on an installed Nav2. These skip in the project-local ROS 2, which has none."""
# ruff: noqa: F811

import nav2_scenes  # isort: skip

from launching import launch  # isort: skip # noqa: F401

import time

import pytest
import yaml
from ament_index_python import get_package_share_path, has_resource
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav2_client import Nav2Client
from nav_msgs.msg import OccupancyGrid
from node_process import ROOT
from peer import Peer
from rclpy.qos import qos_profile_sensor_data
from ros_messages import pose, scan
from scenes import GOAL, START, door, fresh, room, wait_for_log
from sensor_messages import mount

if not has_resource("packages", "nav2_bringup"):
    pytest.skip("the launch file needs nav2_bringup", allow_module_level=True)


@pytest.fixture
def nav2(launch):
    return lambda *arguments: launch("nav2.launch.py", "autostart:=false", *arguments)


@pytest.fixture
def with_layer(tmp_path):
    """The stock file with one more layer before the inflation, as an argument."""

    def write(plugin, **laser):
        stock = yaml.safe_load((get_package_share_path("nav2_bringup") / "params" / "nav2_params.yaml").read_text())
        costmap = stock["global_costmap"]["global_costmap"]["ros__parameters"]
        costmap["plugins"].insert(-1, "extra")
        costmap["extra"] = {"plugin": plugin}
        costmap["obstacle_layer"]["scan"] |= {"topic": "scan", "obstacle_max_range": 8.0, **laser}
        (tmp_path / "nav2.yaml").write_text(yaml.safe_dump(stock))
        return f"params_file:={tmp_path}/nav2.yaml"

    return write


def test_gridway_takes_the_planners_place_with_the_stock_settings(peer, nav2):
    started = nav2()
    client = Nav2Client(peer)
    client.activate()
    peer.send_map(fresh(room()))
    peer.wait_for(lambda: client.plan(pose(*GOAL), pose(*START)).result.path.poses, "a path")
    assert door(nav2_scenes.path_of(client.plan(pose(*GOAL), pose(*START), planner_id="GridBased")))
    assert "robot_radius=0.23" in started.log and "verdict: " in started.log
    assert "[bt_navigator-" in started.log and "[planner_server-" not in started.log and "[amcl-" not in started.log


def test_the_map_argument_beats_a_map_in_the_file(nav2, tmp_path):
    stock = (get_package_share_path("nav2_bringup") / "params" / "nav2_params.yaml").read_text()
    file = tmp_path / "nav2.yaml"
    file.write_text(stock + "\nmap_server:\n  ros__parameters: {yaml_filename: missing.yaml}\n")
    # Only in the root namespace does the file win by itself.
    nav2("namespace:=/", f"params_file:={file}", f"map:={ROOT}/maps/office.yaml")
    with Peer("/") as peer:
        for step in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
            assert peer.call(ChangeState, "map_server/change_state", transition=Transition(id=step)).success
        maps = peer.record(OccupancyGrid, "map")
        assert peer.wait_for(lambda: maps, "the map server's map")[0].info.width


@pytest.mark.parametrize(
    ("arguments", "servers"),
    [
        (["map:=maps/office.yaml"], {"amcl"}),
        (["use_localization:=true"], {"amcl"}),
        (["map:=maps/office.yaml", "use_localization:=False"], set()),
        (["map:=maps/office.yaml", "slam:=True"], {"map_saver_server"}),
        (["slam:=true"], {"map_saver_server"}),
    ],
)
def test_localisation_starts_as_asked(peer, nav2, arguments, servers):
    started = nav2(*arguments)
    peer.wait_for(lambda: "lifecycle_manager_navigation]" in started.log, "the last of the servers")
    assert {name for name in ("amcl", "map_saver_server") if f"[{name}-" in started.log} == servers


def test_a_layer_that_gridway_lacks_runs_in_nav2s_costmap_node(peer, nav2, with_layer):
    started = nav2(with_layer("nav2_costmap_2d::DenoiseLayer"), "goal_tolerance:=0.1")
    client = Nav2Client(peer)
    client.activate()
    peer.send_static_tf(mount("base_link", "laser", (0, 0, 0.2)))
    peer.place_robot(1, 1.5)

    def way():
        path = client.plan(pose(*GOAL), pose(*START)).result.path
        return door(path) if path.poses else None

    costmaps = peer.record(OccupancyGrid, "global_costmap/layers")
    wait_for_log(peer, started, "Managed nodes are active")
    peer.spin(1.5)
    assert way() is None
    peer.send_map(fresh(room()))
    peer.wait_for(lambda: way() == "south", "a path on the costmap node's map")

    def sees_the_south_door_shut():
        now = peer.node.get_clock().now().nanoseconds / 1e9
        peer.send("scan", scan([3.9] * 200, "laser", now, spread=0.4), qos_profile_sensor_data)
        peer.spin(0.1)
        return way() == "north"

    peer.wait_for(sees_the_south_door_shut, "a path round what the costmap node's laser sees")
    assert costmaps and "goal_tolerance=0.1" in started.log


def test_there_is_no_path_while_a_sensor_of_the_costmap_node_is_silent(peer, nav2, with_layer):
    nav2(with_layer("nav2_costmap_2d::DenoiseLayer", expected_update_rate=1.0))
    client = Nav2Client(peer)
    client.activate()
    peer.send_static_tf(mount("base_link", "laser", (0, 0, 0.2)))
    peer.place_robot(1, 1.5)
    peer.send_map(fresh(room()))

    def has_path():
        peer.spin(0.1)
        return bool(client.plan(pose(*GOAL), pose(*START)).result.path.poses)

    def send_scan():
        peer.send("scan", scan([0.8] * 5, "laser", time.time(), spread=0.1), qos_profile_sensor_data, listeners=0)

    for _ in range(2):
        laser = peer.node.create_timer(0.1, send_scan)
        peer.wait_for(has_path, "a path")
        peer.node.destroy_timer(laser)
        peer.wait_for(lambda: not has_path(), "the path to be refused")


def test_a_layer_that_nobody_has_stops_the_launch(nav2, with_layer):
    started = nav2(with_layer("acme::CliffLayer"))
    started.assert_stopped("no installed package has the plugin acme::CliffLayer")
    assert "verdict: blind" in started.log and "process started" not in started.log


def test_a_mask_starts_its_servers_where_the_release_has_them(peer, nav2, namespace):
    started = nav2(f"keepout_mask:={ROOT}/maps/office.yaml")
    if not (get_package_share_path("nav2_bringup") / "launch" / "keepout_zone_launch.py").exists():
        return started.assert_stopped("has no keepout_zone_launch.py")
    wait_for_log(peer, started, f"{namespace[1:]}.planner_server]: parameters: ")
    assert "[costmap_filter_info_server-" in started.log and "keepout_enabled=true" in started.log
