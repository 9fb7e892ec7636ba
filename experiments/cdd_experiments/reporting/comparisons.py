"""Tables and plots that set the rates of several methods side by side, with their intervals."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cdd_experiments.reporting.presentation import COLOURS, markdown_table
from cdd_experiments.reporting.rates import with_interval

_MARKERS = "os^DvPX"


def rate_table(rates: pd.DataFrame, labels: Mapping[str, str], across: str, digits: int = 2) -> str:
    """Lays out `shares` with a row for each value of `labels`, and a column for each of `across`.

    Args:
        labels: the headings of the columns of `rates` that name a row.
    """
    columns = list(rates[across].unique())
    entries: dict[tuple[str, ...], dict[str, str]] = {}
    for row in rates.itertuples():
        line = entries.setdefault(tuple(getattr(row, label) for label in labels), {})
        line[getattr(row, across)] = f"{with_interval(row, digits)} of {row.runs:,.0f}"
    return markdown_table(
        [*labels.values(), *columns],
        ([*name, *(line.get(column, "") for column in columns)] for name, line in entries.items()),
    )


def dot_plot(
    axes: Axes, rates: pd.DataFrame, down: str, across: str, series: Sequence[str]
) -> None:
    """Draws `shares` with a band for each value of `down`, and in it a dot for each of `across`.

    Args:
        series: all the values of `across`, so that each looks the same in every panel.
    """
    bands = list(rates[down].unique())
    drawn = [name for name in series if name in set(rates[across])]
    for place, name in enumerate(drawn):
        part, look = rates[rates[across] == name], series.index(name)
        heights = part[down].map(bands.index) + 0.8 * ((place + 0.5) / len(drawn) - 0.5)
        margins = np.abs(part[["low", "high"]].to_numpy().T - part["rate"].to_numpy())
        # A user's own methods may outnumber the markers, and then pair them with other colours.
        lap, look = divmod(look, len(_MARKERS))
        colour = COLOURS[(look + lap) % len(COLOURS)]
        style = {"fmt": _MARKERS[look], "color": colour, "markersize": 2.5, "linewidth": 0.6}
        axes.errorbar(part["rate"], heights, xerr=margins, label=name, **style)  # type: ignore[arg-type]
    axes.set_yticks(range(len(bands)), bands)
    axes.set(xlim=(-0.04, 1.04), ylim=(len(bands) - 0.5, -0.5))
    for edge in np.arange(len(bands) - 1) + 0.5:
        axes.axhline(edge, color="0.9", linewidth=0.5)


def mark(axes: Axes, rate: float) -> None:
    """Draws a line at the rate that a method promises."""
    axes.axvline(rate, color="0.6", linewidth=0.8, zorder=0)


def mark_level(axes: Axes, level: float) -> None:
    """Marks a test's level, on a square-root scale that leaves room to see the rates near it."""
    mark(axes, level)
    axes.set_xscale(
        "function", functions=(lambda r: np.sign(r) * abs(r) ** 0.5, lambda r: r * abs(r))
    )
    axes.set_xticks([0, level, 0.25, 1], ["0", f"{level:g}", "0.25", "1"])
    axes.set_xlim(-0.002, 1.08)


def add_legend(figure: Figure) -> None:
    """Adds one legend for the series of all the panels."""
    handles: dict[str, Artist] = {}
    for axes in figure.axes:
        lines, names = axes.get_legend_handles_labels()
        handles.update(zip(names, lines, strict=True))
    figure.legend(list(handles.values()), list(handles), loc="outside upper center", ncols=6)
