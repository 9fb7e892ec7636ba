"""What an alarm says of the change, from the rows in memory when it was raised.

The older rows are fitted as in the conditional scheme, and the newer ones become normal scores
under that fit. Each way in which those may differ has a *gain*: its Gaussian log-likelihood ratio,
less a penalty for having been tried. The change began where the gains add up to most, and its kind
is the one with the most gain there. This runs once for each alarm, and always on NumPy.

Subscripts: w a window of the newest rows, k a function, n a row.
"""

import math
from typing import Any, Literal, NamedTuple

import numpy as np

from cdd_jax._arrays.moments import anchors
from cdd_jax._arrays.namespace import using_numpy
from cdd_jax._arrays.numerics import central_normal_quantile
from cdd_jax._drift.conditional import basis
from cdd_jax._drift.conditional.fit import SKEW, TAILS, Fit
from cdd_jax._drift.ring import Ring

Kind = Literal["mean", "spread", "shape", "dependence", "inputs"]

# The constants are our choice. Each candidate start is this factor further back than the last.
_WINDOW_GROWTH = 1.02
# The penalty is this, plus the logarithm of the number of rivals.
_PENALTY = 1.5
# A large change of mean or spread also moves the higher scores, which so count for this much.
_HIGHER_WEIGHT = 0.25
_LEAST_VARIANCE = 0.05
_LARGEST_SCORE = 4
_MOST_FUNCTIONS = 8
_TRIED_FAMILIES = basis.LINEAR, basis.BEND, basis.PRODUCT
_TINY = 1e-12


class Change(NamedTuple):
    """An `Alarm` by positions: how many rows are after the change, and the columns' numbers."""

    rows: int
    kind: Kind
    columns: list[int]
    output: int
    size: float


class _Judged(NamedTuple):
    """Rows under a fit to the oldest of them, newest first.

    Attributes:
        fitted: how many of the oldest were fitted.
        functions: (k, n) those of the basis along which the mean may change.
        parents: (k, p) their columns.
        means: (q, n) the predictions, in y's units.
        normal: (q, m) the normal score of each residual that was not fitted.
        higher: (s, q, m) its scores of shape, and of the covariance of two columns.
        inputs: (p, m) the normal score of each input, or no rows if p(x) is of no interest.
    """

    fitted: int
    functions: np.ndarray
    parents: np.ndarray
    means: np.ndarray
    normal: np.ndarray
    higher: np.ndarray
    inputs: np.ndarray


def explained(ring: Ring, lags: int, conditional: bool) -> Change:
    """Describes the change in a memory that has just alarmed."""
    count, classes = int(ring.filled) - lags, bool(ring.classes)
    with using_numpy():
        x, y = ring.lagged(anchors(ring.newest(0, count)[:, 0]), 0, count, lags)
        unfitted = count // 2
        # The second pass fits to all but a margin of the rows before the first pass's start.
        for _ in range(2):
            judged = _judged(x, y, count - unfitted, classes, conditional)
            steps = np.arange(math.log(unfitted, _WINDOW_GROWTH) + 1)
            lengths = np.unique(np.minimum(np.round(_WINDOW_GROWTH**steps), unfitted)).astype(int)
            gains = [_gains(judged, output, lengths, classes) for output in range(len(y))]
            moved = _input_gains(judged, lengths)
            totals = sum(_net(part) for own in gains for part in own.values()) + _net(moved)
            best = int(np.argmax(totals))
            unfitted = min(lengths[best] + max(lengths[best] // 2, 16), count * 3 // 4)
        at_best = [{kind: part[:, best] for kind, part in own.items()} for own in gains]
        return _described(judged, np.asarray(y, float), int(lengths[best]), at_best, moved[:, best])


def _judged(x: Any, y: Any, fitted: int, classes: bool, conditional: bool) -> _Judged:
    new = x.shape[1] - fitted
    fit = Fit.of(x[:, new:], y[:, new:], np.ones(fitted, bool), classes)  # type: ignore[arg-type]
    functions = fit.basis.values(x)
    expected = fit.predicted(functions)
    means: Any
    if fit.outputs is None:
        means = np.clip(expected.means, 0, 1)
        normal = (y - means)[:, :new] / np.sqrt(expected.class_variances[:, :new] / 4)
    else:
        means = fit.outputs.knots[1] + fit.outputs.spans * expected.means
        normal = _normal_scores((fit.outputs.scaled(y) - expected.means) / expected.scales, new)
        # The fitted rows' residuals are smaller than those of new rows would be.
        normal *= max(1 - fit.freedom / fitted, 0.5)
    layout = basis.terms(len(x))
    tried = np.isin(layout.families, _TRIED_FAMILIES)
    return _Judged(
        fitted,
        np.clip(functions[tried], -_LARGEST_SCORE, _LARGEST_SCORE),
        layout.parents[tried],
        np.asarray(means, float),
        np.clip(normal, -_LARGEST_SCORE, _LARGEST_SCORE),
        np.asarray(fit.scores(functions, expected, y))[SKEW:, :, :new],
        _normal_scores(x[: 0 if conditional else None], new),
    )


def _normal_scores(columns: Any, new: int) -> np.ndarray:
    """Ranks the first `new` values of each column among the rest, on the scale of a normal."""
    count = columns.shape[1] - new
    grid = np.linspace(-1, 1, 257) * count / (count + 1)
    table = central_normal_quantile(grid)  # type: ignore[arg-type]
    scores = np.zeros((len(columns), new))
    for values, into in zip(columns, scores, strict=True):
        old = np.sort(values[new:])
        ranks = old.searchsorted(values, "left") + old.searchsorted(values, "right")
        normal = np.interp((ranks - count) / (count + 1), grid, table)
        # A column with many ties would otherwise have neither mean 0 nor variance 1.
        into[:] = (normal[:new] - normal[new:].mean()) / max(normal[new:].std(), 0.5)
    return np.clip(scores, -_LARGEST_SCORE, _LARGEST_SCORE)


def _gains(judged: _Judged, output: int, lengths: np.ndarray, classes: bool) -> dict[Kind, Any]:
    """Returns the (k, w) gains of each kind of change in one column of y."""
    z = judged.normal[output]
    functions = judged.functions[:, : len(z)]
    rows = lengths / (1 + lengths / judged.fitted)
    mean, centres = _means(z, lengths), _means(functions, lengths)
    variance = _means(z**2, lengths) - mean**2
    spreads = np.maximum(_means(functions**2, lengths) - centres**2, _LEAST_VARIANCE)
    along = (_means(functions * z, lengths) - centres * mean) ** 2 / spreads
    strongest = np.where(rows * along.max(axis=0) > 2 * _PENALTY * variance, along.max(axis=0), 0)
    # Only what one function leaves counts as a change of spread, or as the noise of a slope.
    left = np.maximum(variance - strongest, _LEAST_VARIANCE)
    noise = 1 if classes else np.maximum(left, 1)
    outputs = math.log(len(judged.normal))
    gains = {
        "mean": (rows * mean**2 / (2 * noise))[None] - outputs,
        "dependence": rows * along / (2 * noise) - math.log(len(along)) - outputs,
    }
    if not classes:
        higher = _HIGHER_WEIGHT * rows * _means(judged.higher[:, output], lengths) ** 2 / 2
        shapes = TAILS + 1 - SKEW
        gains["spread"] = np.vstack([_spread_gain(left, lengths, rows), higher[shapes:]]) - outputs
        gains["shape"] = higher[:shapes] - outputs
    return {kind: part - _PENALTY for kind, part in gains.items()}  # type: ignore[misc]


def _input_gains(judged: _Judged, lengths: np.ndarray) -> np.ndarray:
    """Returns the (p, w) gains of a new mean or spread in each input."""
    z, rows = judged.inputs, lengths / (1 + lengths / judged.fitted)
    mean = _means(z, lengths)
    variance = _means(z**2, lengths) - mean**2
    # A few equal values are no sign of a change in a column of few levels, so only growth counts.
    spread = _spread_gain(np.maximum(variance, np.minimum(1, 8 / lengths)), lengths, rows)
    return rows * mean**2 / 2 + spread - _PENALTY - math.log(max(len(z), 1)) / 2


def _spread_gain(variance: np.ndarray, lengths: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return rows * (1 - 1 / lengths) * (variance - 1 - np.log(variance)) / 2


def _means(values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return np.cumsum(values, axis=-1, dtype=float)[..., lengths - 1] / lengths


def _net(gains: np.ndarray) -> Any:
    """Adds up the gains that outweigh their penalty; if none does, gives the best."""
    return np.maximum(gains, 0).sum(axis=0) + np.minimum(gains.max(axis=0, initial=-99), 0) / 100


def _described(
    judged: _Judged, y: np.ndarray, rows: int, gains: list[dict[Kind, Any]], moved: np.ndarray
) -> Change:
    strengths = {(k, j): _net(part) for j, own in enumerate(gains) for k, part in own.items()}
    kind, output = max(strengths, key=strengths.__getitem__)
    if len(moved) and _net(moved) > strengths[kind, output]:
        growth = judged.means[:, :rows].mean(axis=1) - judged.means[:, rows:].mean(axis=1)
        output = int(np.argmax(np.abs(growth) / (y.std(axis=1) + _TINY)))
        order = np.argsort(-moved)[: max(np.sum(moved > 0), 1)]
        return Change(rows, "inputs", order.tolist(), output, float(growth[output]))

    after, before = np.split(y[output] - judged.means[output], [rows])
    after, before = after - before.mean(), before - before.mean()
    chosen = _selected(
        judged.functions[:, :rows], judged.normal[output, :rows], kind == "dependence"
    )
    columns = [column for k in chosen for column in np.flatnonzero(judged.parents[k]).tolist()]
    if kind == "mean":
        size = after.mean()
    elif kind == "spread":
        size = after.std() - before.std()
    elif kind == "shape":
        levels = (np.arange(rows) + 0.5) / rows
        size = np.abs(np.sort(after) - np.quantile(before, levels)).mean()
    else:
        design = np.c_[np.ones(rows), judged.functions[chosen, :rows].T]
        size = np.sqrt(np.mean((design @ np.linalg.lstsq(design, after)[0]) ** 2))
    return Change(rows, kind, list(dict.fromkeys(columns)), output, float(size))


def _selected(functions: np.ndarray, z: np.ndarray, at_least_one: bool) -> list[int]:
    """Picks functions in turn, each for what it adds to those before, while that pays."""
    functions, z = functions - functions.mean(axis=1, keepdims=True), z - z.mean()
    chosen: list[int] = []
    while len(chosen) < min(_MOST_FUNCTIONS, max(len(z) // 4, 1)):
        lengths = np.sqrt(np.sum(functions**2, axis=1)) + _LEAST_VARIANCE
        best = int(np.argmax(np.abs(functions @ z) / lengths))
        unit = functions[best] / lengths[best]
        rest = z - unit * (unit @ z)
        gain = (unit @ z) ** 2 / (2 * max(np.mean(rest**2), 1))
        if gain < 2 * _PENALTY + math.log(len(functions)) and (chosen or not at_least_one):
            break
        chosen.append(best)
        functions, z = functions - np.outer(functions @ unit, unit), rest
    return chosen
