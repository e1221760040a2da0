"""Starts Nav2's own navigation_launch.py, with gridway in the place of its planner server.

Which servers there are differs between releases of Nav2, so this runs the installed file and changes that one node.
"""

import runpy
from pathlib import Path

from ament_index_python import get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetLaunchConfiguration,
)
from launch.conditions import evaluate_condition_expression
from launch.launch_description_sources import get_launch_description_from_python_launch_file
from launch.logging import get_logger
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, PushRosNamespace
from launch_ros.descriptions import ParameterFile
from nav2_common.launch import ReplaceString, RewrittenYaml

from launch import Action, LaunchContext, LaunchDescription

HERE = Path(__file__).absolute().parent
ARGUMENTS = {
    "params_file": ("", "Your Nav2 parameter file, unchanged. By default, the one of nav2_bringup."),
    "map": ("", "A map file for Nav2's map server and AMCL."),
    "slam": ("False", "Run Nav2's slam_launch.py in place of the map server and AMCL."),
    "use_localization": ("", "Whether to start either of those. By default, only if map or slam is given."),
    "namespace": ("", "The robot's namespace."),
    "use_sim_time": ("false", "Take the time from /clock."),
    "autostart": ("true", "Have the lifecycle manager activate the servers."),
    "use_respawn": ("False", "Start a server again when it crashes."),
    "log_level": ("info", "The servers' log level."),
}


def planner_server(context: LaunchContext, params_file: Path, namespace: str) -> Node:
    settings = runpy.run_path(str(HERE / "nav2_settings.py"))
    # Nav2 lets the file hold launch substitutions.
    substituted = ParameterFile(params_file, allow_substs=True)
    try:
        translation = settings["translate"](substituted.evaluate(context).read_bytes(), namespace)
    except ValueError as error:
        raise RuntimeError(f"params_file {params_file} cannot be used: {error}") from None
    finally:
        substituted.cleanup()
    for note in translation.notes:
        get_logger("gridway").warning(note)
    return Node(
        **runpy.run_path(str(HERE / "planner.launch.py"))["program"]("gridway_node"),
        name="planner_server",
        parameters=[translation.params],
        remappings=[("/tf", "tf"), ("/tf_static", "tf_static"), ("map", translation.map_topic)],
        ros_arguments=["--log-level", LaunchConfiguration("log_level")],
        respawn=LaunchConfiguration("use_respawn"),
        respawn_delay=2.0,
        output="screen",
    )


def swap(actions: list[Action], planner: Node) -> list[Action] | None:
    """The actions with `planner` in the place of Nav2's, or None if that is not among them."""
    for index, action in enumerate(actions):
        if isinstance(action, Node) and action.node_package == "nav2_planner":
            return [*actions[:index], planner, *actions[index + 1 :]]
        if isinstance(action, GroupAction) and (inner := swap(action.get_sub_entities(), planner)):
            # A group's sub-entities open and close its scope themselves.
            group = GroupAction(inner, scoped=False, condition=action.condition)
            return [*actions[:index], group, *actions[index + 1 :]]
    return None


def localization(bringup: Path, map_file: str, slam: bool) -> Action:
    include = IncludeLaunchDescription(str(bringup / "launch" / f"{'slam' if slam else 'localization'}_launch.py"))
    if slam or not map_file:
        return GroupAction([include])
    # Outside a container, a yaml_filename in the file would beat the map argument. TurtleBot3's files have one.
    rewrites = {"map_server.ros__parameters.yaml_filename": map_file}
    params_file = RewrittenYaml(source_file=LaunchConfiguration("params_file"), param_rewrites=rewrites)
    return GroupAction([SetLaunchConfiguration("params_file", params_file), include])


def navigation(context: LaunchContext) -> list[Action]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}

    def is_set(name: str) -> bool:
        return evaluate_condition_expression(context, [LaunchConfiguration(name)])

    bringup, namespace = Path(get_package_share_directory("nav2_bringup")), given["namespace"].strip("/")
    params_file = Path(given["params_file"] or bringup / "params/nav2_params.yaml").expanduser()
    if not params_file.is_file():
        raise RuntimeError(f"params_file {params_file} is not a file")
    stock = bringup / "launch/navigation_launch.py"
    actions = get_launch_description_from_python_launch_file(str(stock)).entities
    actions = swap(actions, planner_server(context, params_file, namespace))
    if actions is None:
        raise RuntimeError(f"{stock} starts no nav2_planner node for gridway to replace")
    if is_set("use_localization") if given["use_localization"] else given["map"] or is_set("slam"):
        actions.insert(0, localization(bringup, given["map"], is_set("slam")))
    own_topics = ReplaceString(str(params_file), {"<robot_namespace>": f"/{namespace}".rstrip("/")})
    setup = [
        SetLaunchConfiguration("params_file", own_topics),
        SetLaunchConfiguration("namespace", namespace),
        # A container would load Nav2's planner along with the rest.
        SetLaunchConfiguration("use_composition", "False"),
        *([PushRosNamespace(namespace)] if namespace else []),
    ]
    return [GroupAction([*setup, *actions])]


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=value, description=text) for name, (value, text) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=navigation)])
