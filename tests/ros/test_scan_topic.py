"""Live obstacles from a scanner."""

import math
import time

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import qos_profile_sensor_data
from ros_messages import cells_of, scan, transform
from scenes import fresh, plan_across, room, through, wait_for_log

# A scanner that faces the south door from 1.5 m away, and the rays that end on a line across the doorway.
SCANNER = transform("map", "laser", 3.5, 1.5)
ANGLES = np.linspace(-0.5, 0.5, 101)
DOOR_SHUT = 1.4 / np.cos(ANGLES)


def keep_scanning(peer, make, topic="scan"):
    """Scans are best-effort, so send them as a scanner does: again and again."""
    return peer.node.create_timer(0.05, lambda: peer.send(topic, make(), qos_profile_sensor_data, listeners=0))


def test_scan_blocks_the_route_and_clears_it_but_never_a_wall(peer, start_node):
    start_node(scan_topic="scan", sensor_timeout=0.0)
    costmaps = peer.record(OccupancyGrid, "costmap")
    peer.send_static_tf(SCANNER)
    plan_across(peer)
    ranges = DOOR_SHUT.copy()
    keep_scanning(peer, lambda: scan(ranges, "laser", time.time(), spread=1.0))
    peer.latest_path(through("north"))

    # NaN and readings below the least range say nothing, and so clear nothing.
    ranges[::2], ranges[1::2] = math.nan, 0.01
    peer.spin(0.4)
    assert through("north")(peer.paths[-1])

    ranges[:] = math.inf
    peer.latest_path(through("south"))
    peer.wait_for(lambda: np.array_equal(cells_of(costmaps[-1]) == 100, room() == 100), "only the map's walls")


def test_scan_is_placed_by_its_own_stamp(peer, start_node):
    node = start_node(scan_topic="scan", transform_timeout=60.0)
    costmaps = peer.record(OccupancyGrid, "costmap")
    peer.send_map(fresh(np.zeros((120, 200))))
    peer.send_tf(transform("map", "laser", 1.025, 1.025, stamp=10), transform("map", "laser", 1.025, 5.025, stamp=12))
    timer = keep_scanning(peer, lambda: scan([2.0, 2.0], "laser", 10.5, spread=1e-4))
    peer.wait_for(lambda: costmaps and (cells_of(costmaps[-1]) == 100).any())
    assert np.argwhere(cells_of(costmaps[-1]) == 100).tolist() == [[40, 60]]

    timer.cancel()
    assert peer.set_params(transform_timeout=0.1).successful
    keep_scanning(peer, lambda: scan([2.0, 2.0], "laser", 5.0))
    wait_for_log(peer, node, "refused a scan: the stamp 5s is outside what TF has")


def test_scan_topic_can_be_set_and_cleared_while_running(peer, start_node):
    node = start_node()
    peer.send_static_tf(SCANNER)
    plan_across(peer)
    assert "scan_topic" in peer.set_params(scan_topic="not a topic").reason
    assert peer.set_params(scan_topic="front").successful
    wait_for_log(peer, node, "waiting for a scan on front")
    keep_scanning(peer, lambda: scan(DOOR_SHUT, "laser", spread=1.0), "front")
    peer.latest_path(through("north"))
    assert peer.set_params(scan_topic="").successful
    peer.latest_path(through("south"))
