"""The figure that sets the jobs of a sweep side by side."""

import itertools
import textwrap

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
_LOOKS = [
    {"color": colour, "marker": _MARKERS[(shift + index) % len(_MARKERS)]}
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
    series, panels = list(summary["series"].unique()), summary.groupby("panel", sort=False)
    places = _quantity(runs, keys)
    # Where it fits, each measure fills whole rows of panels.
    in_first = summary.groupby("measure", sort=False)["panel"].nunique().iloc[0]
    across = next((n for n in (3, 4, 2) if in_first % n == 0), min(len(panels), 3))
    down = -(-len(panels) // across)
    band = 0.14 + 0.05 * panels["series"].nunique().max()
    height = 1.9 if places else 0.65 + len(runs) * band
    columns = int(np.clip(_LETTERS // (max(map(len, series)) + 8), 1, 5))
    figure = Figure(figsize=(PAGE, 0.5 + down * height + 0.17 * -(-len(series) // columns)))
    grid = figure.subplots(down, across, squeeze=False, sharex=bool(places), sharey=not places)
    handles = {}
    for axes, panel in itertools.zip_longest(grid.flat, panels):
        if panel is None:
            axes.remove()
            continue
        title, points = panel
        axes.set_title(_wrapped(title.removesuffix("\nall"), _LETTERS // across))
        for turn, (name, own) in enumerate(drawn := points.groupby("series", sort=False)):
            look = _LOOKS[series.index(name)] | {"markersize": 3, "linewidth": 0.8}
            if places:
                own = own.assign(place=own["job"].map(places)).sort_values("place")
                handles[name] = axes.errorbar(own["place"], own["mean"], _margins(own), **look)
            else:
                heights = own["job"].map({run.number: i for i, run in enumerate(runs)})
                heights += 0.8 * ((turn + 0.5) / len(drawn) - 0.5)
                look |= {"xerr": _margins(own), "linestyle": "none"}
                handles[name] = axes.errorbar(own["mean"], heights, **look)
        if places:
            _mark_quantity(axes, places)
        else:
            _mark_jobs(axes, runs, keys)
    named, mean = ", ".join(keys), "Mean, with its 95% interval"
    if places:
        figure.supxlabel(_wrapped(named))
        figure.supylabel(mean)
    else:
        figure.supxlabel(_wrapped(f"{mean}\nEach job is named by its {named or 'number'}"))
    if series != ["all"]:
        names = [label(name, f"series {series.index(name) + 1}", 60) for name in handles]
        figure.legend(handles.values(), names, loc="outside upper center", ncols=columns)
    return figure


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


def _mark_quantity(axes: Axes, places: dict[int, float]) -> None:
    values = sorted(places.values())
    if values[0] > 0 and values[-1] >= 8 * values[0]:
        axes.set_xscale("log")
    ticks = values[:: -(-len(values) // 6)]
    axes.set_xticks(ticks, [f"{value:g}" for value in ticks])
    axes.tick_params(labelbottom=True)
    axes.minorticks_off()


def _mark_jobs(axes: Axes, runs: list[Entry], keys: list[str]) -> None:
    values = [", ".join(run.values[key] for key in keys) for run in runs]
    names = [
        f"job {run.number}: {label(text, '…', 36)}" for run, text in zip(runs, values, strict=True)
    ]
    axes.set_yticks(range(len(runs)), names)
    axes.set_ylim(len(runs) - 0.5, -0.5)
    axes.locator_params("x", nbins=4)
    for edge in np.arange(len(runs) - 1) + 0.5:
        axes.axhline(edge, color="0.9", linewidth=0.5)
