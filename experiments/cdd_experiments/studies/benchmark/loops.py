"""The sequential steps of each test's program, counted from its jaxpr without running it."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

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


def measure(config: Config, cell: Cell) -> list[Row]:
    assert config.loops
    array = functools.partial(jax.ShapeDtypeStruct, dtype=jax.dtypes.canonicalize_dtype(float))
    rows = []
    for size in config.loops.rows:
        shapes: Any = (array((size, cell["p"])), array((size,))) * 2
        function, arguments = prepared(cell["method"], cell, shapes)
        rows.append({"rows": size, **count(function, *arguments)._asdict()})
    return rows


def report(config: Config, rows: pd.DataFrame) -> Section:
    assert config.loops

    def line(method: str, own: pd.DataFrame) -> list[str]:
        entries = (f"{row.steps:,.0f} ({row.while_loops:.0f})" for row in own.itertuples())
        return [title(method, config.bins), *entries]

    table = markdown_table(
        ["Function", *(f"{size:,} + {size:,} rows" for size in config.loops.rows)],
        (line(method, own) for method, own in rows.groupby("method", sort=False)),
    )
    text = (
        "### Sequential steps\n\nAn accelerator must launch the trips of a loop one after another, "
        "however little each of them does. This table counts those trips in each function's "
        f"jaxpr, at p = {config.loops.columns} and {config.permutations} permutations, without "
        "running it. Nested loops multiply, and a branch counts as its longer side. A loop whose "
        "number of trips depends on the data counts as one trip, so the true count can be many "
        "times higher; the brackets hold the number of such loops. The programs are those for "
        "the device of this run, and the counts are not times."
        f"\n\n{table}"
    )
    return Section([], text)
