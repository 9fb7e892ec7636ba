"""The two ways to call one of our functions, directly and under `jax.jit`, side by side."""

import functools
from collections.abc import Callable
from typing import Any

import pandas as pd

from cdd_experiments.experiment import Cell, Stored
from cdd_experiments.methods import OURS, VARIANTS
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.ratios import ratio
from cdd_experiments.studies.benchmark.subjects import DEFAULT, Samples, prepared
from cdd_experiments.studies.benchmark.timing import Row, compiled, seconds

# One way's threads stay busy for a moment after its call, and slow the other way's next call.
# With several calls in a turn, the median passes over that one.
_CALLS_PER_TURN = 5
_HOW_CALLED = {
    "jitted": "A call marked jitted goes through `jax.jit`, and is compiled before it is timed.",
    "direct": "A call marked direct is made without `jax.jit`, and includes the input checks.",
    "compiled": (
        "A call marked compiled is a direct call, input checks included, of a version of the "
        "library that compiled every call. Its compilation is the extra time of the first call."
    ),
}


def subjects(config: Config) -> dict[str, str]:
    """Returns the functions that are timed both ways, by the method that their rows name."""
    return {DEFAULT if name == "permutation_test" else name: name for name in config.subjects}


def measure(
    config: Config, cell: Cell, method: str, samples: Samples
) -> tuple[list[Row], Callable[..., Any]]:
    """Times a method under `jax.jit`, and directly if it is a subject; also returns its program."""
    function, arguments = prepared(method, cell, samples)
    program, compiling = compiled(function, *arguments)
    calls = {"jitted": functools.partial(program, *arguments)}
    if method in subjects(config):
        calls["direct"] = functools.partial(function, *arguments)
    for call in calls.values():
        seconds(call)
    rows = [
        {"method": method, "way": way, "repeat": repeat, "seconds": seconds(call)}
        | ({"compile_seconds": compiling} if way == "jitted" else {})
        for start in range(0, config.repeats, _CALLS_PER_TURN)
        for way, call in calls.items()
        for repeat in range(config.repeats)[start : start + _CALLS_PER_TURN]
    ]
    return rows, program


def labelled_rows(stored: Stored) -> pd.DataFrame:
    """Returns a run's rows with a `way` in each, which is empty for the methods of others.

    A run that stored no ways dates from when the library compiled every direct call.
    """
    rows = stored.rows
    if "way" in rows:
        return rows.fillna({"way": ""})
    ours = rows["method"].isin([*VARIANTS, OURS])
    return rows.assign(way=ours.map({True: "compiled", False: ""}))


def explanation(rows: pd.DataFrame) -> str:
    """Defines the ways that these rows hold."""
    return " ".join(text for way, text in _HOW_CALLED.items() if way in set(rows["way"]))


def comparison(config: Config, rows: pd.DataFrame) -> str:
    """Returns the part of the report that sets each subject's direct call beside its jitted one."""
    if not config.subjects:
        return ""
    groups = rows.dropna(subset="seconds").groupby(["method", "p", "way"])

    def line(method: str, name: str, p: int) -> list[object]:
        direct, jitted = (groups.get_group((method, p, way)) for way in ("direct", "jitted"))
        return [
            f"`{name}`",
            p,
            duration(direct["seconds"].median()),
            duration(jitted["seconds"].median()),
            ratio(direct["seconds"], jitted["seconds"]),
            duration(jitted["compile_seconds"].iloc[0]),
        ]

    table = markdown_table(
        ["Function", "p", "Direct", "Jitted", "Direct over jitted", "Tracing and compiling"],
        (line(*subject, p) for subject in subjects(config).items() for p in config.dimensions),
    )
    return (
        f"### Direct and jitted calls\n\nEach function is called {config.repeats} times in each "
        f"way on the samples above, after one call that is not timed. The two ways take turns of "
        f"{_CALLS_PER_TURN} calls, and the times are medians. Tracing and compiling is timed once, "
        "with JAX's caches empty. `permutation_test` has its defaults, which give vN(C)."
        f"\n\n{table}"
    )
