"""The paper's Fig. 2 under each scaling, and our additions to it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cdd_experiments.experiment import Stored
from cdd_experiments.methods import ADJUSTED, POOR_OVERLAP, TITLES
from cdd_experiments.paper.fig2.measuring import OURS
from cdd_experiments.paper.fig2.scores import control_scores, described, scores
from cdd_experiments.reporting.presentation import COLUMN, PAGE, in_a_column

_PANELS = [
    *("vn_correntropy", "vn_covariance", "conditional_kl"),
    *("logdet_correntropy", "logdet_covariance", "mtrl"),
]
_REDRAWN = ",labels=redrawn"


def plot(stored: Stored) -> dict[str, Figure]:
    figures = {"fig2": _panels(stored, "raw"), "fig2_standardised": _panels(stored, "standardised")}
    if _name(*OURS) in stored.arrays:
        figures["fig2_with_adjustment"] = _additions(stored)
    return figures


def _panels(stored: Stored, scaling: str) -> Figure:
    aucs = scores(stored)["auc"]
    figure = Figure(figsize=(1.25 * COLUMN, 5.2) if in_a_column() else (PAGE, 4.2))
    panels = figure.subplots(3, 2).T if in_a_column() else figure.subplots(2, 3)
    figure.suptitle(described(stored.config, scaling))
    for axes, method in zip(panels.flat, _PANELS, strict=True):
        title = f"{TITLES[method]}: AUC {aucs[scaling, method]:.3f}"
        _matrix(axes, stored, stored.arrays[_name(scaling, method)], title)
    return figure


def _additions(stored: Stored) -> Figure:
    arrays, controlled = stored.arrays, stored.config.control_draws > 0
    figure, panels = _room_for_additions(controlled)
    figure.suptitle(f"The adjusted divergence is left white where overlap is under {POOR_OVERLAP}")
    ours = _name(*OURS)
    overlap = arrays[f"{ours},overlap"]
    _matrix(panels[0], stored, overlap, "Overlap of the inputs", vmin=0, vmax=1)
    real = np.where(overlap < POOR_OVERLAP, np.nan, arrays[ours])
    scale = {"vmin": 0, "vmax": np.nanmax(real)}
    _matrix(panels[1], stored, real, f"{TITLES[ADJUSTED]}, real labels", **scale)
    if controlled:
        poor = arrays[f"{ours}{_REDRAWN},overlap"] < POOR_OVERLAP
        redrawn = np.where(poor, np.nan, arrays[ours + _REDRAWN])
        _matrix(panels[2], stored, redrawn, f"{TITLES[ADJUSTED]}, one law", **scale)
        papers = arrays[_name("raw", "vn_correntropy") + _REDRAWN]
        _matrix(panels[3], stored, papers, "vN(C), raw, one law")
        _aucs(panels[4], stored)
    return figure


def _room_for_additions(controlled: bool) -> tuple[Figure, list[Axes]]:
    """Returns two panels, or with the control four and a wide one."""
    if not controlled:
        figure = Figure(figsize=(1.25 * COLUMN, 2.2) if in_a_column() else (PAGE, 3))
        return figure, list(figure.subplots(1, 2))
    figure = Figure(figsize=(1.25 * COLUMN, 6.6) if in_a_column() else (PAGE, 4.8))
    # Each part has its own layout, so that the long labels in the second do not squeeze the first.
    heights = [1.5 if in_a_column() else 1, 1]
    top, bottom = figure.subfigures(2, squeeze=False, height_ratios=heights).flat
    if in_a_column():
        return figure, [*top.subplots(2, 2).flat, bottom.subplots()]
    return figure, [*top.subplots(1, 3), *bottom.subplots(1, 2, width_ratios=[1, 1.5])]


def _aucs(axes: Axes, stored: Stored) -> None:
    real = scores(stored)["auc"]
    control, places = control_scores(stored).loc[real.index], np.arange(len(real))
    margins = (control[["min", "max"]].T - control["mean"]).abs()
    axes.plot(real.to_numpy(), places, "o", markersize=3, label="Real labels")
    style: dict[str, Any] = {"fmt": "s", "markersize": 3, "linewidth": 0.8}
    axes.errorbar(control["mean"], places, xerr=margins, label="One law, with its range", **style)
    axes.axvline(0.5, color="black", linewidth=0.6)
    names = [TITLES[m] + ("" if m == ADJUSTED else f", {scaling}") for scaling, m in real.index]
    axes.set_yticks(places, names, fontsize=6.5)
    axes.set(xlabel="AUC for different ground, over all pairs", ylim=(len(real) - 0.5, -0.5))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)


def _matrix(axes: Axes, stored: Stored, matrix: np.ndarray, title: str, **scale: Any) -> None:
    foliated = stored.arrays["foliated"]
    edge = len(foliated) + 0.5
    image = axes.imshow(matrix, extent=(0.5, edge, edge, 0.5), **scale)
    for line in axes.axhline, axes.axvline:
        line(foliated.sum() + 0.5, color="white", linewidth=0.6)
    ticks = [1, foliated.sum(), len(foliated)]
    axes.set(title=title, xticks=ticks, yticks=ticks, xlabel="Task", ylabel="Task")
    axes.figure.colorbar(image, shrink=0.8)


def _name(scaling: str, method: str) -> str:
    return f"scaling={scaling},method={method}"
