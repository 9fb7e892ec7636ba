"""The figure that sets the jobs of a sweep side by side."""

import math
import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cdd_experiments.compare.labels import label
from cdd_experiments.reporting.presentation import COLOURS, PAGE
from cdd_experiments.runner.sweeps.folder import Entry

# Beyond these, a figure is too crowded to read. The tables hold the rest.
_MOST = {"job": 24, "panel": 18, "series": 28}
# About this many letters fit across the page.
_LETTERS = 104
_MARKERS = "os^D"
_LOOKS: list[dict[str, Any]] = [
    {"color": colour, "marker": _MARKERS[(shift + index) % len(_MARKERS)], "ms": 3, "lw": 0.8}
    for shift in range(len(_MARKERS))
    for index, colour in enumerate(COLOURS)
]


def drawable(summary: pd.DataFrame) -> pd.DataFrame:
    """Returns the rows of the summary that the figure has room for, each with its `panel`."""
    summary = summary.assign(panel=summary["measure"] + "\n" + summary["group"])
    for column, most in _MOST.items():
        summary = summary[summary[column].isin(summary[column].unique()[:most])]
    return summary


def plot(summary: pd.DataFrame, runs: list[Entry]) -> Figure:
    """Draws curves if the jobs differ in one quantity, and otherwise a band for each job."""
    summary = drawable(summary)
    runs = [run for run in runs if run.number in set(summary["job"])]
    keys = [key for key in runs[0].values if len({run.values[key] for run in runs}) > 1]
    series, places = list(summary["series"].unique()), _quantity(runs, keys)
    panels = summary.groupby("panel", sort=False)

    # Where it fits, each measure fills whole rows of panels.
    in_first = summary.groupby("measure", sort=False)["panel"].nunique().iloc[0]
    across = next((n for n in (3, 4, 2) if in_first % n == 0), min(len(panels), 3))
    down = math.ceil(len(panels) / across)
    height = 1.9 if places else 0.65 + len(runs) * (0.12 + 0.05 * panels["series"].nunique().max())
    columns = int(np.clip(_LETTERS // (max(map(len, series)) + 8), 1, 5))
    figure = Figure(figsize=(PAGE, 0.7 + down * height + 0.17 * math.ceil(len(series) / columns)))
    grid = figure.subplots(down, across, squeeze=False, sharey=not places).ravel()

    handles: dict[str, Any] = {}
    for axes, (title, points) in zip(grid, panels, strict=False):
        axes.set_title(_wrapped(title.removesuffix("\nall"), _LETTERS // across))
        if places:
            handles |= _curves(axes, points, series, places)
        else:
            handles |= _bands(axes, points, series, runs, keys)
        if limits := _limits(summary, points):
            (axes.set_ylim if places else axes.set_xlim)(limits)
    for axes in grid[len(panels) :]:
        axes.remove()

    named, mean = ", ".join(keys) or "its number", "Mean, with its 95% interval"
    caption = _wrapped(
        f"Along the axis: {named}" if places else f"{mean}. Beside each job: {named}"
    )
    if places:
        figure.supylabel(mean)
    if series == ["all"]:
        figure.supxlabel(caption)
    else:
        names = [label(name, f"series {series.index(name) + 1}", 60) for name in handles]
        place: dict[str, Any] = {"loc": "outside lower center", "ncols": columns}
        figure.legend(list(handles.values()), names, title=caption, **place)
    return figure


def _curves(
    axes: Axes, points: pd.DataFrame, series: list[str], places: dict[int, float]
) -> dict[str, Any]:
    handles = {}
    for name, own in points.groupby("series", sort=False):
        own = own.assign(place=own["job"].map(places)).sort_values("place")
        look = _LOOKS[series.index(name)]
        handles[name] = axes.errorbar(own["place"], own["mean"], _margins(own), **look)
    values = sorted(places.values())
    if values[0] > 0 and values[-1] >= 8 * values[0]:
        axes.set_xscale("log")
    ticks = values[:: math.ceil(len(values) / 6)]
    axes.set_xticks(ticks, [f"{value:g}" for value in ticks])
    axes.minorticks_off()
    return handles


def _bands(
    axes: Axes, points: pd.DataFrame, series: list[str], runs: list[Entry], keys: list[str]
) -> dict[str, Any]:
    handles, drawn = {}, points.groupby("series", sort=False)
    bands = {run.number: band for band, run in enumerate(runs)}
    for turn, (name, own) in enumerate(drawn):
        heights = own["job"].map(bands) + 0.8 * ((turn + 0.5) / len(drawn) - 0.5)
        look = _LOOKS[series.index(name)]
        handles[name] = axes.errorbar(own["mean"], heights, xerr=_margins(own), ls="", **look)
    values = {run.number: ", ".join(run.values[key] for key in keys) for run in runs}
    names = [f"job {number}: {label(text, '…', 36)}" for number, text in values.items()]
    axes.set_yticks(range(len(runs)), names)
    axes.set_ylim(len(runs) - 0.5, -0.5)
    axes.locator_params("x", nbins=4)
    for edge in np.arange(len(runs) - 1) + 0.5:
        axes.axhline(edge, color="0.9", linewidth=0.5)
    return handles


def _limits(summary: pd.DataFrame, points: pd.DataFrame) -> tuple[float, float] | None:
    """Gives a measure's panels one scale, unless that would flatten this panel's points."""
    same = summary[summary["measure"] == points["measure"].iloc[0]]
    (low, high), (own_low, own_high) = (
        (np.nanmin(ends), np.nanmax(ends))
        for ends in (part[["mean", "low", "high"]].to_numpy(float) for part in (same, points))
    )
    margin = (high - low) / 20
    return (low - margin, high + margin) if own_high - own_low > margin / 4 else None


def _wrapped(text: str, width: int = _LETTERS) -> str:
    lines = [line for part in text.split("\n") for line in textwrap.wrap(part, width)]
    return "\n".join(label(line, "…", width) for line in lines)


def _quantity(runs: list[Entry], keys: list[str]) -> dict[int, float]:
    """Returns each job's value of the only swept key, if that is a quantity."""
    if len(keys) != 1 or keys == ["seed"]:
        return {}
    values = pd.to_numeric([run.values[keys[0]] for run in runs], errors="coerce")
    numbers = [run.number for run in runs]
    return dict(zip(numbers, values, strict=True)) if np.isfinite(values).all() else {}


def _margins(points: pd.DataFrame) -> np.ndarray:
    """One replicate has no interval."""
    return np.nan_to_num(
        np.abs(points[["low", "high"]].to_numpy().T - points[["mean"]].to_numpy().T)
    )
