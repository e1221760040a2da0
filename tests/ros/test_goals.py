"""A goal's life: waiting, planning, replanning, arriving and being cancelled."""

import itertools
import json
import math
import subprocess

import numpy as np
import pytest
from nav_msgs.srv import GetPlan
from node_process import ROOT, program
from ros_messages import click, points_of, pose, seconds_of, transform, yaw_of
from scenes import (
    GOAL,
    START,
    assert_quiet,
    begin_endless_replan,
    begin_endless_search,
    fresh,
    hall,
    is_empty,
    is_safe,
    joins,
    plain,
    plan_across,
    room,
    through,
)
from std_srvs.srv import Trigger


@pytest.mark.parametrize("order", list(itertools.permutations(["map", "start", "goal"])), ids="-".join)
def test_inputs_in_any_order(peer, start_node, order):
    start_node()
    send = {
        "map": lambda: peer.send_map(fresh(room())),
        "start": lambda: peer.send_click(click(*START)),
        "goal": lambda: peer.send_goal(pose(*GOAL)),
    }
    for count, name in enumerate(order, 1):
        send[name]()
        if "goal" in order[:count] and count < 3 and name != "start":
            peer.next_status("no_start" if "map" in order[:count] else "no_map")
            assert peer.latest_path(is_empty).header.frame_id == "map"
    assert peer.next_status("ok")["start_source"] == "initialpose"
    assert is_safe(peer.latest_path(joins(START, GOAL)), room())


def test_path_and_status_match_the_command_line(peer, start_node):
    office = ROOT / "maps" / "office.yaml"
    command = [program("gridway"), "plan", office, "--start", "1.5,7.5", "--goal", "22,13,3", "--json"]
    expected = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    start_node(map_file=office)
    peer.send_click(click(1.5, 7.5))
    peer.send_goal(pose(22, 13, 3, frame=""))
    values, path = peer.next_status("ok"), peer.latest_path()

    assert set(values) == set(expected) - {"poses"} | {"start_source", "kept_route"}
    assert float(values["grid_cost"]) == expected["grid_cost"]
    assert np.array_equal(points_of(path), np.array(expected["poses"])[:, :2])
    assert yaw_of(path.poses[-1]) == pytest.approx(3)
    assert path.header.frame_id == "map" and seconds_of(path.header.stamp) > 1e9
    assert all(seconds_of(each.header.stamp) == 0 and each.header.frame_id == "map" for each in path.poses)


def test_blocked_route_is_replanned_then_withdrawn_then_restored(peer, start_node):
    start_node()
    plan_across(peer)
    peer.send_map(fresh(room(south_open=False)))
    assert is_safe(peer.latest_path(through("north")), room(south_open=False))
    peer.send_map(fresh(room(south_open=False, north_open=False)))
    peer.next_status("no_path")
    assert peer.latest_path(is_empty).header.frame_id == "map"
    peer.send_map(fresh(room()))
    peer.latest_path(through("south"))


def test_robot_keeps_its_route_strays_and_arrives(peer, start_node):
    start_node(transform_timeout=60.0)
    plan_across(peer, by_tf=True)
    peer.place_robot(2.5, 1.6)
    assert_quiet(peer)

    changed = room()
    changed[110:115, 10:15] = 100
    peer.send_map(fresh(changed))
    values = peer.next_status("ok")
    assert (values["kept_route"], values["start_source"]) == ("true", "tf")
    peer.latest_path(joins((2.5, 1.6), GOAL))

    peer.place_robot(3.5, 4.5)
    peer.latest_path(joins((3.5, 4.5), GOAL))
    peer.place_robot(*points_of(peer.paths[-1])[-4])
    peer.next_status("reached")
    last_stretch = points_of(peer.latest_path(lambda path: 0 < len(path.poses) <= 6))
    assert np.allclose(last_stretch[-1], GOAL)
    peer.send_map(fresh(room()))
    assert_quiet(peer)


def test_goal_at_the_start_is_planned_and_reached(peer, start_node):
    start_node()
    peer.send_map(fresh(room()))
    peer.send_click(click(1.01, 1.01))
    peer.send_goal(pose(1.02, 1.02, 1.57))
    peer.next_status("ok")
    peer.next_status("reached")
    assert yaw_of(peer.latest_path().poses[-1]) == pytest.approx(1.57)


def test_fallbacks_are_reported(peer, start_node):
    start_node()
    cells = room()
    cells[60, 160] = 100
    peer.send_map(fresh(cells))
    peer.send_click(click(4.9, 3.0))
    peer.send_goal(pose(8.02, 3.02))
    values = peer.next_status("ok")
    assert json.loads(values["fallback"]) == ["escape_start", "nearest_goal"]
    assert 0.2 < float(values["goal_offset"]) < 0.5
    assert peer.set_params(goal_tolerance=0.0).successful
    peer.next_status("goal_occupied")


def test_cancel_stops_the_follower_and_ends_replanning(peer, start_node):
    start_node()
    plan_across(peer)
    assert peer.call(Trigger, "cancel").success
    peer.next_status("cancelled")
    peer.latest_path(is_empty)
    peer.send_map(fresh(room(south_open=False)))
    assert peer.call(Trigger, "cancel").message == "there was no goal"
    assert_quiet(peer)


def test_new_goal_and_cancel_interrupt_a_search(peer, start_node):
    start_node()
    begin_endless_search(peer)
    peer.send_goal(pose(1.3, 1.5))
    peer.latest_path(joins(START, (1.3, 1.5)))
    peer.send_goal(pose(*GOAL))
    peer.spin(0.2)
    assert peer.call(Trigger, "cancel").success
    peer.next_status("cancelled")
    peer.latest_path(is_empty)


def test_path_blocked_during_a_long_search_is_withdrawn(peer, start_node):
    start_node()
    begin_endless_replan(peer)
    blocked = plain()
    blocked[:-20, 1000] = 100
    peer.send_map(fresh(blocked))
    peer.latest_path(is_empty)


def test_make_plan_leaves_the_active_goal_alone(peer, start_node):
    start_node()

    def ask(start, goal, tolerance=0.0):
        return peer.call(GetPlan, "make_plan", start=start, goal=goal, tolerance=tolerance).plan

    assert is_empty(ask(pose(1, 1), pose(2, 2)))
    plan_across(peer)
    peer.send_static_tf(transform("map", "shelf", 8, 4))
    peer.wait_for(lambda: ask(pose(1, 5), pose(0, 1, frame="shelf")).poses)
    counts = len(peer.paths), len(peer.statuses)

    assert joins((1, 5), (8, 5))(ask(pose(1, 5), pose(0, 1, frame="shelf")))
    assert joins(START, (3, 3))(ask(pose(0, 0, frame=""), pose(3, 3)))
    assert ask(pose(1, 5), pose(5.02, 3)).poses
    for goal, tolerance in [((5.02, 3), 0.1), ((50, 3), 0.0), ((math.nan, 3), 0.0), ((3, 3), math.nan), ((3, 3), -1.0)]:
        refused = ask(pose(1, 5), pose(*goal), tolerance)
        assert is_empty(refused) and refused.header.frame_id == "map"
    assert (len(peer.paths), len(peer.statuses)) == counts

    peer.send_map(fresh(room(south_open=False)))
    assert joins(START, GOAL)(peer.latest_path(through("north")))


def test_long_make_plan_does_not_hold_up_the_goal(peer, start_node):
    start_node(algorithm="iddfs", max_planning_time=600.0)
    peer.send_map(fresh(hall()))
    peer.send_click(click(*START))
    peer.send_goal(pose(1.0, 1.8))
    peer.next_status("ok")
    reply = peer.client(GetPlan, "make_plan").call_async(GetPlan.Request(start=pose(*START), goal=pose(*GOAL)))
    peer.spin(0.3)
    peer.send_goal(pose(1.3, 1.5))
    peer.latest_path(joins(START, (1.3, 1.5)))
    assert not reply.done()
    peer.send_map(fresh(room()))
    peer.wait_for(reply.done)
    assert joins(START, GOAL)(reply.result().plan)
