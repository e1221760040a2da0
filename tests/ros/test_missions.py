"""The true world that judges the missions. Driving them needs an installed Nav2: scripts/missions."""

import math
import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from node_process import ROOT

hall = SimpleNamespace(**runpy.run_path(str(ROOT / "benches/missions/hall.py")))
BOX = np.array([[2.0, -1, 3, 1]])


def test_rays_end_on_the_near_face():
    angles = np.array([0, math.atan(0.25), math.pi / 2, math.pi])
    assert hall.ranges(BOX, 0j, angles) == pytest.approx([2, math.hypot(2, 0.5), math.inf, math.inf])


@pytest.mark.parametrize(("robot", "front"), [("round", 0.22), ("cart", 0.6), ("car", 0.75)])
def test_clearance_is_the_bodys(robot, front):
    outline = hall.ROBOTS[robot].outline()
    assert hall.clearance(BOX, outline) == pytest.approx(2 - front)
    assert hall.clearance(BOX, outline + 2.01 - front) == 0


@pytest.mark.parametrize("robot", hall.ROBOTS.values())
def test_missions_repeat_and_leave_their_ends_clear(robot):
    for seed in range(10):
        mission, boxes = hall.draw_mission(robot, seed), hall.walls(robot.door)
        assert mission == hall.draw_mission(robot, seed)
        assert (mission.crate is not None) == (seed % 2 == 1)
        if mission.crate is not None:
            boxes = np.vstack([boxes, hall.box_around(mission.crate, hall.CRATE_SIDE)])
        for x, y, yaw in (mission.start, mission.goal):
            assert hall.clearance(boxes, complex(x, y) + robot.outline() * np.exp(1j * yaw)) > 0.09
