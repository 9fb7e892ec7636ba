"""The benchmark of `DriftDetector` beside PERM."""

import functools
from typing import Any

import numpy as np
import pandas as pd

import cdd_jax
from cdd_experiments.baselines import perm
from cdd_experiments.experiment import Cell, Section, target
from cdd_experiments.methods import DETECTOR, TITLES, VARIANTS
from cdd_experiments.paper.table2.config import Windows
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.timing import Row, seconds

_METHODS = ["perm", DETECTOR, *VARIANTS]
_NAMES = TITLES | {DETECTOR: "Default scheme"}
_JUDGED = {
    DETECTOR: ("the default drift scheme", "It draws no permutations."),
    "vn_correntropy": (
        "the paper's scheme with vN(C)",
        "Both draw as many permutations. The stricter the level, the sooner both stop, and the "
        "more the fixed cost of a check counts.",
    ),
}
_SETTING = list(Windows.model_fields)
_TARGET_LEAD = 50
# The default scheme refuses less.
_LEAST_MEMORY = 50


def measure(config: Config, cell: Cell) -> list[Row]:
    rows = []
    for method in _METHODS:
        scan = functools.partial(_scan, method, cell)
        scan(0, *_stream(cell, 0, 2 * cell["window"]))
        for index in range(config.streams):
            call = functools.partial(scan, index, *_stream(cell, index, cell["rows"]))
            rows.append({"method": method, "repeat": index, "seconds": seconds(call)})
    return rows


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
    return cdd_jax.DriftDetector(cell.key(index), target="categorical", **options).scan(x, y)


def report(config: Config, rows: pd.DataFrame) -> Section:
    times = rows.pivot_table("seconds", _SETTING, "method", sort=False)
    rates, leads = config.stream_rows / times, times.rdiv(times["perm"], axis=0)
    titles = [
        f"window {window:g}, stride {stride:g}, {draws:g} permutations, level {stride / interval:g}"
        for window, stride, draws, interval in times.index
    ]
    table = markdown_table(
        ["Method", *(title.capitalize() for title in titles)],
        (
            [_NAMES[method], *map("{:,.0f} ({:.0f})".format, rates[method], leads[method])]
            for method in _METHODS
        ),
    )
    claims = [
        target(
            f"{scheme} takes {_TARGET_LEAD} times PERM's rows per second, at {title}",
            f"{lead:.0f} times",
            lead >= _TARGET_LEAD,
            reason,
        )
        for method, (scheme, reason) in _JUDGED.items()
        for title, lead in zip(titles, leads[method], strict=True)
    ]
    text = (
        f"Rows per second, with the ratio to PERM's in parentheses, on {config.streams} "
        f"stationary streams of {config.stream_rows:,} rows with {config.stream_dimension} columns "
        "and two classes, after compiling. PERM and the variants stop permuting once a check "
        "cannot alarm. The default scheme is given the same stride and level, and both windows as "
        f"its memory; with its own memory and stride it is several times slower.\n\n{table}"
    )
    return Section(claims, text)
