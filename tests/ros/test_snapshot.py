"""The service `snapshot`, whose files make `gridway plan` answer as the node did."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from nav_msgs.srv import GetPlan
from node_process import program
from peer import LATCHED
from ros_messages import click, grid, points_of, pose, scan, transform
from scenes import GOAL, START, fresh, plan_across, room, shut_south_door
from std_srvs.srv import Trigger


def snapshot(peer):
    reply = peer.call(Trigger, "snapshot")
    assert reply.success, reply.message
    return Path(reply.message)


def replay(folder):
    """With nothing of ROS in the environment."""
    environment = {"PATH": f"{program('gridway').parent}{os.pathsep}/usr/bin{os.pathsep}/bin"}
    run = subprocess.run(["sh", folder / "replay.sh", "--json"], capture_output=True, env=environment, text=True)
    assert run.stdout, run.stderr
    return json.loads(run.stdout)


def test_a_failure_that_needs_a_patch_a_zone_marks_and_a_profile_is_reproduced(peer, start_node, tmp_path):
    profile = {"profile": "wide", "profiles.wide.robot_radius": 0.3, "robot_radius": 0.05}
    start_node(snapshot_folder=tmp_path / "it's here", keepout_topic="zones", scan_topic="scan", **profile)
    cells = room()
    cells[48:72, 100:102] = 0
    peer.send_map(fresh(cells))
    # The zone narrows the middle door, and the marks shut the north one.
    peer.send("zones", grid(np.full((7, 4), 100), 0.1, (0, 0), frame="site"), LATCHED, listeners=0)
    peer.send_static_tf(transform("map", "site", 4.85, 2.4), transform("map", "base_link", 3.5, 4.5))
    peer.node.create_timer(0.05, lambda: peer.send("scan", scan([1.45] * 91, "base_link", spread=0.9), listeners=0))
    peer.send_goal(pose(*GOAL))
    peer.next_status("ok")
    peer.send("map_updates", shut_south_door())
    live = peer.next_status("no_path")

    folder = snapshot(peer)
    offline = replay(folder)
    assert folder.parent == tmp_path / "it's here" and offline["status"] == "no_path"
    assert live["detail"].startswith(offline["detail"][:20]) and (folder / "plan.png").stat().st_size > 0
    for name in ("marks", "keepout"):
        picture = folder / f"{name}.pgm"
        whole = picture.read_bytes()
        *header, cells = whole.split(b"\n", 3)
        picture.write_bytes(b"\n".join([*header, bytes(len(cells))]))
        assert replay(folder)["status"] == "ok", f"without the {name}"
        picture.write_bytes(whole)


def test_the_last_request_gives_the_same_path(peer, start_node, tmp_path):
    start_node(snapshot_folder=tmp_path)
    cells = room()
    cells[20:40, 40:60], cells[90:, :30] = 50, -1
    peer.send_map(fresh(cells, origin=(-7.3, -2.1, 0.1)))
    ask = {"start": pose(-6.4, -0.5), "goal": pose(-2.58, 1.39), "tolerance": 0.75}
    path = peer.wait_for(lambda: (path := peer.call(GetPlan, "make_plan", **ask).plan).poses and path)
    offline = replay(snapshot(peer))
    assert offline["fallback"] == ["nearest_goal"]
    assert np.array(offline["poses"])[:, :2] == pytest.approx(points_of(path))


def test_only_the_newest_are_kept_and_nothing_else_is_touched(peer, start_node, tmp_path):
    start_node(snapshot_folder=tmp_path, max_snapshots=2)
    assert "no map" in peer.call(Trigger, "snapshot").message
    others = [tmp_path / "snapshot-1", tmp_path / "snapshot-notes"]
    for other in others:
        other.mkdir()
    plan_across(peer)
    peer.send_click(click(*START))
    folders = [snapshot(peer) for _ in range(4)]
    assert set(tmp_path.iterdir()) == {*others, *folders[2:]}

    (tmp_path / "file").touch()
    assert peer.set_params(snapshot_folder=str(tmp_path / "file" / "below")).successful
    reply = peer.call(Trigger, "snapshot")
    assert not reply.success and "snapshot_folder" in reply.message


def test_marks_take_only_the_room_that_they_need_and_keep_their_place_on_a_turned_map(peer, start_node, tmp_path):
    start_node(snapshot_folder=tmp_path, scan_topic="scan")
    cells = np.zeros((400, 400), np.int8)
    cells[:, 200:] = -1
    peer.send_map(fresh(cells, origin=(-7.3, -12.1, 0.3)))
    peer.send_static_tf(transform("map", "base_link", -1, 0))
    peer.node.create_timer(0.05, lambda: peer.send("scan", scan([2.0] * 91, "base_link", spread=0.9), listeners=0))
    peer.send_goal(pose(3, 0.2))
    path = peer.latest_path()
    folder = snapshot(peer)
    assert (folder / "marks.pgm").stat().st_size < 1000
    assert np.array(replay(folder)["poses"])[:, :2] == pytest.approx(points_of(path))
