"""Nav2's servers for one robot, on nav2_bringup's own parameters with what that robot needs changed."""

import contextlib
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml
from ament_index_python import get_package_prefix, get_package_share_path
from hall import ROBOTS, Robot
from node_process import program

SERVERS = {
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
}


@dataclass(frozen=True)
class Setup:
    robot: str
    controller: str
    planner: str

    def __str__(self) -> str:
        return f"{self.robot}_{self.controller}_{self.planner}"


def pure_pursuit(robot: Robot) -> dict[str, Any]:
    is_car = robot.turning_radius > 0
    return {
        "plugin": "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController",
        "allow_reversing": is_car,
        "use_rotate_to_heading": not is_car,
    }


def mppi(robot: Robot, stock: dict[str, Any]) -> dict[str, Any]:
    settings = {**stock, "batch_size": 1000, "visualize": False, "regenerate_noises": False}
    settings["CostCritic"]["consider_footprint"] = robot.behind > 0
    if robot.turning_radius:
        settings |= {"motion_model": "Ackermann", "enforce_path_inversion": True}
        settings["AckermannConstraints"] = {"min_turning_r": tightest_turn(robot)}
        settings["critics"].remove("PreferForwardCritic")
        settings["PathAlignCritic"]["use_path_orientations"] = True
        settings["PathAngleCritic"]["mode"] = 2
    return settings


def tightest_turn(robot: Robot) -> float:
    """What the car can really do. Its planners are told less, so that the controller has steering to spare."""
    return 0.8 * robot.turning_radius


def tree_for(robot: Robot, folder: Path) -> Path:
    """Nav2's default tree; for a car, without the recovery that spins."""
    trees = get_package_share_path("nav2_bt_navigator") / "behavior_trees"
    tree = ElementTree.parse(trees / "navigate_to_pose_w_replanning_and_recovery.xml")
    for parent in tree.findall(".//Spin/..") if robot.turning_radius else []:
        parent[:] = [child for child in parent if child.tag != "Spin"]
    tree.write(folder / "tree.xml")
    return folder / "tree.xml"


def parameters(setup: Setup, folder: Path) -> dict[str, Any]:
    robot = ROBOTS[setup.robot]
    stock = yaml.safe_load((get_package_share_path("nav2_bringup") / "params/nav2_params.yaml").read_text())
    nodes = {name: stock[name] for name in (*SERVERS, "local_costmap", "global_costmap")}
    controller, planner, behaviors, navigator = (nodes[name]["ros__parameters"] for name in SERVERS)
    local, whole = (nodes[name][name]["ros__parameters"] for name in ("local_costmap", "global_costmap"))
    for costmap, layer in ((local, "voxel_layer"), (whole, "obstacle_layer")):
        costmap[layer]["scan"]["topic"] = f"/{setup}/scan"
        if robot.behind:
            costmap["footprint"] = str(robot.corners)
            costmap["inflation_layer"]["inflation_radius"] = 1.0
    local["voxel_layer"]["publish_voxel_map"] = False
    if robot.behind:
        local |= {"width": 5, "height": 5}
    controller["FollowPath"] = (
        mppi(robot, controller["FollowPath"]) if setup.controller == "mppi" else pure_pursuit(robot)
    )
    if robot.turning_radius:
        planner["GridBased"] = {
            "plugin": "nav2_smac_planner::SmacPlannerHybrid",
            "motion_model_for_search": "REEDS_SHEPP",
            "minimum_turning_radius": robot.turning_radius,
        }
    behaviors["behavior_plugins"] = ["spin", "backup", "wait"]
    # Many stacks share the machine, so a late answer is no failure, and the tree ticks less often.
    controller["costmap_update_timeout"] = 2.0
    navigator |= {"default_server_timeout": 2000, "wait_for_service_timeout": 30000, "bt_loop_duration": 100}
    navigator |= {"navigators": ["navigate_to_pose"], "default_nav_to_pose_bt_xml": str(tree_for(robot, folder))}
    navigator["odom_topic"] = "odom"
    for server in (controller, planner, behaviors, navigator):
        server["bond_heartbeat_period"] = 0.0
    nodes["lifecycle_manager"] = {"ros__parameters": {"autostart": True, "bond_timeout": 0.0, "node_names": [*SERVERS]}}
    return nodes


@contextlib.contextmanager
def running(setup: Setup, folder: Path) -> Iterator[None]:
    """Runs the servers in the namespace that is named after the setup. Their output goes to `folder`/log."""
    file = folder / "nav2_params.yaml"
    file.write_text(yaml.safe_dump({str(setup): parameters(setup, folder)}))
    with contextlib.ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))
        for name, package in {**SERVERS, "lifecycle_manager": "nav2_lifecycle_manager"}.items():
            command = [f"{get_package_prefix(package)}/lib/{package}/{name}", "--ros-args"]
            if (name, setup.planner) == ("planner_server", "gridway"):
                command = [str(program("gridway_node")), "--ros-args", "-r", f"__node:={name}", "-p", "nav2:=true"]
            command += ["--params-file", str(file), "--disable-external-lib-logs", "--disable-rosout-logs"]
            command += ["-r", f"__ns:=/{setup}", "-r", "/tf:=tf", "-r", "/tf_static:=tf_static"]
            process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(process.kill)
        yield
