"""What stands in for the global costmap inside Nav2's planner server."""

from nav2_scenes import TO_POSE, assert_aborted, check_path, cost_at, needs_cost_service, path_of, serve, stand  # isort: skip

import math

import numpy as np
import pytest
from geometry_msgs.msg import Point32, Polygon, PolygonStamped
from nav2_msgs import srv
from nav2_msgs.msg import Costmap, CostmapFilterInfo
from nav2_msgs.srv import ClearCostmapAroundRobot, ClearCostmapExceptRegion, ClearEntireCostmap, GetCostmap
from nav_msgs.msg import Path
from peer import LATCHED
from ros_messages import click, grid, header, pose, scan, transform
from scenes import GOAL, SOUTH_DOOR, START, door, fresh, room, wait_for_log
from std_srvs.srv import SetBool


def scan_until(peer, message, has_marked):
    """Scans are best-effort, so the first may be lost. None is still on its way when this returns."""

    def send():
        peer.send("scan", message)
        peer.spin(0.2)
        return has_marked()

    peer.wait_for(send, "the scan's marks")


def test_other_servers_can_read_the_costs(peer, start_node):
    cells = room()
    cells[100:, :20] = -1
    serve(peer, start_node, cells)
    raw = peer.record(Costmap, "global_costmap/costmap_raw")
    footprints = peer.record(PolygonStamped, "global_costmap/published_footprint")
    peer.wait_for(lambda: raw and footprints)
    for costmap in (raw[-1], peer.call(GetCostmap, "global_costmap/get_costmap").map):
        size = costmap.metadata
        assert (costmap.header.frame_id, size.size_x, size.size_y) == ("map", 200, 120)
        costs = np.frombuffer(costmap.data, np.uint8).reshape(120, 200)
        assert costs[60, [100, 96, 95, 86, 85]].tolist() == [254, 253, 248, 64, 0] and costs[110, 10] == 255
    assert footprints[-1].header.frame_id == "base_link"
    assert [math.hypot(at.x, at.y) for at in footprints[-1].polygon.points] == pytest.approx([0.22] * 16)


@needs_cost_service
def test_the_cost_at_a_point_and_under_the_body(peer, start_node):
    cells = room()
    cells[100:, :20] = -1
    serve(peer, start_node, cells)
    points = [(5.02, 3), (4.77, 3), (0.5, 5.5), (2, 3), (-1, 3), (math.nan, 3)]
    assert [cost_at(peer, *point) for point in points] == [254, 248, 255, 0, -1, -1]
    points = [(4.85, 3), (4.55, 3), (2, 3), (0.1, 3), (math.inf, 3)]
    assert [cost_at(peer, *point, use_footprint=True) for point in points] == [254, 248, 0, 254, 254]


def test_a_path_is_valid_until_what_is_ahead_closes(peer, start_node):
    client = serve(peer, start_node, room())
    stand(peer, *START)
    path = path_of(client.plan(pose(*GOAL), pose(*START)))

    def check(path):
        return check_path(peer, path)

    def line(*points, frame="map"):
        return Path(header=header(frame, 0), poses=[pose(*point) for point in points])

    assert check(path) == (True, []) and check(Path()) == (False, [])
    assert check(line((1, 3), (9, 3), (4.9, 3), (20, 3), (math.nan, 3))) == (False, [1, 2, 3, 4])
    assert check(line((1, 3), frame="moon")) == (False, [0])
    peer.send_map(fresh(room(south_open=False)))
    peer.wait_for(lambda: not check(path)[0])
    assert all(abs(path.poses[index].pose.position.x - 5.05) < 0.35 for index in check(path)[1])
    peer.place_robot(6, 1.5)
    peer.wait_for(lambda: check(path)[0], "the closed door to be behind the robot")


def test_clearing_forgets_the_marks_that_it_is_meant_to(peer, start_node):
    serve(peer, start_node, room(), scan_topic="scan", sensor_timeout=0)
    peer.send_static_tf(transform("map", "base_link", 2.025, 3.025))
    near, far, wall = (2.025, 2.025), (2.025, 5.025), (5.02, 3)
    both = scan([1.0, 2.0], "base_link", spread=math.pi)
    around_pose = getattr(srv, "ClearCostmapAroundPose", None)
    for kind, how, fields, left in [
        (ClearEntireCostmap, "entirely", {}, []),
        (ClearCostmapAroundRobot, "around", {"reset_distance": 3.0}, [far]),
        (ClearCostmapExceptRegion, "except", {"reset_distance": 3.0}, [near]),
        (around_pose, "around_pose", {"pose": pose(0, 2, frame="base_link"), "reset_distance": 1.0}, [near]),
        (
            around_pose,
            "around_pose",
            {"pose": pose(0, 2, frame="moon"), "reset_distance": 99.0},
            [near, far],
        ),
        (ClearCostmapExceptRegion, "except", {"reset_distance": math.nan}, [near, far]),
    ]:
        if not kind:
            continue
        scan_until(peer, both, lambda: cost_at(peer, *near) == cost_at(peer, *far) == 254)
        peer.call(kind, f"global_costmap/clear_{how}_global_costmap", **fields)
        assert [at for at in (near, far, wall) if cost_at(peer, *at) == 254] == [*left, wall]


def test_a_plan_after_clearing_waits_for_the_next_scan(peer, start_node):
    client = serve(peer, start_node, room(), scan_topic="scan", sensor_timeout=0)
    peer.send_static_tf(transform("map", "base_link", 3.5, 1.5))
    crate = scan([1.5] * 61, "base_link", spread=1.0)
    scan_until(peer, crate, lambda: door(path_of(client.plan(pose(*GOAL)))) == "north")
    peer.call(ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap")
    handle = client.finish(client.send(pose(*GOAL)))
    peer.send("scan", crate)
    assert door(path_of(client.outcome(handle))) == "north"
    # A scanner that has fallen silent does not hold up planning for good.
    peer.call(ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap")
    assert door(path_of(client.plan(pose(*GOAL)))) == "south"


def test_a_new_footprint_takes_effect_at_once_and_a_bad_one_does_not(peer, start_node):
    cells = room()
    cells[18:24, 100:102] = cells[36:42, 100:102] = 100
    client = serve(peer, start_node, cells, scan_blind_zone="'[[1, 1], [1, -1], [-1, 0]]'")
    published = peer.record(PolygonStamped, "global_costmap/published_footprint")
    stand(peer, *START)
    narrow = path_of(client.plan(pose(*GOAL)))
    assert door(narrow) == "south" and check_path(peer, narrow)[0]

    corners = [Point32(x=x, y=y) for x, y in [(0.39, 0.34), (0.39, -0.34), (-0.3, -0.34), (-0.3, 0.34)]]
    peer.send("global_costmap/footprint", Polygon(points=corners), listeners=2)
    wait_for_log(peer, client.node, "set footprint=[[0.39, 0.34]")
    assert not check_path(peer, narrow)[0] and door(path_of(client.plan(pose(*GOAL)))) == "north"
    peer.wait_for(lambda: published and len(published[-1].polygon.points) == 4)
    assert max(at.x for at in published[-1].polygon.points) == pytest.approx(0.4)
    assert "set scan_blind_zone=" in client.node.log

    crossed = [corners[index] for index in (0, 2, 1, 3)]
    for bad, cause in [
        ([*corners, Point32(x=math.nan)], ""),
        (crossed, "it must not cross"),
        ([], "it must have corners"),
    ]:
        peer.send("global_costmap/footprint", Polygon(points=bad))
        wait_for_log(peer, client.node, f"refused a footprint: {cause}")
    assert client.node.log.count("set footprint") == 1


@needs_cost_service
def test_the_cost_under_a_polygon_turns_with_it_and_counts_a_pole_inside(peer, start_node):
    cells = room()
    cells[60, 40] = 100
    serve(
        peer, start_node, cells, footprint="'[[0.2, 0.4], [0.2, -0.4], [-1, -0.4], [-1, 0.4]]'", inflation_radius=0.25
    )
    assert [cost_at(peer, 4.3, 3, yaw, use_footprint=True) for yaw in (0, math.pi)] == [0, 254]
    assert cost_at(peer, 2.4, 3.02, use_footprint=True) == 254


def test_the_keepout_filter_names_its_mask_and_can_be_switched(peer, start_node):
    client = serve(peer, start_node, room(), keepout_info_topic="filter_info", keepout_filter="no_go")

    def plan():
        return client.plan(pose(*GOAL), pose(*START))

    peer.send_click(click(*START))
    wait_for_log(peer, client.node, "nothing offers it")
    assert door(path_of(plan())) == "south"
    peer.publisher(CostmapFilterInfo, "filter_info", LATCHED)
    peer.wait_for(lambda: not plan().result.path.poses, "the publisher to be seen")
    peer.send("filter_info", CostmapFilterInfo(type=1, filter_mask_topic="zones"))
    wait_for_log(peer, client.node, "refused a filter's info")
    assert_aborted(plan(), TO_POSE.TIMEOUT, "filter_info")
    peer.send("filter_info", CostmapFilterInfo(filter_mask_topic="zones", multiplier=1.0))
    wait_for_log(peer, client.node, "set keepout_topic=zones")
    assert_aborted(plan(), TO_POSE.TIMEOUT, "no_keepout: waiting for a keepout mask on zones")

    mask = np.zeros_like(room())
    mask[SOUTH_DOOR] = 100
    peer.send("zones", grid(mask), LATCHED, listeners=0)
    peer.wait_for(lambda: door(plan().result.path) == "north")
    for is_on, expected in [(False, "south"), (True, "north")]:
        assert peer.call(SetBool, "global_costmap/no_go/toggle_filter", data=is_on).success
        assert door(path_of(plan())) == expected
