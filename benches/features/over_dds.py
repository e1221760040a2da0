"""The features through the node's topics, services and actions. A time ends when the answer is ready to be taken."""

import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point32, Polygon, PolygonStamped
from nav2_client import Nav2Client
from nav2_msgs.srv import ClearEntireCostmap, GetCostmap, IsPathValid
from nav_msgs.msg import OccupancyGrid
from nav_msgs.srv import GetPlan
from node_process import NodeProcess
from peer import LATCHED, Peer
from rclpy.serialization import serialize_message
from ros_messages import grid, pose, raw_path, transform
from sensor_messages import sonar
from site_files import LOAD, Place, Query, Site
from std_srvs.srv import SetBool, Trigger
from trial import Trial, require
from visualization_msgs.msg import MarkerArray
from without_ros import are_ok, timed_process

# Before each request, so that it finds the node asleep.
REST = 0.01
SONAR: dict[str, Any] = {"sensors.sonar.data_type": "Range", "sensors.sonar.reliable": True, "sensor_timeout": 0.0}


class Driver:
    """Asks a node, and checks what it answers."""

    def __init__(self, site: Site, peer: Peer) -> None:
        self.site, self.peer = site, peer
        peer.wait_for(lambda: peer.paths, "the node's first, empty path")

    def timed(self, send: Callable[[], Any], is_done: Callable[[Any], object]) -> tuple[float, Any]:
        """The milliseconds, and what `send` returned."""
        self.peer.spin(REST)
        self.peer.paths.clear()
        began, sent = time.perf_counter(), send()
        return (self.peer.arrival(lambda: is_done(sent)) - began) * 1e3, sent

    def call(self, kind: Any, name: str, is_right: Callable[[Any], object], **fields: object) -> float:
        client, request = self.peer.client(kind, name), kind.Request(**fields)
        took, reply = self.timed(lambda: client.call_async(request), lambda reply: reply.done())
        require(is_right(reply.result()), reply.result())
        return took

    def to_path(self, query: Query, send: Callable[[], object]) -> float:
        paths = self.peer.paths
        # The old path may be withdrawn first.
        took = self.timed(send, lambda _: paths and len(raw_path(paths[-1])[1]))[0]
        ends = raw_path(paths[-1])[1][[0, -1]]
        require(np.allclose(ends, [query.start[:2], query.goal[:2]]), ends)
        return took

    def stand_at(self, place: Place) -> None:
        self.peer.send_static_tf(transform("map", "base_link", *place))

        def is_there() -> bool:
            here = pose(0, 0, frame="base_link")
            poses = self.peer.call(GetPlan, "make_plan", start=here, goal=here).plan.poses
            return bool(poses) and math.dist((poses[0].pose.position.x, poses[0].pose.position.y), place[:2]) < 1e-6

        self.peer.wait_for(is_there, "the robot's pose")

    def set_off(self, query: Query) -> float:
        self.peer.call(Trigger, "cancel")
        self.stand_at(query.start)
        goal = pose(*query.goal)
        return self.to_path(query, lambda: self.peer.send_goal(goal))

    def make_plan(self, query: Query) -> float:
        ends = {"start": pose(*query.start), "goal": pose(*query.goal)}
        return self.call(GetPlan, "make_plan", lambda reply: reply.plan.poses, **ends)

    def replanning(self, change: Callable[[], object], undo: Callable[[], object]) -> Callable[[Query], float]:
        """From a change to the active goal's new path."""

        def run(query: Query) -> float:
            self.set_off(query)
            took = self.to_path(query, change)
            self.to_path(query, undo)
            return took

        return run

    def setter(self, **params: Any) -> Callable[[], object]:
        return lambda: self.peer.request_params(**params)

    def sender_of_mask(self, mask: np.ndarray) -> Callable[[], object]:
        publisher = self.peer.publisher(OccupancyGrid, "zones", LATCHED)
        message = serialize_message(grid(mask, self.site.resolution))
        return lambda: publisher.publish(message)

    def to_explanation(self, send: Callable[[], object]) -> float:
        markers = self.peer.record(MarkerArray, "plan_markers")
        self.peer.wait_for(lambda: markers, "the last markers")
        took = self.timed(send, lambda _: markers[-1].markers[-1].text)[0]
        require("keepout zone" in markers[-1].markers[-1].text, markers[-1])
        self.peer.stop_last_recording()
        return took


def by_plain_node(site: Site) -> Iterator[Trial]:
    files: dict[str, Any] = {"map_file": site.map, "snapshot_folder": site.folder, "max_snapshots": 1}
    with (
        NodeProcess("/plain", "--params-file", site.params, keepout_topic="zones", **files, **SONAR),
        Peer("/plain", raw_paths=True) as peer,
    ):
        driver = Driver(site, peer)
        lay_zones, lift_zones = map(driver.sender_of_mask, (site.mask, 0 * site.mask))
        echo = sonar("base_link", 0.6)
        echo.field_of_view = 0.1
        lift_zones()

        def mark() -> None:
            peer.send("sonar", echo)

        def clear() -> None:
            peer.client(Trigger, "clear_obstacles").call_async(Trigger.Request())

        def clearing(query: Query) -> float:
            driver.set_off(query)
            driver.to_path(query, mark)
            return driver.to_path(query, clear)

        def explain(query: Query) -> float:
            driver.set_off(query)
            return driver.to_explanation(lambda: peer.send_goal(pose(*site.pen)))

        def snapshot(query: Query) -> float:
            driver.set_off(query)
            return driver.call(Trigger, "snapshot", lambda reply: reply.success)

        def replay(query: Query) -> float:
            driver.set_off(query)
            return timed_process(["sh", Path(peer.call(Trigger, "snapshot").message, "replay.sh")], are_ok)

        yield Trial("plan", "topic", driver.set_off)
        yield Trial("plan", "service", driver.make_plan)
        yield Trial("profile", "service", driver.replanning(driver.setter(profile="car"), driver.setter(profile="")))
        load, unload = driver.setter(footprint=str(LOAD)), driver.setter(footprint="")
        yield Trial("footprint", "service", driver.replanning(load, unload))
        yield Trial("zones", "topic", driver.replanning(lay_zones, lift_zones))
        yield Trial("range", "topic", driver.replanning(mark, clear))
        yield Trial("clearing", "service", clearing)
        driver.set_off(site.queries[0])
        driver.to_path(site.queries[0], lay_zones)
        yield Trial("explanation", "topic", explain)
        yield Trial("snapshot", "service", snapshot)
        yield Trial("snapshot", "command", replay)


def with_no_map(site: Site) -> Iterator[Trial]:
    with NodeProcess("/open", rolling_window=True), Peer("/open", raw_paths=True) as peer:
        driver = Driver(site, peer)
        yield Trial("no map", "topic", driver.set_off)
        peer.call(Trigger, "cancel")
        yield Trial("no map", "service", driver.make_plan)


def by_planner_server(site: Site) -> Iterator[Trial]:
    settings: dict[str, Any] = {
        "map_file": site.map,
        "keepout_file": site.zones,
        "keepout_enabled": False,
        "autostart_node": True,
    }
    with (
        NodeProcess("/server", "--params-file", site.params, nav2=True, keepout_filter="zones", **settings),
        Peer("/server", raw_paths=True) as peer,
        Nav2Client(peer) as client,
    ):
        driver = Driver(site, peer)
        outlines = peer.record(PolygonStamped, "global_costmap/published_footprint")
        driver.stand_at(site.stations[0])

        def plan(start: Place, goal: Any, first: Callable[[], object] = lambda: None, **fields: str) -> float:
            def send() -> Any:
                first()
                return client.finish(client.send(goal, pose(*start), **fields)).get_result_async()

            took, outcome = driver.timed(send, lambda outcome: outcome.done())
            require(outcome.result().status == GoalStatus.STATUS_SUCCEEDED, outcome.result())
            return took

        def planning_after(change: Callable[[], object], undo: Callable[[], object]) -> Callable[[Query], float]:
            def run(query: Query) -> float:
                took = plan(query.start, pose(*query.goal), change)
                undo()
                driver.make_plan(query)
                return took

            return run

        def load() -> None:
            peer.send("global_costmap/footprint", Polygon(points=[Point32(x=x, y=y) for x, y in LOAD]), listeners=2)
            peer.wait_for(lambda: len(outlines[-1].polygon.points) == len(LOAD), "the new footprint")

        def unload() -> None:
            peer.set_params("planner_server", footprint="")
            peer.wait_for(lambda: len(outlines[-1].polygon.points) != len(LOAD), "the old footprint")

        def switch_zones(is_on: bool) -> Callable[[], object]:
            return lambda: peer.call(SetBool, "global_costmap/zones/toggle_filter", data=is_on)

        def clear() -> None:
            peer.call(ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap")

        def check(query: Query) -> float:
            driver.stand_at(query.start)
            path = client.plan(pose(*query.goal)).result.path
            return driver.call(IsPathValid, "is_path_valid", lambda reply: reply.is_valid, path=path)

        def get_costmap(_: Query) -> float:
            return driver.call(GetCostmap, "global_costmap/get_costmap", lambda it: len(it.map.data) == site.mask.size)

        def explain(query: Query) -> float:
            plan(query.start, pose(*query.goal))
            return driver.to_explanation(lambda: client.send(pose(*site.pen), pose(*query.start)))

        yield Trial("plan", "action", lambda query: plan(query.start, pose(*query.goal)))
        yield Trial("waypoints", "action", lambda query: plan(query.start, [pose(*at) for at in query.tour]))
        yield Trial("profile", "action", lambda query: plan(query.start, pose(*query.goal), planner_id="car"))
        yield Trial("footprint", "action", planning_after(load, unload))
        yield Trial("zones", "action", planning_after(switch_zones(True), switch_zones(False)))
        yield Trial("clearing", "action", planning_after(clear, lambda: None))
        yield Trial("path check", "service", check)
        yield Trial("costmap", "service", get_costmap)
        switch_zones(True)()
        yield Trial("explanation", "action", explain)
