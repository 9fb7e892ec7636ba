"""The root mean square of a change that varies with x.

Its square is estimated by the fit's sum of squares, less the part that noise alone would give. That
is like a non-central chi-squared variable, whose variance grows with its mean. After Sankaran's
transformation (Biometrika 1959), a square root with an offset, it is close to normal with a fixed
variance, and so the interval holds from no change up to a large one.

Subscripts: k and l modifiers, n a row.
"""

from typing import NamedTuple

from jax import Array

from cdd_jax._arrays.algebra import einsum, gram
from cdd_jax._arrays.blocked import pointwise
from cdd_jax._arrays.control import map_over
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import held, summed, total, totals
from cdd_jax._conditional.effect.intervals import Uncertainty, t_quantile
from cdd_jax._conditional.effect.least_squares import TINY
from cdd_jax._conditional.effect.regression import Regression
from cdd_jax._conditional.effect.results import Estimate
from cdd_jax._conditional.effect.subset import Subset, kept_share


class _Square(NamedTuple):
    """An estimate whose variance is `at_zero` + 4 `linear` s + `quadratic` s^2, at true value s."""

    value: Array
    at_zero: Array
    linear: Array
    quadratic: Array


def size(
    subset: Subset, change: Regression, widening: Array, of_shifts: Uncertainty, confidence: Array
) -> Estimate:
    """Returns the size for each column of y.

    Args:
        widening: a factor for every standard error.
        of_shifts: the uncertainty of each column's shift.
    """
    outputs = len(subset.part.y)
    square = map_over(lambda output: _square(subset, change, output, widening), xp.arange(outputs))
    # The shift's error has a floor, for a class that never occurs or a y without noise.
    linear = xp.maximum(square.linear, of_shifts.errors**2 / 2)
    offset = xp.maximum(square.at_zero / (4 * linear) - linear / 2, 0)
    centre = xp.sqrt(xp.maximum(square.value + offset + linear, 0))
    error = xp.sqrt(linear + square.quadratic * xp.maximum(square.value, 0) / 4)
    margin = t_quantile(confidence, of_shifts.freedom) * error
    low, high = (
        _root(xp.maximum(end, 0) ** 2 - offset) for end in (centre - margin, centre + margin)
    )
    # The size is at least that of the shift, which is known more closely. At no change only the
    # lower end can miss, so it has a quarter of the error rate to spare for this.
    least = xp.abs(change.shifts[:outputs])
    return Estimate(
        xp.maximum(_root(square.value), least),
        xp.maximum(low, least - of_shifts.margins((3 + confidence) / 4)),
        xp.maximum(high, least + of_shifts.margins(confidence)),
    )


def _square(subset: Subset, change: Regression, output: Array, widening: Array) -> _Square:
    slopes, inverse, varying, noise, leverages = change.variation
    in_blocks = subset.rows.in_blocks
    squares = in_blocks(subset.part.contrast) ** 2
    # The joint fit to all rows has shrunk the residuals once before, so they are corrected again.
    inflation = subset.inflation / pointwise(xp.sqrt, kept_share(in_blocks(leverages)))
    influences = subset.independent(inverse * (noise[output] * pointwise(xp.sqrt, inflation))[None])
    # The first coefficient of a change of 1 at every x.
    unit = change.shared / xp.sqrt(total(squares) + TINY)
    coefficients = varying[output] + (xp.arange(len(slopes)) == 0) * change.shifts[output] * unit
    changes = in_blocks(held(einsum("k,kn->n", coefficients, slopes) ** 2))
    weights, shares = (part / (total(part) + TINY) for part in (squares, changes))
    of_shares, of_weights = totals(shares * subset.reweighting, weights * subset.reweighting)
    scale = xp.maximum(of_shares / (of_weights + TINY), 1) / (unit**2 + TINY)

    def moments(influences: Array) -> tuple[Array, Array]:
        return gram(influences), xp.sum(xp.sum(influences**2, axis=0) ** 2)

    explained, (covariance, of_each_row) = xp.sum(coefficients**2), summed(moments, influences)
    along_change = xp.sum(einsum("kl,l->k", covariance, coefficients) * coefficients)
    return _Square(
        scale * (explained - xp.trace(covariance)),
        at_zero=2 * (scale * widening**2) ** 2 * (xp.sum(covariance**2) - of_each_row),
        linear=scale * widening**2 * along_change / (explained + TINY),
        quadratic=total(subset.independent((shares - weights)[None]) ** 2)[0],
    )


def _root(values: Array) -> Array:
    return xp.sqrt(xp.maximum(values, 0))
