"""The centre and the spread of each column of a table."""

import math

import jax.numpy as jnp
from jax import Array, lax

_ANCHOR_ROWS = 15


def central_rows(rows: int) -> slice:
    """Returns a few evenly spread rows, whose median lies in the bulk of any column."""
    return slice(None, None, math.ceil(rows / _ANCHOR_ROWS))


def anchors(z: Array) -> Array:
    """Returns a value from the bulk of each column; subtracting it zeroes a constant column."""
    sample = jnp.sort(lax.stop_gradient(z[central_rows(len(z))]), axis=0)
    return sample[len(sample) // 2]


def spreads(z: Array) -> Array:
    """Returns each column's s.d., exactly zero for a constant and with a finite gradient there."""
    offsets = z - anchors(z)[None]
    # Dividing by the largest value first keeps the squares from overflowing or vanishing.
    largest = lax.stop_gradient(jnp.max(jnp.abs(offsets), axis=0))
    variances = jnp.var(offsets / jnp.where(largest == 0, 1, largest)[None], axis=0)
    return largest * jnp.sqrt(jnp.where(largest == 0, 1, variances))


def standardized(z: Array) -> Array:
    """Returns the columns at mean 0 and s.d. 1; a constant column becomes zeros."""
    offsets = z - anchors(z)[None]
    scales = spreads(z)
    return (offsets - offsets.mean(axis=0, keepdims=True)) / jnp.where(scales == 0, 1, scales)[None]
