"""How far the scores may stray from 0 merely because p(x) has moved.

The fit's errors average to 0 over the rows in memory, but not over rows that lie elsewhere. Their
mean over new rows is taken to be at most the size of those errors times the distance between the
new inputs and the old, as the Cauchy-Schwarz inequality would give. That distance is the length of
the mean of the whitened basis, whose square estimates the chi-squared divergence between the two.

While p(x) stays as it was the distance is 0, and no power is lost. With lags, the earlier values
of y are inputs too. They move when p(y|x) changes, so they excuse much less than x, the *exogenous*
inputs, does.

Subscripts: h a horizon, k a function, n a row.
"""

from typing import NamedTuple, Self

import numpy as np
from jax import Array

from cdd_jax._arrays.namespace import xp
from cdd_jax._drift.conditional import basis
from cdd_jax._drift.conditional.fit import Fit

# The constants were chosen on generated streams. A row counts for nothing once a column is this
# many spans outside its range, and for less once its leverage is this many times the mean.
_EDGE = 0.15
_EDGE_OF_EARLIER_Y = 1
_HIGH_LEVERAGE = 4
# A distance counts only by what it exceeds this many s.d. of its own noise.
_NOISE_MARGIN = 5
# The squared error of the fit, in variances of a score: the least, and more if the law is curved.
_LEAST_MISFIT = 0.003
_CURVED_MISFIT = 0.07
_TINY = 1e-6


def nearness(excess: Array, exogenous: int) -> Array:
    """Returns 1 for each of (p, n) inputs that is in its range, falling to 0 a little outside.

    Args:
        excess: how many spans each is outside.
        exogenous: how many of the columns, the first, are not earlier values of y.
    """
    edges = np.where(np.arange(len(excess)) < exogenous, _EDGE, _EDGE_OF_EARLIER_Y)
    return xp.maximum(1 - excess / edges.astype(excess.dtype)[:, None], 0)


def usualness(fit: Fit, whitened: Array) -> Array:
    """Returns (n,) weights that fall with high leverage, from the (k, n) basis at variance 1."""
    return xp.minimum(_HIGH_LEVERAGE * fit.freedom / (xp.sum(whitened**2, axis=0) + _TINY), 1)


def misfits(fit: Fit, rows: Array, exogenous: int) -> Array:
    """Returns (k, 1) the error of a fit to some rows, for a unit of distance along a function."""
    layout = basis.terms(len(fit.basis.quantiles.spans))
    parents = layout.parents | (layout.families == basis.JOINT)[:, None]
    of_y = parents[1:, exogenous:].any(axis=1, keepdims=True)
    curved = xp.where(of_y, 0, _CURVED_MISFIT * xp.minimum(fit.curvature, 1))
    return xp.sqrt(1 / rows + _LEAST_MISFIT + curved)


class Shift(NamedTuple):
    """The recent inputs, as sums that fade over each of h horizons.

    Attributes:
        sums: (h, k) of the weighted, whitened basis, times its `misfits`.
        chance: (h,) the squared length that the sums would have if p(x) had not moved.
    """

    sums: Array
    chance: Array

    def advanced(self, horizons: np.ndarray, terms: Array, freedom: Array) -> tuple[Self, Array]:
        """Adds the (k, n) terms of new rows; returns (h,) the sum allowed to their scores too.

        New rows are allowed as much as they lengthen the sums. A lasting shift is thus charged in
        full, and the passing excursions of a time series are charged little.
        """
        fade = np.exp(-terms.shape[1] / horizons).astype(terms.dtype)
        before = type(self)(self.sums * fade[:, None], self.chance * fade**2)
        after = type(self)(before.sums + terms.sum(axis=1)[None], before.chance + xp.sum(terms**2))
        margin = 1 + _NOISE_MARGIN * xp.sqrt(2 / freedom)
        return after, xp.maximum(after._lengths(margin) - before._lengths(margin), 0)

    def _lengths(self, margin: Array) -> Array:
        return xp.sqrt(xp.maximum(xp.sum(self.sums**2, axis=1) - margin * self.chance, 0))
