"""What the interfaces' parts share."""

import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from site_files import Query

T = TypeVar("T")


class Trial(NamedTuple):
    feature: str
    interface: str
    # Returns the milliseconds that one query took, once it has checked the answer.
    run: Callable[[Query], float]


def require(holds: object, answer: object) -> None:
    if not holds:
        raise RuntimeError(f"a wrong answer, so there is nothing to time: {str(answer)[:500]}")


def timed(work: Callable[[], T], is_right: Callable[[T], object] = bool) -> float:
    began = time.perf_counter()
    answer = work()
    took = time.perf_counter() - began
    require(is_right(answer), answer)
    return took * 1e3
