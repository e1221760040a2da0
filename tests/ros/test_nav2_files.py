"""The node on a Nav2 parameter file as it is."""

import nav2_scenes  # isort: skip

import pytest
from nav2_client import Nav2Client
from peer import LATCHED
from ros_messages import pose
from scenes import GOAL, START, door, fresh, room, wait_for_log

FILE = """
global_costmap:
  global_costmap:
    ros__parameters:
      footprint: "[[0.4, 0.33], [0.4, -0.33], [-0.1, -0.33], [-0.1, 0.33]]"
      plugins: [static_layer, inflation_layer]
      static_layer: {map_topic: site}
planner_server:
  ros__parameters:
    planner_plugins: [GridBased, Small]
    gridway: {profiles: {Small: {robot_radius: 0.1}}}
"""


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "nav2.yaml").write_text(FILE)
    return file


@pytest.mark.parametrize("as_server", [["-p", "nav2:=true"], ["-r", "__node:=planner_server"]])
def test_each_planner_id_takes_the_door_that_its_robot_fits(peer, start_node, file, as_server):
    cells = room()
    cells[18:24, 100:102] = cells[36:42, 100:102] = 100
    node = start_node("--params-file", file, *as_server)
    client = Nav2Client(peer)
    client.activate()
    peer.send("site", fresh(cells), LATCHED, listeners=0)
    peer.wait_for(lambda: client.plan(pose(*GOAL), pose(*START)).result.path.poses, "a path")
    for planner_id, expected in [("GridBased", "north"), ("Small", "south")]:
        assert door(nav2_scenes.path_of(client.plan(pose(*GOAL), pose(*START), planner_id=planner_id))) == expected
    assert "sensor_timeout=0.0" in node.log


def test_the_plain_node_takes_the_robot_and_stays_plain(peer, start_node, file):
    node = start_node("--params-file", file)
    wait_for_log(peer, node, "parameters: ")
    assert all(setting in node.log for setting in ("footprint=[[0.4, 0.33]", "nav2=false", "sensor_timeout=2.0"))


@pytest.mark.parametrize(
    ("plugin", "cause"),
    [
        ("", "global_costmap.extra cannot be honoured"),
        ("acme::CliffLayer", "without Nav2's costmap node: extra"),
        ("nav2_costmap_2d::SpeedFilter", "without Nav2's costmap node: extra"),
    ],
)
def test_a_blind_verdict_stops_the_node(start_node, file, plugin, cause):
    file.write_text(FILE.replace("inflation_layer]", f"extra]\n      extra.plugin: '{plugin}'"))
    node = start_node("--params-file", file, nav2=True)
    assert node.process.wait(30) == 2
    assert cause in node.log
