"""The benchmark's figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from cdd_experiments.experiment import Stored
from cdd_experiments.methods import OURS
from cdd_experiments.reporting.presentation import COLOURS, PAGE, duration
from cdd_experiments.studies.benchmark import first_call, peers, scaling, ways
from cdd_experiments.studies.benchmark.subjects import DEFAULT, name

_AXES = {"rows": "Rows in both samples", "p": "Columns of x", "permutations": "Permutations"}
_MARKERS = {DEFAULT: "o", "vn_covariance": "s", OURS: "^", "eq9_broadcast": "D"}
_WAY_COLOURS = {"jitted": COLOURS[0], "compiled": COLOURS[0], "direct": COLOURS[5], "": "darkgrey"}
_PLAIN = FuncFormatter(lambda value, _: f"{value:,.10g}")


def plot(stored: Stored) -> dict[str, Figure]:
    studies = dict(list(ways.labelled_rows(stored).groupby("study")))
    figures = {"benchmark": _times(studies["speed"]), "scaling": _scaling(studies["scaling"])}
    if "first_call" in studies:
        figures["first_call"] = _first_calls(studies["first_call"])
    return figures


def _times(rows: pd.DataFrame) -> Figure:
    times = peers.timed_tests(rows).pivot_table("seconds", ["method", "way"], "p", "median")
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
    figure.supxlabel("Seconds per test (* extrapolated)")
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
    panels[0].set(ylabel="Seconds per test (* extrapolated)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure
