"""Does what RViz would do with config/planner.rviz: the same topics, types and QoS, and the checks of its displays."""

import math
import time

import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Path
from node_process import ROOT
from peer import RVIZ
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from ros_messages import click, points_of, pose, values_of
from scenes import GOAL, START, fresh, plan_across, room
from visualization_msgs.msg import Marker, MarkerArray

VIEW = yaml.safe_load((ROOT / "config" / "planner.rviz").read_text())["Visualization Manager"]
TYPES = {
    "Map": OccupancyGrid,
    "Path": Path,
    "MarkerArray": MarkerArray,
    "SetGoal": PoseStamped,
    "SetInitialPose": PoseWithCovarianceStamped,
}


def endpoints(section):
    for entry in VIEW[section]:
        if topic := entry.get("Topic"):
            qos = QoSProfile(
                depth=topic["Depth"],
                durability=DurabilityPolicy[topic["Durability Policy"].upper().replace(" ", "_")],
                reliability=ReliabilityPolicy[topic["Reliability Policy"].upper().replace(" ", "_")],
            )
            yield TYPES[entry["Class"].removeprefix("rviz_default_plugins/")], topic["Value"], qos


def test_tools_drive_the_node_and_displays_opened_late_show_everything(peer, start_node):
    start_node(map_file=ROOT / "maps" / "office.yaml")
    frame = VIEW["Global Options"]["Fixed Frame"]
    tools = {kind: peer.publisher(kind, topic, qos) for kind, topic, qos in endpoints("Tools")}
    tools[PoseWithCovarianceStamped].publish(click(1.5, 7.5, 0, frame, time.time()))
    tools[PoseStamped].publish(pose(22, 13, 1, frame, time.time()))
    peer.next_status("ok")

    shown = {topic: peer.record(kind, topic, qos) for kind, topic, qos in endpoints("Displays")}
    assert set(shown) == {"map", "costmap", "plan", "plan_markers"}
    peer.wait_for(lambda: all(shown.values()))
    for grid in shown["map"][-1], shown["costmap"][-1]:
        assert grid.header.frame_id == frame and len(grid.data) == grid.info.width * grid.info.height > 0
    assert shown["plan"][-1].header.frame_id == frame and all(map(math.isfinite, points_of(shown["plan"][-1]).flat))

    def markers():
        return {marker.ns: marker for marker in shown["plan_markers"][-1].markers if marker.action == Marker.ADD}

    peer.wait_for(markers)
    assert {name: marker.pose.position.x for name, marker in markers().items()} == {"start": 1.5, "goal": 22}
    tools[PoseStamped].publish(pose(100, 13, 1, frame, time.time()))
    assert peer.wait_for(lambda: markers().get("reason")).text.startswith("goal_outside_map")
    for marker in markers().values():
        assert marker.header.frame_id == frame and marker.color.a == 1 and marker.scale.z > 0


def latest(messages, name):
    """The marker of that name, if it is shown."""
    shown = messages[-1].markers if messages else []
    return next((marker for marker in shown if marker.ns == name and marker.action == Marker.ADD), None)


def test_the_narrowest_place_is_marked_after_the_empty_path(peer, start_node):
    node = start_node(robot_radius=0.7)
    messages, summaries = peer.record(MarkerArray, "plan_markers"), peer.record(DiagnosticArray, "diagnostics", RVIZ)
    peer.send_map(fresh(room(north_open=False)))
    peer.send_click(click(*START))
    peer.send_goal(pose(*GOAL))
    peer.next_status("no_path")
    ball = peer.wait_for(lambda: latest(messages, "bottleneck")).pose.position
    assert math.dist((ball.x, ball.y), (5.05, 1.5)) < 0.15
    text = latest(messages, "explanation").text.replace("\n", " ")
    assert node.log.index("no_path") < node.log.index(text)
    peer.wait_for(lambda: summaries and values_of(summaries[-1].status[0]).get("explanation") == text)

    assert peer.set_params(robot_radius=0.3).successful
    peer.wait_for(lambda: not latest(messages, "bottleneck") and not latest(messages, "explanation"))


def test_a_polygon_is_drawn_along_its_path(peer, start_node):
    start_node(footprint="'[[0.5, 0.25], [0.5, -0.25], [-0.3, -0.25], [-0.3, 0.25]]'", footprint_padding=0)
    messages = peer.record(MarkerArray, "plan_markers")
    plan_across(peer)
    corners = [(at.x, at.y) for at in peer.wait_for(lambda: latest(messages, "footprint")).points]
    assert len(corners) > 10 * 8
    assert min(corners)[0] == pytest.approx(START[0] - 0.3) and max(corners)[0] == pytest.approx(GOAL[0] + 0.5)
