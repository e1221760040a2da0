"""Keepout zones from a topic and from a file."""

import json

import numpy as np
import pytest
from peer import LATCHED, RVIZ
from PIL import Image
from ros_messages import click, grid, pose
from scenes import GOAL, START, fresh, is_empty, is_safe, room, through


def south_door_zone():
    """A mask of 0.1 m cells whose origin is (4, 0), and the same zone in the room's cells."""
    mask, in_room = np.zeros((30, 20), np.int8), room()
    mask[5:25, 5:15], in_room[10:50, 90:110] = 100, 100
    return mask, in_room


@pytest.mark.parametrize("qos", [LATCHED, RVIZ], ids=["latched", "volatile"])
def test_keepout_topic(peer, start_node, qos):
    start_node(keepout_topic="zones")
    peer.send_map(fresh(room()))
    peer.send_click(click(*START))
    peer.send_goal(pose(*GOAL))
    peer.next_status("no_keepout")
    mask, in_room = south_door_zone()
    peer.send("zones", grid(mask, 0.1, (4, 0)), qos)
    assert is_safe(peer.latest_path(through("north")), in_room)

    peer.send("zones", grid(mask * 0, 0.1, (4, 0), frame="elsewhere"))
    peer.latest_path(is_empty)
    peer.wait_for(lambda: "elsewhere" in peer.next_status("no_keepout")["detail"])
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
