"""The benchmark of `DriftDetector`'s schemes at their defaults, in each way of feeding them."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import pandas as pd

import cdd_jax
from cdd_experiments.experiment import Cell, Section
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark import fresh
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.ratios import ratio
from cdd_experiments.studies.benchmark.timing import Row, seconds

_SCHEMES = "default", "conditional"
_FEEDS = {"update": "`update`", "scan": "`scan`", "step": "`step` in `lax.scan`"}
_FIRST_ROW = "first row"


def measure(config: Config, cell: Cell) -> list[Row]:
    rng = cell.rng()
    x = rng.normal(size=(cell["rows"], cell["p"]))
    y = x.sum(axis=1) + rng.normal(size=len(x))
    calls = {(scheme, feed): _call(scheme, feed, x, y) for scheme in _SCHEMES for feed in _FEEDS}
    for (_, feed), call in calls.items():
        if feed != "update":
            seconds(call)
    rows: list[Row] = []
    for repeat in range(config.streams):
        for (scheme, feed), call in calls.items():
            rows.append(
                {"method": scheme, "feed": feed, "repeat": repeat, "seconds": seconds(call)}
            )
        for scheme in _SCHEMES:
            (first,) = fresh.timings(scheme, [functools.partial(_updates, scheme, x[:1], y[:1])])
            rows.append(first | {"feed": _FIRST_ROW, "repeat": repeat})
    return rows


def _detector(scheme: str) -> cdd_jax.DriftDetector:
    return cdd_jax.DriftDetector(jax.random.key(0), conditional=scheme == "conditional")


def _updates(scheme: str, x: np.ndarray, y: np.ndarray) -> None:
    detector = _detector(scheme)
    for row in zip(x, y, strict=True):
        detector.update(*row)


def _call(scheme: str, feed: str, x: np.ndarray, y: np.ndarray) -> Callable[[], Any]:
    if feed == "update":
        return functools.partial(_updates, scheme, x, y)
    if feed == "scan":
        return lambda: _detector(scheme).scan(x, y)
    steps = jax.jit(functools.partial(jax.lax.scan, cdd_jax.DriftDetector.step))
    return functools.partial(steps, _detector(scheme).init(x.shape[1]), (x, y))


def report(config: Config, rows: pd.DataFrame) -> Section:
    lines = []
    for (p, feed), own in rows[rows["feed"] != _FIRST_ROW].groupby(["p", "feed"], sort=False):
        times = own.pivot_table("seconds", "repeat", "method")
        rates = (f"{config.streaming_rows / times[name].median():,.0f}" for name in _SCHEMES)
        lead = ratio(times["default"], times["conditional"], paired=True)
        lines.append([f"{p:.0f}", _FEEDS[str(feed)], *rates, lead])
    firsts = rows[rows["feed"] == _FIRST_ROW].groupby("method")["seconds"].median()
    table = markdown_table(["p", "Fed by", "Default", "Conditional", "Ratio"], lines)
    text = (
        "### The drift detector at its defaults\n\nThe entries are rows read in a second, after "
        f"any compiling, on a stationary stream of {config.streaming_rows:,} rows. They are "
        f"medians of {config.streams} repeats, in which all entries take turns. In a new process, "
        f"making a detector and giving `update` its first row takes {duration(firsts['default'])}, "
        f"or {duration(firsts['conditional'])} with `conditional=True`.\n\n{table}"
    )
    return Section([], text)
