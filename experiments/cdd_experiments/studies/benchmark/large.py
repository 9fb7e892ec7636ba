"""The benchmark of direct calls on long tables, beside one fit of boosted trees."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

from cdd_experiments.datasets.shifts import INPUTS, LAWS
from cdd_experiments.experiment import Cell, Section
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark import fresh, turns
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.fresh import BOOSTING
from cdd_experiments.studies.benchmark.subjects import Samples, direct_call, title
from cdd_experiments.studies.benchmark.timing import Row


def measure(config: Config, cell: Cell) -> list[Row]:
    """Each call has a process to itself, so that the peak memory is its own."""
    (table,) = (t for t in config.large if (t.rows, t.columns) == (cell["rows"], cell["p"]))
    rng = cell.rng()
    x1, x2 = (INPUTS[inputs](rng, cell["rows"], cell["p"]) for inputs in ("unchanged", "shifted"))
    samples = x1, LAWS["quadratic"](rng, x1), x2, LAWS["quadratic"](rng, x2)
    data_bytes = sum(array.nbytes for array in samples)
    return [
        row | {"turn": turn, "data_bytes": data_bytes}
        for turn, method in turns.shuffled([*table.functions, BOOSTING], table.turns)
        for row in fresh.timings(method, [_call(method, cell, samples)])
    ]


def _call(method: str, cell: Cell, samples: Samples) -> Callable[[], Any]:
    if method != BOOSTING:
        return direct_call(method, cell, samples)
    x1, y1, x2, y2 = samples
    trees = HistGradientBoostingRegressor(random_state=cell.seed)
    return functools.partial(trees.fit, np.vstack([x1, x2]), np.concatenate([y1, y2]))


def report(config: Config, rows: pd.DataFrame) -> Section:
    lines = []
    for (size, p), table in rows.groupby(["rows", "p"], sort=False):
        trees, data = table[table["method"] == BOOSTING], table["data_bytes"].iloc[0]
        for method, own in table.groupby("method", sort=False):
            time, peak, ours = own["seconds"].median(), own["peak_bytes"].max(), method != BOOSTING
            lines.append(
                [
                    f"{2 * size:,} by {p}, {_gigabytes(data)}",
                    title(method, config.bins) if ours else "One fit of boosted trees",
                    len(own),
                    duration(time),
                    turns.ratio_of(own, trees) if ours and len(own) > 1 else "",
                    f"{own['compilations'].max():.0f}" if ours else "",
                    _gigabytes(own["loaded_bytes"].max()),
                    _gigabytes(peak),
                    f"{peak / data:,.1f}",
                ]
            )
    header = ["Rows in all, columns and size of the data", "Call", "Turns", "Time"]
    header += ["Over the trees' time", "Programs compiled", "Memory before the call"]
    text = (
        "### Long tables\n\nEach function is called directly, once, in a new process on the CPU, "
        "so its time includes any compilation. It takes turns with one fit of scikit-learn's "
        "`HistGradientBoostingRegressor`, at its defaults, to the rows of both samples. That fit "
        "tests nothing, and shows what modelling such a table usually costs. The data are float64 "
        "NumPy arrays in two equal samples: y is the sum of the squares of x plus noise, and the "
        f"second sample's x is shifted. The tests draw {config.permutations} permutations. A time "
        "is the median of the turns, and one turn gives no ratio. The memory is the most that any "
        "turn's whole process held, with Python, its packages and the data."
        f"\n\n{markdown_table([*header, 'Peak memory', 'Peak over the data'], lines)}"
    )
    return Section([], text)


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:.2f} GB"
