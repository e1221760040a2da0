"""A short run of scripts/bench-nav2, which judges everything but the times."""

import nav2_scenes  # noqa: F401  # isort: skip

from nav2_load import read_what_is_left, time_acknowledgements


def test_every_goal_gets_its_path_while_maps_stream_in(namespace):
    times, results, maps = time_acknowledgements(namespace, 60, 800)
    assert len(times) == results == 60 and maps >= 2


def test_goals_leave_no_memory_behind(namespace):
    readings = list(read_what_is_left(namespace, 300, 400, 0.1))
    # Kept as messages, their paths would take over 5 MB.
    assert readings[-1].goals == 300 and readings[-1].megabytes - readings[1].megabytes < 2
