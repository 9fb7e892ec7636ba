"""The benchmark of `DriftDetector` beside PERM."""

import functools
from typing import Any

import numpy as np
import pandas as pd

import cdd_jax
from cdd_experiments.baselines import perm
from cdd_experiments.experiment import Cell, Section
from cdd_experiments.methods import DETECTOR, TITLES, VARIANTS, however_often_it_alarms
from cdd_experiments.paper.table2.config import Windows
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.ratios import ratio
from cdd_experiments.studies.benchmark.timing import Row, seconds

_METHODS = ["perm", DETECTOR, *VARIANTS]
_NAMES = TITLES | {DETECTOR: "Default scheme"}
_SETTING = list(Windows.model_fields)
# The default scheme refuses less.
_LEAST_MEMORY = 50


def measure(config: Config, cell: Cell) -> list[Row]:
    """The methods take turns on each stream."""

    def timed(method: str, index: int, rows: int) -> Row:
        call = functools.partial(_scan, method, cell, index, *_stream(cell, index, rows))
        return {"method": method, "repeat": index, "seconds": seconds(call)}

    for method in _METHODS:
        # PERM has nothing to compile, and the detector compiles only for a long table.
        timed(method, 0, 2 * cell["window"] if method == "perm" else cell["rows"])
    return [timed(m, index, cell["rows"]) for index in range(config.streams) for m in _METHODS]


def _stream(cell: Cell, index: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
    rng = cell.rng(index)
    x = rng.normal(size=(rows, cell["p"]))
    return x, (x[:, :2].sum(axis=1) + rng.normal(size=rows) > 0).astype(int)


def _scan(method: str, cell: Cell, index: int, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    windows: dict[str, Any] = {name: cell[name] for name in _SETTING}
    if method == "perm":
        return perm.scan(cell.rng(index), x, y, **windows)
    if method == DETECTOR:
        del windows["permutations"]
        windows["memory"] = max(2 * windows.pop("window"), _LEAST_MEMORY)
    options = windows | VARIANTS.get(method, {})
    with however_often_it_alarms():
        return cdd_jax.DriftDetector(cell.key(index), target="categorical", **options).scan(x, y)


def report(config: Config, rows: pd.DataFrame) -> Section:
    settings = rows.groupby(_SETTING, sort=False)
    titles = [
        f"Window {window:g}, stride {stride:g}, {draws:g} permutations, level {stride / interval:g}"
        for (window, stride, draws, interval), _ in settings
    ]

    def entry(method: str, own: pd.DataFrame) -> str:
        times = own.pivot_table("seconds", "repeat", "method")
        rate = f"{config.stream_rows / times[method].mean():,.0f}"
        lead = ratio(times["perm"], times[method], summary=np.mean, paired=True)
        return rate if method == "perm" else f"{rate}; {lead}"

    table = markdown_table(
        ["Method", *titles],
        ([_NAMES[method], *(entry(method, own) for _, own in settings)] for method in _METHODS),
    )
    text = (
        "### Drift detection\n\nEach entry gives the rows read in a second, after compiling, and "
        f"then their ratio to PERM's. There are {config.streams} stationary streams of "
        f"{config.stream_rows:,} rows with {config.stream_dimension} columns and two classes, and "
        "the intervals resample the streams. PERM and the variants stop permuting once a check "
        "cannot alarm, so a stricter level makes both faster and the fixed cost of a check counts "
        "for more. The default scheme draws no permutations. It is given the same stride and "
        "level, and both windows as its memory; with its own memory and stride it is several "
        f"times slower.\n\n{table}"
    )
    return Section([], text)
