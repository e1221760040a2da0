"""The two planning actions and the lifecycle, through rclpy's own clients."""

from nav2_scenes import THROUGH, TO_POSE, Nav2Client, assert_aborted, path_of, serve  # isort: skip

import math
import signal
import time

import numpy as np
import pytest
from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from bond.msg import Status as Heartbeat
from geometry_msgs.msg import Quaternion
from lifecycle_msgs.msg import Transition, TransitionEvent
from lifecycle_msgs.srv import GetAvailableTransitions
from nav2_msgs.action import ComputePathToPose
from nav2_msgs.srv import IsPathValid
from rclpy.qos import QoSProfile
from ros_messages import points_of, pose, time_of, transform, yaw_of
from scenes import GOAL, START, door, fresh, hall, is_safe, joins, room
from unique_identifier_msgs.msg import UUID

ENDLESS = {"algorithm": "iddfs", "max_planning_time": 600.0}
NEARBY = (1.0, 1.8)


def test_the_manager_takes_it_through_its_states(peer, start_node):
    start_node(nav2=True)
    client = Nav2Client(peer)
    events = peer.record(TransitionEvent, "planner_server/transition_event", QoSProfile(depth=20))
    peer.send_map(fresh(room()))
    assert client.state() == "unconfigured"
    assert not client.change_state(Transition.TRANSITION_ACTIVATE)
    assert not client.change_state(200) and not client.change_state("fly")
    for transition, state, open_next in [
        (Transition.TRANSITION_CONFIGURE, "inactive", {"cleanup", "activate", "shutdown"}),
        (Transition.TRANSITION_ACTIVATE, "active", {"deactivate", "shutdown"}),
        ("deactivate", "inactive", {"cleanup", "activate", "shutdown"}),
        (Transition.TRANSITION_CLEANUP, "unconfigured", {"configure", "shutdown"}),
        (Transition.TRANSITION_UNCONFIGURED_SHUTDOWN, "finalized", set()),
    ]:
        assert client.change_state(transition) and client.state() == state
        available = peer.call(GetAvailableTransitions, "planner_server/get_available_transitions")
        assert {each.transition.label for each in available.available_transitions} == open_next
        assert client.finish(client.send(pose(*GOAL), pose(*START))).accepted == (state == "active")
    peer.wait_for(lambda: events and events[-1].goal_state.label == "finalized")


def test_the_bond_lasts_while_active(peer, start_node):
    beats = peer.record(Heartbeat, "bond", QoSProfile(depth=100))
    client = serve(peer, start_node)
    peer.wait_for(lambda: len(beats) >= 3)
    assert {(beat.id, beat.active, beat.instance_id) for beat in beats} == {
        ("planner_server", True, beats[0].instance_id)
    }
    assert client.change_state("deactivate")
    peer.wait_for(lambda: not beats[-1].active)
    count = len(beats)
    peer.spin(0.4)
    assert len(beats) == count
    assert client.change_state("activate")
    peer.wait_for(lambda: beats[-1].active)
    assert beats[-1].instance_id != beats[0].instance_id
    assert client.node.stop(signal.SIGTERM) == 0
    peer.wait_for(lambda: not beats[-1].active)


def test_a_file_for_either_name_applies(peer, start_node, tmp_path):
    file = tmp_path / "params.yaml"
    for name in ("planner", "planner_server"):
        file.write_text(f"/**/{name}:\n  ros__parameters: {{nav2: true, autostart_node: true, robot_radius: 0.5}}\n")
        node = start_node("--params-file", file)
        peer.wait_for(lambda node=node: "now active" in node.log)
        assert "planner_server]" in node.log and "robot_radius=0.5 " in node.log
        assert node.stop() == 0


def test_plans_from_the_robot_or_a_given_start(peer, start_node):
    client = serve(peer, start_node, room())
    assert_aborted(client.plan(pose(*GOAL)), TO_POSE.TF_ERROR, "base_link")
    peer.place_robot(*START)
    peer.send_static_tf(transform("map", "dock", 8, 1))
    peer.wait_for(lambda: client.plan(pose(1, 0.5, frame="dock")).result.path.poses)

    outcome = client.plan(pose(1, 0.5, 1.0, frame="dock"), planner_id="GridBased")
    path = path_of(outcome)
    assert joins(START, GOAL)(path) and is_safe(path, room()) and path.header.frame_id == "map"
    assert yaw_of(path.poses[-1]) == pytest.approx(1.0)
    assert outcome.result.planning_time.nanosec > 0
    peer.latest_path(joins(START, GOAL))

    # Nav2 takes a quaternion of any length.
    goal = pose(*GOAL)
    goal.pose.orientation = Quaternion(z=1.0, w=1.0)
    path = path_of(client.plan(goal, pose(1, 4.5)))
    assert joins((1, 4.5), GOAL)(path) and yaw_of(path.poses[-1]) == pytest.approx(math.pi / 2)
    assert peer.node.count_subscribers(peer.node.resolve_topic_name("goal_pose")) == 0


def test_goes_through_poses(peer, start_node):
    client = serve(peer, start_node, room())
    stops = [(3, 5), (3, 5), (5.05, 3.0), GOAL]
    path = path_of(client.plan([pose(*stop, yaw=0.5) for stop in stops], pose(*START)))
    points = points_of(path)
    assert joins(START, GOAL)(path) and is_safe(path, room())
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    assert steps.min() > 1e-9 and steps.max() <= 0.05 + 1e-6
    gaps = [np.linalg.norm(points - stop, axis=1) for stop in stops]
    # The third stop is in the wall, so its leg ends beside it and the next begins there.
    assert gaps[0].min() < 1e-9 and 0.2 < gaps[2].min() <= 0.5 and gaps[0].argmin() < gaps[2].argmin()
    assert_aborted(client.plan([], pose(*START)), THROUGH.NO_VIAPOINTS_GIVEN)
    assert_aborted(client.plan([pose(3, 5), pose(50, 1)], pose(*START)), THROUGH.GOAL_OUTSIDE_MAP, "leg 2 of 2")
    assert_aborted(client.plan([pose(3, 5)] * 10_001, pose(*START)), THROUGH.UNKNOWN, "limit of 10000")


def test_each_failure_has_its_code_and_the_server_goes_on(peer, start_node):
    client = serve(peer, start_node, planner_ids="Fast Careful", **{"profiles.Careful.goal_tolerance": 0})
    assert_aborted(client.plan(pose(*GOAL), pose(*START)), TO_POSE.TIMEOUT, "waiting for a map")
    cells = room(south_open=False, north_open=False)
    cells[60:, :60] = 100
    peer.send_map(fresh(cells))
    peer.wait_for(lambda: client.plan(pose(*NEARBY), pose(*START)).result.path.poses)
    spinning = pose(*NEARBY)
    spinning.pose.orientation.w = math.nan
    for code, words, goal, start, planner_id in [
        ("INVALID_PLANNER", "Fast Careful", pose(*NEARBY), pose(*START), "GridBased"),
        ("INVALID_PLANNER", "planner_id", pose(*NEARBY), pose(*START), "%s\n" * 10_000),
        ("TF_ERROR", "moon", pose(*NEARBY, frame="moon"), pose(*START), ""),
        ("TF_ERROR", "moon", pose(*NEARBY), pose(*START, frame="moon"), ""),
        ("START_OUTSIDE_MAP", "outside the map", pose(*NEARBY), pose(-1, 1), ""),
        ("START_OUTSIDE_MAP", "finite", pose(*NEARBY), pose(math.inf, 1), ""),
        ("GOAL_OUTSIDE_MAP", "outside the map", pose(11, 1), pose(*START), ""),
        ("GOAL_OUTSIDE_MAP", "finite", pose(1, math.nan), pose(*START), ""),
        ("GOAL_OUTSIDE_MAP", "finite", pose(1e300, 1), pose(*START), ""),
        ("START_OCCUPIED", "start_occupied", pose(*NEARBY), pose(1.5, 4.5), "Fast"),
        ("GOAL_OCCUPIED", "goal_occupied", pose(1.5, 4.5), pose(*START), "Careful"),
        ("NO_VALID_PATH", "goal_occupied", pose(1.5, 4.5), pose(*START), "Fast"),
        ("NO_VALID_PATH", "no_path", pose(*GOAL), pose(*START), ""),
        ("UNKNOWN", "quaternion", spinning, pose(*START), ""),
    ]:
        assert_aborted(client.plan(goal, start, planner_id=planner_id), getattr(TO_POSE, code), words)
        assert_aborted(client.plan([goal], start, planner_id=planner_id), getattr(THROUGH, code), words)
    assert joins(START, NEARBY)(path_of(client.plan(pose(*NEARBY), pose(*START))))


def test_a_search_times_out_however_often_it_is_interrupted(peer, start_node):
    client = serve(peer, start_node, hall(), algorithm="iddfs", max_planning_time=0.5)
    assert_aborted(client.plan(pose(*GOAL), pose(*START)), TO_POSE.TIMEOUT, "max_planning_time")
    result = client.finish(client.send(pose(*GOAL), pose(*START))).get_result_async()
    peer.wait_for(lambda: peer.call(IsPathValid, "is_path_valid") and result.done())
    assert_aborted(result.result(), TO_POSE.TIMEOUT, "max_planning_time")


@pytest.mark.parametrize("through_poses", [False, True])
def test_the_route_is_steady_until_it_closes(peer, start_node, through_poses):
    client = serve(peer, start_node, room())

    def door_from(y, *passed):
        goal = [*passed, pose(9, 3), pose(9, 5)] if through_poses else pose(9, 3)
        return door(path_of(client.plan(goal, pose(1, y))))

    # Each start is nearer to another door, and another client's request comes between the two.
    first = door_from(2.96, pose(1.0, 2.95))
    for y in [3.04, 2.96] * 5:
        assert door_from(y) == first
        path_of(client.plan([pose(*NEARBY)] if through_poses else pose(*NEARBY), pose(*START)))
    assert peer.set_params("planner_server", switch_margin=0.0).successful
    assert (door_from(2.96), door_from(3.04)) == ("south", "north")
    assert peer.set_params("planner_server", switch_margin=0.05).successful
    assert door_from(3.04) == "north"
    peer.send_map(fresh(room(north_open=False)))
    peer.wait_for(lambda: door_from(3.04) == "south")


def test_one_goal_runs_one_waits_and_cancelling_frees_the_server(peer, start_node):
    client = serve(peer, start_node, hall(), **ENDLESS)
    statuses = peer.record(GoalStatusArray, "compute_path_to_pose/_action/status")
    running, displaced, waiting = [client.finish(client.send(pose(*to), pose(*START))) for to in (GOAL, GOAL, NEARBY)]
    assert_aborted(client.outcome(displaced), TO_POSE.UNKNOWN, "preempted")
    expected = [GoalStatus.STATUS_ABORTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_ACCEPTED]
    peer.wait_for(lambda: statuses and [each.status for each in statuses[-1].status_list] == expected)

    assert [info.goal_id for info in client.finish(running.cancel_goal_async()).goals_canceling] == [running.goal_id]
    assert client.outcome(running).status == GoalStatus.STATUS_CANCELED
    assert joins(START, NEARBY)(path_of(client.outcome(waiting)))

    def cancel(**info):
        return peer.call(CancelGoal, "compute_path_to_pose/_action/cancel_goal", goal_info=GoalInfo(**info))

    assert cancel(goal_id=waiting.goal_id).return_code == CancelGoal.Response.ERROR_GOAL_TERMINATED
    assert cancel(goal_id=UUID(uuid=[7] * 16)).return_code == CancelGoal.Response.ERROR_UNKNOWN_GOAL_ID
    first, second = [client.finish(client.send(pose(*GOAL), pose(*START))) for _ in range(2)]
    assert not cancel(stamp=time_of(time.time() - 3600)).goals_canceling
    assert [info.goal_id for info in cancel(stamp=first.stamp).goals_canceling] == [first.goal_id]
    assert [info.goal_id for info in cancel().goals_canceling] == [second.goal_id]

    last = client.finish(client.send(pose(*GOAL), pose(*START)))
    assert client.change_state("deactivate")
    assert_aborted(client.outcome(last), TO_POSE.UNKNOWN, "deactivated")


def test_every_goal_of_a_flood_gets_a_result_and_results_expire(peer, start_node):
    client = serve(peer, start_node, room())
    statuses = peer.record(GoalStatusArray, "compute_path_to_pose/_action/status")
    handles = []
    # rclpy's client holds only ten replies.
    for _ in range(30):
        handles += [client.finish(future) for future in [client.send(pose(*GOAL), pose(*START)) for _ in range(10)]]
    for outcome in map(client.outcome, handles):
        if outcome.status != GoalStatus.STATUS_SUCCEEDED:
            assert_aborted(outcome, TO_POSE.UNKNOWN, "preempted")
    assert joins(START, GOAL)(path_of(client.outcome(handles[-1])))

    again = client.to_pose.send_goal_async(ComputePathToPose.Goal(), goal_uuid=UUID(uuid=[1] * 16))
    assert client.outcome(client.finish(again)).status == GoalStatus.STATUS_ABORTED
    request = ComputePathToPose.Impl.SendGoalService
    assert not peer.call(request, "compute_path_to_pose/_action/send_goal", goal_id=UUID(uuid=[1] * 16)).accepted
    peer.wait_for(lambda: not statuses[-1].status_list, "the results to expire")
    assert client.outcome(handles[-1]).status == GoalStatus.STATUS_UNKNOWN
