"""Times the node from outside, over DDS: request to path on each interface, idle CPU, and scans at 10 Hz.

    scripts/bench-node [MAP.yaml QUERIES.tsv] [--set NAME=VALUE]...

A round trip ends when the answer is ready to be taken, as rclpy needs far longer to decode a path than the node to plan
it. The floor is the round trip of a request that the node refuses at once. The overhead is what is left after the floor
and the plan's own time, so it includes building and carrying the path's message.
"""

import argparse
import csv
import itertools
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from nav_msgs.msg import Path as PathMessage
from nav_msgs.srv import GetPlan
from node_process import ROOT, NodeProcess
from peer import Peer
from rclpy.qos import qos_profile_sensor_data
from ros_messages import click, pose, scan, seconds_of, values_of
from std_srvs.srv import Trigger

Place = tuple[float, float, float]
# Sends a start and a goal; returns when the answer arrived, and the milliseconds that the plan took.
Ask = Callable[[PoseStamped, PoseStamped], tuple[float, float]]
NOWHERE = (math.nan, math.nan, 0.0)
# Between requests, so that each finds the node asleep.
REST = 0.005
WINDOW_SECONDS = 10


class Query(NamedTuple):
    start: Place
    goal: Place


class Sample(NamedTuple):
    """Milliseconds."""

    round_trip: float
    plan: float
    floor: float


def read_queries(file: Path) -> list[Query]:
    with file.open(newline="", encoding="utf-8-sig") as text:
        rows = list(csv.DictReader(text, delimiter="\t"))

    def place(row: dict[str, str], end: str) -> Place:
        return float(row[f"{end}_x"]), float(row[f"{end}_y"]), float(row.get(f"{end}_yaw", 0))

    return [Query(place(row, "start"), place(row, "goal")) for row in rows]


def measure(peer: Peer, ask: Ask, query: Query) -> Sample:
    def timed(goal: Place) -> tuple[float, float]:
        ends = pose(*query.start), pose(*goal)
        peer.spin(REST)
        began = time.perf_counter()
        arrived, plan_ms = ask(*ends)
        return (arrived - began) * 1e3, plan_ms

    floor = timed(NOWHERE)[0]
    return Sample(*timed(query.goal), floor)


def by_topic(peer: Peer, queries: list[Query]) -> Iterator[Sample]:
    def ask(_: PoseStamped, goal: PoseStamped) -> tuple[float, float]:
        peer.paths.clear()
        peer.statuses.clear()
        peer.send_goal(goal)
        arrived = peer.arrival(lambda: peer.paths)
        status = peer.wait_for(lambda: peer.statuses)[0]
        if status.message != "ok" and not math.isnan(goal.pose.position.x):
            raise SystemExit(f"a query got no path, so there is nothing to time: {status.message}")
        return arrived, float(values_of(status)["planning_ms"])

    peer.publisher(PoseStamped, "goal_pose")
    for query in queries:
        peer.send_click(click(*query.start))
        yield measure(peer, ask, query)
        peer.call(Trigger, "cancel")
        peer.wait_for(lambda: len(peer.paths) > 1 and len(peer.statuses) > 1, "the goal to end")


def by_service(peer: Peer, queries: list[Query], plans_ms: list[float]) -> Iterator[Sample]:
    """The reply does not say how long the plan took, so that comes from the same query by topic."""
    client = peer.client(GetPlan, "make_plan")

    def ask(start: PoseStamped, goal: PoseStamped) -> tuple[float, float]:
        return peer.arrival(client.call_async(GetPlan.Request(start=start, goal=goal)).done), math.nan

    for query, plan_ms in zip(queries, plans_ms, strict=True):
        yield measure(peer, ask, query)._replace(plan=plan_ms)


def by_action(peer: Peer, queries: list[Query]) -> Iterator[Sample]:
    from nav2_client import Nav2Client

    with Nav2Client(peer) as client:

        def ask(start: PoseStamped, goal: PoseStamped) -> tuple[float, float]:
            outcome = client.finish(client.send(goal, start)).get_result_async()
            return peer.arrival(outcome.done), seconds_of(outcome.result().result.planning_time) * 1e3

        # The server keeps its routes to the last four goals, so a table needs more than that for fresh plans.
        yield from (measure(peer, ask, query) for query in queries)


def print_row(name: str, samples: list[Sample]) -> None:
    round_trips, plans, floors = np.array(samples).T
    columns = (np.percentile(each, [50, 95]) for each in (round_trips, plans, floors, round_trips - plans - floors))
    print(f"{name:<12}" + "".join(f"{median:>12.2f} /{p95:>6.2f}" for median, p95 in columns))


def cpu_share(peer: Peer, node: NodeProcess) -> str:
    peer.spin(1)
    before = node.cpu_seconds()
    peer.spin(WINDOW_SECONDS)
    return f"{(node.cpu_seconds() - before) / WINDOW_SECONDS:.1%} of a core"


def print_loads(peer: Peer, node: NodeProcess, query: Query) -> None:
    print(f"idle, no goal: {cpu_share(peer, node)}")
    peer.place_robot(*query.start)
    peer.send_goal(pose(*query.goal))
    print(f"idle, with a goal and TF at 20 Hz: {cpu_share(peer, node)}")

    sent, turns = [], itertools.count()

    def send_scan() -> None:
        """720 rays, and something that circles the robot, so that each scan both marks and clears."""
        ranges = np.roll([1.5] * 12 + [math.inf] * 708, 12 * next(turns))
        message = scan(ranges.tolist(), "base_link")
        sent.append(time.perf_counter())
        peer.send("scan", message, qos_profile_sensor_data)

    delays: list[float] = []
    peer.node.create_subscription(
        PathMessage, "plan", lambda _: delays.extend(time.perf_counter() - at for at in sent[-1:]), 10, raw=True
    )
    peer.node.create_timer(0.1, send_scan)
    load = cpu_share(peer, node)
    median, p95 = np.percentile(delays, [50, 95]) * 1e3
    print(f"scans at 10 Hz: {load}; {len(delays)} replans for {len(sent)} scans;", end=" ")
    print(f"scan to path {median:.2f} / {p95:.2f} ms")


def await_map(peer: Peer, costmap_topic: str) -> None:
    costmaps = peer.record(OccupancyGrid, costmap_topic, raw=True)
    peer.wait_for(lambda: costmaps, "the map to load")
    peer.stop_last_recording()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("map", nargs="?", type=Path, default=ROOT / "maps" / "warehouse.yaml")
    parser.add_argument("queries", nargs="?", type=Path, help="tab-separated; by default the .tsv beside the map")
    parser.add_argument("--requests", type=int, default=200, help="on each interface (default: 200)")
    parser.add_argument("--no-action", action="store_true", help="for a node built without the nav2 feature")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a parameter of the node")
    options = parser.parse_args()
    settings = [word for setting in options.set for word in ("-p", setting.replace("=", ":=", 1))]
    table = read_queries(options.queries or options.map.with_suffix(".tsv"))
    queries = list(itertools.islice(itertools.cycle(table), options.requests))

    rclpy.init()
    print(f"{options.map.name}, {len(queries)} requests; ms, median / 95th percentile")
    print(" " * 12 + "".join(f"{title:>20}" for title in ("round trip", "plan", "floor", "overhead")))
    if not options.no_action:
        with (
            NodeProcess("/server", *settings, map_file=options.map, nav2=True, autostart_node=True),
            Peer("/server", True) as peer,
        ):
            await_map(peer, "global_costmap/costmap")
            print_row("action", list(by_action(peer, queries)))
    # The laser is silent until the last part, which would otherwise mean no path.
    with (
        NodeProcess("/bench", *settings, map_file=options.map, scan_topic="scan", sensor_timeout=0.0) as node,
        Peer("/bench", True) as peer,
    ):
        await_map(peer, "costmap")
        samples = list(by_topic(peer, queries))
        print_row("topic", samples)
        print_row("make_plan", list(by_service(peer, queries, [sample.plan for sample in samples])))
        print_loads(peer, node, queries[0])


if __name__ == "__main__":
    main()
