"""The benchmark's figures."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from cdd_experiments.experiment import Stored
from cdd_experiments.methods import OURS
from cdd_experiments.reporting.comparisons import add_legend, mark_level
from cdd_experiments.reporting.presentation import COLOURS, PAGE, duration
from cdd_experiments.studies.benchmark import first_call, formula, rivals, scaling, ways
from cdd_experiments.studies.benchmark.subjects import DEFAULT, name

_AXES = {"rows": "Rows in both samples", "p": "Columns of x", "permutations": "Permutations"}
_MARKERS = {DEFAULT: "o", "vn_covariance": "s", OURS: "^", "eq9_broadcast": "D"}
_WAY_COLOURS = {"jitted": COLOURS[0], "compiled": COLOURS[0], "direct": COLOURS[5], "": "darkgrey"}
_CALL_COLOURS = COLOURS[5], COLOURS[0]
_NULL_LOOKS = ("o", COLOURS[6]), ("s", COLOURS[1])
_OFFSETS = -0.2, 0.2
CAPTIONS = {
    "benchmark": "The time of a first call and of later ones, and each test's false alarms.",
    "formula": "Algorithm 1 beside the paper's formula as written, whose time is extrapolated.",
    "scaling": "The time of one test, against its rows, columns and permutations.",
    "first_call": "The first call of each function in a new process, for each kind of input.",
}
_PLAIN = FuncFormatter(lambda value, _: f"{value:,.10g}")


def plot(stored: Stored) -> dict[str, Figure]:
    studies = dict(list(ways.labelled_rows(stored).groupby("study")))
    figures = {
        "benchmark": _rivals(studies["speed"]),
        "formula": _formula(studies["speed"]),
        "scaling": _scaling(studies["scaling"]),
    }
    if "first_call" in studies:
        figures["first_call"] = _first_calls(studies["first_call"])
    return figures


def _rivals(rows: pd.DataFrame) -> Figure:
    times, alarms = rivals.times(rows), rivals.false_alarms(rows)
    seconds, dimensions = times[list(rivals.CALLS)], times.groupby("p")
    figure = Figure(figsize=(PAGE, 0.8 + 0.3 * dimensions.ngroups + 0.25 * len(times)))
    panels = figure.subplots(
        dimensions.ngroups, 2, sharex="col", sharey="row", squeeze=False, width_ratios=[3, 2]
    )
    for (left, right), (p, own) in zip(panels, dimensions, strict=True):
        _call_bars(left, own)
        left.set_xlim(seconds.min(axis=None) / 2, seconds.max(axis=None) * 3)
        left.set_title(f"p = {p} columns", loc="left", fontweight="bold")
        _alarm_dots(right, own, alarms)
    size = rows["rows"].iloc[0]
    panels[-1, 0].set_xlabel(f"Seconds for one test of {size:,} + {size:,} rows")
    panels[-1, 1].set_xlabel(f"False alarms at level {rivals.LEVEL}, with 95% intervals")
    add_legend(figure)
    return figure


def _call_bars(axes: Axes, times: pd.DataFrame) -> None:
    looks = zip(_OFFSETS, _CALL_COLOURS, rivals.CALLS.items(), strict=True)
    for offset, colour, (column, label) in looks:
        own = times[column].reset_index(drop=True).dropna()
        bars = axes.barh(own.index + offset, own, 0.4, color=colour, label=label, log=True)
        axes.bar_label(bars, own.map(duration), padding=3, fontsize=6.5)
    axes.set_yticks(range(len(times)), list(map(rivals.name, times["method"], times["way"])))
    axes.set_ylim(len(times) - 0.4, -0.6)
    axes.xaxis.set(major_formatter=_PLAIN, minor_formatter=NullFormatter())


def _alarm_dots(axes: Axes, times: pd.DataFrame, alarms: pd.DataFrame) -> None:
    placed = times[["p", "method"]].assign(height=range(len(times))).merge(alarms)
    for offset, inputs, (marker, colour) in zip(_OFFSETS, rivals.NULLS, _NULL_LOOKS, strict=True):
        own = placed[placed["inputs"] == inputs]
        rate, low, high = own[["rate", "low", "high"]].to_numpy(float).T
        axes.errorbar(
            rate,
            own["height"] + offset,
            xerr=np.abs([rate - low, high - rate]),
            fmt=marker,
            color=colour,
            markersize=3,
            linewidth=0.8,
            label=f"x {inputs}",
        )
    mark_level(axes, rivals.LEVEL)


def _formula(rows: pd.DataFrame) -> Figure:
    times = formula.timed_tests(rows).pivot_table("seconds", ["method", "way"], "p", "median")
    times = times.sort_values(times.columns[-1], ascending=False)
    names = [name(method, way) for method, way in times.index]
    colours = [_WAY_COLOURS[way] for _, way in times.index]
    figure = Figure(figsize=(PAGE, 3.3))
    (panels,) = figure.subplots(1, times.shape[1], sharex=True, sharey=True, squeeze=False)
    for axes, (p, own) in zip(panels, times.items(), strict=True):
        bars = axes.barh(names, own, color=colours, log=True)
        axes.bar_label(bars, own.map(duration), padding=3)
        axes.set(title=f"p = {p}", xlim=(times.min(axis=None) / 3, times.max(axis=None) * 50))
        axes.xaxis.set(major_formatter=_PLAIN, minor_formatter=NullFormatter())
        axes.xaxis.set_major_locator(LogLocator(base=1000))
    figure.supxlabel("Seconds per test")
    return figure


def _first_calls(rows: pd.DataFrame) -> Figure:
    is_kci = rows["method"] == "kci"
    times = rows[~is_kci].pivot_table("seconds", "method", "inputs", "median", sort=False)
    figure = Figure(figsize=(0.75 * PAGE, 3))
    axes = figure.subplots()
    positions, height = np.arange(len(times)), 0.84 / times.shape[1]
    for i, (inputs, own) in enumerate(times.items()):
        offset = (i - (times.shape[1] - 1) / 2) * height
        bars = axes.barh(positions + offset, own, height, label=first_call.INPUTS[inputs])
        axes.bar_label(bars, own.map(duration), padding=3, fontsize=6.5)
    if is_kci.any():
        kci = rows.loc[is_kci, "seconds"].median()
        axes.axvline(kci, color="black", linestyle="--", label=f"KCI, {duration(kci)}")
    size, p = rows["rows"].iloc[0], rows["p"].iloc[0]
    axes.set_yticks(positions, times.index)
    axes.set_xlabel(f"Seconds for a process's first call ({size:,} + {size:,} rows, p = {p})")
    axes.invert_yaxis()
    axes.margins(x=0.12, y=0.02)
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def _scaling(rows: pd.DataFrame) -> Figure:
    points = scaling.medians(rows).assign(rows=lambda table: 2 * table["rows"])
    varied = points.groupby("varied", sort=False)
    figure = Figure(figsize=(PAGE, 2.7))
    (panels,) = figure.subplots(1, varied.ngroups, sharey=True, squeeze=False)
    for axes, (size, panel) in zip(panels, varied, strict=True):
        for colour, (method, marker) in zip(COLOURS, _MARKERS.items(), strict=False):
            own = panel[panel["method"] == method].sort_values(size)
            label = name(method, own["way"].iloc[0]) if len(own) else None
            axes.loglog(own[size], own["seconds"], marker=marker, color=colour, label=label)
        axes.set(xlabel=_AXES[size])
        axes.tick_params("x", labelsize=7)
        for axis in axes.xaxis, axes.yaxis:
            axis.set(major_formatter=_PLAIN, minor_formatter=NullFormatter())
    panels[0].set(ylabel="Seconds per test")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
