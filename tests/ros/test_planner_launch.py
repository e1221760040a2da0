"""launch/planner.launch.py."""
# ruff: noqa: F811

from launching import launch  # isort: skip # noqa: F401

import pytest
from ament_index_python import has_resource
from node_process import ROOT
from scenes import wait_for_log

FILE = "planner.launch.py"
PARENT = f"""
from launch import LaunchDescription, actions
def generate_launch_description():
    return LaunchDescription([actions.IncludeLaunchDescription("{ROOT}/launch/{FILE}")])
"""
CORNERS = "[[0.6, 0.25], [0.6, -0.25], [-0.6, 0.0]]"


def test_any_parameter_is_an_argument(peer, launch):
    started = launch(
        FILE, "robot_radius:=0.5", "smooth:=false", f"profiles.cart.footprint:={CORNERS}", "robot_frame:=7"
    )
    wait_for_log(peer, started, "parameters: ")
    for setting in ("robot_radius=0.5", "smooth=false", f"profiles.cart.footprint={CORNERS}", "robot_frame=7"):
        assert setting in started.log


def test_a_nav2_file_gives_its_robot_to_the_plain_node(peer, launch, tmp_path):
    costmap = "{robot_radius: 0.5, robot_base_frame: $(var prefix)base}"
    (tmp_path / "nav2.yaml").write_text(f"global_costmap: {{global_costmap: {{ros__parameters: {costmap}}}}}")
    started = launch(FILE, f"params_file:={tmp_path}/nav2.yaml", "prefix:=r1_")
    wait_for_log(peer, started, "parameters: ")
    assert all(setting in started.log for setting in ("robot_radius=0.51", "robot_frame=r1_base", "nav2=false"))


def test_a_launch_file_that_includes_it_may_have_arguments_of_its_own(peer, launch, tmp_path):
    (parent := tmp_path / "robot.launch.py").write_text(PARENT)
    wait_for_log(peer, launch(parent, "world:=depot", "robot_radius:=0.4"), "robot_radius=0.4")
    launch(parent, "robot_raduis:=0.4").assert_stopped("did you mean robot_radius?")


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("radius:=0.5", "unknown launch argument radius; did you mean robot_radius?"),
        ("robot_radius:=wide", "robot_radius must be a number"),
        ("profiles.a.radius:=1", "did you mean profiles.a.robot_radius?"),
        ("params_file:=gone.yaml", "gone.yaml is not a file"),
    ],
)
def test_a_bad_argument_stops_the_launch(launch, argument, cause):
    launch(FILE, argument).assert_stopped(cause)


@pytest.mark.skipif(has_resource("packages", "rviz2"), reason="RViz is installed")
def test_rviz_that_is_not_installed_stops_the_launch_before_the_node_starts(launch):
    started = launch(FILE, "rviz:=true")
    started.assert_stopped("needs RViz")
    assert "process started" not in started.log
