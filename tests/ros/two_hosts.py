"""The robot's host in test_network.py. It runs in a network namespace of its own, and makes another for the node.

The only link between the two is a pair of TUN devices, whose packets a process here hands on or drops.
"""

import contextlib
import fcntl
import multiprocessing
import os
import random
import select
import struct
import subprocess
import sys
import time

import numpy as np
import rclpy
from node_process import NodeProcess
from peer import Peer
from ros_messages import pose
from scenes import GOAL, START, fresh, is_empty, room, through, wait_for_log

TUNSETIFF, BARE_TUN = 0x400454CA, 0x1001
PATIENCE = 90


def tun(name):
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH", name.encode(), BARE_TUN))
    return device


def relay(ends, loss, dropped):
    chance, parent = random.Random(1), os.getppid()
    while os.getppid() == parent:
        for end in select.select(ends, [], [], 0.2)[0]:
            packet = os.read(end, 65536)
            if chance.random() < loss.value:
                dropped.value += loss.value < 1
            else:
                # The other end may not be up yet.
                with contextlib.suppress(OSError):
                    os.write(ends[1 - ends.index(end)], packet)


def configure(host, device, address):
    for command in ["link set lo up", f"addr add {address}/24 dev {device}", f"link set {device} up txqueuelen 10000"]:
        subprocess.run([*host, "ip", *command.split()], check=True)


def site(**doors):
    """2000 x 2000 cells, with the room in a corner and its wall right across."""
    cells = np.zeros((2000, 2000), np.int8)
    cells[:, 100:102] = 100
    cells[:120, :200] = room(**doors)
    return fresh(cells)


def drive(peer, node, loss, usual_loss, partition):
    def wait_for_door(name):
        began = time.monotonic()
        peer.wait_for(lambda: peer.paths and through(name)(peer.paths[-1]), f"a path by the {name} door", PATIENCE)
        print(f"{name}: {time.monotonic() - began:.1f} s")

    peer.place_robot(*START)
    peer.send_map(site())
    peer.wait_for(lambda: peer.paths, "the node's first, empty path", PATIENCE)
    peer.send_goal(pose(*GOAL))
    wait_for_door("south")

    # A lost packet holds up reliable TF for seconds, which must not stop the robot.
    log = len(node.log)
    peer.spin(6)
    assert "tf_error" not in node.log[log:]

    before, log = len(peer.statuses), len(node.log)
    loss.value = 1
    peer.wait_for(lambda: "tf_error" in node.log[log:], "the node to miss TF")
    peer.send_map(site(south_open=False))
    peer.spin(partition)
    assert through("south")(peer.paths[-1]), "nothing crosses a partition"
    loss.value = usual_loss
    wait_for_door("north")
    peer.wait_for(lambda: "tf_error" in [status.message for status in peer.statuses[before:]], "the missed statuses")

    # The link holds, and only TF stops.
    peer.stop_tf()
    peer.latest_path(is_empty)
    peer.place_robot(*START)
    wait_for_door("north")
    wait_for_log(peer, node, "ready")


def main(usual_loss, partition):
    ends = [tun("robot"), tun("server")]
    loss, dropped = multiprocessing.RawValue("d", usual_loss), multiprocessing.RawValue("l", 0)
    multiprocessing.get_context("fork").Process(target=relay, args=(ends, loss, dropped), daemon=True).start()
    holding = ["unshare", "--net", "sh", "-c", "echo && read -r _"]
    with subprocess.Popen(holding, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        server = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]
        subprocess.run(["ip", "link", "set", "server", "netns", str(holder.pid)], check=True)
        configure([], "robot", "10.0.0.1")
        configure(server, "server", "10.0.0.2")
        # Neither namespace has a way out, so this reaches only the other.
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
        os.environ.pop("ROS_LOCALHOST_ONLY", None)
        # As the manual advises. With DEFAULT and 1% loss it passes too, in over a minute.
        os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4?max_msg_size=1400B")
        rclpy.init()
        with NodeProcess("/robot", host=server) as node, Peer("/robot") as peer:
            try:
                drive(peer, node, loss, usual_loss, partition)
            finally:
                print(node.log[-3000:], f"dropped {dropped.value} packets outside the partition")
        assert dropped.value > 20


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
