"""TF, other frames, simulated time and namespaces."""

import math
import time

import pytest
from peer import LATCHED, Peer
from ros_messages import click, pose, seconds_of, time_of, transform, yaw_of
from rosgraph_msgs.msg import Clock
from scenes import GOAL, START, assert_quiet, fresh, is_empty, joins, plan_across, room, through, wait_for_log


class SimulatedClock:
    def __init__(self, peer, now):
        self.now, self.is_running = now, True
        self.publisher = peer.publisher(Clock, "clock")
        peer.node.create_timer(0.02, self.tick)

    def tick(self):
        self.now += 0.02 * self.is_running
        self.publisher.publish(Clock(clock=time_of(self.now)))

    def __call__(self):
        return self.now


def test_goal_in_another_frame_is_transformed_once(peer, start_node):
    start_node()
    peer.send_map(fresh(room()))
    peer.send_goal(pose(0.5, -8, frame="/odom", stamp=1))
    assert "odom" in peer.next_status("tf_error")["detail"]

    peer.send_static_tf(transform("map", "odom", 1, 1, math.pi / 2))
    peer.place_robot(0.5, 0, parent="odom")
    assert yaw_of(peer.latest_path(joins(START, GOAL)).poses[-1]) == pytest.approx(math.pi / 2)

    peer.send_static_tf(transform("map", "odom", 1, 3, math.pi / 2))
    peer.latest_path(joins((1, 3.5), GOAL))


def test_goal_in_an_unknown_frame_leaves_the_last_good_goal(peer, start_node):
    start_node(transform_timeout=60.0)
    plan_across(peer, by_tf=True)
    peer.send_goal(pose(2, 2, frame="mars"))
    detail = peer.next_status("tf_error")["detail"]
    assert '"mars"' in detail and '"base_link"' in detail
    assert_quiet(peer)
    peer.send_map(fresh(room(south_open=False)))
    assert joins(START, GOAL)(peer.latest_path(through("north")))


def test_tf_stops_and_returns_and_a_click_is_no_substitute(peer, start_node):
    start_node(transform_timeout=1.0)
    peer.send_click(click(2, 2))
    plan_across(peer, by_tf=True)
    peer.latest_path(joins(START, GOAL))
    peer.stop_tf()
    assert "stale" in peer.next_status("tf_error")["detail"]
    peer.latest_path(is_empty)
    peer.send_click(click(3, 3))
    assert_quiet(peer)
    peer.place_robot(1, 4)
    peer.latest_path(joins((1, 4), GOAL))


def test_tf_that_repeats_one_stamp_goes_stale(peer, start_node):
    start_node(transform_timeout=1.0)
    plan_across(peer, by_tf=True)
    frozen = time.time()
    peer.place_robot(*START, clock=lambda: frozen)
    peer.next_status("tf_error")


@pytest.mark.parametrize("offset", [1.0, -1.5e9], ids=["future", "another clock"])
def test_stamps_need_only_advance(peer, start_node, offset):
    start_node()
    peer.send_map(fresh(room()))
    peer.place_robot(*START, clock=lambda: time.time() + offset)
    peer.send_goal(pose(*GOAL))
    peer.latest_path(joins(START, GOAL))


def test_wrong_robot_frame_names_the_frames_seen(peer, start_node):
    start_node(robot_frame="base_footprint")
    peer.send_map(fresh(room()))
    peer.place_robot(*START)
    peer.send_goal(pose(*GOAL))
    assert 'frames seen: "base_link", "map"' in peer.next_status("tf_error")["detail"]
    assert peer.set_params(robot_frame="base_link").successful
    peer.latest_path(joins(START, GOAL))


def test_simulated_time_with_a_wall_clock_goal_a_pause_and_a_reset(peer, start_node):
    node = start_node(use_sim_time=True, transform_timeout=0.5)
    peer.send_map(fresh(room()))
    wait_for_log(peer, node, "waiting for /clock")
    clock = SimulatedClock(peer, 100.0)
    peer.place_robot(*START, clock=clock)
    wait_for_log(peer, node, "ready")
    peer.send_goal(pose(*GOAL, stamp=time.time()))
    peer.next_status("ok")
    assert 100 <= seconds_of(peer.latest_path().header.stamp) < 200
    wait_for_log(peer, node, "use_sim_time\n")

    clock.is_running = False
    peer.stop_tf()
    assert_quiet(peer, 1.0)

    clock.now, clock.is_running = 0.0, True
    peer.next_status("tf_error")
    peer.latest_path(is_empty)
    peer.place_robot(1, 4, clock=clock)
    assert seconds_of(peer.latest_path(joins((1, 4), GOAL)).header.stamp) < 100

    clock.now += 1000
    peer.place_robot(2, 2.5, clock=clock)
    peer.latest_path(joins((2, 2.5), GOAL))


def test_two_robots_with_their_own_maps(start_node, namespace):
    with Peer(f"{namespace}/r1") as one, Peer(f"{namespace}/r2") as two:
        robots = [(one, "r1", START, "south"), (two, "r2", (2, 2), "north")]
        for peer, name, start, door in robots:
            start_node(namespace=f"{namespace}/{name}", transform_timeout=60.0)
            peer.send_map(fresh(room(door == "south", door == "north")))
            peer.place_robot(*start)
        for peer, _, start, door in robots:
            peer.send_goal(pose(*GOAL))
            assert joins(start, GOAL)(peer.latest_path(through(door)))


def test_two_robots_share_a_map_and_tf(peer, start_node, namespace):
    shared = ["-r", f"map:={namespace}/map", "-r", f"/tf_static:={namespace}/tf_static"]
    peer.send("map", fresh(room()), LATCHED, listeners=0)
    peer.send_static_tf(transform("map", "r1/base", *START), transform("map", "r2/base", 2, 1))
    with Peer(f"{namespace}/r1") as one, Peer(f"{namespace}/r2") as two:
        for robot, name, start in [(one, "r1", START), (two, "r2", (2, 1))]:
            start_node(*shared, namespace=f"{namespace}/{name}", robot_frame=f"{name}/base")
            robot.send_goal(pose(*GOAL))
            robot.latest_path(joins(start, GOAL))
        peer.send_map(fresh(room(south_open=False)))
        one.latest_path(through("north"))
        two.latest_path(through("north"))
