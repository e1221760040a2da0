"""A robot in Gazebo that drives to the goals clicked in RViz: Gazebo, the bridge, the planner and the follower."""

import os
import runpy
import shutil
from pathlib import Path

from ament_index_python import get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, ExecuteProcess, IncludeLaunchDescription, OpaqueFunction, Shutdown
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node

from launch import Action, LaunchContext, LaunchDescription

SHARE = Path(__file__).absolute().parents[1]
SIM = SHARE / "sim"
PLANNER = str(SHARE / "launch/planner.launch.py")


def gazebo(context: LaunchContext) -> list[Action]:
    if not shutil.which("gz"):
        raise RuntimeError("Gazebo's `gz` is not on the PATH: install ros-$ROS_DISTRO-ros-gz, or run scripts/sim")
    has_window = LaunchConfiguration("gui").perform(context).lower() == "true"
    robot = SIM / "robots" / LaunchConfiguration("robot").perform(context)
    models = os.pathsep.join(filter(None, [str(robot), str(SIM / "models"), os.environ.get("GZ_SIM_RESOURCE_PATH")]))
    command = ["gz", "sim", "-r", *([] if has_window else ["-s", "--headless-rendering"]), str(SIM / "world.sdf")]
    environment = {"GZ_SIM_RESOURCE_PATH": models}
    return [ExecuteProcess(cmd=command, additional_env=environment, output="screen", on_exit=Shutdown())]


def bridge() -> Action:
    config = str(SIM / "bridge.yaml")
    if "ros_gz_bridge" in get_packages_with_prefixes():
        return Node(package="ros_gz_bridge", executable="parameter_bridge", parameters=[{"config_file": config}])
    return ExecuteProcess(cmd=["python3", str(SIM / "bridge.py"), config], output="screen", on_exit=Shutdown())


def generate_launch_description() -> LaunchDescription:
    robots = sorted(folder.name for folder in (SIM / "robots").iterdir())
    params = PathJoinSubstitution([str(SIM / "robots"), LaunchConfiguration("robot"), "params.yaml"])
    planner = {
        "map": str(SHARE / "maps/office.yaml"),
        "params_file": params,
        "use_sim_time": "true",
        "rviz": LaunchConfiguration("rviz"),
    }
    return LaunchDescription(
        [
            DeclareLaunchArgument("robot", default_value="round", choices=robots, description="The robot to drive"),
            DeclareLaunchArgument("gui", default_value="true", description="Open Gazebo's window"),
            DeclareLaunchArgument("rviz", default_value="true", description="Open RViz, to click goals in"),
            OpaqueFunction(function=gazebo),
            bridge(),
            IncludeLaunchDescription(PLANNER, launch_arguments=planner.items()),
            Node(**runpy.run_path(PLANNER)["program"]("gridway_follower"), parameters=[params], output="screen"),
        ]
    )
