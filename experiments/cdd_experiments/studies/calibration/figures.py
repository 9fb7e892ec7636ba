"""False alarms in every null cell, and power against every change."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cdd_experiments.experiment import Stored
from cdd_experiments.reporting.presentation import PAGE
from cdd_experiments.studies.calibration.simulation import rates
from cdd_experiments.studies.calibration.tables import NAMES, TARGET_LEVEL


def plot(stored: Stored) -> dict[str, Figure]:
    table = rates(stored)
    return {
        "level": _level(table[table["null"]], stored.config.level),
        "power": _power(table[~table["null"]]),
    }


def _level(nulls: pd.DataFrame, level: float) -> Figure:
    shape = nulls["method"].nunique(), nulls["setting"].nunique()
    figure = Figure(figsize=(PAGE, 1.1 + 1.3 * shape[0]))
    panels = figure.subplots(*shape, sharex=True, sharey=True, squeeze=False)
    groups = nulls.groupby(["method", "setting"], sort=False)
    for axes, ((method, setting), cells) in zip(panels.flat, groups, strict=True):
        grid = cells.pivot_table("rate", "inputs", "law", sort=False)
        image = axes.imshow(grid, vmin=0, vmax=1, aspect="auto")
        for (row, column), rate in np.ndenumerate(grid):
            style = {"color": "black" if rate > 0.55 else "white", "fontsize": 6}
            weight = "bold" if rate > TARGET_LEVEL else "normal"
            axes.text(
                column, row, f"{100 * rate:.0f}", style, ha="center", va="center", weight=weight
            )
        axes.set(
            title=setting.replace(", ", "\n"),
            ylabel=f"{NAMES[method]}\n{cells['runs'].min():.0f} runs",
        )
        axes.set_xticks(range(grid.shape[1]), grid.columns, rotation=45, ha="right")
        axes.set_yticks(range(grid.shape[0]), grid.index)
        axes.label_outer()
    for axes in panels[1:].flat:
        axes.set_title("")
    label = f"False alarms at level {level:g} (numbers are percentages)"
    figure.colorbar(image, ax=panels, label=label, aspect=40)
    figure.supxlabel("p(y|x), the same in both samples")
    figure.supylabel("p(x) in the second sample")
    return figure


def _power(changes: pd.DataFrame) -> Figure:
    shape = changes["setting"].nunique(), changes["inputs"].nunique()
    figure = Figure(figsize=(PAGE, 1.2 + 1.5 * shape[0]))
    panels = figure.subplots(*shape, sharex=True, sharey=True, squeeze=False)
    groups = changes.groupby(["setting", "inputs"], sort=False)
    for axes, ((setting, inputs), cells) in zip(panels.flat, groups, strict=True):
        methods = cells.groupby("method", sort=False)
        for index, (method, entries) in enumerate(methods):
            places = np.arange(len(entries)) + 0.18 * (index - (len(methods) - 1) / 2)
            margins = (entries[["low", "high"]].T - entries["rate"]).abs()
            style = {"fmt": "os^D"[index], "markersize": 3, "linewidth": 0.7}
            axes.errorbar(places, entries["rate"], margins, label=NAMES[method], **style)
        axes.set_xticks(range(len(entries)), entries["law"], rotation=45, ha="right")
        axes.set(title=f"{setting}, x {inputs}", ylim=(-0.05, 1.05))
        for edge in np.arange(len(entries) - 1) + 0.5:
            axes.axvline(edge, color="0.9", linewidth=0.5)
    figure.supxlabel("Change in p(y|x)")
    figure.supylabel("Rejection rate, with its 95% interval")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure
