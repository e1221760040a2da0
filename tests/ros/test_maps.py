"""Maps and patches as real publishers send them."""

import time

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid
from node_process import ROOT
from peer import LATCHED, RVIZ, Peer
from rclpy.qos import QoSProfile, ReliabilityPolicy
from ros_messages import cells_of, click, grid, patch, pose
from scenes import (
    GOAL,
    START,
    assert_quiet,
    fresh,
    is_safe,
    joins,
    plan_across,
    room,
    shut_south_door,
    through,
    wait_for_log,
)


def test_latched_map_from_before_start_up(peer, start_node):
    peer.send_map(fresh(room()))
    start_node()
    peer.send_click(click(*START))
    peer.send_goal(pose(*GOAL))
    peer.latest_path(through("south"))


def test_map_publisher_restarts_as_volatile_and_as_latched(peer, start_node):
    start_node()
    plan_across(peer)
    peer.drop_publisher("map")
    peer.send("map", fresh(room(south_open=False)), RVIZ)
    peer.latest_path(through("north"))
    peer.drop_publisher("map")
    peer.send_map(fresh(room()))
    peer.latest_path(through("south"))


def test_same_map_causes_no_search(peer, start_node):
    start_node()
    plan_across(peer)
    peer.send_map(fresh(room()))
    assert_quiet(peer)


@pytest.mark.parametrize("qos", [LATCHED, RVIZ], ids=["latched", "volatile"])
def test_map_that_arrives_twice_does_not_undo_a_patch(peer, start_node, qos):
    start_node()
    message = fresh(room())
    peer.send("map", message, qos)
    peer.send_click(click(*START))
    peer.send_goal(pose(*GOAL))
    peer.latest_path(through("south"))
    peer.send("map_updates", shut_south_door())
    peer.latest_path(through("north"))
    peer.next_status("ok")
    peer.next_status("ok")
    peer.send("map", message)
    assert_quiet(peer)
    peer.send("map", fresh(room()))
    peer.latest_path(through("south"))


def test_burst_of_a_thousand_patches_loses_none(peer, start_node):
    start_node(robot_radius=0.0, inflation_radius=0.0)
    costmaps = peer.record(OccupancyGrid, "costmap")
    plan_across(peer)
    expected = room()
    publisher = peer.publisher(type(shut_south_door()), "map_updates", QoSProfile(depth=1000))
    for number in range(1000):
        x, y = 2 * (number % 100), 100 + 2 * (number // 100)
        expected[y, x] = 100
        publisher.publish(patch(x, y, np.full((1, 1), 100)))
    peer.wait_for(lambda: costmaps and np.array_equal(cells_of(costmaps[-1]), expected), "every patch in the costmap")


def test_patch_that_overtakes_its_large_map_still_applies(peer, start_node):
    start_node()
    plan_across(peer)
    peer.publisher(type(shut_south_door()), "map_updates")
    large = np.pad(room(), ((0, 1880), (0, 1800)), constant_values=100)
    message = fresh(large)
    late_patch = shut_south_door()
    peer.send_map(message)
    peer.send("map_updates", late_patch)
    costmaps = peer.record(OccupancyGrid, "costmap")
    peer.wait_for(lambda: costmaps and costmaps[-1].info.width == 2000 and cells_of(costmaps[-1])[30, 100] == 100)
    peer.latest_path(through("north"))


def test_patches_follow_the_remapped_map_topic(peer, start_node):
    start_node("-r", "map:=slam/grid")
    peer.send("slam/grid", fresh(room()), LATCHED)
    peer.send_click(click(*START))
    peer.send_goal(pose(*GOAL))
    peer.latest_path(through("south"))
    peer.send("slam/grid_updates", shut_south_door())
    peer.latest_path(through("north"))


def test_goal_stays_put_as_the_map_grows_moves_and_changes_resolution(peer, start_node):
    start_node()
    peer.send_map(fresh(room()[:, :140]))
    peer.send_click(click(*START))
    peer.send_goal(pose(*GOAL))
    peer.next_status("goal_outside_map")

    grown = np.pad(room(south_open=False), ((20, 0), (40, 0)), constant_values=100)
    peer.send_map(fresh(grown, origin=(-2, -1)))
    path = peer.latest_path(through("north"))
    assert joins(START, GOAL)(path) and is_safe(path, grown, origin=(-2, -1))

    coarse = room(north_open=False)[::2, ::2]
    peer.send_map(fresh(coarse, resolution=0.1))
    path = peer.latest_path(through("south"))
    assert joins(START, GOAL)(path) and is_safe(path, coarse, resolution=0.1)

    turned = np.rot90(room(south_open=False))
    peer.send_map(fresh(turned, origin=(10, 0, np.pi / 2)))
    path = peer.latest_path(through("north"))
    assert joins(START, GOAL)(path) and is_safe(path, room(south_open=False))


def test_maps_that_alternate_in_size_give_paths_valid_on_one_of_them(peer, start_node):
    start_node()
    small, large = np.zeros((100, 100), np.int8), np.zeros((140, 160), np.int8)
    small[:70, 50], large[50:, 90] = 100, 100
    maps = [(small, (0, 0)), (large, (-2, -1))]
    peer.send_click(click(1, 2.5))
    peer.send_goal(pose(4, 2.5))
    for number in range(40):
        cells, origin = maps[number % 2]
        peer.send_map(fresh(cells, origin=origin))
        peer.spin(0.05)
    peer.latest_path(lambda path: path.poses and is_safe(path, large, origin=(-2, -1)))
    paths = [path for path in peer.paths if path.poses]
    assert len(paths) > 5
    for path in paths:
        assert joins((1, 2.5), (4, 2.5))(path)
        assert any(is_safe(path, cells, origin=origin) for cells, origin in maps)


def test_goal_in_unknown_space(peer, start_node):
    start_node()
    cells = room()
    cells[:, 160:] = -1
    peer.send_map(fresh(cells))
    peer.send_click(click(*START))
    peer.send_goal(pose(*GOAL))
    assert float(peer.next_status("ok")["unknown_length"]) == pytest.approx(1.0, abs=0.1)
    assert peer.set_params(allow_unknown=False).successful
    peer.next_status("goal_occupied")


def test_costmap_is_latched_in_nav2_encoding(peer, start_node):
    start_node()
    cells = np.zeros((40, 60), np.int8)
    cells[20, 20], cells[20, 50], cells[21, 20] = 100, -1, -1
    peer.send_map(grid(cells, origin=(-1, 2), frame="floor"))
    peer.spin(0.5)
    costmaps = peer.record(OccupancyGrid, "costmap")
    costmap = peer.wait_for(lambda: costmaps)[0]
    assert (costmap.header.frame_id, costmap.info.origin.position.y) == ("floor", 2)
    # Costs 254, 253, 248, 64, 0 and unknown.
    assert list(cells_of(costmap)[20, [20, 24, 25, 34, 35, 50]]) == [100, 99, 96, 25, 0, -1]
    assert cells_of(costmap)[21, 20] == 99


def test_map_file_is_published_and_can_be_changed(peer, start_node):
    start_node(map_file=ROOT / "maps" / "office.yaml")
    maps = peer.record(OccupancyGrid, "map")
    office = peer.wait_for(lambda: maps)[0]
    assert (office.header.frame_id, office.info.origin.position.x) == ("map", -2)
    assert "nowhere.yaml" in peer.set_params(map_file="nowhere.yaml").reason
    assert peer.set_params(map_file=str(ROOT / "maps" / "maze.yaml")).successful
    peer.wait_for(lambda: maps[-1].info.width != office.info.width)
    assert peer.set_params(map_file="").successful
    peer.wait_for(lambda: peer.node.count_publishers("map") == 0)


def test_missing_map_file_is_named_and_the_node_lives_on(peer, start_node):
    node = start_node(map_file="nowhere.yaml")
    wait_for_log(peer, node, "nowhere.yaml: No such file")
    plan_across(peer)


def test_second_and_best_effort_publishers_are_warned_of(peer, start_node, namespace):
    node = start_node()
    with Peer(namespace) as other:
        other.publisher(OccupancyGrid, "map", QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT), 0)
        wait_for_log(peer, node, "best-effort")
        peer.send_map(grid(room(), stamp=time.time()))
        wait_for_log(peer, node, "more than one publisher")
