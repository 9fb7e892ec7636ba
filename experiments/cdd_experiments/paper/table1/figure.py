"""Table 1 as a picture for each reading: our power against the printed one, entry by entry."""

import pandas as pd
from matplotlib.figure import Figure

from cdd_experiments.experiment import Stored
from cdd_experiments.methods import TITLES
from cdd_experiments.paper.table1.simulation import Config
from cdd_experiments.paper.table1.tables import figure_names, power
from cdd_experiments.reporting.comparisons import add_legend
from cdd_experiments.reporting.presentation import COLUMN, PAGE, in_a_column


def plot(stored: Stored) -> dict[str, Figure]:
    config, rates = stored.config, power(stored)
    return {
        name: _under(config, reading, rates[rates["reading"] == reading])
        for reading, name in figure_names(config).items()
    }


def _under(config: Config, reading: str, rates: pd.DataFrame) -> Figure:
    dimensions, methods = rates["p"].nunique(), rates["method"].nunique()
    down, across = (methods, dimensions) if in_a_column() else (dimensions, methods)
    width = COLUMN * max(1, across / 2) if in_a_column() else PAGE * max(1, across / 5)
    figure = Figure(figsize=(width, 1 + 1.3 * down))
    grid = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False)
    panels = grid.T if in_a_column() else grid
    groups = rates.groupby(["p", "method"], sort=False)
    for axes, ((p, method), entries) in zip(panels.flat, groups, strict=True):
        pairs = entries["first"] + entries["second"]
        margins = (entries[["low", "high"]].T - entries["rate"]).abs()
        axes.axhline(config.level, color="grey", linewidth=0.6, label="level")
        axes.errorbar(pairs, entries["rate"], margins, fmt=".", label="ours, 95% interval")
        axes.plot(pairs, entries["paper"], "x", markersize=4, label="paper")
        title = f"{TITLES[method]}\np = {p}, {config.data[reading].titled(reading)}"
        axes.set(title=title, ylim=(-0.05, 1.05))
        axes.tick_params("x", labelsize=6.5, rotation=90)
    figure.supxlabel("Models of the two samples")
    figure.supylabel("Rejection rate")
    add_legend(figure)
    return figure
