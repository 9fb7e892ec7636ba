"""P-values from the values of a statistic on random splits."""

import jax
import jax.numpy as jnp
from jax import Array

from cdd_jax._arrays.numerics import epsilon

# Values this many machine epsilons apart, relative, count as equal.
TIE = 1000


def pvalue(statistic: Array, null: Array) -> Array:
    """Returns line 6 of Algorithm 1, counting values within rounding error as ties."""
    count = jnp.sum(null >= _lowest_tie(statistic, null)).astype(null.dtype)
    valid = jnp.isfinite(statistic) & jnp.isfinite(null).all()
    return jnp.where(valid, (1 + count) / (1 + len(null)), jnp.nan)


def combined_pvalue(values: Array) -> tuple[Array, Array]:
    """Combines h statistics by their least p-value, which needs no common scale (min-p).

    Every split is ranked among all of them as the given one is, so the level stays exact.

    Args:
        values: (h, splits) each statistic on the same splits, the given one first.

    Returns:
        The combined p-value, NaN if any value is not finite, and the (h,) separate ones.
    """

    def splits_below(row: Array) -> Array:
        return jnp.searchsorted(jnp.sort(row), _lowest_tie(row, row))

    best = jax.vmap(splits_below)(values).max(axis=0)
    combined = jnp.sum(best >= best[0]).astype(values.dtype) / len(best)
    separate = jax.vmap(pvalue)(values[:, 0], values[:, 1:])
    # Ties do not chain, so without the maximum a near tie could count alone but not here.
    return jnp.maximum(combined, separate.min()), separate


def _lowest_tie(statistic: Array, null: Array) -> Array:
    scale = jnp.maximum(jnp.abs(statistic), jnp.abs(jnp.median(null)))
    return statistic - TIE * epsilon(null) * scale
