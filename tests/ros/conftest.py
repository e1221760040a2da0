"""Fixtures for tests that drive the built node over real DDS. Run them with scripts/test."""

import contextlib
import itertools
import os

import pytest
import rclpy
from node_process import NodeProcess
from peer import Peer

_numbers = itertools.count()


@pytest.fixture(scope="session", autouse=True)
def ros():
    if os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") != "LOCALHOST":
        pytest.exit(
            "these tests publish maps and goals: run them with scripts/test, which keeps them off the network", 2
        )
    rclpy.init()
    yield
    rclpy.shutdown()


@pytest.fixture
def namespace():
    """Keeps each test's topics apart from those of the tests before it."""
    return f"/test{next(_numbers)}"


@pytest.fixture
def peer(namespace):
    with Peer(namespace) as peer:
        yield peer


@pytest.fixture
def start_node(namespace):
    """Starts nodes. One that the test leaves running must still be alive at its end, and then exit cleanly."""
    nodes = []
    with contextlib.ExitStack() as stack:

        def start(*arguments, namespace=namespace, **params):
            nodes.append(stack.enter_context(NodeProcess(namespace, *arguments, **params)))
            return nodes[-1]

        yield start
        statuses = [node.stop() for node in nodes if node.process.returncode is None]
        logs = "\n".join(node.log for node in nodes)
        print(logs)
        assert "panicked" not in logs
        assert not any(statuses)
