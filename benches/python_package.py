"""Times the Python package beside pyastar2d and scikit-image, and the matrix beside its single plans.

Run it with scripts/bench-python. It prints Markdown tables.
"""

import csv
import itertools
import math
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import gridway
import numpy as np
import pyastar2d
from skimage.graph import route_through_array

ROUNDS = 3
STATIONS = 50
# The peers take a second or so a plan on a large map.
PEER_QUERIES = 20
MAX_PASSABLE = 252

CAR_OUTLINE = [(0.75, 0.3), (0.75, -0.3), (-0.15, -0.3), (-0.15, 0.3)]

Place = tuple[float, float]


def read_queries(table: Path) -> list[tuple[Place, Place]]:
    rows = csv.DictReader((line for line in table.read_text().splitlines() if line[:1] != "#"), delimiter="\t")
    return [((float(r["start_x"]), float(r["start_y"])), (float(r["goal_x"]), float(r["goal_y"]))) for r in rows]


def cpu_ms(work: Callable[[], object], rounds: int = ROUNDS) -> float:
    """The best of several rounds."""
    times = []
    for _ in range(rounds):
        began = time.thread_time()
        work()
        times.append(time.thread_time() - began)
    return min(times) * 1e3


def overhead_us(planner: gridway.Planner, start: Place, goal: Place) -> float:
    """What the call and the reading of its poses take beyond the library's own time."""
    began = time.perf_counter()
    plan = planner.plan(start, goal)
    len(plan.poses)
    return (time.perf_counter() - began) * 1e6 - plan.planning_ms * 1e3


def beside_peers(planner: gridway.Planner, queries: list[tuple[Place, Place]]) -> list[float]:
    """The peers get gridway's own costs as weights, made beforehand, and stop at the cell route."""
    costs = planner.costs
    weights = np.where(costs > MAX_PASSABLE, np.inf, 1 + float(planner.params["cost_weight"]) * costs / MAX_PASSABLE)
    narrow = weights.astype(np.float32)

    def cell(place: Place) -> tuple[int, int]:
        x, y = (
            math.floor((at - origin) / planner.resolution) for at, origin in zip(place, planner.origin, strict=False)
        )
        return y, x

    plain = [query for query in queries if (plan := planner.plan(*query)) and not plan.fallback][:PEER_QUERIES]
    ours, astar, skimage, overheads = [], [], [], []
    for start, goal in plain:
        ours.append(cpu_ms(partial(planner.plan, start, goal)))
        overheads.append(min(overhead_us(planner, start, goal) for _ in range(ROUNDS)))
        astar.append(cpu_ms(partial(pyastar2d.astar_path, narrow, cell(start), cell(goal), allow_diagonal=True)))
        skimage.append(cpu_ms(partial(route_through_array, weights, cell(start), cell(goal))))
    mine, overhead, *peers = map(statistics.median, (ours, overheads, astar, skimage))
    return [mine, overhead, *peers, *(peer / mine for peer in peers)]


def as_a_car(planner: gridway.Planner, queries: list[tuple[Place, Place]]) -> list[float]:
    """Every end faces along x."""
    planner.set_params(footprint=CAR_OUTLINE, min_turning_radius=1.0, allow_reverse=True)
    solved = [query for query in queries if planner.plan(*query, explain=False)]
    times = [cpu_ms(partial(planner.plan, *query)) for query in solved]
    overheads = [min(overhead_us(planner, *query) for _ in range(ROUNDS)) for query in solved]
    return [len(solved), statistics.median(times), statistics.median(overheads)]


def matrix_beside_plans(planner: gridway.Planner, queries: list[tuple[Place, Place]]) -> list[float]:
    # The queries' ends and then, if those are too few, the middles of their paths.
    paths = (plan.poses for query in queries if (plan := planner.plan(*query)))
    middles = [(path[len(path) // 2, 0], path[len(path) // 2, 1]) for path in paths]
    stations = list(dict.fromkeys([*itertools.chain(*queries), *middles]))[:STATIONS]
    together = cpu_ms(partial(planner.matrix, stations))
    apart = cpu_ms(
        lambda: sum(planner.plan(*ends, explain=False).length for ends in itertools.permutations(stations, 2))
    )
    return [len(stations), together, apart, apart / together]


def main() -> None:
    workloads = [(Path(word.partition(",")[0]), word.partition(",")[2]) for word in sys.argv[1:]]
    parts = {
        "gridway ms | of it Python, µs | pyastar2d ms | scikit-image ms | x pyastar2d | x scikit-image": beside_peers,
        "paths for a car | ms | of it Python, µs": as_a_car,
        "stations | matrix ms | single plans ms | ratio": matrix_beside_plans,
    }
    for columns, measure in parts.items():
        print(f"\n| map | {columns} |\n|{'---|' * (columns.count('|') + 2)}")
        for file, table in workloads:
            figures = measure(gridway.Planner(file), read_queries(Path(table or file.with_suffix(".tsv"))))
            shown = (np.format_float_positional(figure, 3, fractional=False, trim="-") for figure in figures)
            print(f"| {file.stem} | {' | '.join(shown)} |", flush=True)


if __name__ == "__main__":
    main()
