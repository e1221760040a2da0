"""Times each feature through each interface that offers it, and prints a Markdown table for each map.

Run it with scripts/bench-features. A figure is the median over seeded queries, each at the best of its rounds, in
milliseconds. A wrong answer ends the run.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import rclpy
from node_process import ROOT
from over_dds import by_plain_node, by_planner_server, with_no_map
from site_files import Site
from without_ros import by_command, by_python, library_figures

INTERFACES = ("library", "command", "Python", "topic", "service", "action")


def measure(site: Site, rounds: int, only: list[str]) -> dict[str, dict[str, float]]:
    """By feature, and then by interface."""
    figures = {feature: {"library": figure} for feature, figure in library_figures(site, rounds).items()}
    for trials in (by_command, by_python, by_plain_node, with_no_map, by_planner_server):
        for feature, interface, run in trials(site):
            if feature in only or not only:
                try:
                    times = [[run(query) for query in site.queries] for _ in range(rounds)]
                except Exception as error:
                    raise RuntimeError(f"{feature} failed through the {interface}") from error
                figures.setdefault(feature, {})[interface] = float(np.median(np.min(times, axis=0)))
    return {feature: row for feature, row in figures.items() if feature in only or not only}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("maps", nargs="*", type=Path, default=[ROOT / "maps" / "warehouse.yaml"], metavar="MAP.yaml")
    parser.add_argument("--rounds", type=int, default=3, help="passes over the queries (default: 3)")
    parser.add_argument("--seed", type=int, default=1, help="for the stations and the zones (default: 1)")
    parser.add_argument("--only", action="append", default=[], metavar="FEATURE", help="a row; may be repeated")
    options = parser.parse_args()
    rclpy.init()
    for source in options.maps:
        with tempfile.TemporaryDirectory(prefix="gridway-") as folder:
            site = Site(source, Path(folder), options.seed)
            figures = measure(site, options.rounds, options.only)
        title = f"{source.parent.name}/{source.stem}, {site.mask.shape[1]} x {site.mask.shape[0]}"
        print(f"\n| {title} | {' | '.join(INTERFACES)} |\n|{'---|' * (len(INTERFACES) + 1)}")
        for feature, row in figures.items():
            shown = {name: np.format_float_positional(ms, 3, fractional=False, trim="-") for name, ms in row.items()}
            print(f"| {feature} | {' | '.join(shown.get(name, '') for name in INTERFACES)} |", flush=True)


if __name__ == "__main__":
    main()
