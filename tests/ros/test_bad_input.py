"""Malformed messages and floods: each is refused with its cause, and the last good state stays."""

import array
import math
import struct
import time
import zlib

import numpy as np
import pytest
from nav_msgs.srv import GetPlan
from rclpy.qos import QoSProfile
from ros_messages import click, grid, patch, pose, scan, transform
from scenes import GOAL, START, fresh, joins, plan_across, room, shut_south_door, through, wait_for_log

# The node's data segment, which holds the stack of each DDS thread too.
MEMORY_CAP = 600 << 20


def altered(message, **fields):
    """Sets fields; two underscores stand for a dot."""
    for path, value in fields.items():
        *parents, name = path.split("__")
        owner = message
        for parent in parents:
            owner = getattr(owner, parent)
        setattr(owner, name, value)
    return message


def assert_unharmed(peer, first_path):
    """The path never changed, and the old map, start and goal still serve."""
    assert all(path.poses == first_path.poses for path in peer.paths[peer.paths.index(first_path) :])
    peer.send("map_updates", shut_south_door())
    assert joins(START, GOAL)(peer.latest_path(through("north")))


def test_bad_maps(peer, start_node):
    node = start_node(max_bytes=MEMORY_CAP)
    path, nothing = plan_across(peer), array.array("b")
    for fields, cause in [
        (dict(info__width=11), "the data's length is 100, but 11 x 10"),
        (dict(info__width=0), "the size 0 x 10 holds no cells"),
        (dict(info__width=65536, info__height=65536, data=nothing), "65536 x 65536 is past the limit"),
        (dict(info__width=2**32 - 1, info__height=2**32 - 1), "4294967295 x 4294967295 is past the limit"),
        (dict(info__width=16385, info__height=16384), "16385 x 16384 is past the limit"),
        (dict(info__width=16384, info__height=16384, data=nothing), "the data's length is 0"),
        (dict(info__resolution=0.0), "a cell, not 0.0"),
        (dict(info__resolution=-1.0), "a cell, not -1.0"),
        (dict(info__resolution=math.nan), "a cell, not NaN"),
        (dict(info__resolution=math.inf), "a cell, not inf"),
        (dict(info__origin__position__x=math.nan), "not [NaN, 0.0, 0.0]"),
        (dict(info__origin__position__y=1e300), "not [0.0, 1e300, 0.0]"),
        (dict(info__origin__orientation__w=5.0), "unit quaternion, not [0.0, 0.0, 0.0, 5.0]"),
    ]:
        peer.send_map(altered(grid(np.zeros((10, 10))), **fields))
        wait_for_log(peer, node, cause)
    assert_unharmed(peer, path)


def test_bad_patches(peer, start_node):
    node = start_node(max_bytes=MEMORY_CAP)
    peer.send("map_updates", patch(0, 0, np.zeros((1, 1))))
    wait_for_log(peer, node, "there is no map to patch yet")
    costmaps = peer.record(type(grid(room())), "costmap")
    peer.send_map(grid(room()[:50], stamp=time.time() - 100))
    peer.wait_for(lambda: costmaps)
    path = plan_across(peer)
    for fields, cause in [
        (dict(data=array.array("b")), "the data's length is 0"),
        (dict(height=2**32 - 1), "5 x 4294967295 cells"),
        (dict(x=-1), "at (-1, 28) is out of bounds"),
        (dict(x=2**31 - 1), "at (2147483647, 28) is out of bounds"),
        (dict(y=116), "at (60, 116) is out of bounds"),
        (dict(width=0), "holds no cells"),
        (dict(header__frame_id="odom"), 'its frame is "odom"'),
        (dict(header__stamp__sec=int(time.time()) - 50), "from before the map's geometry changed"),
    ]:
        peer.send("map_updates", altered(patch(60, 28, np.full((5, 5), 100)), **fields))
        wait_for_log(peer, node, cause)
    assert_unharmed(peer, path)


def test_bad_goals_clicks_and_scans(peer, start_node):
    node = start_node(scan_topic="scan", sensor_timeout=0)
    path = plan_across(peer)
    for goal, cause in [
        (pose(math.nan, 1), "position must be finite"),
        (pose(1, -math.inf), "position must be finite"),
        (pose(1e200, 1), "within 1e8 m"),
        (altered(pose(2, 2), pose__orientation__z=math.nan), "unit quaternion"),
        (altered(pose(2, 2), pose__orientation__z=0.9), "unit quaternion"),
    ]:
        peer.send_goal(goal)
        assert cause in peer.next_status("invalid_goal")["detail"]
    peer.send_click(click(math.nan, 1))
    wait_for_log(peer, node, "refused an initialpose: its position")
    peer.send_click(click(3, 3, frame="\x1b[2Jmars"))
    wait_for_log(peer, node, r'refused an initialpose: TF does not connect "\u{1b}[2Jmars"')
    bad_scan = altered(scan([1.0, 1.0], "map"), angle_increment=math.nan)
    peer.wait_for(lambda: peer.send("scan", bad_scan) or "refused a scan" in node.log)
    assert_unharmed(peer, path)


def test_quaternion_of_zeros_is_no_rotation(peer, start_node):
    start_node()
    peer.send_map(altered(fresh(room()), info__origin__orientation__w=0.0))
    peer.send_click(altered(click(*START), pose__pose__orientation__w=0.0))
    peer.send_goal(altered(pose(*GOAL), pose__orientation__w=0.0))
    assert peer.latest_path(joins(START, GOAL)).poses[-1].pose.orientation.w == 1


def test_bad_transforms_and_a_flood_of_frames(peer, start_node):
    node = start_node(max_bytes=MEMORY_CAP, transform_timeout=600.0)
    path = plan_across(peer, by_tf=True)
    for bad, cause in [
        (transform("base_link", "map"), "would close a cycle"),
        (transform("self", "self"), 'making "self" a child of "self"'),
        (transform("", "base_link"), "name must have"),
        (transform("map", "base_link", math.nan, stamp=time.time()), "position must be finite"),
        (altered(transform("map", "base_link"), transform__rotation__x=3.0), "unit quaternion"),
    ]:
        peer.send_tf(bad)
        wait_for_log(peer, node, cause)
    before = node.resident_mb()
    junk = [transform("map", "") for _ in range(1000)]
    for batch in range(50):
        for number, each in enumerate(junk):
            each.child_frame_id = f"junk_{batch}_{number}"
        peer.send_tf(*junk)
        peer.spin(0.01)
    wait_for_log(peer, node, "past the limit of 4096 frames")
    assert_unharmed(peer, path)
    assert node.resident_mb() - before < 40


def test_re_parenting_moves_the_robot(peer, start_node):
    start_node()
    peer.send_static_tf(transform("map", "lift", 0, 3))
    plan_across(peer, by_tf=True)
    peer.place_robot(*START, parent="lift")
    peer.latest_path(joins((1, 4.5), GOAL))


def test_floods_of_goals_requests_and_errors(peer, start_node):
    node = start_node(max_bytes=MEMORY_CAP)
    peer.publisher(type(pose(0, 0)), "goal_pose", QoSProfile(depth=100))
    plan_across(peer)
    for number in range(3000):
        peer.send_goal(pose(2 + number / 1000, math.inf if number % 2 else 5))
    peer.send_goal(pose(8, 5))
    peer.latest_path(joins(START, (8, 5)))
    assert len(node.log.splitlines()) < 500

    client = peer.node.create_client(GetPlan, "make_plan", qos_profile=QoSProfile(depth=1000))
    peer.wait_for(client.service_is_ready)
    replies = [client.call_async(GetPlan.Request(start=pose(1, 1), goal=pose(1, 1.5))) for _ in range(300)]
    peer.wait_for(lambda: all(reply.done() for reply in replies))
    assert all(reply.result().plan.poses for reply in replies)


def png_claiming(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(100))) + chunk(b"IEND", b"")


MAP_YAML = "image: image\nresolution: 0.05\norigin: [0, 0, 0]\n"
ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))


@pytest.mark.parametrize(
    "text, image, cause",
    [
        (MAP_YAML, png_claiming(100_000, 100_000), "limit"),
        (MAP_YAML, b"P5 20000 20000 255\n", "limit"),
        (MAP_YAML, b"P5 16000 16000 255\n", "image"),
        (MAP_YAML + ALIAS_BOMB, b"P5 1 1 255\n\0", "limit"),
    ],
    ids=["billions of pixels", "past 2^28 cells", "cut short", "alias bomb"],
)
def test_files_past_the_limits(peer, start_node, tmp_path, text, image, cause):
    (tmp_path / "map.yaml").write_text(text)
    (tmp_path / "image").write_bytes(image)
    start_node(max_bytes=MEMORY_CAP)
    path = plan_across(peer)
    result = peer.set_params(map_file=str(tmp_path / "map.yaml"))
    assert not result.successful and cause in result.reason.replace(str(tmp_path), "").replace("file", "")
    assert_unharmed(peer, path)
