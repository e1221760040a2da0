"""Sends the simulated robot to a goal, drops a crate on its route, and judges the drive by Gazebo's true poses."""

import argparse
import math
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import options
import rclpy
import ros_messages
from nav_msgs.msg import OccupancyGrid
from node_process import ROOT
from obstacles import Obstacle, Point, Pose, body_clearance, clearance, outline, read_obstacles
from peer import Peer
from PIL import Image, ImageDraw

from world import CRATE_SIDE, World

WALLS = read_obstacles(ROOT / "sim/models/office/model.sdf")
ARRIVAL_DISTANCE = 0.1
ARRIVAL_ANGLE = 0.2
Line = Sequence[Point | Pose]


def require(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {failure}")


def points(path: Any) -> list[Point]:
    return [(x, y) for x, y in ros_messages.points_of(path)]


def length(line: Line) -> float:
    return sum(math.dist(a[:2], b[:2]) for a, b in pairwise(line))


def backed(track: list[Pose]) -> float:
    """The metres driven in reverse."""
    steps = ((b[0] - a[0]) * math.cos(a[2]) + (b[1] - a[1]) * math.sin(a[2]) for a, b in pairwise(track))
    return -sum(min(step, 0) for step in steps)


def spun(track: list[Pose]) -> float:
    """The radians turned on the spot, which is on a radius of under 5 cm."""
    steps = ((math.dist(a[:2], b[:2]), abs(math.remainder(b[2] - a[2], math.tau))) for a, b in pairwise(track))
    return sum(turn for step, turn in steps if step < 0.05 * turn)


def place_for_crate(path: list[Point]) -> Point:
    """The most open spot well along the path, so that there is a way round."""
    spots = [point for point in path if math.dist(point, path[0]) > 3.5 and math.dist(point, path[-1]) > 3]
    require(bool(spots), "the goal is too near the robot to put a crate between them; try --no-crate")
    return max(spots, key=lambda point: clearance(point, WALLS))


def drop_crate(world: World, peer: Peer, route: list[Point], patience: float) -> Obstacle:
    """Nothing tells the planner of it but the robot's lidar."""
    spot = place_for_crate(route)
    peer.wait_for(lambda: math.dist(world.track[-1][:2], spot) < 5, "the robot to drive", patience)
    world.drop_crate(spot)
    crate = Obstacle(peer.wait_for(lambda: world.crate, "the crate to appear in Gazebo"), CRATE_SIDE, CRATE_SIDE)
    require(min(map(crate.distance, route)) == 0, "the crate missed the route")
    print(f"{world.seconds:6.1f} s  dropped a crate on the route at ({spot[0]:.1f}, {spot[1]:.1f})")

    def goes_round() -> bool:
        return min(map(crate.distance, points(peer.paths[-1])), default=0) > 0

    peer.wait_for(goes_round, "a path round the crate", patience)
    print(f"{world.seconds:6.1f} s  saw it from {crate.distance(world.track[-1][:2]):.1f} m, and replanned")
    return crate


def drive(world: World, peer: Peer, chosen: argparse.Namespace) -> tuple[list[Point], list[Obstacle]]:
    """Returns the first plan and the crates."""
    world.set_speed(chosen.speed)
    peer.send_goal(ros_messages.pose(*chosen.goal))
    patience = 200 + 200 / chosen.speed
    plan = peer.wait_for(lambda: next((path for path in peer.paths if path.poses), None), "a path", patience)
    first = points(plan)
    require(abs(plan.header.stamp.sec - world.seconds) < 60, "the plan is not stamped with simulated time")
    print(f"{world.seconds:6.1f} s  planned {length(first):.1f} m")
    crates = [drop_crate(world, peer, first, patience)] if chosen.crate else []
    peer.wait_for(lambda: peer.statuses[-1].message == "reached", "the robot to arrive", patience)
    print(f"{world.seconds:6.1f} s  the planner says reached")
    peer.wait_for(lambda: math.dist(world.track[-90], world.track[-1]) < 0.001, "the robot to come to rest", patience)
    return first, crates


def draw(file: Path, info: Any, first: list[Point], crates: list[Obstacle], body: Obstacle, track: list[Pose]) -> None:
    picture = Image.open(ROOT / "maps/office.png").convert("RGB")
    picture = picture.resize((2 * picture.width, 2 * picture.height), Image.Resampling.NEAREST)
    origin, scale = info.origin.position, 2 / info.resolution

    def pixels(line: Line) -> list[Point]:
        return [(scale * (at[0] - origin.x), picture.height - scale * (at[1] - origin.y)) for at in line]

    pen = ImageDraw.Draw(picture)
    for crate in crates:
        pen.polygon(pixels(outline(crate, (0, 0, 0))), fill="darkorange")
    drawn = None
    for pose in reversed(track):
        if drawn is None or math.dist(pose, drawn) > 0.7:
            pen.polygon(pixels(outline(body, drawn := pose)), outline="rosybrown")
    pen.line(pixels(first), fill="cornflowerblue", width=2)
    pen.line(pixels(track), fill="crimson", width=3)
    file.parent.mkdir(parents=True, exist_ok=True)
    picture.save(file)


def judge(chosen: argparse.Namespace, body: Obstacle, track: list[Pose], crates: list[Obstacle]) -> None:
    gap = body_clearance(body, track, [*WALLS, *crates])
    miss, turn = math.dist(track[-1][:2], chosen.goal[:2]), math.remainder(track[-1][2] - chosen.goal[2], math.tau)
    print(f"Drove {length(track):.1f} m, {backed(track):.1f} m of it backwards, and kept {gap:.3f} m clear")
    print(f"Turned {spun(track):.1f} rad on the spot, and stopped {miss:.3f} m and {abs(turn):.3f} rad from the goal")
    require(gap > 0.01, "the robot touched an obstacle")
    require(miss <= ARRIVAL_DISTANCE and abs(turn) <= ARRIVAL_ANGLE, "the robot stopped short of the goal")
    if chosen.is_own_goal and chosen.robot == "cart":
        circle = math.hypot(body.width, body.depth)
        door = min(2 * max(clearance((x / 100, y / 100), WALLS) for x in range(720, 840)) for y in range(860, 890))
        print(f"Passed a door of {door:.2f} m, with a circle around it of {circle:.2f} m")
        require(spun(track) < 2 * math.tau, "the cart dithered")
        require(door < circle, "the cart's circle fits the door too")
    if chosen.is_own_goal and chosen.robot == "car":
        outside = max(index for index, pose in enumerate(track) if math.dist(pose[:2], chosen.goal[:2]) > 0.4)
        require(backed(track[outside:]) > 0.3, "the car did not back into the bay")
        print("Backed into the bay")


def main() -> None:
    chosen = options.parse()
    body = read_obstacles(chosen.folder / "robot/model.sdf")[0]
    rclpy.init()
    world, peer = World(), Peer("/")
    try:
        maps = peer.record(OccupancyGrid, "map")
        peer.wait_for(lambda: maps and peer.node.count_subscribers("cmd_vel"), "the planner and the bridge", 120)
        peer.wait_for(lambda: world.track, "Gazebo", 120)
        first, crates = drive(world, peer, chosen)
    except TimeoutError as error:
        sys.exit(f"FAILED: {error}; the robot was last at {world.track[-1:]}")
    finally:
        world.close()
    draw(chosen.image, maps[0].info, first, crates, body, world.track)
    print(f"The first plan (blue) and the true track (red) are in {chosen.image}")
    judge(chosen, body, world.track, crates)
    print("PASSED")


if __name__ == "__main__":
    main()
