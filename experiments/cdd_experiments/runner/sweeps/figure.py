"""The figure that sets the jobs of a sweep side by side."""

import math
import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cdd_experiments.compare.labels import label
from cdd_experiments.reporting.presentation import COLOURS, COLUMN, PAGE, in_a_column
from cdd_experiments.runner.sweeps.folder import Entry

# Beyond these, a figure is too crowded to read. The tables hold the rest.
_MOST = {"job": 24, "panel": 18, "series": 28}
# About this many letters fit across the page.
_LETTERS = 104
_LONGEST = 60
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


def stand_ins(summary: pd.DataFrame) -> list[tuple[str, str]]:
    """Returns each series that the font cannot draw, with what the legend calls it."""
    names = _legend(list(drawable(summary)["series"].unique()))
    return [(name, shown) for name, shown in names.items() if not label(name, "", _LONGEST)]


def _legend(series: list[str]) -> dict[str, str]:
    return {name: label(name, f"series {n}", _LONGEST) for n, name in enumerate(series, 1)}


def plot(summary: pd.DataFrame, runs: list[Entry]) -> Figure:
    """Draws curves if the jobs differ in one quantity, and otherwise a band for each job."""
    summary = drawable(summary)
    runs = [run for run in runs if run.number in set(summary["job"])]
    keys = [key for key in runs[0].values if len({run.values[key] for run in runs}) > 1]
    series, places = list(summary["series"].unique()), _quantity(runs, keys)
    panels = summary.groupby("panel", sort=False)

    # Where it fits, each measure fills whole rows of panels.
    in_first = summary.groupby("measure", sort=False)["panel"].nunique().iloc[0]
    width, choices = (COLUMN, (2,)) if in_a_column() else (PAGE, (3, 4, 2))
    letters = int(_LETTERS * width / PAGE)
    across = next((n for n in choices if in_first % n == 0), min(len(panels), choices[0]))
    down = math.ceil(len(panels) / across)
    height = 1.9 if places else 0.65 + len(runs) * (0.12 + 0.05 * panels["series"].nunique().max())
    columns = int(np.clip(letters // (max(map(len, series)) + 8), 1, 5))
    figure = Figure(figsize=(width, 0.7 + down * height + 0.17 * math.ceil(len(series) / columns)))
    grid = figure.subplots(down, across, squeeze=False, sharey=not places).ravel()

    jobs = [] if places else _job_names(runs, keys, letters // 3)
    room = (letters - max(map(len, jobs), default=0)) // across
    handles: dict[str, Any] = {}
    for axes, (title, points) in zip(grid, panels, strict=False):
        axes.set_title(_wrapped(title.removesuffix("\nall"), room), size="medium")
        if places:
            handles |= _curves(axes, points, series, places)
            axes.set_xlabel(_wrapped(keys[0].removeprefix("experiment."), room))
        else:
            handles |= _bands(axes, points, series, runs, jobs)
        if limits := _limits(summary, points):
            (axes.set_ylim if places else axes.set_xlim)(limits)
    for axes in grid[len(panels) :]:
        axes.remove()

    mean = "Mean, with its 95% interval"
    caption = None if places else mean
    if places:
        figure.supylabel(mean)
    if series != ["all"]:
        names = list(map(_legend(series).__getitem__, handles))
        place: dict[str, Any] = {"loc": "outside lower center", "ncols": columns}
        figure.legend(list(handles.values()), names, title=caption, **place)
    elif caption:
        figure.supxlabel(caption)
    return figure


def _curves(
    axes: Axes, points: pd.DataFrame, series: list[str], places: dict[int, float]
) -> dict[str, Any]:
    values = sorted(places.values())
    if values[0] > 0 and values[-1] >= 8 * values[0]:
        axes.set_xscale("log")
    scale = axes.xaxis.get_transform()
    spread = np.ptp(scale.transform(np.array(values, float))) / 16
    handles, drawn = {}, points.groupby("series", sort=False)
    for turn, (name, own) in enumerate(drawn):
        own = own.assign(place=own["job"].map(places).astype(float)).sort_values("place")
        # The series stand a little apart, so that no interval hides another.
        along = scale.transform(own["place"].to_numpy()) + spread * _offset(turn, len(drawn))
        along, look = scale.inverted().transform(along), _LOOKS[series.index(name)]
        handles[name] = axes.errorbar(along, own["mean"], _margins(own), **look)
    ticks = values[:: math.ceil(len(values) / 6)]
    axes.set_xticks(ticks, [f"{value:g}" for value in ticks])
    axes.minorticks_off()
    return handles


def _bands(
    axes: Axes, points: pd.DataFrame, series: list[str], runs: list[Entry], names: list[str]
) -> dict[str, Any]:
    handles, drawn = {}, points.groupby("series", sort=False)
    bands = {run.number: band for band, run in enumerate(runs)}
    for turn, (name, own) in enumerate(drawn):
        heights = own["job"].map(bands) + 0.8 * _offset(turn, len(drawn))
        look = _LOOKS[series.index(name)]
        handles[name] = axes.errorbar(own["mean"], heights, xerr=_margins(own), ls="", **look)
    axes.set_yticks(range(len(runs)), names)
    axes.set_ylim(len(runs) - 0.5, -0.5)
    axes.locator_params("x", nbins=4)
    for edge in np.arange(len(runs) - 1) + 0.5:
        axes.axhline(edge, color="0.9", linewidth=0.5)
    return handles


def _job_names(runs: list[Entry], keys: list[str], letters: int) -> list[str]:
    """Names the jobs by their swept values, or by their numbers if those values do not fit."""
    names = [
        ", ".join(f"{key.removeprefix('experiment.')}={run.values[key]}" for key in keys)
        for run in runs
    ]
    if all(name and label(name, "", letters) == name for name in names):
        return names
    return [f"job {run.number}" for run in runs]


def _offset(turn: int, count: int) -> float:
    return (turn + 0.5) / count - 0.5


def _limits(summary: pd.DataFrame, points: pd.DataFrame) -> tuple[float, float] | None:
    """Gives a measure's panels one scale, unless that would flatten this panel's points."""
    same = summary[summary["measure"] == points["measure"].iloc[0]]
    (low, high), (own_low, own_high) = (
        (np.nanmin(ends), np.nanmax(ends))
        for ends in (part[["mean", "low", "high"]].to_numpy(float) for part in (same, points))
    )
    margin = (high - low) / 20
    return (low - margin, high + margin) if own_high - own_low > margin / 4 else None


def _wrapped(text: str, width: int) -> str:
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
