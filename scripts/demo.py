"""The demo of scripts/run: a plan and a replan from the real node over DDS, drawn from the messages that came back."""

import sys
import time
from pathlib import Path

import numpy as np
import rclpy
from nav_msgs.msg import OccupancyGrid
from node_process import ROOT, NodeProcess
from peer import Peer
from PIL import Image, ImageDraw
from ros_messages import cells_of, clearance, click, patch, points_of, pose

START, GOAL = (1.5, 7.5), (22.0, 13.0)
# How much of the first plan is left where the obstacle drops, in metres, and the obstacle's side in cells.
OBSTACLE_BEFORE_GOAL, OBSTACLE_CELLS = 6.5, 30
SCALE = 2


def cell_at(point: np.ndarray, grid: OccupancyGrid) -> np.ndarray:
    return (point - (grid.info.origin.position.x, grid.info.origin.position.y)) / grid.info.resolution


def next_plan(peer: Peer, title: str) -> np.ndarray:
    count = len(peer.paths)
    values = peer.next_status("ok")
    points = points_of(peer.latest_path(lambda path: path.poses and len(peer.paths) > count))
    print(f"{title}: {float(values['length']):.2f} m, {len(points)} poses, in {float(values['planning_ms']):.2f} ms")
    print("  " + " -> ".join(f"({x:.1f}, {y:.1f})" for x, y in points[np.linspace(0, len(points) - 1, 8).astype(int)]))
    return points


def draw(costmap: OccupancyGrid, obstacle: np.ndarray, plan: np.ndarray, replan: np.ndarray) -> Image.Image:
    costs = cells_of(costmap)
    pixels = (255 - np.maximum(costs, 0)[..., None] * (0.75, 0.45, 0.1)).astype(np.uint8)
    pixels[costs < 0], pixels[costs == 100], pixels[obstacle] = (205, 205, 205), (30, 30, 40), (215, 50, 40)
    size = costs.shape[1] * SCALE, costs.shape[0] * SCALE
    picture = Image.fromarray(pixels[::-1]).resize(size, Image.NEAREST)
    pen = ImageDraw.Draw(picture)
    for row, (points, colour, label) in enumerate([(plan, "darkorange", "plan"), (replan, "green", "replan")]):
        line = [(x * SCALE, size[1] - y * SCALE) for x, y in cell_at(points, costmap)]
        pen.line(line, colour, 7 - 3 * row, joint="curve")
        pen.line([(20, 20 + 20 * row), (60, 20 + 20 * row)], colour, 5)
        pen.text((68, 14 + 20 * row), label, "black")
    for (x, y), label in [(line[0], "start"), (line[-1], "goal")]:
        pen.ellipse([x - 7, y - 7, x + 7, y + 7], "white", "black", 3)
        pen.text((x - 12, y - 22), label, "black")
    return picture


def run(peer: Peer) -> Image.Image:
    maps, costmaps = peer.record(OccupancyGrid, "map"), peer.record(OccupancyGrid, "costmap")
    office = peer.wait_for(lambda: maps, "the map")[0]
    print(f"The node published maps/office.yaml: {office.info.width} x {office.info.height} cells.")
    print(f"Sending the start {START} on initialpose and the goal {GOAL} on goal_pose.")
    peer.send_click(click(*START))
    peer.send_goal(pose(*GOAL))
    plan = next_plan(peer, "plan")

    spot = plan[-int(OBSTACLE_BEFORE_GOAL / office.info.resolution)]
    x, y = (int(value) - OBSTACLE_CELLS // 2 for value in cell_at(spot, office))
    cells, obstacle = cells_of(office), np.zeros((office.info.height, office.info.width), bool)
    obstacle[y : y + OBSTACLE_CELLS, x : x + OBSTACLE_CELLS] = True
    print(f"Blocking the route at ({spot[0]:.1f}, {spot[1]:.1f}) with a patch on map_updates.")
    peer.send("map_updates", patch(x, y, np.full((OBSTACLE_CELLS, OBSTACLE_CELLS), 100), stamp=time.time()))
    replan = next_plan(peer, "replan")

    cells[obstacle] = 100
    origin = office.info.origin.position.x, office.info.origin.position.y
    print(f"The replan keeps at least {clearance(replan, cells, origin=origin):.2f} m from every wall.")
    peer.wait_for(lambda: costmaps and (cells_of(costmaps[-1])[obstacle] == 100).all(), "the new cost grid")
    return draw(costmaps[-1], obstacle, plan, replan)


def main(picture_file: Path) -> None:
    rclpy.init()
    with NodeProcess("/demo", map_file=ROOT / "maps" / "office.yaml") as node, Peer("/demo") as peer:
        try:
            run(peer).save(picture_file)
        except TimeoutError as error:
            sys.exit(f"{error}\nThe node said:\n{node.log}")
    rclpy.shutdown()
    print(f"Wrote {picture_file}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
