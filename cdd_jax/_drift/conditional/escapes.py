"""Evidence that a time series has left the range that it had, while x has not.

Such a series takes its earlier values, which are inputs, to where the fit is only a guess. The
scores then count for nothing, so the largest changes would hide themselves without this evidence.

A series of N rows with autocorrelation time T holds about N / T independent values, so a new one
lies outside their range with a chance of about 2 T / N. The alternative makes that chance a half,
and favours far values. Each row adds 1 / T of the log-likelihood ratio, since T rows are worth one.
"""

from jax import Array

from cdd_jax._arrays.namespace import xp
from cdd_jax._drift.conditional.quantiles import Quantiles

# A short stretch understates T, so T is doubled if the rows span only this many (our choice).
_CAUTION = 25
# In spans: this is beyond any clipping, and keeps the logarithm finite.
_FARTHEST = 1e3
_TINY = 1e-6


def autocorrelation_times(y: Array, present: Array) -> Array:
    """Returns (q, 1) the T of first-order autoregressions like the (q, n) consecutive values."""
    values = xp.where(present[None], Quantiles.of(y, present).scaled(y), 0)
    count = present.sum().astype(y.dtype)
    centred = xp.where(present[None], values - values.sum(axis=1, keepdims=True) / count, 0)
    steps = xp.where(present[None, 1:], xp.diff(values, axis=1), 0)
    # For an autocorrelation r, this ratio is 1 / (2 - 2 r), and T is (1 + r) / (1 - r).
    ratios = xp.sum(centred**2, 1, keepdims=True) / (xp.sum(steps**2, 1, keepdims=True) + _TINY)
    times = xp.maximum(4 * ratios - 1, 1)
    return times * (1 + _CAUTION * times / count)


def log_ratios(excess: Array, times: Array, rows: Array) -> Array:
    """Returns (q, n) evidence, from how many spans each value is outside the range of some rows."""
    chance = xp.minimum(2 * times / rows, 0.5)
    far = xp.log1p(xp.minimum(excess, _FARTHEST))
    ratios = xp.where(excess > 0, far - xp.log(2 * chance), -xp.log(2 - 2 * chance))
    return xp.where(chance < 0.5, ratios / times, 0)
