"""Taming wild values, which would leave the rest of their column looking constant."""

import jax.numpy as jnp
from jax import Array

# In units of a column's usual range.
_MARGIN = 10


def clipped(table: Array) -> Array:
    """Pulls each column's wild values in to one bound."""
    return _bounded(table)[0]


def compressed(table: Array) -> Array:
    """Like `clipped`, but distinct values stay distinct, so that a test can condition on them."""
    bounded, width = _bounded(table)
    return bounded + width * jnp.arcsinh((table - bounded) / jnp.where(width > 0, width, 1))


def _bounded(table: Array) -> tuple[Array, Array]:
    """Returns the clipped table, and the usual range of each column."""
    ordered, last = jnp.sort(table, axis=0), len(table) - 1
    low, high = ordered[None, last // 10], ordered[None, last - last // 10]
    # In a column of mostly one value the deciles tie, so the other values set the range.
    median = (ordered[None, last // 2] + ordered[None, last - last // 2]) / 2
    below, above = (side.sum(axis=0, keepdims=True) for side in (table < median, table > median))
    typical_below = jnp.take_along_axis(ordered, jnp.maximum(below - 1, 0) // 2, axis=0)
    typical_above = jnp.take_along_axis(ordered, last - jnp.maximum(above - 1, 0) // 2, axis=0)
    width = jnp.maximum(high - low, typical_above - typical_below)
    return jnp.clip(table, low - _MARGIN * width, high + _MARGIN * width), width
