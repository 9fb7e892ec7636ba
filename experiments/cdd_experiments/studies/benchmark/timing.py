"""Clocks and memory gauges."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jax

from cdd_experiments.studies.benchmark.probe import COMPILED, host_bytes

Row = dict[str, Any]
# A first call this long is no slower than later ones, apart from its compilation.
_LONG_SECONDS = 8


class _Span(NamedTuple):
    start: float
    end: float
    event: str


def seconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    jax.block_until_ready(call())
    return time.perf_counter() - start


def compiled(function: Callable[..., Any], *arguments: Any) -> tuple[Callable[..., Any], float]:
    """Returns a function under `jax.jit`, and the seconds taken to trace and compile it."""
    # Otherwise the parts that it shares with an earlier function would be traced for free.
    jax.clear_caches()
    start = time.perf_counter()
    program = jax.jit(function).lower(*arguments).compile()
    return program, time.perf_counter() - start


def timing(method: str, call: Callable[[], Any]) -> Row:
    """Times a second call, or the first alone if that is long.

    The row also says how many programs the first call compiled, and how long that took.
    """
    with _compiler_spans() as spans:
        first = seconds(call)
    compiling = _covered(spans)
    return {
        "method": method,
        "seconds": first - compiling if first - compiling > _LONG_SECONDS else seconds(call),
        "peak_bytes": peak_bytes(),
        "compile_seconds": compiling,
        "compilations": sum(span.event == COMPILED for span in spans),
    }


def peak_bytes() -> int:
    """Returns the most memory that this process, or its accelerator, has held so far."""
    on_device = (jax.local_devices()[0].memory_stats() or {}).get("peak_bytes_in_use", 0)
    return max(host_bytes("VmHWM"), on_device)


@contextlib.contextmanager
def _compiler_spans() -> Iterator[list[_Span]]:
    """Yields a list that gains a span whenever JAX traces, lowers or compiles."""
    spans = []

    def listen(event: str, start_time: float, end_time: float, **kwargs: str | int) -> None:
        if event.startswith("/jax/core/compile/"):
            spans.append(_Span(start_time, end_time, event))

    jax.monitoring.register_event_time_span_listener(listen)
    try:
        yield spans
    finally:
        jax.monitoring.unregister_event_time_span_listener(listen)


def _covered(spans: list[_Span]) -> float:
    """Returns the length of the spans' union, since one trace may lie within another."""
    total, reached = 0.0, -math.inf
    for span in sorted(spans):
        total += max(span.end - max(span.start, reached), 0)
        reached = max(reached, span.end)
    return total
