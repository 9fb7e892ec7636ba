"""How far the scores may stray from 0 merely because p(x) has moved.

The fit's errors average to 0 over the rows in memory, but not over rows that lie elsewhere. Their
mean over new rows is taken to be at most the size of those errors times the distance between the
new inputs and the old, as the Cauchy-Schwarz inequality would give. That distance is the length of
the mean of the whitened basis, whose square estimates the chi-squared divergence between the two.

While p(x) stays as it was the distance is 0, and no power is lost.

Subscripts: h a horizon, k a function, n a row.
"""

from typing import NamedTuple, Self

import numpy as np
from jax import Array

from cdd_jax._arrays.namespace import xp
from cdd_jax._drift.conditional.fit import Fit
from cdd_jax._drift.conditional.quantiles import clipped

# The constants were chosen on generated streams. A row counts for nothing once a column is this
# many spans outside its range, and for less once its leverage is this many times the mean.
_EDGE = 0.15
_HIGH_LEVERAGE = 4
# A distance counts only by what it exceeds this many s.d. of its own noise.
_NOISE_MARGIN = 5
# The squared error of the fit, in variances of a score: the least, and more if the law is curved.
_LEAST_MISFIT = 0.003
_CURVED_MISFIT = 0.07
_TINY = 1e-6


def row_weights(fit: Fit, x: Array, whitened: Array) -> Array:
    """Returns (n,) weights, from 1 among the rows in memory to 0 where the fit is only a guess.

    Args:
        fit: the fit to the rows in memory.
        x: (p, n) new inputs.
        whitened: (k, n) the basis there, without the constant, scaled to variance 1.
    """
    inside = 1 - fit.basis.quantiles.excess(x).max(axis=0) / _EDGE
    usual = _HIGH_LEVERAGE * fit.freedom / (xp.sum(whitened**2, axis=0) + _TINY)
    return clipped(inside, 0, 1) * xp.minimum(usual, 1)


class Shift(NamedTuple):
    """The recent inputs, as sums that fade over each of h horizons.

    Attributes:
        sums: (h, k) of the weighted, whitened basis.
        chance: (h,) the squared length that the sums would have if p(x) had not moved.
    """

    sums: Array
    chance: Array

    def advanced(
        self, horizons: np.ndarray, fit: Fit, rows: Array, weighted: Array
    ) -> tuple[Self, Array]:
        """Adds the (k, n) weighted basis at new rows; returns (h,) the sum allowed to their scores.

        New rows are allowed as much as they lengthen the sums. A lasting shift is thus charged in
        full, and the passing excursions of a time series are charged little.
        """
        fade = np.exp(-weighted.shape[1] / horizons).astype(weighted.dtype)
        before = type(self)(self.sums * fade[:, None], self.chance * fade**2)
        after = type(self)(
            before.sums + weighted.sum(axis=1)[None], before.chance + xp.sum(weighted**2)
        )
        margin = 1 + _NOISE_MARGIN * xp.sqrt(2 / fit.freedom)
        growth = xp.maximum(after._lengths(margin) - before._lengths(margin), 0)
        misfit = 1 / rows + _LEAST_MISFIT + _CURVED_MISFIT * xp.minimum(fit.curvature, 1)
        return after, growth * xp.sqrt(misfit)

    def _lengths(self, margin: Array) -> Array:
        return xp.sqrt(xp.maximum(xp.sum(self.sums**2, axis=1) - margin * self.chance, 0))
