"""The installed Python package. Run these with scripts/test-python."""

import json
import math
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import gridway
import numpy as np
import pytest

OFFICE = Path(__file__).parents[2] / "maps" / "office.yaml"
START, GOAL = (1, 3), (9, 3)


def room():
    """10 x 6 m, with a wall at x = 5 m whose door spans y = 2 to 3 m."""
    cells = np.zeros((120, 200), np.int8)
    cells[:, 100:102] = 100
    cells[40:60, 100:102] = 0
    return cells


def noise(side):
    return np.random.default_rng(1).integers(0, 60, (side, side)).astype(np.int8)


@pytest.fixture
def planner():
    return gridway.Planner(room(), resolution=0.05)


@pytest.mark.parametrize("radius", [0.3, 0.7])
def test_a_plan_has_the_command_lines_keys_and_values(radius):
    command = [
        Path(os.environ["GRIDWAY_BIN"], "gridway"),
        "plan",
        OFFICE,
        "--start=1.5,7.5",
        "--goal=22,13,1",
        "--json",
    ]
    expected = json.loads(subprocess.run([*command, f"--set=robot_radius={radius}"], capture_output=True).stdout)
    plan = gridway.Planner(OFFICE, robot_radius=radius).plan((1.5, 7.5), np.array([22, 13, 1]))
    assert plan.poses.shape == (len(expected["poses"]), 3) and plan.poses.tolist() == expected.pop("poses")
    assert bool(plan) == (radius == 0.3) and expected.pop("planning_ms") > 0 and plan.planning_ms > 0
    assert json.loads(json.dumps({key: getattr(plan, key) for key in expected})) == expected


@pytest.mark.parametrize(
    "cells",
    [room() > 0, room().astype(float), room().astype(np.uint8), room().tolist(), np.asfortranarray(room())],
    ids=["bool", "float", "uint8", "list", "fortran"],
)
def test_any_array_gives_the_same_map(cells):
    planner = gridway.Planner(cells, resolution=0.05, origin=(100, 200))
    assert np.array_equal(planner.occupancy, room()) and planner.origin == (100, 200, 0)
    poses = planner.plan((101, 205), (109, 205)).poses
    assert 202 < poses[np.abs(poses[:, 0] - 105).argmin(), 1] < 203


def test_patches_and_zones_close_the_door(planner):
    plan = planner.plan(START, GOAL)
    assert planner.is_safe(plan) and planner.patch(100, 40, np.ones((20, 2), bool))
    assert planner.costs[50, 100] == 254 and not planner.is_safe(plan)
    assert planner.plan(START, GOAL).cause == "wall" and planner.plan(START, GOAL, explain=False).cause is None
    planner.set_map(room())
    planner.set_keepout(np.ones((2, 2), bool), resolution=1, origin=(4, 1.5))
    assert planner.plan(START, GOAL).cause == "zone"
    planner.set_keepout(None)
    assert planner.plan(START, GOAL)


def test_parameters_and_profiles(planner, tmp_path):
    planner.set_params(smooth=np.False_, cost_weight=np.float32(3), profiles={"loaded": {"robot_radius": 0.6}})
    assert [planner.params[name] for name in ("smooth", "cost_weight", "profiles.loaded.robot_radius")] == [0, 3, 0.6]
    loaded = planner.plan(START, GOAL, profile="loaded")
    assert loaded.largest_radius == 0.474 and math.dist(loaded.bottleneck, (5.05, 2.5)) < 0.1
    assert gridway.Planner(room(), **planner.params).params == planner.params

    planner.set_params(footprint=[(0.6, 0.25), (0.6, -0.25), (-0.6, 0)])
    assert planner.params["footprint"] == "[[0.6, 0.25], [0.6, -0.25], [-0.6, 0.0]]"
    with pytest.warns(UserWarning, match="footprint replaces it"):
        planner.set_params(robot_radius=1)

    (tmp_path / "nav2.yaml").write_text("global_costmap: {global_costmap: {ros__parameters: {robot_radius: 0.4}}}")
    with pytest.warns(UserWarning, match="track_unknown_space"):
        assert gridway.Planner(OFFICE, params_file=tmp_path / "nav2.yaml").params["robot_radius"] == 0.41


def test_waypoints_the_matrix_and_the_picture(planner, tmp_path):
    plan = planner.plan(START, GOAL, via=[(2, 5), (8, 1, 0)])
    assert np.hypot(*(plan.poses[:, :2] - (2, 5)).T).min() < 0.06
    assert planner.picture(plan, tmp_path / "plan.png").shape[2] == 3
    assert (tmp_path / "plan.png").read_bytes().startswith(b"\x89PNG")

    stations = {"dock": START, "bay": GOAL, "street": (-5, 0)}
    (tmp_path / "stations.csv").write_text("name,x,y\n" + "".join(f"{n},{x},{y}\n" for n, (x, y) in stations.items()))
    for given in (stations, tmp_path / "stations.csv", np.array(list(stations.values()))):
        matrix = planner.matrix(given)
        assert matrix.grid_cost[0, 1] == planner.plan(START, GOAL).grid_cost and matrix.length[0, 0] == 0
        assert (matrix.status[0][2], matrix.length[0, 2]) == ("goal_outside_map", math.inf)
    assert planner.matrix(stations).names == list(stations)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda _: gridway.Planner("gone.yaml"), gridway.FileError, "gone.yaml"),
        (lambda _: gridway.Planner(OFFICE, keepout_file="gone.yaml"), gridway.FileError, "gone.yaml"),
        (lambda _: gridway.Planner(OFFICE, resolution=0.1), gridway.MapError, "its own resolution"),
        (lambda _: gridway.Planner(room()), gridway.MapError, "needs resolution="),
        (lambda it: it.set_map(room() // 100), gridway.MapError, "greatest value is 1"),
        (lambda it: it.set_map(room() / 200), gridway.MapError, "holds 0.5"),
        (lambda it: it.set_map(np.full((2, 2), 255)), gridway.MapError, "holds 255"),
        (lambda it: it.set_map(np.zeros((2, 2, 3))), gridway.MapError, "2D array"),
        (lambda it: it.set_map(np.zeros((0, 3))), gridway.MapError, "no cells"),
        (lambda it: it.patch(199, 0, [[100, 100]]), gridway.MapError, "out of bounds"),
        (lambda it: it.set_params(cost_weight=9, robot_raduis=1), gridway.ParameterError, "mean robot_radius"),
        (lambda it: it.set_params(robot_radius=math.nan), gridway.ParameterError, "robot_radius must be from"),
        (lambda it: it.set_params(robot_radius=None), gridway.ParameterError, "robot_radius cannot be None"),
        (lambda it: it.set_params(footprint=[(0, 0), (1, 1), (2, 2)]), gridway.ParameterError, "must have an area"),
        (lambda it: it.plan(START, GOAL, profile="laden"), gridway.ParameterError, "no profile"),
        (lambda it: it.plan((1, math.inf), GOAL), ValueError, "start must be a finite"),
        (lambda it: it.plan(START, GOAL, via=(2, 5)), ValueError, "a waypoint must be"),
        (lambda it: it.matrix([START] * 2001), ValueError, "limit of 2000"),
        (lambda it: it.picture(it.plan(START, GOAL), "a.jpg"), gridway.FileError, "PNG"),
    ],
)
def test_bad_input_raises_its_cause_and_changes_nothing(planner, call, error, cause):
    before = planner.params
    with pytest.raises(error, match=cause):
        call(planner)
    assert planner.params == before and np.array_equal(planner.occupancy, room())


def test_other_threads_run_while_it_plans():
    planner = gridway.Planner(noise(600), resolution=0.05, algorithm="iddfs", max_planning_time=0.5)
    search = threading.Thread(target=planner.plan, args=((1, 1), (29, 29)))
    search.start()
    turns = 0
    while search.is_alive():
        turns += 1
        time.sleep(0.001)
    assert turns > 10


def test_a_signal_interrupts_a_long_matrix():
    planner = gridway.Planner(noise(600), resolution=0.05)
    # Python ignores Ctrl-C if it was started in the background.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        planner.matrix(np.random.default_rng(1).uniform(1, 29, (2000, 2)))
    assert planner.plan((1, 1), (29, 29))


def test_the_stubs_match_the_module(tmp_path):
    result = subprocess.run([sys.executable, "-m", "mypy.stubtest", "gridway"], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stdout.decode()
