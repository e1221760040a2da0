"""Ways in which Nav2's trees, servers and RViz panel count on its own planner server."""

from nav2_scenes import RELEASE, THROUGH, TO_POSE, assert_aborted, check_path, cost_at, path_of, serve, stand  # isort: skip

import time

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point32, Polygon, PolygonStamped
from nav2_msgs import srv
from nav_msgs.msg import OccupancyGrid
from peer import LATCHED
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python
from ros_messages import grid, patch, points_of, pose, scan, transform
from scenes import FAR, GOAL, SOUTH_DOOR, START, door, fresh, is_safe, joins, plain, room, wait_for_log

only_lyrical = pytest.mark.skipif(RELEASE != "lyrical", reason="only Lyrical's messages have this")


def test_planner_id_picks_a_profile_and_rviz_can_list_them(peer, start_node):
    cells = room()
    cells[18:24, 100:102] = cells[36:42, 100:102] = 100
    client = serve(peer, start_node, cells, **{"profiles.Loaded.robot_radius": 0.4})
    stand(peer, *START)
    (ids,) = peer.call(GetParameters, "planner_server/get_parameters", names=["planner_plugins"]).values
    assert parameter_value_to_python(ids) == ["GridBased", "Loaded"]
    for planner_id, expected in [("GridBased", "south"), ("Loaded", "north"), ("", "south")]:
        assert door(path_of(client.plan(pose(*GOAL), planner_id=planner_id))) == expected

    # A path is judged by the profile that made it.
    loaded = path_of(client.plan(pose(9, 5), planner_id="Loaded"))
    light = path_of(client.plan(pose(9, 4.9), planner_id="GridBased"))
    assert check_path(peer, loaded)[0] and check_path(peer, light)[0]
    x, y = min(points_of(loaded), key=lambda point: abs(point[0] - 7))
    peer.send("map_updates", patch(int(x / 0.05), int((y + 0.38) / 0.05), np.full((1, 1), 100)))
    peer.wait_for(lambda: not check_path(peer, loaded)[0])
    assert check_path(peer, light)[0]


@pytest.mark.parametrize("tolerance", [0.0, 0.1])
def test_a_live_mark_on_an_end_gives_the_code_that_trees_recover_from(peer, start_node, tolerance):
    client = serve(peer, start_node, room(), scan_topic="scan", goal_tolerance=tolerance, start_tolerance=0.0)
    peer.send_static_tf(transform("map", "base_link", *START))
    crate = scan([1.53] * 41, "base_link", spread=0.6)
    peer.node.create_timer(0.05, lambda: peer.send("scan", crate, listeners=0))
    peer.wait_for(lambda: cost_at(peer, 2.525, 1.525) == 254)
    assert_aborted(client.plan(pose(2.525, 1.525)), TO_POSE.NO_VALID_PATH, "goal_occupied")
    assert_aborted(client.plan(pose(*GOAL), pose(2.525, 1.525)), TO_POSE.NO_VALID_PATH, "start_occupied")
    assert_aborted(client.plan([pose(2.525, 1.525), pose(*GOAL)]), THROUGH.NO_VALID_PATH, "leg 1 of 2")


def test_the_yaw_of_a_map_and_a_mask_is_ignored_as_nav2_does(peer, start_node):
    client = serve(peer, start_node, keepout_topic="zones")
    costmaps = peer.record(OccupancyGrid, "global_costmap/costmap")
    mask = np.zeros_like(room())
    mask[SOUTH_DOOR] = 100
    peer.send_map(fresh(room(), origin=(0, 0, 0.5)))
    peer.send("zones", grid(mask, origin=(0, 0, -0.5)), LATCHED, listeners=0)
    path = peer.wait_for(lambda: (path := client.plan(pose(*GOAL), pose(*START)).result.path).poses and path)
    assert door(path) == "north" and is_safe(path, room())
    assert peer.wait_for(lambda: costmaps)[-1].info.origin.orientation.z == 0
    wait_for_log(peer, client.node, "origin has a yaw; gridway ignores it")


def test_a_round_trip_is_checked_from_its_first_leg(peer, start_node):
    client = serve(peer, start_node, np.zeros((120, 200), np.int8))
    stand(peer, 1, 1.015)
    path = path_of(client.plan([pose(5, 1), pose(5, 4), pose(1, 1.02)], pose(1, 1)))
    assert check_path(peer, path)[0]
    peer.send("map_updates", patch(78, 17, np.full((6, 4), 100)))
    peer.wait_for(lambda: not check_path(peer, path)[0])


def test_slow_waypoints_are_answered_amid_checks_and_changes(peer, start_node):
    client = serve(peer, start_node, plain(), algorithm="bfs", smooth=False)
    stand(peer, *START)
    short = path_of(client.plan(pose(2, 2)))
    stops = [pose(60 + number % 2 * 4, 20 + number * 0.3) for number in range(100)]
    began = time.monotonic()
    path_of(client.plan(stops, pose(*FAR)))
    alone = time.monotonic() - began

    began, checks = time.monotonic(), 0
    result = client.finish(client.send(stops, pose(FAR[0], FAR[1] - 5))).get_result_async()
    while not result.done():
        checks += 1
        assert check_path(peer, short)[0] and time.monotonic() - began < 5 * alone + 5
        peer.send("map_updates", patch(checks % 100, 2990, np.full((1, 1), 100)))
        peer.call(srv.ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap")
        peer.spin(0.02)
    assert path_of(result.result()).poses and checks > 1


@only_lyrical
def test_viapoints_are_passed_and_a_partial_plan_says_how_far_it_gets(peer, start_node):
    client = serve(peer, start_node, room(False, False), allow_partial_planning=True)
    path = path_of(client.plan(pose(3, 1), pose(*START), viapoints=[pose(3, 5)]))
    assert joins(START, (3, 1))(path) and points_of(path)[:, 1].max() > 4.9
    assert client.plan([pose(3, 5), pose(3, 1)], pose(*START)).result.last_reached_index == -1
    partial = client.plan([pose(3, 5), pose(3, 1), pose(*GOAL)], pose(*START))
    assert (partial.status, partial.result.last_reached_index) == (GoalStatus.STATUS_SUCCEEDED, 1)
    assert joins(START, (3, 1))(partial.result.path) and "leg 3 of 3" in partial.result.error_msg
    assert_aborted(client.plan([pose(*GOAL), pose(3, 1)], pose(*START)), THROUGH.NO_VALID_PATH)
    assert_aborted(client.plan(pose(*GOAL), pose(*START), viapoints=[pose(3, 5)]), TO_POSE.NO_VALID_PATH)


@only_lyrical
def test_a_check_takes_the_callers_limits(peer, start_node):
    cells = room()
    cells[:, 140:142] = -1
    client = serve(peer, start_node, cells)
    path = path_of(client.plan(pose(*GOAL), pose(*START)))
    assert not peer.call(srv.IsPathValid, "is_path_valid", path=path).success
    assert not peer.call(srv.ClearCostmapAroundRobot, "global_costmap/clear_around_global_costmap").success
    stand(peer, *START)
    assert peer.call(srv.ClearCostmapAroundRobot, "global_costmap/clear_around_global_costmap").success
    assert check_path(peer, path) == (True, [])
    wide = "[[0.1, 0.7], [0.1, -0.7], [-0.1, -0.7], [-0.1, 0.7]]"
    for limit in [{"max_cost": 50}, {"consider_unknown_as_obstacle": True}, {"footprint": wide}]:
        is_valid, invalid = check_path(peer, path, **limit)
        assert not is_valid and len(invalid) > 1, limit
        assert check_path(peer, path, stop_at_first_collision=True, **limit) == (False, invalid[:1])
        assert check_path(peer, path, max_lookahead_distance=2.0, **limit) == (True, [])
    assert not peer.call(srv.IsPathValid, "is_path_valid", path=path, footprint="[[0, 0]]").success


@only_lyrical
def test_a_request_for_some_layers_neither_loses_nor_overlooks_the_others_marks(peer, start_node):
    client = serve(peer, start_node, room(), scan_topic="scan", sensor_timeout=0.0, obstacle_layers="laser camera")
    stand(peer, 1, 1.025)
    path = path_of(client.plan(pose(4, 1.025)))
    peer.send("scan", scan([2.025] * 3, "base_link", spread=0.001))
    peer.wait_for(lambda: cost_at(peer, 3.025, 1.025) == 254, "the mark")
    assert not check_path(peer, path, layer_name="static_layer")[0]
    wait_for_log(peer, client.node, 'layer_name "static_layer": all layers are checked')

    def clear(*plugins):
        return peer.call(srv.ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap", plugins=plugins)

    assert not clear("laser").success and cost_at(peer, 3.025, 1.025) == 254
    wait_for_log(peer, client.node, "plugins lacks camera")
    assert clear("camera", "laser").success
    peer.wait_for(lambda: cost_at(peer, 3.025, 1.025) < 254, "the mark to go")


def test_a_footprint_may_come_stamped(peer, start_node):
    client = serve(peer, start_node, subscribe_to_stamped_footprint=True)
    corners = [Point32(x=x, y=y) for x, y in [(0.5, 0.0), (-0.5, 0.25), (-0.5, -0.25)]]
    peer.send("global_costmap/footprint", PolygonStamped(polygon=Polygon(points=corners)), listeners=2)
    wait_for_log(peer, client.node, "set footprint=[[0.5, 0")
