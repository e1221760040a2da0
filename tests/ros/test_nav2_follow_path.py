"""`follow_path_action`, against an rclpy action server that behaves as Nav2's controller does."""

from nav2_scenes import RELEASE  # isort: skip

import signal
import time

import pytest
from nav2_msgs.action import FollowPath
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros_messages import pose, yaw_of
from scenes import GOAL, door, fresh, plan_across, room, wait_for_log
from std_srvs.srv import Trigger


class Controller:
    """Follows the newest goal until it is replaced, cancelled or given up."""

    def __init__(self, peer, is_active=True):
        self.is_active, self.offers, self.cancelled = is_active, 0, 0
        self.goal = self.ended = None
        self.server = ActionServer(
            peer.node,
            FollowPath,
            "follow_path",
            self.follow,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=self.consider,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        peer.node.create_timer(0.02, lambda: self.goal and self.goal.is_cancel_requested and self.end())
        self.executor = peer.executor

    def consider(self, _):
        self.offers += 1
        return GoalResponse.ACCEPT if self.is_active else GoalResponse.REJECT

    async def follow(self, goal):
        self.end()
        self.goal, self.ended = goal, Future(executor=self.executor)
        return await self.ended

    def end(self, code=0):
        if goal := self.goal:
            self.cancelled += goal.is_cancel_requested
            goal.canceled() if goal.is_cancel_requested else goal.abort()
            self.goal = None
            self.ended.set_result(FollowPath.Result() if RELEASE == "humble" else FollowPath.Result(error_code=code))

    def succeed(self):
        self.goal.succeed()
        self.goal = None
        self.ended.set_result(FollowPath.Result())

    def door(self):
        return self.goal and door(self.goal.request.path)


def test_each_plan_is_a_goal_and_an_empty_one_cancels(peer, start_node):
    controller = Controller(peer)
    node = start_node(
        follow_path_action="follow_path", controller_id="Careful", goal_checker_id="Fine", progress_checker_id="Slow"
    )
    path = plan_across(peer)
    peer.wait_for(lambda: controller.door() == "south")
    assert controller.goal.request.path == path and controller.goal.request.controller_id == "Careful"
    assert controller.goal.request.goal_checker_id == "Fine"
    assert RELEASE == "humble" or controller.goal.request.progress_checker_id == "Slow"
    peer.send_map(fresh(room(south_open=False)))
    peer.wait_for(lambda: controller.door() == "north")
    for count, stop in enumerate(
        [lambda: peer.send_map(fresh(room(False, False))), lambda: peer.call(Trigger, "cancel"), node.stop],
        controller.cancelled + 1,
    ):
        stop()
        peer.wait_for(lambda count=count: controller.cancelled == count and not controller.goal)
        if node.is_alive:
            plan_across(peer)
            peer.wait_for(lambda: controller.door() == "south")


def test_a_restarted_node_cancels_the_goal_of_the_one_that_was_killed(peer, start_node):
    controller = Controller(peer)
    node = start_node(follow_path_action="follow_path")
    plan_across(peer)
    peer.wait_for(lambda: controller.door() == "south")
    node.stop(signal.SIGKILL)
    start_node(follow_path_action="follow_path")
    peer.wait_for(lambda: controller.cancelled and not controller.goal)


def test_repeats_of_the_route_go_out_once_a_second_and_news_at_once(peer, start_node):
    controller = Controller(peer)
    start_node(follow_path_action="follow_path")
    plan_across(peer)
    peer.wait_for(lambda: controller.door() == "south")
    offers, began = controller.offers, time.monotonic()
    for count in range(20):
        cells, plans = room(), len(peer.paths)
        cells[-3, 3 + count] = 100
        peer.send_map(fresh(cells))
        peer.wait_for(lambda plans=plans: len(peer.paths) > plans)
    peer.wait_for(lambda: controller.goal and controller.goal.request.path == peer.paths[-1], "the last repeat")
    assert controller.offers - offers <= time.monotonic() - began + 1

    # Were these held back, the eight would take as many seconds.
    began = time.monotonic()
    for yaw in (1, 2, 3, -1):
        peer.send_goal(pose(*GOAL, yaw))
        peer.wait_for(lambda yaw=yaw: abs(yaw_of(controller.goal.request.path.poses[-1]) - yaw) < 1e-6)
    for is_open in (False, True, False, True):
        peer.send_map(fresh(room(is_open, not is_open)))
        peer.wait_for(lambda is_open=is_open: controller.door() == ("south" if is_open else "north"))
    assert time.monotonic() - began < 3


def test_the_goal_is_reached_when_the_controller_says_so(peer, start_node):
    controller = Controller(peer)
    start_node(follow_path_action="follow_path")
    plan_across(peer, by_tf=True)
    peer.wait_for(lambda: controller.door() == "south")
    peer.place_robot(GOAL[0] - 0.4, GOAL[1])
    peer.spin(0.3)
    controller.succeed()
    peer.next_status("reached")
    assert peer.call(Trigger, "cancel").message == "there was no goal"


def test_a_controller_that_is_late_inactive_or_stuck(peer, start_node):
    node = start_node(follow_path_action="follow_path")
    plan_across(peer)
    wait_for_log(peer, node, "waiting for the controller")
    controller = Controller(peer, is_active=False)
    wait_for_log(peer, node, "rejected the path")
    controller.is_active = True
    peer.wait_for(lambda: controller.door() == "south")

    # It must not go on along a path that has been replaced, even if it will not take the new one.
    controller.is_active = False
    peer.send_map(fresh(room(south_open=False)))
    peer.wait_for(lambda: controller.cancelled and not controller.goal)
    controller.is_active = True
    peer.wait_for(lambda: controller.door() == "north")

    controller.end(105)
    wait_for_log(peer, node, "gave up" if RELEASE == "humble" else "gave up with error code 105")
    offers = controller.offers
    peer.spin(1.5)
    assert controller.offers == offers


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"nav2": True, "follow_path_action": "follow_path"}, "not both"),
        ({"follow_path_action": "not a name"}, "follow_path_action"),
        ({"keepout_info_topic": "not a name"}, "keepout_info_topic"),
    ],
)
def test_settings_that_cannot_work_are_refused(start_node, params, words):
    node = start_node(**params)
    assert node.process.wait(30) == 2 and words in node.log
