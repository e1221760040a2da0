"""Every request is answered, no path outlives the state that it was safe for, and what is missing is named."""

import json
import signal
import time

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.srv import GetPlan
from peer import LATCHED, RVIZ
from ros_messages import click, grid, patch, points_of, pose, seconds_of, transform
from scenes import FAR, GOAL, START, fresh, is_empty, joins, plain, plan_across, room, through, wait_for_log
from std_srvs.srv import Trigger


def arrive(peer):
    path = plan_across(peer, by_tf=True)
    peer.place_robot(*points_of(path)[-3])
    peer.next_status("reached")
    peer.latest_path(lambda path: 0 < len(path.poses) < 10)


def test_a_restarted_node_withdraws_the_path_of_the_one_that_was_killed(peer, start_node):
    node = start_node()
    plan_across(peer)
    node.stop(signal.SIGKILL)
    start_node()
    peer.latest_path(is_empty)


def test_the_last_stretch_goes_with_tf_and_at_exit(peer, start_node):
    node = start_node(transform_timeout=1.0)
    arrive(peer)
    peer.stop_tf()
    peer.latest_path(is_empty)
    arrive(peer)
    assert node.stop() == 0
    peer.latest_path(is_empty)


def test_reaching_a_moved_end_is_a_warning(peer, start_node):
    start_node()
    plan_across(peer, by_tf=True)
    peer.send("map_updates", patch(178, 28, np.full((4, 4), 100)))
    peer.place_robot(*points_of(peer.latest_path(lambda path: path.poses and not joins(START, GOAL)(path)))[-1])
    values = peer.next_status("reached")
    assert ord(peer.statuses[-1].level) == 1
    assert json.loads(values["fallback"]) == ["nearest_goal"] and float(values["goal_offset"]) > 0.3


def test_a_slow_goal_that_is_sent_again_and_again_is_answered(peer, start_node):
    start_node(algorithm="bfs", max_planning_time=60.0)
    peer.send_map(fresh(plain()))
    peer.send_click(click(*START))
    peer.send_goal(pose(2, 2))
    peer.latest_path(joins(START, (2, 2)))
    before, sent = len(peer.paths), time.time()
    peer.send_goal(pose(*FAR))
    peer.node.create_timer(0.1, lambda: peer.send_goal(pose(*FAR)))
    peer.latest_path(joins(START, FAR))
    withdrawal, answer = peer.paths[before : before + 2]
    assert is_empty(withdrawal) and seconds_of(withdrawal.header.stamp) - sent < 0.5, "100 ms, with room for load"
    assert joins(START, FAR)(answer)


def test_a_slow_make_plan_is_answered_amid_changes_and_the_goal_is_watched_meanwhile(peer, start_node):
    start_node(algorithm="bfs", max_planning_time=60.0)
    peer.send_map(fresh(plain()))
    peer.send_click(click(*START))
    peer.send_goal(pose(3, 1.5))
    peer.latest_path(joins(START, (3, 1.5)))
    request, count = GetPlan.Request(start=pose(*START), goal=pose(*FAR)), 0
    reply = peer.client(GetPlan, "make_plan").call_async(request)
    peer.spin(0.03)
    peer.send("map_updates", patch(40, 20, np.full((20, 30), 100)))
    peer.latest_path(is_empty)
    deadline = time.monotonic() + 30
    while not reply.done() and time.monotonic() < deadline:
        count += 1
        peer.send("map_updates", patch(count, 2990, np.full((1, 1), 100)))
        peer.call(Trigger, "cancel")
        peer.spin(0.02)
    assert joins(START, FAR)(reply.result().plan)


def test_without_its_mask_there_is_no_path_and_diagnostics_stay_bad(peer, start_node):
    summaries = peer.record(DiagnosticArray, "diagnostics", RVIZ)

    def wait_for_summary(is_bad, text):
        def is_shown():
            return (
                summaries
                and (ord(summaries[-1].status[0].level) > 0) == is_bad
                and text in summaries[-1].status[0].message
            )

        peer.wait_for(is_shown, f"the diagnostics to say {text!r}")

    start_node(keepout_topic="zones")
    peer.send_map(fresh(room()))
    peer.send_click(click(*START))
    peer.send_goal(pose(*GOAL))
    assert peer.next_status("no_keepout")["detail"].endswith("zones")
    assert is_empty(peer.call(GetPlan, "make_plan", start=pose(*START), goal=pose(*GOAL)).plan)
    wait_for_summary(True, "waiting for a keepout mask on zones")

    zone = grid(np.full((20, 20), 100), 0.1, (0, -1.5), frame="site")
    peer.send("zones", zone, LATCHED)
    wait_for_summary(True, "cannot be placed")
    assert all(map(is_empty, peer.paths))
    peer.send_static_tf(transform("map", "site", 4, 2))
    peer.latest_path(through("north"))
    wait_for_summary(False, "ok")

    zone.info.width = 7
    peer.send("zones", zone)
    wait_for_summary(True, "refused a keepout mask")
    assert through("north")(peer.paths[-1])


def test_a_turned_map_is_honoured_with_a_warning(peer, start_node):
    node = start_node()
    peer.send_map(fresh(room(), origin=(0, 0, np.pi / 2)))
    peer.send_click(click(-1.5, 1))
    peer.send_goal(pose(-1.5, 9))
    peer.latest_path(joins((-1.5, 1), (-1.5, 9)))
    wait_for_log(peer, node, "origin has a yaw; gridway honours it")
