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
    count, classes = int(ring.filled) - settings.lags, bool(ring.classes)
    with using_numpy():
        x, y = ring.lagged(anchors(ring.newest(0, count)[:, 0]), 0, count, settings.lags)

        def judge(new: int) -> Judged:
            return Judged.of(x, y, new, classes, settings.conditional)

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
    return _median(lengths, sum(map(net, judged.gains(lengths).values())))


def _median(lengths: np.ndarray, log_likelihoods: Any) -> int:
    chances = np.exp(log_likelihoods - np.max(log_likelihoods)) * np.diff(lengths, prepend=0)
    return int(lengths[np.searchsorted(np.cumsum(chances), chances.sum() / 2)])


def _described(judged: Judged, y: np.ndarray, rows: int) -> Change:
    gains = {name: gain[:, 0] for name, gain in judged.gains(np.array([rows])).items()}
    kind, output = max(gains, key=lambda name: net(gains[name]))
    if kind == "inputs":
        growth = judged.means[:, :rows].mean(axis=1) - judged.means[:, rows:].mean(axis=1)
        moved = np.argsort(-gains[kind, 0])[: max(np.sum(gains[kind, 0] > 0), 1)]
        output = int(np.nan_to_num(np.abs(growth) / y.std(axis=1)).argmax())
        return Change(rows, kind, moved.tolist(), output, float(growth[output]))

    functions = judged.functions[:, :rows]
    chosen = _selected(functions, judged.normal[output, :rows], at_least_one=kind == "dependence")
    columns = [column for k in chosen for column in np.flatnonzero(judged.parents[k]).tolist()]
    residuals = y[output] - judged.means[output]
    after, before = np.split(residuals - residuals[rows:].mean(), [rows])
    if kind == "mean":
        size = after.mean()
    elif kind == "spread":
        size = after.std() - before.std()
    elif kind == "shape":
        size = np.abs(np.sort(after) - np.quantile(before, (np.arange(rows) + 0.5) / rows)).mean()
    else:
        design = np.c_[np.ones(rows), functions[chosen].T]
        size = np.sqrt(np.mean((design @ np.linalg.lstsq(design, after)[0]) ** 2))
    return Change(rows, kind, list(dict.fromkeys(columns)), output, float(size))


def _selected(functions: np.ndarray, z: np.ndarray, at_least_one: bool) -> list[int]:
    """Picks functions in turn, each for what it adds to those before, while that pays."""
    functions, z = functions - functions.mean(axis=1, keepdims=True), z - z.mean()
    chosen: list[int] = []
    while len(chosen) < np.clip(len(z) // _ROWS_PER_FUNCTION, 1, _MOST_FUNCTIONS):
        lengths = np.linalg.norm(functions, axis=1) + _LEAST_LENGTH
        best = int(np.argmax(np.abs(functions @ z) / lengths))
        unit = functions[best] / lengths[best]
        rest = z - unit * (unit @ z)
        gain = (unit @ z) ** 2 / (2 * max(np.mean(rest**2), 1))
        # Naming a column wrongly misleads more than naming none, so the penalty is doubled.
        if gain < 2 * PENALTY + math.log(len(functions)) and (chosen or not at_least_one):
            break
        chosen.append(best)
        functions, z = functions - np.outer(functions @ unit, unit), rest
    return chosen
