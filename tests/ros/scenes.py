"""The room that most tests plan in: 10 x 6 m, with a wall across it at x = 5 that has two doors."""

import time

import numpy as np
from ros_messages import clearance, click, grid, patch, points_of, pose

START, GOAL = (1.0, 1.5), (9.0, 1.5)
FAR = (140.0, 140.0)
RADIUS = 0.22
SOUTH_DOOR, NORTH_DOOR = np.s_[18:42, 100:102], np.s_[78:102, 100:102]


def room(south_open=True, north_open=True):
    cells = np.zeros((120, 200), np.int8)
    cells[:, 100:102] = 100
    cells[SOUTH_DOOR] = 0 if south_open else 100
    cells[NORTH_DOOR] = 0 if north_open else 100
    return cells


def hall():
    """As wide as the room and as long as a map may be, with its one door at the far end."""
    cells = np.zeros((65_535, 200), np.int8)
    cells[:-30, 100:102] = 100
    return cells


def fresh(cells, **options):
    """A map stamped now."""
    return grid(cells, stamp=time.time(), **options)


def shut_south_door():
    return patch(100, 18, np.full((24, 2), 100), stamp=time.time())


def door(path):
    """The door that a path takes."""
    points = points_of(path)
    if len(points):
        return "south" if points[np.abs(points[:, 0] - 5.05).argmin(), 1] < 3 else "north"


def through(name):
    return lambda path: door(path) == name


def joins(start, goal):
    return lambda path: path.poses and np.allclose(points_of(path)[[0, -1]], [start, goal], atol=1e-6)


def is_empty(path):
    return not path.poses


def is_safe(path, cells, **geometry):
    return clearance(points_of(path), cells, **geometry) >= RADIUS - 1e-6


def plan_across(peer, by_tf=False):
    """Gives the node the room, a start and a goal, and returns its path."""
    peer.send_map(fresh(room()))
    if by_tf:
        peer.place_robot(*START)
    else:
        peer.send_click(click(*START))
    peer.send_goal(pose(*GOAL))
    peer.next_status("ok")
    return peer.latest_path(through("south"))


def begin_endless_search(peer):
    """Sends a goal that iterative deepening needs many seconds to reach. The path to the goal before must go."""
    peer.send_map(fresh(hall()))
    peer.send_click(click(*START))
    assert peer.set_params(algorithm="iddfs", max_planning_time=600.0).successful
    peer.send_goal(pose(1.0, 1.8))
    peer.next_status("ok")
    peer.latest_path(joins(START, (1.0, 1.8)))
    peer.send_goal(pose(*GOAL))
    peer.latest_path(is_empty)
    assert_quiet(peer)


def plain():
    """150 m a side, so that `bfs` takes some tenths of a second from START to FAR."""
    return np.zeros((3000, 3000), np.int8)


def begin_endless_replan(peer):
    """Leaves a path out while iterative deepening seeks a better one."""
    peer.send_map(fresh(plain()))
    peer.send_click(click(*START))
    peer.send_goal(pose(*FAR))
    peer.next_status("ok")
    peer.latest_path(joins(START, FAR))
    assert peer.set_params(algorithm="iddfs", max_planning_time=600.0).successful
    assert_quiet(peer, 0.2)


def assert_quiet(peer, seconds=0.4):
    """No path and no status comes for a while."""
    before = len(peer.paths), len(peer.statuses)
    peer.spin(seconds)
    assert (len(peer.paths), len(peer.statuses)) == before


def wait_for_log(peer, node, text):
    peer.wait_for(lambda: text in node.log, f"{text!r} in the log")
