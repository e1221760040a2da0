"""Shaped and steered robots through the node."""

import numpy as np
from ros_messages import points_of, pose, yaw_of
from scenes import GOAL, START, assert_quiet, fresh, joins, plan_across, room, through

CART = "[[0.45, 0.25], [0.45, -0.25], [-0.45, -0.25], [-0.45, 0.25]]"
LOADED = "[[0.45, 0.5], [0.45, -0.5], [-0.45, -0.5], [-0.45, 0.5]]"


def drive(peer, path, poses):
    """Puts the robot on these poses of a path, each for long enough to be seen there."""
    for index in poses:
        peer.place_robot(*points_of(path)[index], yaw_of(path.poses[index]))
        peer.spin(0.15)


def words_since_first_path(peer):
    """The goal may arrive before the map or TF, and then waits for them."""
    words = [status.message for status in peer.statuses]
    return words[words.index("ok") :]


def test_a_load_that_is_picked_up_changes_the_route_and_a_bad_footprint_does_not(peer, start_node):
    start_node(footprint=f"'{CART}'")
    plan_across(peer)
    cells = room()
    cells[18:21, 100:102] = cells[39:42, 100:102] = 100
    peer.send_map(fresh(cells))
    peer.next_status("ok")
    assert through("south")(peer.latest_path(joins(START, GOAL))), "a door of 0.9 m, which its circle would not pass"
    assert peer.set_params(footprint=LOADED).successful
    peer.latest_path(through("north"))
    peer.next_status("ok")
    assert "cross itself" in peer.set_params(footprint="[[1, 1], [1, -1], [-1, 1], [-1, -1]]").reason
    assert_quiet(peer)


def test_a_turn_on_the_spot_is_not_reached_until_it_is_made(peer, start_node):
    start_node(footprint=f"'{CART}'")
    peer.send_map(fresh(room()))
    peer.place_robot(2.5, 3)
    peer.send_goal(pose(2.5, 3, 2.0))
    peer.next_status("ok")
    path = peer.latest_path()
    drive(peer, path, [len(path.poses) // 2])
    assert words_since_first_path(peer) == ["ok"]
    drive(peer, path, [-1])
    peer.next_status("reached")


def test_a_car_is_followed_through_its_cusps_without_a_replan(peer, start_node):
    start_node(footprint=f"'{CART}'", min_turning_radius=0.8, allow_reverse=True, reverse_penalty=1.0)
    peer.send_map(fresh(np.zeros((120, 200), np.int8)))
    peer.place_robot(5, 3)
    # As the crow flies, that is within goal_reached_distance.
    peer.send_goal(pose(5, 3.2, 0))
    values, path = peer.next_status("ok"), peer.latest_path()
    assert int(values["cusps"]) >= 1 and float(values["reverse_length"]) > 0 and float(values["goal_yaw_offset"]) < 1e-6
    drive(peer, path, range(0, len(path.poses) // 2, 2))
    assert words_since_first_path(peer) == ["ok"]
    drive(peer, path, [*range(len(path.poses) // 2, len(path.poses), 2), -1])
    assert peer.next_status("reached")["cusps"] == "0"
    assert words_since_first_path(peer) == ["ok", "reached"]
