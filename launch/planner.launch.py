"""Starts the gridway planner and, on request, RViz. `ros2 launch ... --show-args` lists the arguments.

Every parameter of the planner is an argument too, such as robot_radius:=0.5 or profiles.loaded.robot_radius:=0.8.
"""

import difflib
import os
import shutil
import sys
from pathlib import Path

import yaml
from ament_index_python import PackageNotFoundError, get_package_prefix
from launch.actions import DeclareLaunchArgument, OpaqueFunction, TimerAction
from launch.conditions import evaluate_condition_expression
from launch.events.process import ProcessExited
from launch.logging import get_logger
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.descriptions import ParameterFile, ParameterValue

from launch import Action, LaunchContext, LaunchDescription

# The checkout, or share/gridway once installed.
ROOT = Path(__file__).absolute().parent.parent
DEFAULTS = ROOT / "config" / "planner.yaml"
ARGUMENTS = {
    "map": ("", "A map file to load and publish. Without it the planner waits for your own map topic."),
    "map_topic": ("", "The topic of the map; patches come on that name plus _updates. By default, map."),
    "params_file": (str(DEFAULTS), "The planner's parameter file, or a Nav2 one."),
    "robot_frame": ("", "The TF frame of the robot. Overrides the parameter file, where it is base_link."),
    "namespace": ("", "The robot's namespace."),
    "shared_tf": ("false", "Read the global /tf. Otherwise TF is remapped into the namespace, as in Nav2."),
    "use_sim_time": ("", "true to take the time from /clock. Overrides the parameter file."),
    "rviz": ("false", "Open RViz with config/planner.rviz."),
}
# ROS's own launch actions read these.
BUILT_IN = {"launch-prefix", "launch-prefix-filter", "emulate_tty", "sigterm_timeout", "sigkill_timeout"}
# The node's exit status when it has refused its arguments, which starting again would not mend.
EXIT_BAD_INPUT = 2


def executable(name: str) -> str:
    """The installed package's program or, in a checkout, the one that was built there."""
    if not (ROOT / "Cargo.toml").exists():
        return str(Path(get_package_prefix("gridway")) / "lib" / "gridway" / name)
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
    folders = [os.environ.get("GRIDWAY_BIN"), target / "release", target / "debug", os.environ.get("PATH")]
    found = shutil.which(name, path=os.pathsep.join(str(folder) for folder in folders if folder))
    if not found:
        raise RuntimeError(f"{name} is not built: run `cargo build --release --features ros` in {ROOT}")
    return found


def program(name: str) -> dict[str, str]:
    """The same, as arguments of a Node."""
    return {"executable": executable(name)}


def existing_file(name: str) -> Path:
    # launch_ros would only warn, and the planner would then run with the default robot radius.
    if not (path := Path(name).expanduser()).is_file():
        raise RuntimeError(f"params_file {path} is not a file")
    return path


def parameter_arguments(context: LaunchContext, launch_file: str, others: set[str]) -> dict[str, ParameterValue]:
    """The launch arguments that name parameters. Any other that is not among `others` stops the launch.

    A launch file that includes this one passes all its own arguments on, so then only a near miss does.
    """
    known = list(yaml.safe_load(DEFAULTS.read_text())["/**"]["ros__parameters"])
    is_included = not any(Path(word).name == launch_file for word in sys.argv)
    typed = {word.partition(":=")[0] for word in context.argv}
    taken = {}
    for name, value in context.launch_configurations.items():
        if name in known or name.startswith(("profiles.", "sensors.")):
            taken[name] = value
        elif name not in others | BUILT_IN:
            nearest = difflib.get_close_matches(name, [*known, *others], n=1, cutoff=0.9 if is_included else 0.0)
            if nearest and (is_included or name in typed):
                raise RuntimeError(f"unknown launch argument {name}; did you mean {nearest[0]}?")
    return {name: as_text(value) for name, value in taken.items() if value or name not in others}


def as_text(value: str) -> ParameterValue:
    """The node reads text as the parameter's type. launch_ros would guess, and has no type for a footprint."""
    return ParameterValue(value, value_type=str)


def variables_in(file: Path) -> set[str]:
    """The names in the file's $(var NAME) substitutions."""
    calls = file.read_text(errors="replace").split("$(var ")[1:]
    return {words[0] for call in calls if (words := call.partition(")")[0].split())}


def require_rviz() -> None:
    try:
        get_package_prefix("rviz2")
    except PackageNotFoundError:
        raise RuntimeError("rviz:=true needs RViz: install ros-$ROS_DISTRO-rviz2, or give rviz:=false") from None


def nodes(context: LaunchContext) -> list[Action]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}

    def is_set(name: str) -> bool:
        return bool(given[name]) and evaluate_condition_expression(context, [LaunchConfiguration(name)])

    if is_set("rviz"):
        require_rviz()
    params_file = existing_file(given["params_file"] or str(DEFAULTS))
    variables = variables_in(params_file)
    overrides = parameter_arguments(context, Path(__file__).name, {*ARGUMENTS, *variables})
    if overrides:
        get_logger("gridway").info(f"parameters from launch arguments: {', '.join(overrides)}")
    if given["map"]:
        overrides["map_file"] = as_text(given["map"])
    clock = {"use_sim_time": is_set("use_sim_time")} if given["use_sim_time"] else {}
    parameters = [ParameterFile(params_file, allow_substs=bool(variables)), {**overrides, **clock}]
    remappings = [] if is_set("shared_tf") else [("/tf", "tf"), ("/tf_static", "tf_static")]
    if given["map_topic"] not in ("", "map"):
        remappings += [("map", given["map_topic"]), ("map_updates", given["map_topic"] + "_updates")]
    common = {"namespace": given["namespace"] or None, "remappings": remappings, "output": "screen"}

    def planner() -> Node:
        return Node(**program("gridway_node"), **common, parameters=parameters, on_exit=respawn)

    def respawn(event: ProcessExited, context: LaunchContext) -> list[Action]:
        if event.returncode == 0 or context.is_shutdown:
            return []
        if event.returncode == EXIT_BAD_INPUT:
            return [OpaqueFunction(function=refuse)]
        return [TimerAction(period=1.0, actions=[planner()])]

    actions = [planner()]
    if is_set("rviz"):
        view = ["-d", str(ROOT / "config" / "planner.rviz")]
        actions.append(Node(package="rviz2", executable="rviz2", arguments=view, parameters=[clock], **common))
    return actions


def refuse(_: LaunchContext) -> None:
    """Unlike a Shutdown action, this makes the launch fail."""
    raise RuntimeError("gridway refused its parameters, for the cause above")


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=nodes)])
