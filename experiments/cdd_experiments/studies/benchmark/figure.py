"""The benchmark's figures."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from cdd_experiments.experiment import Stored
from cdd_experiments.methods import OURS, VARIANTS
from cdd_experiments.reporting.presentation import COLOURS, PAGE, duration
from cdd_experiments.studies.benchmark import peers, scaling
from cdd_experiments.studies.benchmark.subjects import DEFAULT, NAMES

_AXES = {"rows": "Rows in both samples", "p": "Columns of x", "permutations": "Permutations"}
_MARKERS = {DEFAULT: "o", "vn_covariance": "s", OURS: "^", "eq9_broadcast": "D"}
_PLAIN = FuncFormatter(lambda value, _: f"{value:,.10g}")


def plot(stored: Stored) -> dict[str, Figure]:
    studies = dict(list(stored.rows.groupby("study")))
    return {"benchmark": _times(studies["speed"]), "scaling": _scaling(studies["scaling"])}


def _times(rows: pd.DataFrame) -> Figure:
    times = peers.medians(rows)["seconds"].unstack("p")
    times = times.sort_values(times.columns[-1], ascending=False)
    colours = [COLOURS[0] if method in [*VARIANTS, OURS] else "darkgrey" for method in times.index]
    figure = Figure(figsize=(PAGE, 3))
    (panels,) = figure.subplots(1, times.shape[1], sharex=True, sharey=True, squeeze=False)
    for axes, (p, own) in zip(panels, times.items(), strict=True):
        bars = axes.barh(own.index.map(NAMES), own, color=colours, log=True)
        axes.bar_label(bars, own.map(duration), padding=3)
        axes.set(title=f"p = {p}", xlim=(times.min(axis=None) / 3, times.max(axis=None) * 50))
        axes.xaxis.set(major_formatter=_PLAIN, minor_formatter=NullFormatter())
    figure.supxlabel("Seconds per test (* extrapolated)")
    return figure


def _scaling(rows: pd.DataFrame) -> Figure:
    points = scaling.medians(rows).assign(rows=lambda table: 2 * table["rows"])
    varied = points.groupby("varied", sort=False)
    figure = Figure(figsize=(PAGE, 2.7))
    (panels,) = figure.subplots(1, varied.ngroups, sharey=True, squeeze=False)
    for axes, (size, panel) in zip(panels, varied, strict=True):
        for colour, (method, marker) in zip(COLOURS, _MARKERS.items(), strict=False):
            own = panel[panel["method"] == method].sort_values(size)
            label = NAMES[method] if len(own) else None
            axes.loglog(own[size], own["seconds"], marker=marker, color=colour, label=label)
        axes.set(xlabel=_AXES[size])
        axes.tick_params("x", labelsize=7)
        for axis in axes.xaxis, axes.yaxis:
            axis.set(major_formatter=_PLAIN, minor_formatter=NullFormatter())
    panels[0].set(ylabel="Seconds per test (* extrapolated)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure
