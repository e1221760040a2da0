"""The features through the library, the command and Python."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gridway
import numpy as np
from node_process import program
from site_files import LOAD, STATIONS, Place, Query, Site
from trial import Trial, timed


def library_figures(site: Site, rounds: int) -> dict[str, float]:
    """From benches/speed/features.rs."""
    command: list[str | Path] = [os.environ["GRIDWAY_SPEED"], "--only=features", f"--rounds={rounds}", site.map]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines if line.startswith("| ")]
    return {feature: float(milliseconds) for feature, milliseconds in rows[1:]}


def timed_process(command: list[str | Path], is_right: Callable[[list[dict[str, Any]]], object]) -> float:
    """From its start to its end, so with the map's loading. `is_right` gets its lines of JSON."""
    environment = {"PATH": f"{program('gridway').parent}{os.pathsep}{os.defpath}"}
    return timed(
        lambda: subprocess.run([*command, "--json"], capture_output=True, env=environment),
        lambda run: run.stdout and is_right([json.loads(line) for line in run.stdout.splitlines()]),
    )


def are_ok(answers: list[dict[str, Any]]) -> bool:
    return all(answer["status"] == "ok" for answer in answers)


def by_command(site: Site) -> Iterator[Trial]:
    zones = f"--set=keepout_file={site.zones}"

    def plan(start: Place, waypoints: list[Place], *options: str, is_right: Callable[..., object] = are_ok) -> float:
        names = ["start", *["via"] * (len(waypoints) - 1), "goal"]
        places = (f"--{name}={x},{y},{yaw}" for name, (x, y, yaw) in zip(names, [start, *waypoints], strict=True))
        return timed_process([program("gridway"), "plan", site.map, *places, *options], is_right)

    def with_options(*options: str) -> Callable[[Query], float]:
        return lambda query: plan(query.start, [query.goal], *options)

    def explain(query: Query) -> float:
        return plan(query.start, [site.pen], zones, is_right=lambda answers: answers[0].get("cause") == "zone")

    def matrix(_: Query) -> float:
        command: list[str | Path] = [program("gridway"), "matrix", site.map, site.folder / "stations.tsv"]
        return timed_process(command, lambda trips: len(trips) == STATIONS * (STATIONS - 1) and are_ok(trips))

    runs = {
        "plan": with_options(),
        "waypoints": lambda query: plan(query.start, query.tour),
        "profile": with_options(f"--params={site.params}", "--profile=car"),
        "footprint": with_options(f"--set=footprint={LOAD}"),
        "zones": with_options(zones),
        "explanation": explain,
        "matrix": matrix,
        "picture": with_options(f"--image={site.folder / 'plan.png'}"),
    }
    return (Trial(feature, "command", run) for feature, run in runs.items())


def by_python(site: Site) -> Iterator[Trial]:
    planner = gridway.Planner(site.map, params_file=site.params)

    def after(change: Callable[[], None], undo: Callable[[], None]) -> Callable[[Query], float]:
        def change_and_plan(query: Query) -> gridway.Plan:
            change()
            return planner.plan(query.start, query.goal)

        def run(query: Query) -> float:
            took = timed(lambda: change_and_plan(query))
            undo()
            return took

        return run

    def with_plan(work: Callable[[gridway.Plan], object]) -> Callable[[Query], float]:
        def run(query: Query) -> float:
            plan = planner.plan(query.start, query.goal)
            return timed(lambda: work(plan))

        return run

    def explain(query: Query) -> float:
        planner.set_keepout(site.mask)
        took = timed(lambda: planner.plan(query.start, site.pen), lambda plan: plan.cause == "zone")
        planner.set_keepout(None)
        return took

    runs = {
        "plan": lambda query: timed(lambda: planner.plan(query.start, query.goal)),
        "waypoints": lambda query: timed(lambda: planner.plan(query.start, query.tour[-1], via=query.tour[:-1])),
        "profile": lambda query: timed(lambda: planner.plan(query.start, query.goal, profile="car")),
        "footprint": after(lambda: planner.set_params(footprint=LOAD), lambda: planner.set_params(footprint="")),
        "zones": after(lambda: planner.set_keepout(site.mask), lambda: planner.set_keepout(None)),
        "explanation": explain,
        "matrix": lambda _: timed(lambda: planner.matrix(site.stations), lambda it: np.isfinite(it.length).all()),
        "picture": with_plan(lambda plan: planner.picture(plan, site.folder / "plan.png").size),
        "path check": with_plan(planner.is_safe),
    }
    return (Trial(feature, "Python", run) for feature, run in runs.items())
