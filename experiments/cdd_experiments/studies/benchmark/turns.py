"""Timing several calls in turns, so that a slow spell of the machine falls on all alike."""

import random
import statistics
from collections.abc import Callable, Collection, Iterator
from typing import Any, TypeVar

import pandas as pd

from cdd_experiments.studies.benchmark.probe import wait_until_idle
from cdd_experiments.studies.benchmark.ratios import Ratio, ratio
from cdd_experiments.studies.benchmark.timing import seconds

Entry = TypeVar("Entry")

# A call this long gains nothing that shows from warm caches.
_LONG_SECONDS = 0.5
# Even a warm call sometimes gets new pages from the allocator, and a median passes over that one.
_SHORT_CALLS = 3
EXPLANATION = (
    "Each turn waits until the process is idle, so that no call pays for the one before it. A "
    f"call of under {_LONG_SECONDS} s is then repeated {_SHORT_CALLS} times, and the median of "
    "those repeats counts."
)


def shuffled(entries: Collection[Entry], turns: int) -> Iterator[tuple[int, Entry]]:
    """Yields each entry once in each turn. In one fixed order, any carry-over would be a bias."""
    for turn in range(turns):
        for entry in random.Random(turn).sample(list(entries), len(entries)) if turn else entries:
            yield turn, entry


def seconds_in_turn(call: Callable[[], Any]) -> float:
    """Returns the time that a call would take in a loop of its own, whatever ran before it."""
    wait_until_idle()
    if (first := seconds(call)) > _LONG_SECONDS:
        return first
    return statistics.median(seconds(call) for _ in range(_SHORT_CALLS))


def were_taken(rows: pd.DataFrame) -> bool:
    """Returns whether these rows were timed in turns. Those of older runs were not."""
    return "turn" in rows and bool(rows["turn"].notna().all())


def ratio_of(above: pd.DataFrame, below: pd.DataFrame, column: str = "seconds") -> Ratio:
    """Returns the ratio of two methods' median times. Its interval resamples whole turns."""
    if paired := were_taken(above) and were_taken(below):
        above, below = above.sort_values("turn"), below.sort_values("turn")
    return ratio(above[column], below[column], paired=paired)
