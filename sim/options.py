"""The options of scripts/sim. Run as a program, it prints the folder of the robot that they choose."""

import argparse
import math
from pathlib import Path

SIM = Path(__file__).absolute().parent
DESCRIPTION = (
    "Sends a simulated robot to a goal, drops a crate on its route, and judges the drive by Gazebo's true poses."
)
# The cart's is in an office, facing its one narrow door. The car's is in a bay of the store, facing out.
GOALS = {"round": (22.0, 13.0, 0.0), "cart": (7.7, 11.0, -math.pi / 2), "car": (22.78, 0.55, math.pi / 2)}


def pose(text: str) -> tuple[float, ...]:
    numbers = tuple(map(float, text.split(",")))
    if len(numbers) not in (2, 3) or not all(map(math.isfinite, numbers)):
        raise ValueError(text)
    return (*numbers, 0.0)[:3]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/sim", description=DESCRIPTION)
    parser.add_argument("--robot", choices=GOALS, default="round", help="(default: round)")
    parser.add_argument(
        "--goal", type=pose, metavar="X,Y[,YAW]", help="in metres and radians (default: the robot's own)"
    )
    parser.add_argument("--no-crate", dest="crate", action="store_false", help="leave the route clear")
    parser.add_argument("--speed", type=int, default=4, choices=range(1, 11), metavar="N", help="times real time")
    parser.add_argument(
        "--image", type=Path, default=SIM.parent / "target/sim.png", metavar="FILE.png", help="of the drive"
    )
    options = parser.parse_args()
    options.is_own_goal = options.goal is None
    options.goal = options.goal or GOALS[options.robot]
    options.folder = SIM / "robots" / options.robot
    return options


if __name__ == "__main__":
    print(parse().folder)
