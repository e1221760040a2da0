"""Checks that each robot's Nav2 file is honoured: its sensors are taken, and its body passes just the doors it fits.

It reads the files itself, and shares nothing with the translator.
"""

import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import yaml

RESOLUTION = 0.05
MOST_NOTES = 4
VARIABLES = {"frame_prefix": "robot_", "robot_id": "robot"}
# Its launch file fills in the list of layers, so as it stands it names one that does not exist.
TEMPLATE = "TO_BE_OVERRIDDEN"
FILLED_IN = "static_map_layer, front_2d_lidar_layer, back_2d_lidar_layer, 3d_lidar_layer, inflation_layer"


def run(*arguments: str | Path) -> dict[str, Any]:
    variables = [f"--var={name}={value}" for name, value in VARIABLES.items()]
    result = subprocess.run([sys.argv[1], *arguments, "--json", *variables], capture_output=True, text=True)
    assert result.stdout, result.stderr
    answer: dict[str, Any] = json.loads(result.stdout)
    return answer


def costmap_in(tree: dict[str, Any], name: str = "") -> Iterator[dict[str, Any]]:
    for key, value in tree.items():
        if key == "ros__parameters" and name.endswith("global_costmap/global_costmap"):
            yield value
        elif isinstance(value, dict):
            yield from costmap_in(value, f"{name}/{key}")


def sensors_of(costmap: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """The layer, topic and type of each source in use."""
    for name in costmap["plugins"]:
        layer = costmap[name]
        for source in layer.get("observation_sources", "").split() if layer.get("enabled", True) else []:
            topic = layer[source]["topic"].replace("<robot_namespace>", "")
            yield name, topic, layer[source].get("data_type", "LaserScan")


def check_sensors(costmap: dict[str, Any], answer: dict[str, Any]) -> int:
    params, node = answer["params"], answer["costmap_node"]
    names = [name.removesuffix(".data_type") for name in params if name.endswith(".data_type")]
    taken = {(params[f"{name}.topic"], params[f"{name}.data_type"]) for name in names}
    wanted = list(sensors_of(costmap))
    if node and params["map_topic"] == node["topic"]:
        for layer, topic, _ in wanted:
            assert layer in node["params"]["plugins"] and topic in node["params"].values(), f"{topic} is lost"
    else:
        assert taken == {(topic, kind) for _, topic, kind in wanted}, f"it takes {taken}, not {wanted}"
    return len(wanted)


def widths_of(costmap: dict[str, Any]) -> tuple[float, float]:
    """Of the padded body: the least in any direction, and that of a door about its axis."""
    padding = 2 * costmap.get("footprint_padding", 0.01)
    corners = np.array(yaml.safe_load(costmap.get("footprint", "[]")))
    if not corners.size:
        return (2 * costmap.get("robot_radius", 0.1) + padding,) * 2
    angles = np.radians(np.arange(180))
    spans = np.ptp(corners @ np.array([np.cos(angles), np.sin(angles)]), axis=0)
    return spans.min() + padding, 2 * np.abs(corners[:, 1]).max() + padding


def through_door(file: Path, folder: Path, cells: int) -> str:
    """The status of a plan across a floor of 20 x 8 m, parted by a wall with one door."""
    image = np.full((160, 400), 254, np.uint8)
    image[:, 199:201] = 0
    image[80 - cells // 2 :][:cells, 199:201] = 254
    (folder / "door.pgm").write_bytes(b"P5 400 160 255\n" + image.tobytes())
    (folder / "door.yaml").write_text(f"image: door.pgm\nresolution: {RESOLUTION}\norigin: [0, 0, 0]\n")
    plan = run("plan", folder / "door.yaml", "--start=4,3.5,0", "--goal=16,4.5,0", "--params", file)
    assert not plan["fallback"], plan["fallback"]
    return str(plan["status"])


def check(file: Path, folder: Path) -> str:
    if TEMPLATE in file.read_text():
        assert run("from-nav2", file)["verdict"] == "blind"
        filled = file.read_text().replace(TEMPLATE, FILLED_IN)
        (file := folder / file.name).write_text(filled)
    [costmap] = costmap_in(yaml.safe_load(file.read_text()))
    answer = run("from-nav2", file)
    assert answer["verdict"] != "blind" and len(answer["notes"]) <= MOST_NOTES, answer["notes"]
    sensors = check_sensors(costmap, answer)
    least, across = widths_of(costmap)
    # A path is promised where there is a cell to spare on each side.
    narrow, wide = math.ceil(least / RESOLUTION - 1e-6) - 1, math.ceil(across / RESOLUTION - 1e-6) + 2
    statuses = [through_door(file, folder, cells) for cells in (narrow, wide)]
    doors = f"doors of {narrow * RESOLUTION:.2f} and {wide * RESOLUTION:.2f} m: {' and '.join(statuses)}"
    assert statuses == ["no_path", "ok"], doors
    return f"{answer['verdict']}, notes: {len(answer['notes'])}, sources: {sensors}, {doors}"


def main() -> None:
    files, failures = sorted(Path(sys.argv[2]).glob("*.yaml")), 0
    for file in files:
        with tempfile.TemporaryDirectory() as folder:
            try:
                print(f"{file.stem}: {check(file, Path(folder))}")
            except AssertionError as error:
                failures += 1
                print(f"{file.stem}: FAILED: {error}")
    sys.exit(0 if files and not failures else f"{failures} of {len(files)} files failed")


if __name__ == "__main__":
    main()
