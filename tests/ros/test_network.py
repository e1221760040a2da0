"""The node and its robot on two hosts, with packet loss and a partition."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

UNSHARE = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
ENVIRONMENT = {**os.environ, "PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}
# The share of packets that is lost each way, and the seconds that the partition lasts after the node has noticed it.
LOSS, PARTITION = os.environ.get("GRIDWAY_LOSS", "0.05"), os.environ.get("GRIDWAY_PARTITION", "1")


def test_large_maps_arrive_and_the_path_stops_and_returns_with_tf():
    probe = subprocess.run([*UNSHARE, "sh", "-c", "ip tuntap add mode tun"], env=ENVIRONMENT, capture_output=True)
    if probe.returncode:
        pytest.skip(f"this system allows no network namespace with a TUN device: {probe.stderr!r}")
    command = [*UNSHARE, sys.executable, Path(__file__).with_name("two_hosts.py"), LOSS, PARTITION]
    subprocess.run(command, env=ENVIRONMENT, check=True)
