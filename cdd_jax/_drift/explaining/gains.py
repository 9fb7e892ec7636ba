"""How strongly the newest rows in memory show each kind of change.

The older rows are fitted as in the conditional scheme, and the newer ones become normal scores
under that fit. Each way in which those may differ has a *gain*: its Gaussian log-likelihood ratio,
less a penalty for having been tried.

Subscripts: w a window of the newest rows, k a function, m a newer row, n any row.
"""

import math
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from cdd_jax._arrays.numerics import central_normal_quantile
from cdd_jax._arrays.sorting import rank_bounds, sort
from cdd_jax._drift.conditional import basis
from cdd_jax._drift.conditional.fit import (
    CLASS_DEVIATION,
    HIGH,
    MEAN,
    RESIDUAL_RESOLUTION,
    SKEW,
    Fit,
)

Kind = Literal["mean", "spread", "shape", "dependence", "inputs"]

# The constants are our choice. The penalty is this, plus the logarithm of the number of rivals.
PENALTY = 1.5
# A change is shrunk as if this many more rows had shown none, so that a few odd rows do not win.
_PRIOR_ROWS = 4
# A large change of mean or spread also moves the higher scores, whose weight falls at this rate.
_HIGHER_DISCOUNT = 3
# Of two classes that mirror each other, this makes the one that grew win.
_GROWTH_BONUS = 0.01
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_LEAST_VARIANCE = 0.05
_LARGEST_SCORE = 4
_TRIED_FAMILIES = basis.LINEAR, basis.BEND, basis.PRODUCT


class Judged(NamedTuple):
    """Rows under a fit to the oldest of them, newest first.

    Attributes:
        functions: (k, n) those of the basis along which the mean may change.
        parents: (k, p) their columns.
        means: (q, n) the predictions, in y's units.
        normal: (q, m) the normal score of each newer row's residual.
        higher: (s, q, m) its scores of shape, and of the covariance of two columns. Classes have
            none.
        inputs: (p, m) the normal score of each input, or no rows if p(x) is of no interest.
    """

    functions: np.ndarray
    parents: np.ndarray
    means: np.ndarray
    normal: np.ndarray
    higher: np.ndarray
    inputs: np.ndarray

    @classmethod
    def of(cls, x: Any, y: Any, new: int, categorical: bool, conditional: bool) -> Self:
        """Takes (p, n) inputs and (q, n) outputs, and fits all but the first `new` rows."""
        present: Any = np.ones(x.shape[1] - new, bool)
        fit = Fit.of(x[:, new:], y[:, new:], present, categorical)
        functions = fit.basis.values(x)
        expected = fit.predicted(functions)
        means: Any
        if fit.outputs is None:
            means = np.clip(expected.means, 0, 1)
            deviations = CLASS_DEVIATION * fit.variances(expected)[MEAN] ** 0.5
            normal = ((y - means) / deviations)[:, :new]
        else:
            means = fit.outputs.knots[1] + fit.outputs.spans * expected.means
            residuals: Any = (fit.outputs.scaled(y) - expected.means) / expected.scales
            # The fitted rows' residuals are smaller than those of new rows would be.
            residuals[:, :new] *= max(1 - fit.freedom / len(present), 0.5)
            normal = _normal_scores(np.round(residuals / RESIDUAL_RESOLUTION), new)
        layout = basis.terms(len(x))
        tried = np.isin(layout.families, _TRIED_FAMILIES)
        return cls(
            np.clip(functions[tried], -_LARGEST_SCORE, _LARGEST_SCORE),
            layout.parents[tried],
            np.asarray(means, float),
            np.clip(normal, -_LARGEST_SCORE, _LARGEST_SCORE),
            np.asarray(fit.scores(functions, expected, y))[SKEW:, :, :new],
            np.zeros((0, new)) if conditional else _normal_scores(x, new),
        )

    def gains(self, lengths: np.ndarray) -> dict[tuple[Kind, int], np.ndarray]:
        """Returns (k, w) gains for each kind and column of y.

        Those of "inputs" have column 0, and are for each input and then for each product of two.
        """
        fitted = self.means.shape[1] - self.normal.shape[1]
        # What each window is worth, given the prior and the error of the fit.
        rows = lengths**2 / (lengths + _PRIOR_ROWS) / (1 + lengths / fitted)
        gains = {
            (kind, output): gain - PENALTY - math.log(len(self.normal))
            for output in range(len(self.normal))
            for kind, gain in self._of_output(output, lengths, rows).items()
        }
        if len(self.inputs):
            mean, variance = _moments(self.inputs, lengths)
            gain = rows * mean**2 / 2 + _of_spread(variance, lengths, rows)
            # Two columns may also come to vary together.
            products = self.functions[self.parents.sum(axis=1) == 2, : self.normal.shape[1]]
            paired = rows * _means(products, lengths) ** 2 / 2 - math.log(len(products) + 1)
            gains["inputs", 0] = np.vstack([gain - math.log(len(gain)) / 2, paired]) - PENALTY
        return gains

    def trend(self, output: int) -> np.ndarray:
        """Returns the (n,) standardised prediction, along which all slopes may change at once."""
        centred = self.means[output] - self.means[output].mean()
        return np.clip(centred / (centred.std() or 1), -_LARGEST_SCORE, _LARGEST_SCORE)

    def _of_output(self, output: int, lengths: np.ndarray, rows: np.ndarray) -> dict[Kind, Any]:
        z = self.normal[output]
        functions = np.vstack([self.functions, self.trend(output)])[:, : len(z)]
        rivals = math.log(len(functions))
        (mean, variance), (centres, spreads) = _moments(z, lengths), _moments(functions, lengths)
        along = (_means(functions * z, lengths) - centres * mean) ** 2 / spreads
        # Only what the clearest functions leave counts as a change of spread, or as noise.
        rest = np.maximum(variance - along.max(axis=0), _LEAST_VARIANCE)
        clear = rows * np.log1p(along / rest) > 2 * (rivals + PENALTY)
        explained = np.where(clear, along, 0).sum(axis=0)
        # Correlated functions are counted twice, which must not look like a fall in the spread.
        left = np.maximum(variance - explained, np.minimum(rest, 1))
        noise = np.maximum(left, 1) if len(self.higher) else 1
        gains: dict[Kind, Any] = {
            "mean": (rows * mean**2 / (2 * noise) + _GROWTH_BONUS * np.sign(mean))[None],
            "dependence": rows * along / (2 * noise) - rivals,
        }
        if len(self.higher):
            weight = 1 / (1 + _HIGHER_DISCOUNT * (mean**2 + np.log(variance) ** 2))
            higher = weight * rows * _means(self.higher[:, output], lengths) ** 2 / 2
            gains["shape"], covariances = np.split(higher, [HIGH + 1 - SKEW])
            gains["spread"] = np.vstack([_of_spread(left, lengths, rows), covariances])
        return gains


def net(gains: np.ndarray) -> Any:
    """Adds up those of (k, w) gains that outweigh their penalty."""
    return np.maximum(gains, 0).sum(axis=0)


def _normal_scores(columns: Any, new: int) -> np.ndarray:
    """Ranks the first `new` values of each column among the rest, on the scale of a normal."""
    count = columns.shape[1] - new
    grid: Any = np.linspace(-1, 1, 257) * count / (count + 1)
    table = central_normal_quantile(grid)
    # Ties are spread evenly over their ranks, so that a column of few levels is normal too.
    places = (0.5 + np.arange(new) * _GOLDEN_RATIO) % 1
    below, through = rank_bounds(sort(columns[:, new:]), columns[:, :new])
    ranks = below + places * (through - below)
    return np.interp((2 * ranks - count) / (count + 1), grid, table)


def _of_spread(variance: np.ndarray, lengths: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return rows * (1 - 1 / lengths) * (variance - 1 - np.log(variance)) / 2


def _means(values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return np.cumsum(values, axis=-1, dtype=float)[..., lengths - 1] / lengths


def _moments(values: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = _means(values, lengths)
    return mean, np.maximum(_means(values**2, lengths) - mean**2, _LEAST_VARIANCE)
