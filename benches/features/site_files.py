"""Makes a map into a site that every interface can be asked about: seeded stations, keepout zones and parameters."""

from pathlib import Path
from typing import Any, NamedTuple

import gridway
import numpy as np
import yaml

Place = tuple[float, float, float]

STATIONS = 20
# More than the planner server remembers, so that each plan is fresh.
QUERIES = 8
WAYPOINTS = 10
ZONES = 10
CAR = "[[0.75, 0.3], [0.75, -0.3], [-0.15, -0.3], [-0.15, 0.3]]"
LOAD = [[0.4, 0.3], [0.4, -0.3], [-0.4, -0.3], [-0.4, 0.3]]
PARAMS = {"profiles": {"car": {"footprint": CAR, "min_turning_radius": 1.0, "allow_reverse": True}}}
# A round fence of keepout cells, whose gate is too narrow for the robot. In metres.
PEN_RADIUS, PEN_FENCE, PEN_GATE = 0.9, 0.15, 0.3


class Query(NamedTuple):
    start: Place
    goal: Place
    # A longer trip from the same start. The last is its goal.
    tour: list[Place]


class Site:
    """The map lies at the origin, since the planner server would ignore a yaw."""

    def __init__(self, source: Path, folder: Path, seed: int) -> None:
        self.folder = folder
        self.map, self.zones, self.params = (folder / f"{name}.yaml" for name in ("map", "zones", "params"))
        description = yaml.safe_load(source.read_text())
        image = str(source.resolve().parent / description["image"])
        self.map.write_text(yaml.safe_dump(description | {"image": image, "origin": [0, 0, 0]}))
        self.params.write_text(yaml.safe_dump({"/**": {"ros__parameters": PARAMS}}))

        planner = gridway.Planner(self.map, params_file=self.params)
        self.resolution = planner.resolution
        self._random = np.random.default_rng(seed)
        self._open_cells = np.flatnonzero(planner.costs == 0)
        self.mask = np.zeros_like(planner.occupancy)
        self.pen = self._draw_zones()
        self.stations = self._choose_stations(planner)
        onward = (self.stations[first:] for first in range(QUERIES))
        self.queries = [Query(places[0], places[1], places[1 : WAYPOINTS + 1]) for places in onward]
        self._write_files()

    def _place_in(self, cells: np.ndarray) -> Place:
        if not cells.size:
            raise SystemExit("the map has too little open floor for this benchmark")
        row, column = divmod(int(self._random.choice(cells)), self.mask.shape[1])
        return (column + 0.5) * self.resolution, (row + 0.5) * self.resolution, self._random.uniform(-3, 3)

    def _draw_zones(self) -> Place:
        """Squares of 0.5 m and the pen, whose middle is returned."""
        rows, columns = ((np.arange(side) + 0.5) * self.resolution for side in self.mask.shape)
        for x, y, _ in (self._place_in(self._open_cells) for _ in range(ZONES)):
            self.mask[np.ix_(abs(rows - y) < 0.25, abs(columns - x) < 0.25)] = 100
        planner = gridway.Planner(self.map, robot_radius=PEN_RADIUS + 0.6, inflation_radius=0.0)
        planner.set_keepout(self.mask)
        pen = self._place_in(np.flatnonzero(planner.costs == 0))
        east, north = columns - pen[0], rows[:, None] - pen[1]
        is_gate = (east > 0) & (abs(north) < PEN_GATE / 2)
        self.mask[(abs(np.hypot(east, north) - PEN_RADIUS) < PEN_FENCE / 2) & ~is_gate] = 100
        return pen

    def _choose_stations(self, planner: gridway.Planner) -> list[Place]:
        """Each robot can drive from each to the next among the zones, and the round one from the pen's gate."""
        planner.set_params(profiles={"loaded": {"footprint": LOAD}})
        planner.set_keepout(self.mask)
        stations = [(self.pen[0] + PEN_RADIUS + 0.4, self.pen[1], 0.0)]
        for _ in range(100 * STATIONS):
            place, robots = self._place_in(self._open_cells), (None, "loaded", "car") if stations[1:] else (None,)
            plans = (planner.plan(stations[-1], place, profile=robot, explain=False) for robot in robots)
            stays = (planner.plan(place, place, profile=robot, explain=False) for robot in ("loaded", "car"))
            if all(plan and not plan.fallback for each in (stays, plans) for plan in each):
                stations.append(place)
            if len(stations) > STATIONS:
                return stations[1:]
        raise SystemExit("the map has too little room around the pen; try another --seed")

    def _write_files(self) -> None:
        height, width = self.mask.shape
        (self.folder / "zones.pgm").write_bytes(f"P5\n{width} {height}\n255\n".encode() + self.mask[::-1].tobytes())
        self.zones.write_text(f"image: zones.pgm\nmode: raw\nresolution: {self.resolution}\norigin: [0, 0, 0]\n")
        titles = ["name", "x", "y", "yaw"]
        tables: dict[str, list[Any]] = {
            "stations": [titles, *((f"s{index}", *at) for index, at in enumerate(self.stations))],
            "pen": [titles, ("pen", *self.pen)],
            "map": [
                [f"{end}_{axis}" for end in ("start", "goal") for axis in ("x", "y", "yaw")],
                *(query.start + query.goal for query in self.queries),
            ],
        }
        for name, rows in tables.items():
            (self.folder / f"{name}.tsv").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
