"""Live obstacles from a scanner, and keepout zones."""

import json
import math
import time

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid
from peer import LATCHED, RVIZ
from PIL import Image
from rclpy.qos import qos_profile_sensor_data
from ros_messages import cells_of, click, grid, pose, scan, transform
from scenes import GOAL, START, fresh, is_safe, plan_across, room, through, wait_for_log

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


def south_door_zone():
    """A mask of 0.1 m cells whose origin is (4, 0), and the same zone in the room's cells."""
    mask, in_room = np.zeros((30, 20), np.int8), room()
    mask[5:25, 5:15], in_room[10:50, 90:110] = 100, 100
    return mask, in_room


@pytest.mark.parametrize("qos", [LATCHED, RVIZ], ids=["latched", "volatile"])
def test_keepout_topic(peer, start_node, qos):
    node = start_node(keepout_topic="zones")
    plan_across(peer)
    mask, in_room = south_door_zone()
    peer.send("zones", grid(mask, 0.1, (4, 0)), qos)
    assert is_safe(peer.latest_path(through("north")), in_room)

    peer.send("zones", grid(mask * 0, 0.1, (4, 0), frame="elsewhere"))
    wait_for_log(peer, node, 'refused a keepout mask: its frame is "elsewhere"')
    assert through("north")(peer.paths[-1])
    peer.send("zones", grid(mask * 0, 0.1, (4, 0)))
    peer.latest_path(through("south"))


def test_keepout_file_holds_from_the_first_plan_and_lets_a_robot_out(peer, start_node, tmp_path):
    mask, _ = south_door_zone()
    Image.fromarray(np.where(mask[::-1], 0, 254).astype(np.uint8)).save(tmp_path / "zones.png")
    (tmp_path / "zones.yaml").write_text("image: zones.png\nresolution: 0.1\norigin: [4, 0, 0]\n")
    start_node(keepout_file=tmp_path / "zones.yaml")
    peer.send_map(fresh(room()))
    peer.send_click(click(*START))
    peer.send_goal(pose(*GOAL))
    peer.next_status("ok")
    peer.latest_path(through("north"))
    assert not any(through("south")(path) for path in peer.paths)

    peer.send_click(click(4.6, 1.5))
    assert json.loads(peer.next_status("ok")["fallback"]) == ["escape_start"]
    assert "not both" in peer.set_params(keepout_topic="zones").reason
    assert not peer.set_params(keepout_file="nowhere.yaml").successful
    assert peer.set_params(keepout_file="").successful
    peer.latest_path(through("south"))
