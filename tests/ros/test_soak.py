"""A short run of scripts/soak."""

import numpy as np
import pytest
from peer import Peer
from ros_messages import clearance
from soak import Soak


def test_short_soak(start_node, namespace):
    with Peer(namespace, raw_paths=True) as peer:
        tally = Soak(peer, start_node()).run(20)
    assert not tally.faults
    assert tally.sent["last goals answered"] == 5 and len(tally.lags) >= 5


def test_the_judge_of_paths_sees_a_wall_between_two_poses():
    cells = np.zeros((100, 100), np.int8)
    cells[50, 50] = 100
    for count in (2, 9, 70):
        for gap in (0.0, 0.21, 0.4, 0.9):
            path = np.linspace((1, 2.525 + gap), (4, 2.525 + gap), count)
            to_square = np.clip(gap - 0.025, 0, 0.5)
            assert clearance(path - (3, 1), cells, origin=(-3, -1)) == pytest.approx(to_square, abs=1e-9)
