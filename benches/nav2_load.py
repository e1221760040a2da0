"""Loads the planner server: how soon it acknowledges goals while large maps stream in, and what goals leave behind.

scripts/bench-nav2 [--goals 1000] [--lasting-goals 10000]
"""

import argparse
import array
import itertools
import multiprocessing
import time
from collections.abc import Iterator
from multiprocessing.synchronize import Event
from typing import NamedTuple

import numpy as np
import rclpy
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav2_client import Nav2Client
from node_process import NodeProcess
from peer import Peer
from ros_messages import grid, pose

# Nav2's `default_server_timeout`.
ACKNOWLEDGEMENT_MS = 20
MAP_PERIOD = 0.2
# Pillars stand on a lattice with this many cells between them, and goals between the pillars.
PITCH = 40
RESOLUTION = 0.05


class Acknowledgements(NamedTuple):
    milliseconds: np.ndarray
    results: int
    maps: int


class Reading(NamedTuple):
    goals: int
    megabytes: float
    idle_percent: float


def pillars(side: int, seed: int) -> np.ndarray:
    """A random half of the lattice, so that any two such maps differ all over."""
    pillar = np.zeros((PITCH, PITCH), np.int8)
    pillar[:8, :8] = 100
    return np.kron(np.random.default_rng(seed).integers(2, size=(side // PITCH,) * 2, dtype=np.int8), pillar)


def journeys(side: int) -> Iterator[list[PoseStamped]]:
    """Goals and starts up to 28 m apart."""
    rng, count = np.random.default_rng(1), side // PITCH
    while True:
        start = rng.integers(count, size=2)
        goal = np.clip(start + rng.integers(-10, 11, size=2), 0, count - 1)
        yield [pose(*(end + 0.6) * PITCH * RESOLUTION) for end in (goal, start)]


def stream_maps(namespace: str, side: int, stop: Event, sent: array.array) -> None:
    """Runs in a process of its own, so that publishing does not hold up the client that is being timed."""
    rclpy.init()
    with Peer(namespace) as peer:
        stop_listening(peer)
        for message in itertools.islice(itertools.cycle([grid(pillars(side, seed)) for seed in range(4)]), 10_000):
            peer.send_map(message)
            sent[0] += 1
            if stop.wait(MAP_PERIOD):
                break


def stop_listening(peer: Peer) -> None:
    """Decoding every `plan` as well would only load the machine."""
    for subscription in list(peer.node.subscriptions):
        peer.node.destroy_subscription(subscription)


def connect(peer: Peer, side: int) -> Nav2Client:
    stop_listening(peer)
    client = Nav2Client(peer)
    client.activate()
    peer.wait_for(lambda: client.plan(*next(journeys(side))).result.path.poses, "the first path")
    return client


def time_acknowledgements(namespace: str, goals: int, side: int) -> Acknowledgements:
    context = multiprocessing.get_context("spawn")
    stop, sent = context.Event(), context.RawArray("i", 1)
    streamer = context.Process(target=stream_maps, args=(namespace, side, stop, sent), daemon=True)
    streamer.start()
    times, results = [], 0
    try:
        with NodeProcess(namespace, nav2=True), Peer(namespace) as peer, connect(peer, side) as client:
            sent_before = sent[0]
            for journey in itertools.islice(journeys(side), goals):
                peer.spin(0.01)
                began = time.perf_counter()
                handle = client.finish(client.send(*journey))
                times.append((time.perf_counter() - began) * 1e3)
                results += client.outcome(handle).status == GoalStatus.STATUS_SUCCEEDED
            return Acknowledgements(np.array(times), results, sent[0] - sent_before)
    finally:
        stop.set()
        streamer.join()


def read_what_is_left(namespace: str, goals: int, side: int, idle_seconds: float) -> Iterator[Reading]:
    """A reading before the goals and after each fifth of them. One result in ten is never asked for."""
    with NodeProcess(namespace, nav2=True) as node, Peer(namespace) as peer:
        peer.send_map(grid(pillars(side, 0)))
        with connect(peer, side) as client:
            for done, journey in enumerate(itertools.islice(journeys(side), goals + 1)):
                if done % (goals // 5) == 0:
                    before = node.cpu_seconds()
                    peer.spin(idle_seconds)
                    yield Reading(done, node.resident_mb(), (node.cpu_seconds() - before) / idle_seconds * 100)
                handle = client.finish(client.send(*journey))
                if done % 10 and (outcome := client.outcome(handle)).status != GoalStatus.STATUS_SUCCEEDED:
                    raise RuntimeError(f"goal {done} failed: {outcome.result.error_msg}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--goals", type=int, default=1000, help="goals to time while maps stream in")
    parser.add_argument("--lasting-goals", type=int, default=10_000, help="goals to watch memory and idle CPU over")
    options = parser.parse_args()
    rclpy.init()
    if options.goals > 0:
        times, results, maps = time_acknowledgements("/streaming", options.goals, 2000)
        print(f"{results} of {len(times)} goals got a path while {maps} maps of 2000 x 2000 cells came in")
        median, rare = np.percentile(times, [50, 99])
        print(f"acknowledged in: median {median:.2f} ms, 99% {rare:.2f} ms, longest {times.max():.2f} ms")
        print(f"over {ACKNOWLEDGEMENT_MS} ms: {(times > ACKNOWLEDGEMENT_MS).sum()}", flush=True)
    if options.lasting_goals >= 5:
        for goals, megabytes, idle in read_what_is_left("/lasting", options.lasting_goals, 2000, 5):
            print(f"after {goals:6} goals: {megabytes:6.1f} MB, idle at {idle:.1f}% of a core", flush=True)


if __name__ == "__main__":
    main()
