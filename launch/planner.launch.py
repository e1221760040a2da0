"""Starts the gridway planner and, on request, RViz. `ros2 launch ... --show-args` lists the arguments."""

import os
import shutil
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction, TimerAction
from launch.conditions import evaluate_condition_expression
from launch.events.process import ProcessExited
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import Action, LaunchContext, LaunchDescription

# The checkout, or share/gridway once installed.
ROOT = Path(__file__).absolute().parent.parent
ARGUMENTS = {
    "map": ("", "A map file to load and publish. Without it the planner waits for your own map topic."),
    "map_topic": ("map", "The topic of the map; patches come on that name plus _updates."),
    "params_file": (str(ROOT / "config" / "planner.yaml"), "The planner's parameter file."),
    "robot_frame": ("", "The TF frame of the robot. Overrides the parameter file, where it is base_link."),
    "namespace": ("", "The robot's namespace."),
    "shared_tf": ("false", "Read the global /tf. Otherwise TF is remapped into the namespace, as in Nav2."),
    "use_sim_time": ("", "true to take the time from /clock. Overrides the parameter file."),
    "rviz": ("false", "Open RViz with config/planner.rviz."),
}
# The node's exit status when it has refused its arguments, which starting again would not mend.
EXIT_BAD_INPUT = 2


def program(name: str) -> dict[str, str]:
    """The installed package's program or, in a checkout, the one that was built there."""
    if not (ROOT / "Cargo.toml").exists():
        return {"package": "gridway", "executable": name}
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
    folders = [os.environ.get("GRIDWAY_BIN"), target / "release", target / "debug", os.environ.get("PATH")]
    found = shutil.which(name, path=os.pathsep.join(str(folder) for folder in folders if folder))
    if not found:
        raise RuntimeError(f"{name} is not built: run `cargo build --release --features ros` in {ROOT}")
    return {"executable": found}


def nodes(context: LaunchContext) -> list[Action]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}

    def is_set(name: str) -> bool:
        return bool(given[name]) and evaluate_condition_expression(context, [LaunchConfiguration(name)])

    params_file = Path(given["params_file"] or ARGUMENTS["params_file"][0]).expanduser()
    # launch_ros would only warn, and the planner would then run with the default robot radius.
    if not params_file.is_file():
        raise RuntimeError(f"params_file {params_file} is not a file")
    clock = {"use_sim_time": is_set("use_sim_time")} if given["use_sim_time"] else {}
    overrides = {"map_file": given["map"], "robot_frame": given["robot_frame"]}
    overrides = {name: value for name, value in overrides.items() if value}
    remappings = [] if is_set("shared_tf") else [("/tf", "tf"), ("/tf_static", "tf_static")]
    if given["map_topic"] not in ("", "map"):
        remappings += [("map", given["map_topic"]), ("map_updates", given["map_topic"] + "_updates")]
    common = {"namespace": given["namespace"] or None, "remappings": remappings, "output": "screen"}

    def planner() -> Node:
        return Node(
            **program("gridway_node"), **common, parameters=[params_file, {**overrides, **clock}], on_exit=respawn
        )

    def respawn(event: ProcessExited, context: LaunchContext) -> list[Action]:
        has_failed = event.returncode not in (0, EXIT_BAD_INPUT) and not context.is_shutdown
        return [TimerAction(period=1.0, actions=[planner()])] if has_failed else []

    actions = [planner()]
    if is_set("rviz"):
        view = ["-d", str(ROOT / "config" / "planner.rviz")]
        actions.append(Node(package="rviz2", executable="rviz2", arguments=view, parameters=[clock], **common))
    return actions


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=nodes)])
