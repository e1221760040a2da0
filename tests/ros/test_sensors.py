"""Lasers, clouds and range finders, as robots in the field have them."""

import math
import time

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from peer import RVIZ
from rclpy.qos import qos_profile_sensor_data
from ros_messages import grid, pose, scan, transform, values_of
from scenes import GOAL, START, fresh, is_empty, joins, room, through, wait_for_log
from sensor_messages import laser, sonar
from sensor_scenes import LOW_CRATE, OPEN, Robot, goes_round, is_straight, stays
from std_srvs.srv import Trigger

CAMERA = {"sensors.camera.data_type": "PointCloud2"}
SHUT_DOOR = ((4.92, 0.8, 0), (5.1, 2.2, 2))


@pytest.fixture
def robot(peer):
    return Robot(peer)


def test_a_shut_door_stays_when_seen_from_beyond_the_marking_range(peer, start_node, robot):
    start_node(scan_topic="scan")
    robot.scans(SHUT_DOOR, at=(2.52, 1.5))
    robot.sets_off(room())
    peer.latest_path(through("north"))
    robot.scans(SHUT_DOOR, at=(2.22, 1.5))
    stays(peer, through("north"))
    robot.scans()
    peer.latest_path(through("south"))


def test_a_box_stays_once_it_is_within_the_scanners_least_range(peer, start_node, robot):
    start_node(scan_topic="scan")
    robot.scans(LOW_CRATE, at=(1.52, 1.5), least=0.6)
    robot.sets_off()
    peer.latest_path(goes_round(LOW_CRATE))
    robot.scans(LOW_CRATE, at=(2.62, 1.5), least=0.6)
    assert min(robot.messages[0][1].ranges) == math.inf
    peer.latest_path(joins(robot.at, GOAL))
    stays(peer, goes_round(LOW_CRATE))


def test_marks_out_of_view_stay_put_while_the_maps_origin_drifts(peer, start_node, robot):
    start_node(scan_topic="scan")
    robot.scans(LOW_CRATE)
    robot.sets_off()
    peer.latest_path(goes_round(LOW_CRATE))
    robot.messages = [("scan", scan([math.nan] * 2, "low"))]
    for step in range(1, 41):
        peer.send_map(fresh(OPEN, origin=(-0.02 * step, -0.02 * step)))
        peer.spin(0.05)
    peer.wait_for(lambda: robot.costmaps and robot.costmaps[-1].info.origin.position.x < -0.79, "the last map")
    marks = robot.marks()
    assert np.abs(marks[:, 0] - 3.02).max() < 0.05
    assert np.allclose([marks[:, 1].min(), marks[:, 1].max()], [1.2, 1.8], atol=0.05)
    stays(peer, goes_round(LOW_CRATE), 0.2)


@pytest.mark.parametrize("topics", [("scan", "scan"), ("scan", "upper")], ids=["one topic", "two"])
def test_a_high_scanner_leaves_what_a_low_one_marks(peer, start_node, robot, topics):
    start_node(scan_topic="scan", **({"sensors.upper.clearing": True} if "upper" in topics else {}))
    scans = laser("low", (*START, 0.15), [LOW_CRATE]), laser("high", (*START, 0.8), [LOW_CRATE])
    robot.messages = list(zip(topics, scans, strict=True))
    robot.sets_off()
    peer.latest_path(goes_round(LOW_CRATE))
    for _ in range(10):
        peer.send_goal(pose(*GOAL))
        stays(peer, goes_round(LOW_CRATE), 0.08)


def test_a_sensor_that_is_unheard_silent_or_without_tf_stops_the_robot_until_it_is_back(peer, start_node, robot):
    start_node(scan_topic="scan", sensor_timeout=1.0, transform_timeout=0.9)
    reports = peer.record(DiagnosticArray, "diagnostics", RVIZ)
    robot.sets_off()
    assert "waiting for a scan on scan" in peer.next_status("stale_sensor")["detail"]
    for fault in ([], [("scan", scan([2.0] * 2, "nowhere"))], [("scan", scan([2.0] * 100_001, "low"))]):
        robot.scans()
        peer.next_status("ok")
        peer.latest_path(is_straight)
        robot.messages = fault
        assert "scan" in peer.next_status("stale_sensor")["detail"]
        peer.latest_path(is_empty)
        reports.clear()
        peer.wait_for(lambda: reports and any(each.level != DiagnosticStatus.OK for each in reports[-1].status))
    assert peer.set_params(sensor_timeout=0.0).successful
    peer.latest_path(is_straight)
    reports.clear()
    peer.wait_for(lambda: len(reports) > 1, "diagnostics")
    assert any("no scan on scan" in each.message + str(values_of(each)) for each in reports[-1].status)


def test_a_person_who_left_the_only_door_unseen_is_forgotten(peer, start_node, robot):
    start_node(scan_topic="scan")
    robot.scans(((4.92, 1.1, 0), (5.2, 1.9, 1.8)), at=(3.0, 1.5))
    robot.sets_off(room(north_open=False))
    peer.wait_for(lambda: peer.statuses and peer.statuses[-1].message == "no_path", "no_path")
    assert "marked" in values_of(peer.statuses[-1])["detail"]
    robot.scans(at=START)
    stays(peer, is_empty)
    peer.latest_path(through("south"))


def test_unknown_space_in_plain_view_is_free(peer, start_node, robot):
    start_node(scan_topic="scan", allow_unknown=False)
    cells = OPEN.copy()
    cells[:, 35:] = -1
    robot.messages = [("scan", scan([math.nan] * 2, "low"))]
    robot.sets_off(cells, (3.0, 1.5))
    peer.next_status("goal_occupied")
    robot.scans()
    peer.latest_path(joins(START, (3.0, 1.5)))


def test_a_fast_scanner_on_a_fine_map_builds_no_backlog(peer, start_node, robot):
    start_node(scan_topic="scan", inflation_radius=1.5, obstacle_max_range=10.0, raytrace_max_range=10.0)
    robot.at, random, is_penned = (10.0, 10.0), np.random.default_rng(1), []

    def send():
        ranges = np.full(1440, 0.5) if is_penned else np.where(np.arange(1440) % 360 < 90, 6, 0) + random.uniform(-1, 1)
        ranges = np.where(ranges > 0.4 if is_penned else ranges > 2, ranges, math.inf)
        peer.send("scan", scan(ranges.tolist(), "low"), qos_profile_sensor_data, listeners=0)

    peer.node.create_timer(0.025, send)
    peer.send_map(grid(np.zeros((2000, 2000), np.int8), 0.01))
    peer.send_goal(pose(13.0, 10.0))
    peer.latest_path()
    peer.client(Trigger, "cancel")
    peer.spin(4)
    is_penned.append(began := time.monotonic())
    peer.latest_path(is_empty)
    stopped = time.monotonic()
    assert peer.call(Trigger, "cancel").success
    print(f"stopped after {stopped - began:.3f} s; cancel took {time.monotonic() - stopped:.3f} s")
    # A backlog would take many times as long. The bound is loose for a debug build on a loaded machine.
    assert time.monotonic() - began < 8


def test_infinity_clears_only_where_it_is_valid_and_the_service_clears_all(peer, start_node, robot):
    start_node(**{"sensors.scan.inf_is_valid": False})
    robot.scans(LOW_CRATE)
    robot.sets_off()
    peer.latest_path(goes_round(LOW_CRATE))
    robot.scans()
    stays(peer, goes_round(LOW_CRATE))
    peer.wait_for(lambda: len(robot.marks()), "marks")
    assert peer.call(Trigger, "clear_obstacles").success
    peer.wait_for(lambda: not len(robot.marks()), "the marks to go")


LAYOUTS = {
    "padded": {},
    "doubles": {"layout": np.dtype([("ring", "<u2"), ("z", "<f8"), ("y", "<f8"), ("x", "<f8")]), "row_padding": 5},
    "big-endian": {"layout": np.dtype([("x", ">f4"), ("y", ">f4"), ("intensity", "u1"), ("z", ">f4")])},
}


@pytest.mark.parametrize(("layout", "is_reliable"), [("padded", False), ("doubles", True), ("big-endian", False)])
def test_a_camera_marks_a_crate_and_later_sees_only_the_floor(peer, start_node, robot, layout, is_reliable):
    start_node(**CAMERA)
    robot.qos, robot.floor = RVIZ if is_reliable else qos_profile_sensor_data, 3.0 * is_reliable
    robot.films(LOW_CRATE, **LAYOUTS[layout])
    robot.sets_off()
    peer.latest_path(goes_round(LOW_CRATE))
    peer.wait_for(lambda: len(robot.marks()), "marks")
    assert np.allclose(robot.marks(), (3.2, 1.5), atol=0.33)
    robot.films(**LAYOUTS[layout])
    peer.wait_for(lambda: not len(robot.marks()), "the marks to go")


def test_a_malformed_cloud_is_refused_by_name_and_the_marks_stay(peer, start_node, robot):
    node = start_node(**CAMERA, sensor_timeout=0.0)
    robot.films(LOW_CRATE)
    robot.sets_off()
    peer.latest_path(goes_round(LOW_CRATE))
    for field, value, named in [
        ("height", 49, "its data has"),
        ("fields", [], "no field x"),
        ("width", 1 << 30, "limit"),
    ]:
        robot.films()
        setattr(robot.messages[0][1], field, value)
        wait_for_log(peer, node, named)
    assert "refused a cloud" in node.log
    stays(peer, goes_round(LOW_CRATE), 0.2)


def test_a_tipped_scanner_does_not_mark_the_floor(peer, start_node, robot):
    start_node(scan_topic="scan")
    robot.pitch = 0.1
    robot.scans(pitch=0.1)
    assert min(robot.messages[0][1].ranges) < 1.6
    robot.sets_off()
    stays(peer, is_straight)


def test_a_sonars_marks_fade_after_their_lifetime(peer, start_node, robot):
    start_node(**{"sensors.sonar.data_type": "Range", "sensors.sonar.mark_lifetime": 1.0})
    robot.messages = [("sonar", sonar("low", 1.5))]
    robot.sets_off()
    stays(peer, goes_round(((2.5, 1.2, 0), (2.5, 1.8, 0))), 1.5)
    robot.messages = [("sonar", sonar("low", math.nan))]
    peer.wait_for(lambda: not len(robot.marks()), "the marks to fade")


def test_with_no_map_goals_near_and_far_have_paths(peer, start_node, robot):
    start_node(scan_topic="scan", rolling_window=True, global_frame="odom", resolution=0.1)
    peer.node.create_timer(0.05, lambda: peer.send_tf(transform("odom", "map", stamp=time.time())))
    robot.scans(LOW_CRATE)
    for x in (21.0, 201.0, 5001.0):
        peer.send_goal(pose(x, 1.5, frame="odom"))
        path = peer.latest_path(joins(START, (x, 1.5)))
        assert path.header.frame_id == "odom" and goes_round(LOW_CRATE)(path)
