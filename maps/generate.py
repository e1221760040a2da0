#!/usr/bin/env python3
"""Writes the bundled maps and the office for Gazebo, the same on every run. It needs only the standard library."""

import math
import random
from itertools import product
from pathlib import Path

from floor_plan import FloorPlan


def office() -> FloorPlan:
    """Rooms on both sides of a corridor, with connecting doors so that most places have two ways in."""
    plan = FloorPlan("office", origin=(-2.0, -2.0), size=(560, 380), inside=(1.5, 7.5))
    plan.outer_walls((0, 24), (0, 15))
    plan.wall_along_x(6.2, (0, 24), (2.0, 3.4), (10.6, 12.0), (15.0, 16.4), (21.0, 22.4))
    plan.wall_along_x(8.7, (0, 24), (2.8, 4.0), (7.2, 8.4), (11.0, 12.4), (16.6, 18.0), (21.4, 22.6))
    plan.wall_along_y(14, (0, 6.2), (0.8, 2.2))
    plan.wall_along_y(19, (0, 6.2), (3.6, 4.9))
    plan.wall_along_y(4.5, (8.7, 15))
    plan.wall_along_y(9, (8.7, 15))
    plan.wall_along_y(19.5, (8.7, 15), (12.8, 14.1))
    # The open-plan room: islands of desks with chairs.
    for x in (1.6, 5.8, 10.0):
        plan.box(x, 2.3, 2.4, 1.5)
        for dx, y in product((0.6, 1.8), (1.95, 4.15)):
            plan.post(x + dx, y, 0.2, 0.5)
    plan.box(5.0, 5.7, 4.0, 0.5, 1.1)
    # The kitchen and the store.
    plan.box(15.6, 0.15, 3.4, 0.6, 0.9)
    plan.post(16.7, 3.0, 0.55)
    plan.box(23.4, 0.15, 0.6, 5.0, 1.1)
    plan.box(19.15, 0.15, 3.0, 0.6, 1.1)
    plan.box(20.6, 2.2, 1.2, 0.8, 0.6)
    # Two single offices.
    for x in (0.15, 4.65):
        plan.box(x, 12.6, 2.0, 0.8)
        plan.post(x + 1.1, 13.9, 0.25, 0.5)
        plan.box(x, 8.85, 0.5, 1.8, 1.1)
    # The meeting room and the lab.
    plan.box(12.0, 11.3, 4.8, 1.4)
    for seat, y in product(range(5), (10.95, 13.05)):
        plan.post(12.5 + 0.95 * seat, y, 0.2, 0.5)
    plan.box(23.2, 10.2, 0.8, 4.8, 0.9)
    plan.box(19.65, 10.0, 0.8, 2.0, 0.9)
    for x, y in ((0.55, 6.75), (23.6, 8.3), (9.6, 14.55)):
        plan.post(x, y, 0.25, 0.9)
    plan.windows = [(2.8, 15.0, math.pi / 2), (14.0, 15.0, math.pi / 2), (7.0, 0.1, -math.pi / 2), (0.1, 7.6, math.pi)]
    return plan


def warehouse() -> FloorPlan:
    """Rows of racks with cross aisles, a packing hall, offices, and pallets waiting at the docks."""
    plan = FloorPlan("warehouse", origin=(-2.0, -2.0), size=(1600, 1000), inside=(3.0, 13.0))
    stock = random.Random(1)
    plan.outer_walls((0, 76), (0, 46))
    plan.wall_along_y(58, (14, 46), (20, 23), (37, 40))
    plan.wall_along_x(14, (58, 76), (64, 67.5))
    plan.wall_along_x(8, (0, 12), (2, 3.3), (8, 9.3))
    plan.wall_along_y(6, (0, 8))
    plan.wall_along_y(12, (0, 8), (3, 4.3))
    plan.box(1, 2, 2.4, 1.2)
    plan.box(7.5, 1, 3, 1)
    for row, y in product(range(12), (15.5, 30.5)):
        x = 3 + 4.5 * row
        for bay in range(5):
            # Pallets stick out of the racks by different amounts.
            left, right = stock.choice((0, 0.05, 0.1, 0.2)), stock.choice((0, 0.05, 0.1, 0.2))
            plan.box(x - left, y + 2.4 * bay, 1.8 + left + right, 2.4)
    for x, y in ((10.1, 21), (23.2, 35), (37.6, 18), (46.0, 38)):
        plan.box(x, y, 0.8, 1.2)
    for dock in range(8):
        x = 17 + 7 * dock
        plan.post(x - 1.6, 11.5, 0.25)
        for across, along in product(range(3), range(4)):
            if stock.random() < 0.6:
                plan.box(x + 1.2 * across + stock.uniform(0, 0.15), 2.5 + 1.5 * along, 0.8, 1.2)
        if dock % 3 == 0:
            plan.windows.append((x + 1.5, 0.1, -math.pi / 2))
    plan.box(70.5, 18, 0.9, 24)
    plan.box(62, 41.1, 8.5, 0.9)
    for bench in range(5):
        plan.box(67.5, 19 + 4.4 * bench, 3, 1)
        plan.box(62, 18.5 + 4.4 * bench, 2, 1.6)
    return plan


def maze() -> FloorPlan:
    """A maze of panels 1.5 m apart, with a few taken out so that there is more than one way through."""
    columns, rows, pitch = 22, 16, 1.5
    plan = FloorPlan("maze", origin=(-1.0, -1.0), size=(704, 524), inside=(0.8, 0.8))
    choose = random.Random(7)
    plan.outer_walls((0, columns * pitch), (0, rows * pitch))
    unvisited = set(product(range(columns), range(rows))) - {(0, 0)}
    trail, openings = [(0, 0)], set()
    while trail:
        x, y = trail[-1]
        onward = [room for room in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)) if room in unvisited]
        if onward:
            trail.append(choose.choice(onward))
            unvisited.remove(trail[-1])
            openings.add(tuple(sorted(trail[-2:])))
        else:
            trail.pop()
    for x, y in product(range(columns), range(rows)):
        if x > 0 and ((x - 1, y), (x, y)) not in openings and choose.random() > 0.04:
            plan.wall_along_y(x * pitch, (y * pitch, (y + 1) * pitch))
        if y > 0 and ((x, y - 1), (x, y)) not in openings and choose.random() > 0.04:
            plan.wall_along_x(y * pitch, (x * pitch, (x + 1) * pitch))
    return plan


if __name__ == "__main__":
    root = Path(__file__).resolve().parents[1]
    for place in (office, warehouse, maze):
        place().save(root / "maps")
    office().save_model(root / "sim/models/office/model.sdf")
