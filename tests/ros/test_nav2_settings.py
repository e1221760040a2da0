"""Reading a Nav2 parameter file, and planning with what was read."""

import math
import subprocess
import sys

import pytest
import yaml
from node_process import ROOT

PROGRAM = ROOT / "launch" / "nav2_settings.py"
FILE = """
controller_server:
  ros__parameters: {robot_radius: 9.0}
global_costmap:
  global_costmap:
    ros__parameters:
      robot_base_frame: chassis
      robot_radius: 0.3
      track_unknown_space: true
      update_frequency: 1.0
      plugins: [walls, seen, margin, sonar, spare]
      filters: [zones]
      walls: {plugin: "nav2_costmap_2d::StaticLayer", map_topic: /site/map}
      seen:
        plugin: nav2_costmap_2d/VoxelLayer
        observation_sources: depth front rear
        depth: {topic: /points, data_type: PointCloud2}
        front: {topic: <robot_namespace>/scan, obstacle_max_range: 4.0, clearing: true, max_obstacle_height: 2.0}
        rear: {topic: /rear}
      margin: {plugin: "nav2_costmap_2d::InflationLayer", inflation_radius: 0.9, cost_scaling_factr: 2.0}
      sonar: {plugin: "nav2_costmap_2d::RangeSensorLayer", topics: [/sonar]}
      spare: {plugin: "nav2_costmap_2d::InflationLayer", enabled: false, inflation_radius: 5.0}
      zones: {plugin: "nav2_costmap_2d::KeepoutFilter", filter_info_topic: /info}
planner_server:
  ros__parameters:
    planner_plugins: [Fast, Car]
    Fast: {plugin: "nav2_navfn_planner::NavfnPlanner", tolerance: 0.4}
    Car: {plugin: "nav2_smac_planner::SmacPlannerHybrid", allow_unknown: false, max_planning_time: 3.5}
    gridway: {switch_margin: 0.1}
"""
FOOTPRINT = 'footprint: "[[0.39, 0.29], [0.39, -0.29], [-0.1, -0.2], [-0.1, 0.2]]"'


@pytest.fixture
def run(tmp_path):
    def run(text, *arguments):
        file = tmp_path / "nav2.yaml"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return subprocess.run([sys.executable, PROGRAM, file, *arguments], capture_output=True, text=True, timeout=60)

    return run


def params_of(result):
    assert result.returncode == 0, result.stderr
    return yaml.safe_load(result.stdout)["/**/planner_server"]["ros__parameters"]


def with_costmap(line):
    return FILE.replace("robot_radius: 0.3", line)


def test_each_setting_is_honoured_or_named(run):
    result = run(FILE, "r1")
    params = params_of(result)
    assert [round(math.hypot(*corner), 3) for corner in yaml.safe_load(params.pop("scan_blind_zone"))] == [0.31] * 16
    assert params == {
        **{"nav2": True, "robot_frame": "chassis", "robot_radius": 0.31, "footprint_padding": 0.01},
        **{"inflation_radius": 0.9, "cost_scaling_factor": 10, "keepout_info_topic": "/info"},
        **{"scan_topic": "/r1/scan", "obstacle_min_range": 0, "obstacle_max_range": 4, "raytrace_max_range": 3},
        **{"planner_ids": "Fast Car", "goal_tolerance": 0.25, "allow_unknown": False, "max_planning_time": 3.5},
        "switch_margin": 0.1,
    }
    named = {line.split()[1] for line in result.stdout.splitlines() if "is not honoured" in line}
    in_costmap = "update_frequency seen.depth seen.rear seen.front.max_obstacle_height margin.cost_scaling_factr sonar"
    in_server = "Fast.plugin Car.plugin Fast.tolerance Fast.allow_unknown"
    assert named == {f"global_costmap.{name}" for name in in_costmap.split()} | {
        f"planner_server.{name}" for name in in_server.split()
    }
    assert "-r map:=/site/map" in result.stdout and "turning radius" in result.stdout


@pytest.mark.parametrize(
    ("line", "radius"),
    [
        (FOOTPRINT, 0.5),
        (FOOTPRINT.replace('"', ""), 0.5),
        (f"{FOOTPRINT}\n      robot_radius: 0.1\n      footprint_padding: 0.11", math.hypot(0.5, 0.4)),
        ('footprint: "[ [0.1, 0.1], [0.1,-1e-1], [-.99, 0] ]"', 1.0),
        ('footprint: "[]"\n      robot_radius: 1', 1.01),
        ("robot_radius: 3e-1", 0.31),
    ],
)
def test_the_radius_holds_the_whole_padded_robot(run, line, radius):
    assert params_of(run(with_costmap(line)))["robot_radius"] == pytest.approx(radius)


@pytest.mark.parametrize(
    "name", ["/global_costmap/global_costmap", "/**/global_costmap", "/r1/*/global_costmap", "/**"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_blocks_are_found_as_ros_finds_them(run, name, encoding):
    text = f"{name}:\r\n  ros__parameters:\r\n    robot_radius: 0.4\r\n    inflation_layer.inflation_radius: 2.0\r\n"
    params = params_of(run(text.encode(encoding), "/r1"))
    assert (params["robot_radius"], params["inflation_radius"], params["planner_ids"]) == (0.41, 2, "GridBased")


@pytest.mark.parametrize("wildcard", ["/**", "/**/global_costmap"])
def test_a_wildcard_yields_to_a_name_wherever_it_stands(run, wildcard):
    block = f"{wildcard}:\n  ros__parameters: {{robot_radius: 0.05}}\n"
    assert [params_of(run(text))["robot_radius"] for text in (block + FILE, FILE + block)] == [0.31, 0.31]


def test_the_clock_is_the_servers_and_never_the_costmaps(run):
    text = with_costmap("use_sim_time: true")
    assert "use_sim_time" not in run(text).stdout
    assert params_of(run(text + "    use_sim_time: false\n"))["use_sim_time"] is False


def test_a_default_of_nav2_that_is_not_honoured_is_named(run):
    assert "track_unknown_space is not honoured" in run(FILE.replace("track_unknown_space: true", "")).stdout


def test_scans_overlook_the_padded_footprint_unless_the_file_forbids_it(run):
    zone = yaml.safe_load(params_of(run(with_costmap(FOOTPRINT)))["scan_blind_zone"])
    assert zone == [[0.4, 0.3], [0.4, -0.3], [-0.11, -0.21], [-0.11, 0.21]]
    text = FILE.replace("observation_sources:", "footprint_clearing_enabled: false\n        observation_sources:")
    params = params_of(run(text.replace("clearing: true", "obstacle_min_range: 0.2")))
    assert "scan_blind_zone" not in params and params["obstacle_min_range"] == 0.2


ALIASES = "k0: &k0 {a: 1}\n" + "".join(f"k{n + 1}: &k{n + 1} {{a: *k{n}, b: *k{n}}}\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (with_costmap("robot_radius: 0,3"), "global_costmap.robot_radius must be a number"),
        (with_costmap("robot_radius: -0.3"), "not negative"),
        (with_costmap("robot_radius: .nan"), "robot_radius"),
        (with_costmap("robot_radius:"), "robot_radius"),
        (with_costmap('footprint: "[[0.3, 0.2], [0.3, -0.2]]"'), "three or more corners"),
        (with_costmap('footprint: "[[0.3, 0.2], [0.3, -0.2], [-0.3, 0.2]"'), "three or more corners"),
        (with_costmap('footprint: "[[0,3, 0,2], [0,3, -0,2], [-0,3, 0,2]]"'), "three or more corners"),
        (FILE.replace("[zones]", "zones"), "filters must be a list"),
        (FILE.replace("filter_info_topic", "topic"), "no filter_info_topic"),
        (FILE.replace("allow_unknown: false", "allow_unknown: never"), "true or false"),
        ("global_costmap:\n  ros__parameters: {robot_radius: 0.5}\n", "nothing under global_costmap"),
        ("", "nothing under global_costmap"),
        ("a: [", "not YAML"),
        (FILE.replace("robot_radius: 0.3", "robot_radius:\xa00.3"), "no-break space"),
        (b"\xff\x00\x01", "not YAML"),
        ("{a: " * 1000, "not YAML"),
        (ALIASES, "limit of 100000"),
        ("#" * (1 << 21), "limit of 1 MiB"),
    ],
    ids=lambda value: value[-24:] if len(value) < 50 else "file",
)
def test_a_doubtful_file_is_refused_by_its_cause(run, text, words):
    result = run(text)
    assert result.returncode == 1 and words in result.stderr and "Traceback" not in result.stderr


def test_a_polygon_robot_is_kept_out_of_a_door_that_its_corners_would_catch(run, peer, start_node, tmp_path):
    from nav2_scenes import path_of, serve
    from ros_messages import clearance, points_of, pose
    from scenes import GOAL, START, door, room

    cells = room()
    cells[18:22, 100:102] = cells[38:42, 100:102] = 100
    file = tmp_path / "gridway.yaml"
    file.write_text(run(with_costmap(FOOTPRINT)).stdout)
    client = serve(peer, start_node, cells, "--params-file", file)
    path = path_of(client.plan(pose(*GOAL), pose(*START), planner_id="Car"))
    assert door(path) == "north" and clearance(points_of(path), cells) >= 0.5 - 1e-6
