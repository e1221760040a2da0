"""The planner server's sensors, as a Nav2 file describes them."""

import numpy as np
import yaml
from nav2_scenes import GoalStatus, path_of, serve
from ros_messages import points_of, pose
from scenes import GOAL, fresh
from sensor_messages import laser
from sensor_scenes import LOW_CRATE, OPEN, Robot, goes_round

INFLATION = {"plugin": "nav2_costmap_2d::InflationLayer", "inflation_radius": 0.7}


def serve_file(peer, start_node, folder, layer, **costmap):
    plugins = ["obstacles", "inflation"] if costmap.get("rolling_window") else ["static", "obstacles", "inflation"]
    costmap |= {
        "robot_radius": 0.22,
        "resolution": 0.05,
        "plugins": plugins,
        "obstacles": layer,
        "inflation": INFLATION,
    }
    costmap["static"] = {"plugin": "nav2_costmap_2d::StaticLayer"}
    server = {"planner_plugins": ["GridBased"], "GridBased": {"plugin": "nav2_navfn_planner::NavfnPlanner"}}
    nodes = {
        "planner_server": {"ros__parameters": server},
        "global_costmap": {"global_costmap": {"ros__parameters": costmap}},
    }
    (folder / "nav2.yaml").write_text(yaml.safe_dump(nodes))
    client = serve(peer, start_node, None, "--params-file", folder / "nav2.yaml")
    if "static" in plugins:
        peer.send_map(fresh(OPEN))
    return client, Robot(peer, "global_costmap/costmap")


def layer_of(namespace, plugin, topic, **source):
    source |= {"topic": f"{namespace}/{topic}", "max_obstacle_height": 2.0}
    return {"plugin": plugin, "observation_sources": "source", "source": source}


def plan_until(peer, client, accept, goal=GOAL):
    def ask():
        peer.spin(0.05)
        outcome = client.plan(pose(*goal))
        return accept(outcome) and outcome

    return peer.wait_for(ask, "the planner server's answer")


def avoids_crate(outcome):
    return goes_round(LOW_CRATE)(outcome.result.path)


def test_infinity_from_glass_erases_no_marks_unless_the_file_says_so(peer, start_node, namespace, tmp_path):
    layer = layer_of(namespace, "nav2_costmap_2d::ObstacleLayer", "scan", data_type="LaserScan", clearing=True)
    client, robot = serve_file(peer, start_node, tmp_path, layer)
    robot.scans(LOW_CRATE)
    plan_until(peer, client, avoids_crate)
    peer.wait_for(lambda: len(robot.marks()), "marks")
    robot.scans()
    peer.spin(1.5)
    assert len(robot.marks()) and avoids_crate(client.plan(pose(*GOAL)))
    robot.messages = [("scan", laser("low", (*robot.at, 0.15), [((7, -9, 0), (8, 9, 1))]))]
    peer.wait_for(lambda: not len(robot.marks()), "returns from behind the marks to clear them")


def test_a_voxel_layers_camera_marks_and_its_update_rate_decides_when_it_is_dead(peer, start_node, namespace, tmp_path):
    source = {"data_type": "PointCloud2", "clearing": True, "expected_update_rate": 1.0}
    layer = layer_of(namespace, "nav2_costmap_2d::VoxelLayer", "camera", **source)
    client, robot = serve_file(peer, start_node, tmp_path, layer)
    robot.films(LOW_CRATE)
    plan_until(peer, client, avoids_crate)
    robot.messages = []
    plan_until(peer, client, lambda outcome: outcome.status == GoalStatus.STATUS_ABORTED)
    robot.films(LOW_CRATE)
    plan_until(peer, client, avoids_crate)


def test_a_rolling_window_of_50_m_has_paths_to_goals_20_and_200_m_away(peer, start_node, namespace, tmp_path):
    layer = layer_of(namespace, "nav2_costmap_2d::ObstacleLayer", "scan", data_type="LaserScan")
    client, robot = serve_file(peer, start_node, tmp_path, layer, rolling_window=True, width=50, height=50)
    robot.scans(LOW_CRATE)
    for goal in [(21.0, 1.5), (201.0, 1.5)]:
        assert np.allclose(points_of(path_of(plan_until(peer, client, avoids_crate, goal)))[-1], goal)
