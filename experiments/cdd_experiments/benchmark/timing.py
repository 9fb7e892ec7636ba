"""Clocks and memory gauges."""

import sys
import time
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

Row = dict[str, Any]


def seconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    jax.block_until_ready(call())
    return time.perf_counter() - start


def timings(method: str, call: Callable[[], Any], repeats: int, calls: int = 1) -> list[Row]:
    """Returns a row for each call after the first, whose extra time counts as compilation."""
    first, *later = (seconds(call) for _ in range(1 + repeats))
    shared = {
        "method": method,
        "compile_seconds": max(first - float(np.median(later)), 0),
        "peak_bytes": _peak_bytes(),
    }
    return [{**shared, "repeat": i, "seconds": calls * value} for i, value in enumerate(later)]


def _peak_bytes() -> int:
    import resource  # Windows lacks it, and only the benchmark needs it.

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak
