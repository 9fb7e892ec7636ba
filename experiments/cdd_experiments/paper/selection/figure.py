"""Accuracy against the number of columns: the paper's methods, and beside them ours."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cdd_experiments.datasets.classification import TITLES
from cdd_experiments.experiment import Stored
from cdd_experiments.methods import VARIANTS
from cdd_experiments.paper.selection import published
from cdd_experiments.paper.selection.config import (
    KL,
    RANDOM,
    SELECTOR,
    TUNED_INFORMATION,
    TUNED_SELECTOR,
    title,
)
from cdd_experiments.paper.selection.ranks import average_ranks, curves
from cdd_experiments.reporting.presentation import COLOURS, COLUMN, PAGE, in_a_column

_STYLES: dict[str, dict[str, Any]] = {
    **{name: {"color": colour} for name, colour in zip(VARIANTS, COLOURS, strict=False)},
    "MIFS": {"color": COLOURS[4], "linestyle": "--"},
    "FOU": {"color": COLOURS[5], "linestyle": "--"},
    "MIM": {"color": "black", "linestyle": "--"},
    KL: {"color": "grey", "linestyle": "-."},
    RANDOM: {"color": "grey", "linestyle": ":"},
    SELECTOR: {"color": "black", "linewidth": 2},
    TUNED_SELECTOR: {"color": "indigo", "marker": "D", "markersize": 3},
    TUNED_INFORMATION: {"color": COLOURS[5], "marker": "s", "markersize": 3},
}
_OTHER = {"color": COLOURS[4], "linestyle": "-."}


def accuracy_figure(stored: Stored) -> Figure:
    config = stored.config
    readings = published.readings(config)
    # The right panel has the last reading, and the methods that the paper lacks.
    others = [m for m in config.methods if m.partition("/")[2] not in readings[:-1]]
    shape = len(config.data), 1 + bool(readings)
    if in_a_column():
        figure = Figure(figsize=(1.2 * COLUMN, 2.2 * math.prod(shape)))
        panels = figure.subplots(math.prod(shape), squeeze=False).reshape(shape)
    else:
        figure = Figure(figsize=(PAGE, 3.9 * len(config.data)))
        panels = figure.subplots(*shape, sharey="row", squeeze=False)
    for data, row in zip(config.data, panels, strict=True):
        table = curves(stored.rows, data)
        heading = "{}, {:,} rows and {:,} columns".format(
            TITLES[data], *stored.arrays[f"{data} shape"]
        )
        if readings:
            in_paper = table[list(published.methods(config, readings[0]))]
            _draw(row[0], in_paper, average_ranks(in_paper), f"{heading}\nthe paper's methods")
        shown = [m for m in others if not readings or m not in [*published.CRITERIA, KL]]
        _draw(
            row[-1],
            table[shown],
            average_ranks(table),
            f"{heading}\nranks among all {table.shape[1]} methods",
        )
    return figure


def _draw(axes: Axes, table: pd.DataFrame, ranks: pd.Series, heading: str) -> None:
    for method in ranks[table.columns].sort_values(kind="stable").index:
        style = {"linewidth": 1, **_STYLES.get(method.partition("/")[0], _OTHER)}
        axes.plot(table[method], label=f"{title(method)} ({ranks[method]:.1f})", **style)
    if table.index.max() > 20:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
    axes.set(title=heading, xlabel="Columns chosen", ylabel="Accuracy (%)")
    if in_a_column():
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize="small")
    else:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2, fontsize="x-small")
