"""Clocks and memory gauges."""

import re
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

Row = dict[str, Any]
TOGETHER = "Both were timed in one process."
_ENOUGH_SECONDS = 8


def seconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    jax.block_until_ready(call())
    return time.perf_counter() - start


def timings(method: str, call: Callable[[], Any], repeats: int, calls: int = 1) -> list[Row]:
    """Returns a row for each call after the first, whose extra time counts as compilation.

    A slow call is repeated less often.
    """
    first, later = seconds(call), [seconds(call)]
    while len(later) < repeats and sum(later) < _ENOUGH_SECONDS:
        later.append(seconds(call))
    return repeat_rows({"method": method, "peak_bytes": peak_bytes()}, first, later, calls)


def repeat_rows(shared: Row, first: float, later: Sequence[float], calls: int) -> list[Row]:
    shared = {**shared, "compile_seconds": max(first - float(np.median(later)), 0)}
    return [{**shared, "repeat": i, "seconds": calls * value} for i, value in enumerate(later)]


def peak_bytes() -> int:
    """Returns the most memory that this process, or its accelerator, has held so far."""
    on_device = (jax.local_devices()[0].memory_stats() or {}).get("peak_bytes_in_use", 0)
    return max(_host_peak(), on_device)


def _host_peak() -> int:
    if sys.platform == "linux":
        # There `getrusage` would count the peak of the process that started this one.
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    import resource  # Windows lacks it, and only the benchmark needs it.

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
