"""launch/nav2.launch.py on an installed Nav2. These skip in the project-local ROS 2, which has none."""

import nav2_scenes  # isort: skip

import contextlib
import os
import shutil
import signal
import subprocess

import pytest
from ament_index_python import get_package_share_path, has_resource
from nav2_client import Nav2Client
from nav_msgs.msg import OccupancyGrid
from node_process import ROOT
from peer import Peer
from ros_messages import pose
from scenes import GOAL, START, door, fresh, room

if not (shutil.which("ros2") and has_resource("packages", "nav2_bringup")):
    pytest.skip("the launch file needs the ros2 command and nav2_bringup", allow_module_level=True)


@pytest.fixture
def launch(namespace, tmp_path):
    """Returns a function that reads the output so far."""
    log = tmp_path / "output"
    with contextlib.ExitStack() as stack:

        def stop(process):
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

        def start(*arguments):
            file = ROOT / "launch" / "nav2.launch.py"
            command = ["ros2", "launch", file, f"namespace:={namespace}", "autostart:=false", *arguments]
            output = stack.enter_context(log.open("w"))
            environment = {**os.environ, "ROS_LOG_DIR": str(tmp_path), "PYTHONUNBUFFERED": "1"}
            process = subprocess.Popen(command, stdout=output, stderr=output, env=environment, start_new_session=True)
            stack.callback(stop, process)
            return log.read_text

        yield start


def test_gridway_takes_the_planners_place_with_the_stock_settings(peer, launch):
    output = launch()
    client = Nav2Client(peer)
    client.activate()
    peer.send_map(fresh(room()))
    peer.wait_for(lambda: client.plan(pose(*GOAL), pose(*START)).result.path.poses, "a path")
    assert door(nav2_scenes.path_of(client.plan(pose(*GOAL), pose(*START), planner_id="GridBased")))
    assert "robot_radius=0.23" in output() and "use_astar is not honoured" in output()
    assert "[bt_navigator-" in output() and "[planner_server-" not in output() and "[amcl-" not in output()


def test_the_map_argument_beats_a_map_in_the_file(launch, tmp_path):
    stock = (get_package_share_path("nav2_bringup") / "params" / "nav2_params.yaml").read_text()
    file = tmp_path / "nav2.yaml"
    file.write_text(stock + "\nmap_server:\n  ros__parameters: {yaml_filename: missing.yaml}\n")
    # Only in the root namespace does the file win by itself.
    launch("namespace:=/", "autostart:=true", f"params_file:={file}", f"map:={ROOT}/maps/office.yaml")
    with Peer("/") as peer:
        maps = peer.record(OccupancyGrid, "map")
        assert peer.wait_for(lambda: maps, "the map server's map")[0].info.width


@pytest.mark.parametrize(
    ("arguments", "started"),
    [
        (["map:=maps/office.yaml"], {"amcl"}),
        (["use_localization:=true"], {"amcl"}),
        (["map:=maps/office.yaml", "use_localization:=False"], set()),
        (["map:=maps/office.yaml", "slam:=True"], {"map_saver_server"}),
        (["slam:=true"], {"map_saver_server"}),
    ],
)
def test_localisation_starts_as_asked(peer, launch, arguments, started):
    output = launch(*arguments)
    peer.wait_for(lambda: "lifecycle_manager_navigation]" in output(), "the last of the servers")
    assert {name for name in ("amcl", "map_saver_server") if f"[{name}-" in output()} == started
