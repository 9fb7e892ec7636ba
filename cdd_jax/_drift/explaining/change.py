"""The start, the kind, the columns and the size of a change, from a memory that has just alarmed.

The start is the median under a likelihood: the default scheme's own evidence, or else the sum of
the gains. The kind is the one with the most gain there.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from cdd_jax._arrays.moments import anchors
from cdd_jax._arrays.namespace import using_numpy
from cdd_jax._drift.explaining.gains import PENALTY, Judged, Kind, net
from cdd_jax._drift.ring import Ring
from cdd_jax._drift.schemes import window_evidence
from cdd_jax._drift.settings import Settings

# The constants are our choice. Each candidate start is this factor further back than the last.
_WINDOW_GROWTH = 1.02
_LEAST_MARGIN = 16
# Where x has moved far the fit fails too, so the gain of the inputs counts this many times.
_INPUTS_FIRST = 2
# In widths of the middle 80%; this is 3.8 s.d. of normal noise.
_FENCE = 1.5
_MOST_FUNCTIONS = 8
_ROWS_PER_FUNCTION = 4
# Keeps a function that is constant, to rounding, from being chosen.
_LEAST_LENGTH = 0.05


class Change(NamedTuple):
    """An `Alarm` by positions: how many rows are after the change, and the columns' numbers."""

    rows: int
    kind: Kind
    columns: list[int]
    output: int
    size: float


def explained(settings: Settings, ring: Ring) -> Change:
    """Describes the change in a memory that has just alarmed."""
    count, categorical = int(ring.filled) - settings.lags, bool(ring.classes)
    with using_numpy():
        x, y = ring.lagged(anchors(ring.newest(0, count)[:, 0]), 0, count, settings.lags)

        def judge(new: int) -> Judged:
            return Judged.of(x, y, new, categorical, settings.conditional)

        if settings.conditional or settings.window:
            # The second search fits to all but a margin of the rows before the first one's start.
            rows = _rows_after(judge(count // 2))
            judged = judge(min(rows + max(rows // 2, _LEAST_MARGIN), count * 3 // 4))
            rows = _rows_after(judged)
        else:
            evidence = np.asarray(window_evidence(settings, ring))[: count // 2]
            rows = _median(1 + np.arange(len(evidence)), evidence)
            judged = judge(rows)
        return _described(judged, np.asarray(y, float), rows)


def _rows_after(judged: Judged) -> int:
    longest = judged.normal.shape[1]
    steps = _WINDOW_GROWTH ** np.arange(math.log(longest, _WINDOW_GROWTH) + 1)
    lengths = np.unique(np.minimum(np.round(steps), longest)).astype(int)
    # Inputs that move with the change all stand in for it, so only the best of a kind counts.
    gains = np.array([gain.max(axis=0) for gain in judged.gains(lengths).values()])
    return _median(lengths, net(gains))


def _median(lengths: np.ndarray, log_likelihoods: Any) -> int:
    chances = np.exp(log_likelihoods - np.max(log_likelihoods)) * np.diff(lengths, prepend=0)
    return int(lengths[np.searchsorted(np.cumsum(chances), chances.sum() / 2)])


def _described(judged: Judged, y: np.ndarray, rows: int) -> Change:
    gains = {name: gain[:, 0] for name, gain in judged.gains(np.array([rows])).items()}
    strengths = {name: net(gain) or gain.max() for name, gain in gains.items()}
    if strengths.get(("inputs", 0), 0) > 0:
        strengths["inputs", 0] *= _INPUTS_FIRST
    kind, output = max(strengths, key=strengths.__getitem__)
    if kind == "inputs":
        growth = judged.means[:, :rows].mean(axis=1) - judged.means[:, rows:].mean(axis=1)
        moved = np.argsort(-gains[kind, 0])[: max(np.sum(gains[kind, 0] > 0), 1)]
        parents = judged.parents[judged.parents.sum(axis=1) == 2]
        parents = np.vstack([np.eye(len(judged.inputs), dtype=bool), parents])
        output = int(np.nan_to_num(np.abs(growth) / y.std(axis=1)).argmax())
        return Change(rows, kind, _columns(parents[moved]), output, float(growth[output]))

    after, before = np.split(y[output] - judged.means[output], [rows])
    # If most of y is one value, as with a class, the other values are no outliers.
    if np.median(np.abs(y[output] - np.median(y[output]))):
        after, before = _tamed(after), _tamed(before)
    after, before = after - before.mean(), before - before.mean()
    if kind == "spread":
        return Change(rows, kind, [], output, float(after.std() - before.std()))
    if kind == "shape":
        gaps = np.sort(after) - np.quantile(before, (np.arange(rows) + 0.5) / rows)
        return Change(rows, kind, [], output, float(np.abs(gaps).mean()))

    functions = judged.functions[:, :rows]
    z, trend = judged.normal[output, :rows], judged.trend(output)[:rows]
    chosen = _selected(functions, z, np.var(z - _fitted(z, trend)), kind == "dependence")
    changes = _fitted(after, trend, *functions[chosen])
    size = changes.mean() if kind == "mean" else np.sqrt(np.mean(changes**2))
    return Change(rows, kind, _columns(judged.parents[chosen]), output, float(size))


def _fitted(values: np.ndarray, *functions: np.ndarray) -> np.ndarray:
    design = np.column_stack([np.ones(len(values)), *functions])
    return design @ np.linalg.lstsq(design, values)[0]


def _columns(parents: np.ndarray) -> list[int]:
    return list(dict.fromkeys(np.nonzero(parents)[1].tolist()))


def _tamed(residuals: np.ndarray) -> np.ndarray:
    """Clips outliers, one of which could otherwise reverse the sign of a change."""
    low, centre, high = np.quantile(residuals, [0.1, 0.5, 0.9])
    return np.clip(residuals, centre - _FENCE * (high - low), centre + _FENCE * (high - low))


def _selected(functions: np.ndarray, z: np.ndarray, noise: float, at_least_one: bool) -> list[int]:
    """Picks functions in turn, each for what it adds to those before, while that pays.

    The noise in z is taken to be no more than `noise`, however much is yet to be explained.
    """
    functions, z = functions - functions.mean(axis=1, keepdims=True), z - z.mean()
    chosen: list[int] = []
    while len(chosen) < np.clip(len(z) // _ROWS_PER_FUNCTION, 1, _MOST_FUNCTIONS):
        lengths = np.linalg.norm(functions, axis=1) + _LEAST_LENGTH
        best = int(np.argmax(np.abs(functions @ z) / lengths))
        unit = functions[best] / lengths[best]
        rest = z - unit * (unit @ z)
        gain = (unit @ z) ** 2 / (2 * max(min(np.mean(rest**2), noise), 1))
        # Naming a column wrongly misleads more than naming none, so the penalty is doubled.
        if gain < 2 * PENALTY + math.log(len(functions)) and (chosen or not at_least_one):
            break
        chosen.append(best)
        functions, z = functions - np.outer(functions @ unit, unit), rest
    return chosen
