"""The null distribution, the residuals of each sample, and how they vary with one input."""

import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cdd_experiments.compare.findings import POOR_OVERLAP, Findings
from cdd_experiments.compare.text import shortened
from cdd_experiments.experiment import Stored
from cdd_experiments.reporting.presentation import COLOURS

_BINS = 8
_FEWEST_IN_BIN = 3
_WIDEST_RESIDUAL = 5


def plot(stored: Stored) -> dict[str, Figure]:
    findings = Findings.of(stored)
    data, shift = findings.data, findings.largest_shift
    residuals = stored.arrays["residuals"]
    sides = (np.arange(len(residuals)) >= data.samples[0].rows).astype(int)
    shown = findings.shifts.index(shift)
    if findings.changes[0].name == "spread" and findings.spread:
        shown = [target.name for target in data.targets].index(findings.spread.targets[0])
    output = _output(findings, shown)

    figure = Figure(figsize=(10, 3.6))
    null, by_sample, by_input = figure.subplots(1, 3)
    _null(null, stored.arrays["null_distribution"], findings)
    if data.categorical:
        _classes(by_sample, residuals, sides, findings)
    else:
        _histograms(by_sample, residuals[:, shown], sides, output)
    _along_input(by_input, residuals[:, shown], sides, stored.arrays["leading_input"], findings)
    by_input.set_ylabel(f"Mean residual of {output} (s.d.)")

    verdict = "Changed" if findings.pvalue <= stored.config.level else "No change found"
    caution = " (poor: the verdict may be wrong)" if findings.overlap < POOR_OVERLAP else ""
    figure.suptitle(
        f"{verdict}: p = {findings.pvalue:.3g}, overlap {findings.overlap:.2f}{caution}"
    )
    prefix = f"{_label(data.group, 'group')} = " if data.group else ""
    labels = [
        f"{side + 1}: {prefix}{_label(sample.name, 'sample', 48)} ({sample.rows:,} rows)"
        for side, sample in enumerate(data.samples)
    ]
    figure.legend(by_input.containers, labels, loc="outside lower center", ncols=2)
    return {"compare": figure}


def _label(text: str, fallback: str, longest: int = 24) -> str:
    """Returns the user's text if the font can draw it, and not a row of boxes."""
    drawable = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    text, known = shortened(" ".join(text.split()), longest), drawable.get_charmap()
    return text if all(ord(c) in known and c.isprintable() for c in text) else fallback


def _output(findings: Findings, index: int) -> str:
    shift = findings.shifts[index]
    target = _label(shift.target, "the target")
    return target if shift.category is None else _label(shift.category, f"class {index + 1}")


def _null(axes: Axes, null: np.ndarray, findings: Findings) -> None:
    axes.hist(null, bins=30, color="0.7")
    # A strong change lies so far out that, drawn to scale, it would flatten the histogram.
    edge = null.max() + 0.5 * np.ptp(null)
    position = min(findings.statistic, edge)
    axes.axvline(position, color="black", linestyle="-" if findings.statistic <= edge else ":")
    words = f"observed: {findings.statistic:.1f}"
    words += ", off the scale" if findings.statistic > edge else ""
    where = (position, 0.98)
    axes.annotate(
        words, where, (-3, 0), ("data", "axes fraction"), "offset points",
        rotation=90, ha="right", va="top",
    )  # fmt: skip
    axes.set(title="If nothing had changed", xlabel="Strongest evidence", ylabel="Permutations")


def _histograms(axes: Axes, residuals: np.ndarray, sides: np.ndarray, output: str) -> None:
    clipped = residuals.clip(-_WIDEST_RESIDUAL, _WIDEST_RESIDUAL)
    edges = np.histogram_bin_edges(clipped, int(np.clip(np.bincount(sides).min() ** 0.5, 8, 50)))
    for side in 0, 1:
        density, _ = np.histogram(clipped[sides == side], edges, density=True)
        axes.stairs(density, edges, color=COLOURS[side], fill=True, alpha=0.15)
        axes.stairs(density, edges, color=COLOURS[side], linewidth=1.3)
    axes.set(title="Residuals by sample", xlabel=f"{output} less one fit to both (s.d.)")
    axes.set_ylabel("Density")


def _classes(axes: Axes, residuals: np.ndarray, sides: np.ndarray, findings: Findings) -> None:
    shown = np.sort(np.argsort([-abs(shift.size) for shift in findings.shifts])[:_BINS])
    positions = np.repeat(np.arange(len(shown)), len(sides))
    _means(axes, positions, residuals[:, shown].T.ravel(), np.tile(sides, len(shown)), 0.08)
    _name_ticks(axes, [_output(findings, index) for index in shown])
    axes.set(title="Residuals by sample", xlabel="Class", ylabel="Observed less expected (s.d.)")


def _along_input(
    axes: Axes, residuals: np.ndarray, sides: np.ndarray, values: np.ndarray, findings: Findings
) -> None:
    column = next(c for c in findings.data.inputs if c.name == findings.columns[0].name)
    if column.categories:
        commonest = np.sort(np.argsort(-np.bincount(values.astype(int)), kind="stable")[:_BINS])
        kept = np.isin(values, commonest)
        _means(axes, commonest.searchsorted(values[kept]), residuals[kept], sides[kept], 0.08)
        _name_ticks(axes, [_label(column.categories[i], f"category {i + 1}") for i in commonest])
    else:
        series = pd.Series(values)
        bins = series if series.nunique() <= _BINS else series.rank() * _BINS // (len(series) + 1)
        centres = series.groupby(bins).transform("median").to_numpy()
        _means(axes, centres, residuals, sides, 0.006 * np.ptp(centres))
    axes.set(title="Along the input with the most evidence", xlabel=_label(column.name, "Input"))


def _means(
    axes: Axes, positions: np.ndarray, values: np.ndarray, sides: np.ndarray, nudge: float
) -> None:
    """Draws each sample's mean at each position, with two standard errors."""
    axes.axhline(0, color="0.8", linewidth=0.8)
    for side in 0, 1:
        groups = pd.Series(values[sides == side]).groupby(positions[sides == side])
        table = groups.agg(["mean", "sem"])[groups.size() >= _FEWEST_IN_BIN]
        at = table.index.to_numpy() + nudge * (2 * side - 1)
        errors = 2 * table["sem"].to_numpy()
        axes.errorbar(at, table["mean"], errors, fmt="os"[side], ms=4, color=COLOURS[side])


def _name_ticks(axes: Axes, names: list[str]) -> None:
    crowded = sum(map(len, names)) > 30
    turn = {"rotation": 35, "ha": "right"} if crowded else {}
    axes.set_xticks(range(len(names)), names, minor=False, **turn)
    axes.set_xlim(-0.5, len(names) - 0.5)
