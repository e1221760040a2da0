"""What stands in for the global costmap inside Nav2's planner server."""

from nav2_scenes import path_of, serve  # isort: skip

import math

import numpy as np
import pytest
from geometry_msgs.msg import Point32, Polygon, PolygonStamped
from nav2_msgs.msg import Costmap, CostmapFilterInfo
from nav2_msgs.srv import (
    ClearCostmapAroundPose,
    ClearCostmapAroundRobot,
    ClearCostmapExceptRegion,
    ClearEntireCostmap,
    GetCost,
    GetCostmap,
    IsPathValid,
)
from nav_msgs.msg import Path
from peer import LATCHED
from ros_messages import grid, header, pose, scan, transform
from scenes import GOAL, SOUTH_DOOR, START, door, fresh, room, wait_for_log


def cost_at(peer, x, y, **fields):
    return peer.call(GetCost, "global_costmap/get_cost_global_costmap", x=float(x), y=float(y), **fields).cost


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
        assert costs[60, [100, 96, 95, 86, 85]].tolist() == [254, 253, 230, 59, 0] and costs[110, 10] == 255
    assert footprints[-1].header.frame_id == "base_link"
    assert [math.hypot(at.x, at.y) for at in footprints[-1].polygon.points] == pytest.approx([0.22] * 16)

    points = [(5.02, 3), (4.77, 3), (0.5, 5.5), (2, 3), (-1, 3), (math.nan, 3)]
    assert [cost_at(peer, *point) for point in points] == [254, 230, 255, 0, -1, -1]
    points = [(4.85, 3), (4.55, 3), (2, 3), (0.1, 3), (math.inf, 3)]
    assert [cost_at(peer, *point, use_footprint=True) for point in points] == [254, 230, 0, 254, 254]


def test_a_path_is_valid_until_what_is_ahead_closes(peer, start_node):
    client = serve(peer, start_node, room())
    path = path_of(client.plan(pose(*GOAL), pose(*START)))

    def check(path):
        reply = peer.call(IsPathValid, "is_path_valid", path=path)
        return reply.is_valid, list(reply.invalid_pose_indices)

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
    serve(peer, start_node, room(), scan_topic="scan")
    peer.send_static_tf(transform("map", "base_link", 2.025, 3.025))
    near, far, wall = (2.025, 2.025), (2.025, 5.025), (5.02, 3)
    both = scan([1.0, 2.0], "base_link", spread=math.pi)
    for kind, how, fields, left in [
        (ClearEntireCostmap, "entirely", {}, []),
        (ClearCostmapAroundRobot, "around", {"reset_distance": 3.0}, [far]),
        (ClearCostmapExceptRegion, "except", {"reset_distance": 3.0}, [near]),
        (ClearCostmapAroundPose, "around_pose", {"pose": pose(0, 2, frame="base_link"), "reset_distance": 1.0}, [near]),
        (
            ClearCostmapAroundPose,
            "around_pose",
            {"pose": pose(0, 2, frame="moon"), "reset_distance": 99.0},
            [near, far],
        ),
        (ClearCostmapExceptRegion, "except", {"reset_distance": math.nan}, [near, far]),
    ]:
        scan_until(peer, both, lambda: cost_at(peer, *near) == cost_at(peer, *far) == 254)
        peer.call(kind, f"global_costmap/clear_{how}_global_costmap", **fields)
        assert [at for at in (near, far, wall) if cost_at(peer, *at) == 254] == [*left, wall]


def test_a_plan_after_clearing_waits_for_the_next_scan(peer, start_node):
    client = serve(peer, start_node, room(), scan_topic="scan")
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


def test_a_new_footprint_sets_the_radius_and_the_blind_zone(peer, start_node):
    cells = room()
    cells[18:24, 100:102] = cells[36:42, 100:102] = 100
    client = serve(peer, start_node, cells, scan_blind_zone="'[[1, 1], [1, -1], [-1, 0]]'")
    assert door(path_of(client.plan(pose(*GOAL), pose(*START)))) == "south"
    corners = [Point32(x=x, y=y) for x, y in [(0.39, 0.29), (0.39, -0.29), (-0.1, -0.2), (-0.1, 0.2)]]
    peer.send("global_costmap/footprint", Polygon(points=corners), listeners=2)
    peer.wait_for(lambda: door(path_of(client.plan(pose(*GOAL), pose(*START)))) == "north")
    wait_for_log(peer, client.node, "set robot_radius=0.49999")
    wait_for_log(peer, client.node, "set scan_blind_zone=[[0.39999")
    peer.send("global_costmap/footprint", Polygon(points=[*corners, Point32(x=math.nan)]))
    wait_for_log(peer, client.node, "refused a footprint")
    assert client.node.log.count("set robot_radius") == 1


def test_the_keepout_filter_names_its_mask(peer, start_node):
    client = serve(peer, start_node, room(), keepout_info_topic="filter_info")
    wait_for_log(peer, client.node, "waiting for")
    mask = np.zeros_like(room())
    mask[SOUTH_DOOR] = 100
    peer.send("zones", grid(mask), LATCHED, listeners=0)
    peer.send("filter_info", CostmapFilterInfo(type=1, filter_mask_topic="zones"), LATCHED)
    wait_for_log(peer, client.node, "refused a filter's info")
    assert door(path_of(client.plan(pose(*GOAL), pose(*START)))) == "south"
    peer.send("filter_info", CostmapFilterInfo(filter_mask_topic="zones", multiplier=1.0), LATCHED)
    peer.wait_for(lambda: door(path_of(client.plan(pose(*GOAL), pose(*START)))) == "north")
