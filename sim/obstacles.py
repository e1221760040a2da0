"""The solid shapes of a Gazebo model, seen from above, for judging how near the robot came to them."""

import math
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

Point = tuple[float, float]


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
