"""The search behind `DivergenceSelector`'s defaults, on other data than that of Figs. 4 and 6."""

import pandas as pd
from matplotlib.figure import Figure

from cdd_experiments.datasets.classification import TITLES
from cdd_experiments.experiment import Section, Stored
from cdd_experiments.paper.selection.config import Config, title
from cdd_experiments.paper.selection.ranks import average_ranks, curves
from cdd_experiments.paper.selection.running import cells, run
from cdd_experiments.reporting.presentation import COLOURS, markdown_table

TITLE = "The search for the selector's defaults"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]


def plot(stored: Stored) -> dict[str, Figure]:
    ranks = _ranks(stored)
    figure = Figure(figsize=(5, 0.8 + 0.16 * len(ranks)))
    axes = figure.subplots()
    colours = [COLOURS[method in stored.config.criterion] for method in ranks.index]
    axes.barh([title(method) for method in ranks.index], ranks, color=colours)
    axes.set(xlabel="Average rank", ylim=(len(ranks), -1))
    return {"ranks": figure}


def _ranks(stored: Stored) -> pd.Series:
    tables = [curves(stored.rows, name) for name in stored.config.data]
    return average_ranks(pd.concat(tables)).sort_values(kind="stable")


def report(stored: Stored) -> Section:
    config = stored.config
    tables = {TITLES[name]: curves(stored.rows, name) for name in config.data}
    ranks = _ranks(stored)
    table = markdown_table(
        ["Method", "Average rank", *tables],
        (
            [title(method), f"{rank:.1f}", *(f"{t[method].mean():.1f}" for t in tables.values())]
            for method, rank in ranks.items()
        ),
    )
    criteria = ranks[ranks.index.isin(list(config.criterion))]
    groups = {"divergence": ranks.drop(criteria.index), "mutual information": criteria}
    best = " ".join(
        f"Of {len(own)} settings of the {name}, the best is {title(own.index[0])}, with an average "
        f"rank of {own.iloc[0]:.1f}."
        for name, own in groups.items()
        if len(own)
    )
    heading = (
        f"Accuracy in per cent, averaged over {config.folds} folds and {len(config.counts)} counts."
    )
    caption = "Each setting's average rank. Those of mutual information have a second colour."
    return Section(
        [],
        "[The full table](search.md) gives each setting's accuracy on each data set.",
        {"search.md": f"{heading}\n\n{table}\n"},
        finding=best,
        captions={"ranks": caption},
    )
