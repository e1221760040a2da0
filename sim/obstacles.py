"""The solid shapes of a Gazebo model, seen from above, for judging how near the robot came to them."""

import cmath
import math
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

Point = tuple[float, float]
Pose = tuple[float, float, float]


@dataclass(frozen=True)
class Obstacle:
    """An upright box, or with a radius and no width and depth, a cylinder."""

    centre: Point
    width: float = 0.0
    depth: float = 0.0
    radius: float = 0.0

    def distance(self, point: Point) -> float:
        dx, dy = abs(point[0] - self.centre[0]) - self.width / 2, abs(point[1] - self.centre[1]) - self.depth / 2
        return max(math.hypot(max(dx, 0), max(dy, 0)) - self.radius, 0)


def read_obstacles(model: Path) -> list[Obstacle]:
    obstacles = []
    for collision in ElementTree.parse(model).iter("collision"):
        x, y, *_ = map(float, collision.findtext("pose", "0 0").split())
        width, depth, *_ = map(float, collision.findtext(".//size", "0 0").split())
        obstacles.append(Obstacle((x, y), width, depth, float(collision.findtext(".//radius", "0"))))
    return obstacles


def clearance(point: Point, obstacles: list[Obstacle]) -> float:
    return min(obstacle.distance(point) for obstacle in obstacles)


def outline(body: Obstacle, pose: Pose, spacing: float = 0.02) -> list[Point]:
    """Points around the edge of a robot's body, in order, with the robot at a pose."""
    if body.radius:
        count = math.ceil(math.tau * body.radius / spacing)
        edge = [cmath.rect(body.radius, math.tau * step / count) for step in range(count)]
    else:
        corners = [complex(x * body.width, y * body.depth) / 2 for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1))]
        sides = [(a, b, math.ceil(abs(b - a) / spacing)) for a, b in pairwise(corners)]
        edge = [a + (b - a) * step / count for a, b, count in sides for step in range(count)]
    placed = (complex(*pose[:2]) + cmath.rect(1, pose[2]) * (complex(*body.centre) + point) for point in edge)
    return [(point.real, point.imag) for point in placed]


def body_clearance(body: Obstacle, poses: list[Pose], obstacles: list[Obstacle]) -> float:
    """The least gap between a robot's body and any obstacle, over all of its poses."""
    reach = max(math.hypot(*point) for point in outline(body, (0, 0, 0)))
    least = math.inf
    for pose in poses:
        near = [obstacle for obstacle in obstacles if obstacle.distance(pose[:2]) - reach < least]
        least = min([least, *(clearance(point, near) for point in (outline(body, pose) if near else []))])
    return least
