"""The centre and the spread of each column of an (n, d) table, whose rows may have weights."""

import math

from jax import Array

from cdd_jax._arrays.control import stop_gradient
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.products import column_sums

_ANCHOR_ROWS = 15


def central_rows(rows: int) -> slice:
    """Returns a few evenly spread rows, whose median lies in the bulk of any column."""
    return slice(None, None, math.ceil(rows / _ANCHOR_ROWS))


def anchors(z: Array) -> Array:
    """Returns a value from the bulk of each column; subtracting it zeroes a constant column."""
    sample = xp.sort(stop_gradient(z[central_rows(len(z))]), axis=0)
    return sample[len(sample) // 2]


def standardized(z: Array, weights: Array | None = None) -> tuple[Array, Array]:
    """Returns the columns at mean 0 and s.d. 1, and the (d,) s.d. that each had.

    A constant column becomes zeros. Its s.d. is exactly zero, and has a finite gradient.
    """

    def mean(values: Array) -> Array:
        if weights is None:
            return column_sums(values) / len(values)
        return column_sums(values * (weights / weights.sum())[:, None])

    offsets = z - anchors(z)[None]
    # Dividing by the largest value first keeps the squares from overflowing or vanishing.
    largest = stop_gradient(xp.abs(offsets).max(axis=0, keepdims=True))
    scaled = offsets / xp.where(largest == 0, 1, largest)
    centred = scaled - mean(scaled)
    deviations = xp.sqrt(xp.where(largest == 0, 1, mean(centred**2)))
    return centred / deviations, (largest * deviations)[0]
