"""Fig. 1: a row for each case, as in the paper, and a column for each reading and dimension."""

import itertools

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas import DataFrame, Series

from cdd_experiments.experiment import Stored
from cdd_experiments.methods import TITLES
from cdd_experiments.paper.fig1.claims import power, reading_title
from cdd_experiments.paper.fig1.simulation import CASES, CURVE
from cdd_experiments.reporting.presentation import COLOURS, COLUMN, PAGE, in_a_column


def plot(stored: Stored) -> dict[str, Figure]:
    config = stored.config
    single, ladder = power(stored)
    curves, ladders = single.sort_values("ratio").groupby(CURVE), ladder.set_index(CURVE)
    columns = list(itertools.product(config.readings, config.dimensions))
    across = len(config.dimensions) if in_a_column() else len(columns)
    down = len(CASES) * len(columns) // across
    figure = Figure(figsize=(COLUMN, 1.4 + 1.3 * down) if in_a_column() else (PAGE, 4.4))
    panels = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False)
    grid = itertools.product(CASES.items(), columns)
    for axes, ((case, (first, second)), (reading, p)) in zip(panels.flat, grid, strict=True):
        for method, colour in zip(config.methods, COLOURS, strict=False):
            curve = reading, p, case, method
            _draw(axes, curves.get_group(curve), ladders.loc[curve], TITLES[method], colour)
        axes.axhline(config.level, color="grey", linewidth=0.6, label="level")
        title = f"({first}) against ({second}), p = {p}\n{reading_title(stored, reading)}"
        axes.set(title=title, xscale="log", ylim=(-0.03, 1.03))
        axes.set_xticks(config.ratios, [f"{ratio:g}" for ratio in config.ratios], rotation=90)
        axes.minorticks_off()
    figure.supxlabel("Kernel width / Silverman's width")
    figure.supylabel("Power, with 95% intervals")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return {"fig1": figure}


def _draw(axes: Axes, curve: DataFrame, ladder: Series, name: str, colour: str) -> None:
    axes.plot(curve["ratio"], curve["rate"], ".-", color=colour, label=f"{name}, one width")
    axes.fill_between(curve["ratio"], curve["low"], curve["high"], color=colour, alpha=0.15, lw=0)
    axes.axhline(ladder["rate"], color=colour, linestyle="--", lw=1, label=f"{name}, ladder (ours)")
