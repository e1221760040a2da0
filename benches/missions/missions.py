"""Drives seeded missions under an installed Nav2, with its own planner and with gridway, and compares them."""

import argparse
import dataclasses
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from drive import Drive, drive_missions
from hall import ROBOTS
from nav2_stack import Setup
from node_process import ROOT

CONTROLLERS, PLANNERS = ("rpp", "mppi"), ("stock", "gridway")


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/missions", description=__doc__)
    parser.add_argument("--robots", nargs="+", choices=ROBOTS, default=[*ROBOTS])
    parser.add_argument("--controllers", nargs="+", choices=CONTROLLERS, default=CONTROLLERS)
    parser.add_argument("--planners", nargs="+", choices=PLANNERS, default=PLANNERS)
    parser.add_argument("--missions", type=int, default=30, help="for each robot, controller and planner (30)")
    parser.add_argument("--seeds", nargs="+", type=int, help="drive these missions only")
    parser.add_argument("--jobs", type=int, default=4, help="how many robots drive at once, in real time (4)")
    parser.add_argument("--output", type=Path, help="keep each setup's parameters, log, tracks and plans here")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def drive_here(setup: Setup, seeds: list[int], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "drives.jsonl").open("w") as file:
        for drive in drive_missions(setup, seeds, folder):
            print(json.dumps(dataclasses.asdict(drive)), file=file, flush=True)
            outcome = "arrived" if drive.has_arrived else "did not arrive"
            print(f"{setup} {drive.seed}: {outcome}, {drive.recoveries} recoveries", file=sys.stderr)


def drive_apart(setup: Setup, seeds: list[int], output: Path) -> list[Drive]:
    """In a process and a network of its own."""
    command = [str(ROOT / "scripts/isolated"), sys.executable, __file__, "--here", f"--output={output}"]
    command += [f"--robots={setup.robot}", f"--controllers={setup.controller}", f"--planners={setup.planner}"]
    subprocess.run([*command, "--seeds", *map(str, seeds)], check=True)
    return [Drive(**json.loads(line)) for line in (output / str(setup) / "drives.jsonl").read_text().splitlines()]


def report(results: dict[Setup, list[Drive]]) -> None:
    print("| robot | controller | planner | arrivals | contacts | recoveries | median s | least clearance, m |")
    print("|---" * 8 + "|")
    for setup, drives in results.items():
        times = [drive.seconds for drive in drives if drive.has_arrived]
        row = [
            *dataclasses.astuple(setup),
            f"{len(times)} of {len(drives)}",
            sum(drive.clearance <= 0 for drive in drives),
            sum(drive.recoveries for drive in drives),
            f"{statistics.median(times):.1f}" if times else "-",
            f"{min(drive.clearance for drive in drives):.3f}",
        ]
        print("|", " | ".join(map(str, row)), "|")


def main() -> None:
    chosen = options()
    seeds = chosen.seeds or list(range(max(chosen.missions, 1)))
    setups = list(itertools.starmap(Setup, itertools.product(chosen.robots, chosen.controllers, chosen.planners)))
    if chosen.here:
        drive_here(setups[0], seeds, chosen.output / str(setups[0]))
        return
    output = (chosen.output or Path(tempfile.mkdtemp(prefix="gridway-missions-"))).absolute()
    print(f"Logs and tracks go to {output}", file=sys.stderr)
    with ThreadPoolExecutor(max(chosen.jobs, 1)) as pool:
        report(dict(zip(setups, pool.map(lambda setup: drive_apart(setup, seeds, output), setups), strict=True)))


if __name__ == "__main__":
    main()
