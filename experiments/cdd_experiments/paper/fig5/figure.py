"""Fig. 5: a row for each family of distributions, and a column for each dimension."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas import DataFrame

from cdd_experiments.experiment import Stored
from cdd_experiments.paper.fig5.simulation import FAMILIES, FIRST, METHODS
from cdd_experiments.reporting.presentation import COLOURS, COLUMN, PAGE, in_a_column
from cdd_experiments.reporting.rates import rejection_rates

_PARAMETERS = {"gaussian": "Variance", "student": "Degrees of freedom"}
_LINES = {
    "vn_correntropy": (COLOURS[0], ".-"),
    "mmd": (COLOURS[1], ".-"),
    "vn_ladder": (COLOURS[0], "x--"),
    "mmd_several": (COLOURS[1], "x--"),
}


def plot(stored: Stored) -> dict[str, Figure]:
    config = stored.config
    rates = rejection_rates(stored.rows, ["family", "dimension", "second", "method"], config.level)
    families, dimensions = len(FAMILIES), len(config.dimensions)
    if in_a_column():
        figure = Figure(figsize=(COLUMN, 0.8 + 1.7 * dimensions))
        panels = figure.subplots(dimensions, families, sharey=True, squeeze=False).T
    else:
        figure = Figure(figsize=(PAGE, 4.4))
        panels = figure.subplots(families, dimensions, sharey=True, squeeze=False)
    groups = rates.sort_values("second").groupby(["family", "dimension"])
    for axes, ((family, dimension), points) in zip(panels.flat, groups, strict=True):
        _draw(axes, points)
        axes.axhline(config.level, color="grey", linewidth=0.6, label="level")
        axes.set(
            title=f"{FAMILIES[family]}\ndimension {dimension}",
            xlabel=f"{_PARAMETERS[family]},\nagainst {FIRST[family]:g}",
            ylim=(-0.03, 1.03),
        )
    figure.supylabel("Rejection rate, with 95% intervals")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return {"fig5": figure}


def _draw(axes: Axes, points: DataFrame) -> None:
    # The points are evenly spaced, since on a log scale a variance of 1.05 would hide the null's 1.
    for method, (colour, style) in _LINES.items():
        curve = points[points["method"] == method]
        steps = range(len(curve))
        axes.plot(steps, curve["rate"], style, color=colour, lw=1, ms=4, label=METHODS[method])
        axes.fill_between(steps, curve["low"], curve["high"], color=colour, alpha=0.12, lw=0)
    null = curve["second"] == curve["family"].map(FIRST)
    axes.set_xticks(steps, curve["second"].map("{:g}".format).mask(null, "null"), rotation=90)
