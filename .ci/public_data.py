"""Checks `gridway` on public data. Usage: public_data.py GRIDWAY DATA SCEN_EVERY"""

import csv
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from PIL import Image

GRIDWAY, DATA, SCEN_EVERY = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
COST = "grid_cost_to_squares"


def gridway(*arguments: object) -> list[Any]:
    command = [GRIDWAY, *map(str, arguments), "--json", "--set", "max_planning_time=600"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, f"{command}: {run.stdout[:2000]} {run.stderr}"
    return [json.loads(line) for line in run.stdout.splitlines()]


def found(pattern: str) -> list[Path]:
    files = sorted(DATA.glob(pattern))
    assert files, f"nothing matches {DATA / pattern}"
    return files


def occupancy(description: dict[str, Any], image: Path) -> Any:
    """The map by Pillow and numpy, first row on top."""
    grey = np.asarray(Image.open(image).convert("L"), dtype=float)
    darkness = (grey if description["negate"] else 255 - grey) / 255
    free, occupied = description["free_thresh"], description["occupied_thresh"]
    trinary = description.get("mode", "trinary") == "trinary"
    between = -1 if trinary else np.round(100 * (darkness - free) / (occupied - free))
    values = np.where(darkness <= free, 0, np.where(darkness >= occupied, 100, between))
    return np.where(trinary & (not description["negate"]) & (grey == 205), -1, values)


def check_map(file: Path, scratch: Path) -> None:
    description = yaml.safe_load(file.read_text())
    values = occupancy(description, file.parent / description["image"])
    height, width = values.shape
    info = gridway("info", file)[0]
    expected = {"width": width, "height": height} | {key: description[key] for key in ("resolution", "origin")}
    masks = {"free": (values >= 0) & (values <= 25), "occupied": values >= 65, "unknown": values < 0}
    expected |= {key: int(mask.sum()) for key, mask in masks.items()}
    assert {key: info[key] for key in expected} == expected, f"{file}: {info} is not {expected}"

    # Counts cannot tell a flipped or turned map, so cells of each kind are probed at their places in the world.
    x0, y0, yaw = description["origin"]
    probes, rows = [], ["start_x start_y goal_x goal_y"]
    for kind, mask in masks.items():
        for row, column in np.random.default_rng(1).permutation(np.argwhere(mask))[:50]:
            x, y = (column + 0.5) * info["resolution"], (height - row - 0.5) * info["resolution"]
            rows.append(
                f"{x0 + x * math.cos(yaw) - y * math.sin(yaw)} {y0 + x * math.sin(yaw) + y * math.cos(yaw)} " * 2
            )
            probes.append(kind)
    (scratch / "probes.txt").write_text("\n".join(rows))
    point = ["robot_radius=0", "start_tolerance=0", "goal_tolerance=0", "allow_unknown=false"]
    plans = gridway("batch", file, scratch / "probes.txt", *(f"--set={setting}" for setting in point))
    assert [plan["status"] == "ok" for plan in plans] == [kind == "free" for kind in probes], file


def check_maps() -> None:
    files = found("ros-maps/*/*.yaml")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for image in found("ros-maps/nav2_testmap/testmap.[bp][mg][pm]"):
            files.append(scratch / f"{image.name}.yaml")
            files[-1].write_text(image.with_suffix(".yaml").read_text().replace("testmap.png", str(image.resolve())))
        for file in files:
            check_map(file, scratch)
    print(f"{len(files)} maps load as Pillow reads them")


def check_costs() -> None:
    for table in found("queries/*.tsv"):
        rows = csv.DictReader(table.read_text().splitlines(), delimiter="\t")
        plans = gridway("batch", found(f"ros-maps/*/{table.stem}.yaml")[0], table)
        errors = [abs(plan["grid_cost"] / float(row[COST]) - 1) for plan, row in zip(plans, rows, strict=True)]
        print(f"{table.name}: {len(errors)} costs, worst relative error {max(errors):.1e}")
        assert max(errors) <= 1e-4


def check_scenarios() -> None:
    for file in found("movingai/*.scen"):
        report = gridway("scen", file, "--every", SCEN_EVERY)[0]
        print(f"{file.name}: {report['matched']} lengths, worst relative error {report['worst_error']:.1e}")
        assert report["matched"] == report["scenarios"] > 0


if __name__ == "__main__":
    check_maps()
    check_costs()
    check_scenarios()
