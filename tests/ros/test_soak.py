"""A short run of scripts/soak."""

from peer import Peer
from soak import Soak


def test_short_soak(start_node, namespace):
    with Peer(namespace, raw_paths=True) as peer:
        tally = Soak(peer, start_node()).run(20)
    assert not tally.faults
    assert tally.sent["last goals answered"] == 5 and len(tally.lags) >= 5
