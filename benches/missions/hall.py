"""The true world of the missions: a hall with doors and pillars, the robots, and what each mission asks."""

import math
import random
from dataclasses import dataclass

import numpy as np

RESOLUTION = 0.05
WIDTH, HEIGHT = 18.0, 12.0
CRATE_SIDE = 0.5
# A crate appears once the robot's origin is this near, which is within the laser's marking range.
CRATE_SURPRISE = 2.4

Pose = tuple[float, float, float]


@dataclass(frozen=True)
class Robot:
    """A rectangle, or a circle if `behind` is 0. Lengths are in metres."""

    behind: float
    ahead: float
    width: float
    turning_radius: float
    door: float

    @property
    def corners(self) -> list[list[float]]:
        side = self.width / 2
        return [[self.ahead, side], [self.ahead, -side], [-self.behind, -side], [-self.behind, side]]

    @property
    def reach(self) -> float:
        return math.hypot(max(self.behind, self.ahead), self.width / 2)

    def outline(self) -> np.ndarray:
        """Points of the body's edge as complex numbers, about a centimetre apart."""
        if not self.behind:
            return np.asarray(self.reach * np.exp(2j * np.pi * np.arange(128) / 128))
        ring = [complex(*corner) for corner in self.corners]
        edges = zip(ring, ring[1:] + ring[:1], strict=True)
        return np.concatenate([np.linspace(a, b, int(abs(b - a) * 100), endpoint=False) for a, b in edges])


ROBOTS = {
    "round": Robot(behind=0, ahead=0, width=0.44, turning_radius=0, door=0.9),
    "cart": Robot(behind=0.6, ahead=0.6, width=0.5, turning_radius=0, door=1.1),
    "car": Robot(behind=0.15, ahead=0.75, width=0.6, turning_radius=1.0, door=1.4),
}


@dataclass(frozen=True)
class Mission:
    start: Pose
    goal: Pose
    crate: complex | None


def box_around(centre: complex, side: float) -> list[float]:
    return [centre.real - side / 2, centre.imag - side / 2, centre.real + side / 2, centre.imag + side / 2]


def walls(door: float) -> np.ndarray:
    """Boxes as rows of left, bottom, right and top, on the edges of cells: two rooms beside a hall of pillars."""
    boxes = [[0, 0, WIDTH, 0.1], [0, HEIGHT - 0.1, WIDTH, HEIGHT], [0, 0, 0.1, HEIGHT], [WIDTH - 0.1, 0, WIDTH, HEIGHT]]
    boxes += [[6, 0, 6.2, 2.5], [6, 2.5 + door, 6.2, 8.5], [6, 8.5 + door, 6.2, HEIGHT]]
    boxes += [[0, 5.9, 2.5, 6.1], [2.5 + door, 5.9, 6, 6.1]]
    for column, x in enumerate((9.2, 12.0, 14.8)):
        boxes += [box_around(complex(x, y + 1.4 * (column % 2)), 0.4) for y in (2.4, 5.2, 8.0)]
    return np.array(boxes, float)


def occupancy(boxes: np.ndarray) -> np.ndarray:
    cells = np.zeros((round(HEIGHT / RESOLUTION), round(WIDTH / RESOLUTION)), np.int8)
    for left, bottom, right, top in np.rint(boxes / RESOLUTION).astype(int):
        cells[bottom:top, left:right] = 100
    return cells


def clearance(boxes: np.ndarray, points: np.ndarray | complex) -> float:
    """The least distance from the points to a box; 0 inside one."""
    column = np.reshape(points, (-1, 1))
    dx = np.maximum(np.maximum(boxes[:, 0] - column.real, column.real - boxes[:, 2]), 0)
    dy = np.maximum(np.maximum(boxes[:, 1] - column.imag, column.imag - boxes[:, 3]), 0)
    return math.sqrt((dx * dx + dy * dy).min())


def ranges(boxes: np.ndarray, origin: complex, angles: np.ndarray) -> np.ndarray:
    """How far each ray goes before it meets a box."""
    with np.errstate(divide="ignore", invalid="ignore"):
        x = (boxes[:, 0::2].T - origin.real)[..., None] / np.cos(angles)
        y = (boxes[:, 1::2].T - origin.imag)[..., None] / np.sin(angles)
    enter, leave = np.maximum(x.min(0), y.min(0)), np.minimum(x.max(0), y.max(0))
    return np.asarray(np.where((enter <= leave) & (enter > 0), enter, np.inf).min(0))


def draw_mission(robot: Robot, seed: int) -> Mission:
    """Ends 4 to 7 m apart at which the robot could turn round, with a door or a pillar between them. Every other
    mission has a crate on the straight line between them, with room to pass on each side."""
    generator, boxes = random.Random(seed), walls(robot.door)
    while True:
        start, goal = (complex(generator.uniform(0, WIDTH), generator.uniform(0, HEIGHT)) for _ in range(2))
        if not 4 <= abs(goal - start) <= 7 or clearance(boxes, np.array([start, goal])) < robot.reach + 0.1:
            continue
        line = np.linspace(start, goal, 100)
        is_apart = (abs(line - start) > CRATE_SURPRISE + 0.3) & (abs(line - goal) > robot.reach + 1)
        places = [place for place in line[is_apart] if clearance(boxes, place) > robot.door]
        if clearance(boxes, line) < robot.width / 2 and (places or seed % 2 == 0):
            yaws = [generator.uniform(-math.pi, math.pi) for _ in range(2)]
            crate = complex(generator.choice(places)) if seed % 2 else None
            return Mission((start.real, start.imag, yaws[0]), (goal.real, goal.imag, yaws[1]), crate)
