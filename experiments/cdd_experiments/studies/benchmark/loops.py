"""The sequential steps of each test's program, counted from its jaxpr without running it."""

import contextlib
import functools
import math
import types
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from unittest import mock

import jax
import pandas as pd
from jax.extend import core

from cdd_experiments.experiment import Cell, Section
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.subjects import prepared, title
from cdd_experiments.studies.benchmark.timing import Row


class Count(NamedTuple):
    """A program's sequential steps, and its `while` loops, each taken to make one trip."""

    steps: int
    while_loops: int


def count(function: Callable[..., Any], *arguments: Any) -> Count:
    """Counts the trips of a function's innermost loops. The arguments may be shapes alone."""
    return _count(jax.make_jaxpr(function)(*arguments).jaxpr)


def _count(jaxpr: core.Jaxpr) -> Count:
    steps = while_loops = 0
    for equation in jaxpr.eqns:
        kind, params = equation.primitive.name, equation.params
        inner = [_count(part) for part in core.jaxprs_in_params(params)]
        # Only one branch of a `cond` runs, so it is charged for its longest.
        within = (max if kind == "cond" else sum)([part.steps for part in inner])
        if kind == "scan":
            # An unrolled loop makes fewer trips, but runs every copy of the loops inside it.
            trips = math.ceil(params["length"] / (params["unroll"] or max(params["length"], 1)))
            within = max(trips, params["length"] * within)
        elif kind == "while":
            within = max(1, within)
        steps += within
        while_loops += (kind == "while") + sum(part.while_loops for part in inner)
    return Count(steps, while_loops)


@contextlib.contextmanager
def _tracing_for(gigabytes: int) -> Iterator[None]:
    """Shows the library a stand-in for an accelerator with this much memory, or at 0 for a CPU."""
    device = types.SimpleNamespace(
        platform="gpu" if gigabytes else "cpu",
        memory_stats=lambda: {"bytes_limit": gigabytes * 10**9},
    )
    # JAX would otherwise reuse what it traced for another device.
    jax.clear_caches()
    with jax.default_device(None), mock.patch("jax.local_devices", return_value=[device]):
        yield
    jax.clear_caches()


def measure(config: Config, cell: Cell) -> list[Row]:
    assert config.loops
    array = functools.partial(jax.ShapeDtypeStruct, dtype=jax.dtypes.canonicalize_dtype(float))
    rows: list[Row] = []
    for gigabytes in config.loops.gigabytes, 0:
        for size in config.loops.rows:
            shapes: Any = (array((size, cell["p"])), array((size,))) * 2
            function, arguments = prepared(cell["method"], cell, shapes)
            with _tracing_for(gigabytes):
                found = count(function, *arguments)
            rows.append({"rows": size, "gigabytes": gigabytes, **found._asdict()})
    return rows


def report(config: Config, rows: pd.DataFrame) -> Section:
    assert config.loops

    def line(gigabytes: float, method: str, own: pd.DataFrame) -> list[str]:
        entries = (f"{row.steps:,.0f} ({row.while_loops:.0f})" for row in own.itertuples())
        device = f"{gigabytes:.0f} GB accelerator" if gigabytes else "CPU"
        return [device, title(method, config.bins), *entries]

    table = markdown_table(
        ["Traced for", "Function", *(f"{size:,} + {size:,} rows" for size in config.loops.rows)],
        (line(size, method, own) for (size, method), own in rows.groupby(["gigabytes", "method"])),
    )
    text = (
        "### Sequential steps\n\nAn accelerator must launch the trips of a loop one after another, "
        "however little each of them does. This table counts those trips in each function's "
        f"jaxpr, at p = {config.loops.columns} and {config.permutations} permutations, without "
        "running it. Nested loops multiply, and a branch counts as its longer side. A loop whose "
        "number of trips depends on the data counts as one trip, so the true count can be many "
        "times higher; the brackets hold the number of such loops. A CPU takes the rows in blocks "
        "that suit its cache, and an accelerator in blocks that suit its memory. The accelerator "
        "here is a stand-in that only reports its memory, and the counts are not times."
        f"\n\n{table}"
    )
    return Section([], text)
