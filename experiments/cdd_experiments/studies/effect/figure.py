"""Each quantity's coverage, under each shift of x and on each real table."""

import numpy as np
from matplotlib.figure import Figure

from cdd_experiments.experiment import Stored
from cdd_experiments.reporting.presentation import COLOURS, COLUMN, PAGE, in_a_column
from cdd_experiments.studies.effect.summary import QUANTITIES, coverage, coverage_rows


def plot(stored: Stored) -> dict[str, Figure]:
    rows = coverage_rows(stored)
    table, names = coverage(rows, ["data"]), list(rows["data"].unique())
    is_real = table["data"].isin(rows.loc[rows["p"] == 0, "data"])
    quantities = [quantity for quantity in QUANTITIES if quantity in set(table["quantity"])]
    across = min(3, len(quantities)) if in_a_column() else len(quantities)
    down = -(-len(quantities) // across)
    height = 0.7 + down * (0.5 + 0.17 * len(names))
    figure = Figure(figsize=(COLUMN if in_a_column() else PAGE, height))
    panels = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
    for axes in panels[len(quantities) :]:
        axes.remove()
    for axes, quantity in zip(panels, quantities, strict=False):
        axes.tick_params(labelbottom=True)
        axes.axvline(stored.config.confidence, color="0.7", linewidth=0.8)
        for real, label in enumerate(["generated, by shift of x", "real table"]):
            part = table[(table["quantity"] == quantity) & (is_real == real)]
            margins = np.abs(part[["low", "high"]].to_numpy().T - part["rate"].to_numpy())
            places = [names.index(name) for name in part["data"]]
            style = {"fmt": "os"[real], "color": COLOURS[real], "markersize": 3, "linewidth": 0.8}
            axes.errorbar(part["rate"], places, xerr=margins, label=label, **style)
        axes.set_title(QUANTITIES[quantity])
        axes.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])
        axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}")
    panels[0].set_yticks(range(len(names)), names)
    panels[0].invert_yaxis()
    figure.supxlabel(
        f"Percentage of {stored.config.confidence:.0%} intervals that hold the true value, "
        "with its own 95% interval"
    )
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return {"coverage": figure}
