"""Starts Nav2's own navigation_launch.py, with gridway in the place of its planner server.

Which servers there are differs between releases of Nav2, so this runs the installed file and changes that one node.
"""

import json
import runpy
import subprocess
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ament_index_python import get_package_share_directory, get_resource, get_resources, has_resource
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetLaunchConfiguration,
    Shutdown,
)
from launch.conditions import evaluate_condition_expression
from launch.launch_description_sources import get_launch_description_from_python_launch_file
from launch.logging import get_logger
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, PushRosNamespace
from launch_ros.descriptions import ParameterFile
from nav2_common.launch import ReplaceString, RewrittenYaml

from launch import Action, LaunchContext, LaunchDescription

plain = SimpleNamespace(**runpy.run_path(str(Path(__file__).absolute().with_name("planner.launch.py"))))
ARGUMENTS = {
    "params_file": ("", "Your Nav2 parameter file, unchanged. By default, the one of nav2_bringup."),
    "map": ("", "A map file for Nav2's map server and AMCL."),
    "slam": ("False", "Run Nav2's slam_launch.py in place of the map server and AMCL."),
    "use_localization": ("", "Whether to start either of those. By default, only if map or slam is given."),
    "keepout_mask": ("", "On Lyrical, a mask for Nav2's keepout_zone_launch.py to serve."),
    "speed_mask": ("", "On Lyrical, a mask for Nav2's speed_zone_launch.py to serve."),
    "use_keepout_zones": ("True", "The value of KEEPOUT_ZONE_ENABLED in the file."),
    "use_speed_zones": ("True", "The value of SPEED_ZONE_ENABLED in the file."),
    "namespace": ("", "The robot's namespace."),
    "use_sim_time": ("false", "Take the time from /clock."),
    "autostart": ("true", "Have the lifecycle manager activate the servers."),
    "use_respawn": ("False", "Start a server again when it crashes."),
    "log_level": ("info", "The servers' log level."),
}
# Arguments of Nav2's bringup that its navigation_launch.py reads, or that have no bearing here.
PASSED_ON = {"graph", "use_namespace", "use_composition", "use_intra_process_comms", "container_name"}
ZONES = ("keepout", "speed")
PLUGIN_INDEX = "nav2_costmap_2d__pluginlib__plugin"


def is_set(context: LaunchContext, name: str) -> bool:
    return bool(evaluate_condition_expression(context, [LaunchConfiguration(name)]))


def translate(context: LaunchContext, params_file: Path, namespace: str) -> dict[str, Any]:
    """The answer of `gridway from-nav2`, once it has been shown. A blind verdict stops the launch."""
    switches = [f"--var={zone.upper()}_ZONE_ENABLED={is_set(context, f'use_{zone}_zones')}" for zone in ZONES]
    # Nav2 lets the file hold any launch substitution.
    substituted = ParameterFile(params_file, allow_substs=True)
    try:
        command = [plain.executable("gridway"), "from-nav2", "--json", f"--namespace={namespace}", *switches]
        result = subprocess.run([*command, substituted.evaluate(context)], capture_output=True, text=True, check=False)
    finally:
        substituted.cleanup()
    if not result.stdout:
        raise RuntimeError(f"params_file {params_file} cannot be used: {result.stderr.split(': ', 2)[-1].strip()}")
    translation: dict[str, Any] = json.loads(result.stdout)
    if lacking := missing_plugins(translation["costmap_node"]):
        translation |= {"verdict": "blind", "notes": lacking + translation["notes"]}
    log = get_logger("gridway")
    log.info(f"verdict: {translation['verdict']}")
    for note in translation["notes"]:
        log.warning(note)
    if translation["verdict"] == "blind":
        raise RuntimeError(f"the verdict on {params_file} is blind: {translation['notes'][0]}")
    return translation


def missing_plugins(costmap_node: dict[str, Any] | None) -> list[str]:
    """A note for each layer whose plugin no installed package declares."""
    if not costmap_node:
        return []
    declared = ""
    for package in get_resources(PLUGIN_INDEX):
        files, prefix = get_resource(PLUGIN_INDEX, package)
        declared += "".join(path.read_text() for file in files.split() if (path := Path(prefix, file)).is_file())
    declared = declared.replace("'", '"') if has_resource("packages", "nav2_costmap_2d") else ""
    return [
        f"global_costmap.{layer} cannot be honoured: no installed package has the plugin {plugin}. "
        f"To plan without it, add {layer} to gridway.do_without under planner_server"
        for layer, plugin in costmap_node["needed_for"].items()
        if f'"{plugin}"' not in declared
    ]


def typed(params: dict[str, Any]) -> dict[str, Any]:
    return {name: plain.as_text(value) if isinstance(value, str) else value for name, value in params.items()}


def planner_server(parameters: list[dict[str, Any]]) -> Node:
    return Node(
        **plain.program("gridway_node"),
        name="planner_server",
        parameters=parameters,
        remappings=[("/tf", "tf"), ("/tf_static", "tf_static")],
        ros_arguments=["--log-level", LaunchConfiguration("log_level")],
        respawn=LaunchConfiguration("use_respawn"),
        respawn_delay=2.0,
        output="screen",
    )


def costmap_node(wanted: dict[str, Any], namespace: str, clock: dict[str, bool]) -> list[Action]:
    """Nav2's own costmap node, for the layers that gridway lacks. Humble's picks its own name, hence the full names."""
    root = f"/{namespace}".rstrip("/")
    home = f"{root}/global_costmap"
    # gridway publishes the global costmap, so this node's topics stand aside. Both take the calls to clear it.
    remappings = [
        (f"costmap{end}", f"{root}/{wanted['topic']}{end}") for end in ("", "_updates", "_raw", "_raw_updates")
    ]
    remappings += [(name, f"{home}/layers_{name}") for name in ("published_footprint", "get_costmap")]
    for how in ("entirely", "around", "around_pose", "except"):
        remappings.append((f"clear_{how}_costmap", f"{home}/clear_{how}_global_costmap"))
    remappings += [(f"~/{name}", f"{home}/global_costmap/{name}") for name in ("get_state", "change_state")]
    remappings += [("footprint", f"{home}/footprint"), ("/tf", f"{root}/tf"), ("/tf_static", f"{root}/tf_static")]
    managed = {"autostart": True, "bond_timeout": 0.0, "node_names": ["global_costmap/global_costmap"]}
    return [
        Node(
            package="nav2_costmap_2d",
            executable="nav2_costmap_2d",
            namespace=home,
            name="global_costmap",
            # It waits for the robot's pose for as long as gridway would.
            parameters=[{**typed(wanted["params"]), **clock, "initial_transform_timeout": 1e6}],
            remappings=remappings,
            output="screen",
            # gridway would go on planning on the last costs that it had.
            on_exit=Shutdown(reason="Nav2's costmap node has ended"),
        ),
        Node(
            package="nav2_lifecycle_manager",
            executable="lifecycle_manager",
            namespace=root or "/",
            name="lifecycle_manager_costmap",
            parameters=[{**managed, **clock}],
            output="screen",
        ),
    ]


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


def pushes_namespace(actions: list[Action]) -> bool:
    """Lyrical's launch files put their nodes into the namespace themselves. Earlier ones leave that to the caller."""
    groups = (action.get_sub_entities() for action in actions if isinstance(action, GroupAction))
    return any(isinstance(action, PushRosNamespace) for action in actions) or any(map(pushes_namespace, groups))


def include(folder: Path, name: str) -> Action:
    if not (file := folder / f"{name}_launch.py").is_file():
        raise RuntimeError(f"this release of Nav2 has no {file.name}: start those servers yourself")
    # Humble's localisation insists on being handed its map.
    return GroupAction([IncludeLaunchDescription(str(file), launch_arguments=[("map", LaunchConfiguration("map"))])])


def localization(folder: Path, map_file: str, slam: bool) -> Action:
    if slam or not map_file:
        return include(folder, "slam" if slam else "localization")
    # Outside a container, a yaml_filename in the file would beat the map argument. TurtleBot3's files have one.
    rewrites = {"map_server.ros__parameters.yaml_filename": map_file}
    params_file = RewrittenYaml(source_file=LaunchConfiguration("params_file"), param_rewrites=rewrites)
    return GroupAction([SetLaunchConfiguration("params_file", params_file), include(folder, "localization")])


def navigation(context: LaunchContext) -> list[Action]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    bringup, namespace = Path(get_package_share_directory("nav2_bringup")), given["namespace"].strip("/")
    params_file = plain.existing_file(given["params_file"] or bringup / "params/nav2_params.yaml")
    others = {*ARGUMENTS, *PASSED_ON, *plain.variables_in(params_file)}
    overrides = plain.parameter_arguments(context, Path(__file__).name, others)
    translation = translate(context, params_file, namespace)
    clock = {"use_sim_time": is_set(context, "use_sim_time")}
    planner = planner_server([typed(translation["params"]), {**overrides, **clock, "nav2": True}])

    folder = bringup / "launch"
    stock = get_launch_description_from_python_launch_file(str(folder / "navigation_launch.py")).entities
    if (actions := swap(stock, planner)) is None:
        raise RuntimeError(f"{folder}/navigation_launch.py starts no nav2_planner node for gridway to replace")
    slam = is_set(context, "slam")
    if is_set(context, "use_localization") if given["use_localization"] else given["map"] or slam:
        actions.insert(0, localization(folder, given["map"], slam))
    actions += [include(folder, f"{zone}_zone") for zone in ZONES if given[f"{zone}_mask"]]
    if translation["costmap_node"]:
        actions += costmap_node(translation["costmap_node"], namespace, clock)
    own_topics = ReplaceString(str(params_file), {"<robot_namespace>": f"/{namespace}".rstrip("/")})
    setup = [
        SetLaunchConfiguration("params_file", own_topics),
        SetLaunchConfiguration("namespace", namespace),
        # A container would load Nav2's planner along with the rest.
        SetLaunchConfiguration("use_composition", "False"),
        *([PushRosNamespace(namespace)] if namespace and not pushes_namespace(stock) else []),
    ]
    return [GroupAction([*setup, *actions])]


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=value, description=text) for name, (value, text) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=navigation)])
