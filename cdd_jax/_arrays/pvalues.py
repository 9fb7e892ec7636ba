"""P-values from the values that a statistic takes on random splits."""

import numpy as np
from jax import Array

from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import epsilon, nan_unless
from cdd_jax._arrays.sorting import rank_bounds, sort

# Two statistics tie if they are this many machine epsilons apart, relative to their size. In
# float32 that is 1e-4, well above the error that the benchmark measures.
TIE_EPSILONS = 1000


def pvalues(statistics: Array, null: Array) -> Array:
    """Returns (1 + #{null >= statistic}) / (1 + P), which is line 6 of Algorithm 1.

    Args:
        statistics: (..., k) observed values.
        null: (..., P) the values on random splits. Those within rounding error count as ties.
    """
    lowest = _lowest_ties(statistics, sort(null))
    counts = xp.sum(null[..., None, :] >= lowest[..., None], axis=-1)
    valid = xp.isfinite(statistics) & xp.isfinite(null).all(axis=-1, keepdims=True)
    return nan_unless(valid, _shares(1 + counts, 1 + null.shape[-1], null.dtype))


def min_p(values: Array) -> tuple[Array, Array]:
    """Combines h statistics by their least p-value, which needs no common scale.

    Every split is ranked among all of them as the given one is, so the level stays exact.

    Args:
        values: (h, splits) each statistic on the same splits, the given one first.

    Returns:
        The combined p-value, NaN if any value is not finite, and the (h,) separate ones.
    """
    ordered, splits = sort(values), values.shape[1]
    at_least = splits - rank_bounds(ordered, _lowest_ties(values, ordered))[0]
    least = at_least.min(axis=0)
    # Ties do not chain, so without the maximum a near tie could count alone but not here.
    count = xp.maximum(xp.sum(least <= least[0]), least[0])
    finite = xp.isfinite(values).all(axis=1)
    return (
        nan_unless(finite.all(), _shares(count, splits, values.dtype)),
        nan_unless(finite, _shares(at_least[:, 0], splits, values.dtype)),
    )


def _lowest_ties(statistics: Array, ordered: Array) -> Array:
    """The null's median sets the scale of rounding errors where a statistic is nearly zero."""
    median = ordered[..., ordered.shape[-1] // 2, None]
    scale = xp.maximum(xp.abs(statistics), xp.abs(median))
    return statistics - TIE_EPSILONS * epsilon(ordered) * scale


def _shares(counts: Array, total: int, dtype: np.dtype) -> Array:
    """Returns counts / total, rounded down, so that 50 in 1,000 is at most 0.05 in any dtype."""
    exact = np.arange(total + 1) / total
    nearest = exact.astype(dtype)
    return xp.asarray(np.where(nearest > exact, np.nextafter(nearest, 0), nearest))[counts]
