#!/usr/bin/env python3
"""Turns a Nav2 parameter file into gridway's parameters, and names each setting that gridway does not honour.

nav2.launch.py uses this. For a launch file of your own, `nav2_settings.py FILE [NAMESPACE]` prints the result.
"""

import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

MAX_BYTES = 1 << 20
# Aliases can make a small file stand for a vast one.
MAX_SETTINGS = 100_000
# Nav2 draws a round robot with as many.
CIRCLE_CORNERS = 16
DEFAULT_LAYERS = {"static_layer": "StaticLayer", "obstacle_layer": "ObstacleLayer", "inflation_layer": "InflationLayer"}
DEFAULT_TOLERANCES = {
    "NavfnPlanner": 0.5,
    "SmacPlanner2D": 0.125,
    "SmacPlannerHybrid": 0.25,
    "SmacPlannerLattice": 0.25,
}
# Settings that ask for what gridway does anyway, by the last part of their names.
BUILT_IN = {
    "action_server_result_timeout": 10,
    "always_send_full_costmap": True,
    "bond_heartbeat_period": 0.1,
    "clearing": True,
    "costmap_update_timeout": 1,
    "global_frame": "map",
    "inf_is_valid": True,
    "raytrace_min_range": 0,
    "rolling_window": False,
    "track_unknown_space": True,
    "use_final_approach_orientation": False,
}
REASONS = {
    "clearing": "scans always clear the marks that they see through",
    "expected_planner_frequency": "plan_status gives the time of each plan",
    "global_frame": "paths are in the frame of the map",
    "inf_is_valid": "a reading of +Inf always clears",
    "max_obstacle_height": "scan returns mark at any height",
    "min_obstacle_height": "scan returns mark at any height",
    "publish_frequency": "the costmap goes out when it changes",
    "resolution": "the map's resolution is used",
    "rolling_window": "gridway plans on the whole map",
    "track_unknown_space": "unknown cells are never taken for free ones",
    "transform_tolerance": "gridway.transform_timeout says when TF is stale",
    "update_frequency": "costs follow each change at once",
    "use_astar": "gridway.algorithm chooses the search",
}


class SettingsError(ValueError):
    """The file does not say, beyond doubt, what to plan with."""


@dataclass
class Translation:
    params: dict[str, Any] = field(default_factory=lambda: {"nav2": True})
    map_topic: str = "map"
    # The robot's outline, with its padding.
    body: list[list[float]] = field(default_factory=list)
    # One line for each thing that will differ from Nav2.
    notes: list[str] = field(default_factory=list)


class Settings:
    """One node's settings, by dotted name. It keeps track of those that nothing has read."""

    def __init__(self, label: str, node: str, namespace: str, entries: list[tuple[list[str], Any]]) -> None:
        self.label = label
        self.values: dict[str, Any] = {}
        self.unread: dict[str, Any] = {}
        splits = [
            (keys[:split], ".".join(keys[split + 1 :]), value)
            for keys, value in entries
            if "ros__parameters" in keys[:-1] and (split := keys.index("ros__parameters"))
        ]
        # nav2_bringup hands the file on with its keys sorted, so a wildcard yields to a name wherever it stands.
        for block, name, value in sorted(splits, key=lambda entry: entry[0]):
            pattern = "/".join(block)
            if addresses(pattern, node) or addresses(pattern, f"/{namespace}{node}"):
                self.values[name] = value
                # What a wildcard gives to every node need not be meant for this one.
                if not pattern.endswith("*"):
                    self.unread[name] = value

    def take(self, name: str, default: Any = None) -> Any:
        self.unread.pop(name, None)
        return self.values.get(name, default)

    def assume(self, name: str, default: Any) -> None:
        """Where the file is silent, Nav2's default is named as if it stood there."""
        if name not in self.values:
            self.unread[name] = default

    def take_all(self, prefix: str) -> dict[str, Any]:
        names = [name for name in self.values if name.startswith(f"{prefix}.")]
        return {name.removeprefix(f"{prefix}."): self.take(name) for name in names}

    def refuse(self, name: str, requirement: str) -> SettingsError:
        value = self.values[name]
        shown = "this list" if isinstance(value, list) else f"{value!r:.80}"
        return SettingsError(f"{self.label}.{name} must be {requirement}, not {shown}")

    def number(self, name: str, default: float) -> float:
        number = to_number(self.take(name, default))
        if not number >= 0:
            raise self.refuse(name, "a number such as 0.5, and not negative")
        return number

    def switch(self, name: str, default: bool) -> bool:
        value = self.take(name, default)
        if isinstance(value, list) or str(value).lower() not in ("true", "false"):
            raise self.refuse(name, "true or false")
        return str(value).lower() == "true"

    def text(self, name: str, default: str = "") -> str:
        if not isinstance(value := self.take(name, default), str):
            raise self.refuse(name, "text")
        return value.strip()

    def names(self, name: str, default: list[str]) -> list[str]:
        value = self.take(name, default)
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            raise self.refuse(name, 'a list of names, such as ["a", "b"]')
        return [each for each in value if each]

    def plugin(self, name: str, default: str = "") -> str:
        """The class of a plugin, without its package."""
        return re.split("::|/", self.text(f"{name}.plugin", default))[-1]

    def not_honoured(self) -> Iterator[str]:
        for name, value in self.unread.items():
            last = name.rpartition(".")[2]
            if last not in BUILT_IN or BUILT_IN[last] not in (value, to_number(value)):
                yield f"{self.label}.{name} is not honoured" + (f": {REASONS[last]}" if last in REASONS else "")


def translate(source: bytes, namespace: str = "") -> Translation:
    namespace = namespace.strip("/")
    entries = read_entries(source, namespace)
    costmap = Settings("global_costmap", "/global_costmap/global_costmap", namespace, entries)
    server = Settings("planner_server", "/planner_server", namespace, entries)
    if not costmap.unread and not {"robot_radius", "footprint"} & costmap.values.keys():
        raise SettingsError(
            "it has nothing under global_costmap: global_costmap: ros__parameters:, for the robot's size"
        )
    result = Translation()
    read_robot(costmap, result)
    read_layers(costmap, result)
    read_planners(server, result)
    # Nav2 gives the costmap its server's clock, whatever the file says.
    costmap.take("use_sim_time")
    for name in ("use_sim_time", "autostart_node"):
        if name in server.values:
            result.params[name] = server.switch(name, False)
    result.params |= server.take_all("gridway")
    result.notes += [*costmap.not_honoured(), *server.not_honoured()]
    return result


def read_entries(source: bytes, namespace: str) -> list[tuple[list[str], Any]]:
    """Each value of the file, with the keys that lead to it."""
    if len(source) > MAX_BYTES:
        raise SettingsError("it is past the limit of 1 MiB")
    try:
        waiting: list[tuple[list[str], Any]] = [([], yaml.safe_load(source))]
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        hint = " (it holds a no-break space)" if "\N{NO-BREAK SPACE}".encode() in source else ""
        raise SettingsError(f"it is not YAML{hint}: {error}".replace('in "<byte string>", ', "")) from None
    entries: list[tuple[list[str], Any]] = []
    for _ in range(MAX_SETTINGS):
        if not waiting:
            return entries
        keys, value = waiting.pop()
        if isinstance(value, dict) and len(keys) < 32:
            waiting += [([*keys, str(key).strip()], value[key]) for key in reversed(value)]
        elif isinstance(value, str):
            entries.append((keys, value.replace("<robot_namespace>", f"/{namespace}".rstrip("/"))))
        else:
            entries.append((keys, value))
    raise SettingsError(f"it is past the limit of {MAX_SETTINGS} settings")


def addresses(pattern: str, node: str) -> bool:
    """As in rcl, `*` stands for one part of a node's name and `**` for any number."""
    wildcards = {"*": "/[^/]+", "**": "(/[^/]+)*"}
    parts = [wildcards.get(part) or re.escape(f"/{part}") for part in pattern.split("/") if part]
    return bool(re.fullmatch("".join(parts), node))


def to_number(value: Any) -> float:
    """NaN for anything but a finite number."""
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
    return number if math.isfinite(number) else math.nan


def read_robot(costmap: Settings, result: Translation) -> None:
    padding = costmap.number("footprint_padding", 0.01)
    if corners := read_footprint(costmap):
        costmap.take("robot_radius")
        result.body = [[value + math.copysign(padding, value) if value else 0 for value in each] for each in corners]
        radius = max(math.hypot(*corner) for corner in result.body)
        result.notes.append(
            f"global_costmap.footprint is planned for as the circle around it, of radius {radius:.3f} m, "
            "so gaps that the robot fits only lengthwise are closed"
        )
    else:
        radius = costmap.number("robot_radius", 0.1) + padding
        angles = [math.tau * corner / CIRCLE_CORNERS for corner in range(CIRCLE_CORNERS)]
        result.body = [[radius * math.cos(angle), radius * math.sin(angle)] for angle in angles]
        if "robot_radius" not in costmap.values:
            result.notes.append("global_costmap has no robot_radius or footprint, so Nav2's default of 0.1 m is used")
    frame = costmap.text("robot_base_frame", "base_link")
    result.params |= {"robot_radius": round(radius, 9), "footprint_padding": padding, "robot_frame": frame}


def read_footprint(costmap: Settings) -> list[list[float]]:
    """Nav2 passes over a footprint that it cannot read, and then plans for a robot of another size."""
    corners = costmap.take("footprint", "")
    if isinstance(corners, str):
        try:
            corners = yaml.safe_load(corners.strip() or "[]")
        except (yaml.YAMLError, ValueError, RecursionError):
            corners = None
    if corners == []:
        return []
    if isinstance(corners, list) and all(isinstance(corner, list) and len(corner) == 2 for corner in corners):
        numbers = [[to_number(value) for value in corner] for corner in corners]
        if len(numbers) >= 3 and not any(math.isnan(x + y) for x, y in numbers):
            return numbers
    raise costmap.refuse("footprint", 'three or more corners, such as "[[0.3, 0.2], [0.3, -0.2], [-0.2, 0.0]]"')


def read_layers(costmap: Settings, result: Translation) -> None:
    result.params["inflation_radius"] = 0.0
    costmap.assume("track_unknown_space", False)
    seen: set[str] = set()
    for layer in costmap.names("plugins", list(DEFAULT_LAYERS)) + costmap.names("filters", []):
        kind = costmap.plugin(layer, DEFAULT_LAYERS.get(layer, ""))
        if not costmap.switch(f"{layer}.enabled", True):
            costmap.take_all(layer)
        elif kind in ("ObstacleLayer", "VoxelLayer"):
            read_sources(costmap, layer, result)
        elif kind in LAYER_READERS and kind not in seen:
            seen.add(kind)
            LAYER_READERS[kind](costmap, layer, result)
        else:
            costmap.take_all(layer)
            result.notes.append(f"global_costmap.{layer} ({kind}) is not honoured: paths take no account of it")
    if "StaticLayer" not in seen:
        result.notes.append("global_costmap.plugins has no static layer, but gridway plans only once it has a map")


def read_static_layer(costmap: Settings, layer: str, result: Translation) -> None:
    result.map_topic = costmap.text("map_topic") or "map"
    result.map_topic = costmap.text(f"{layer}.map_topic") or result.map_topic
    # gridway takes maps of either durability, and patches whenever they come.
    costmap.take(f"{layer}.map_subscribe_transient_local")
    if costmap.values.get(f"{layer}.subscribe_to_updates"):
        costmap.take(f"{layer}.subscribe_to_updates")
    if "lethal_cost_threshold" in costmap.values:
        lethal = min(max(int(costmap.number("lethal_cost_threshold", 100)), 1), 100)
        result.params |= {"lethal_threshold": lethal, "free_threshold": min(25, lethal - 1)}


def read_inflation_layer(costmap: Settings, layer: str, result: Translation) -> None:
    result.params["inflation_radius"] = costmap.number(f"{layer}.inflation_radius", 0.55)
    result.params["cost_scaling_factor"] = costmap.number(f"{layer}.cost_scaling_factor", 10)


def read_keepout_filter(costmap: Settings, layer: str, result: Translation) -> None:
    if not (topic := costmap.text(f"{layer}.filter_info_topic")):
        raise SettingsError(f"global_costmap.{layer} has no filter_info_topic")
    result.params["keepout_info_topic"] = topic


LAYER_READERS = {
    "StaticLayer": read_static_layer,
    "InflationLayer": read_inflation_layer,
    "KeepoutFilter": read_keepout_filter,
}


def read_sources(costmap: Settings, layer: str, result: Translation) -> None:
    """Takes the first laser scanner that marks obstacles."""
    for name in costmap.text(f"{layer}.observation_sources").split():
        source = f"{layer}.{name}"
        topic = costmap.text(f"{source}.topic", name)
        is_laser = costmap.text(f"{source}.data_type", "LaserScan") == "LaserScan"
        if is_laser and costmap.switch(f"{source}.marking", True) and result.params.get("scan_topic", topic) == topic:
            result.params["scan_topic"] = topic
            if costmap.switch(f"{layer}.footprint_clearing_enabled", True):
                result.params["scan_blind_zone"] = str([[round(value, 4) for value in each] for each in result.body])
            nearest = costmap.number(f"{source}.obstacle_min_range", 0)
            result.params["obstacle_min_range"] = min(nearest, result.params.get("obstacle_min_range", nearest))
            for reach, default in (("obstacle_max_range", 2.5), ("raytrace_max_range", 3.0)):
                result.params[reach] = max(costmap.number(f"{source}.{reach}", default), result.params.get(reach, 0))
        else:
            costmap.take_all(source)
            result.notes.append(f"global_costmap.{source} ({topic}) is not honoured: gridway reads one LaserScan only")


def read_planners(server: Settings, result: Translation) -> None:
    """One planner answers to every id, so it takes the strictest of their settings."""
    ids = server.names("planner_plugins", ["GridBased"])
    result.params["planner_ids"] = " ".join(ids)
    wishes: dict[str, dict[str, Any]] = {}
    for name in ids:
        kind = server.plugin(name, "NavfnPlanner")
        warning = ", and its paths keep to no turning radius" if kind.endswith(("Hybrid", "Lattice")) else ""
        result.notes.append(f"planner_server.{name}.plugin is not honoured: gridway plans in place of {kind}{warning}")
        wanted = [
            ("goal_tolerance", "tolerance", server.number(f"{name}.tolerance", DEFAULT_TOLERANCES.get(kind, 0))),
            ("allow_unknown", "allow_unknown", server.switch(f"{name}.allow_unknown", True)),
        ]
        for ours, theirs in (("max_planning_time", "max_planning_time"), ("cost_weight", "cost_travel_multiplier")):
            if f"{name}.{theirs}" in server.values:
                wanted.append((ours, theirs, server.number(f"{name}.{theirs}", 0)))
        for ours, theirs, value in wanted:
            wishes.setdefault(ours, {})[f"{name}.{theirs}"] = value
    for ours, values in wishes.items():
        chosen = result.params[ours] = (max if ours == "cost_weight" else min)(values.values())
        others = [name for name, value in values.items() if value != chosen]
        result.notes += [f"planner_server.{name} is not honoured: all planner ids share {chosen}" for name in others]


def main() -> None:
    if len(sys.argv) not in (2, 3) or sys.argv[1].startswith("-"):
        sys.exit(f"usage: {sys.argv[0]} NAV2_PARAMS_FILE [NAMESPACE]")
    try:
        with Path(sys.argv[1]).open("rb") as file:
            result = translate(file.read(MAX_BYTES + 1), *sys.argv[2:])
    except (OSError, SettingsError) as error:
        sys.exit(f"{sys.argv[1]}: {error}")
    remapping = [f"start the node with -r map:={result.map_topic}"] if result.map_topic != "map" else []
    for line in result.notes + remapping:
        print("#", "".join(letter if letter.isprintable() else " " for letter in line))
    print(yaml.safe_dump({"/**/planner_server": {"ros__parameters": result.params}}), end="")


if __name__ == "__main__":
    main()
