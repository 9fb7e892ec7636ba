"""Sorting and ranking along the last axis."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cdd_jax._arrays.namespace import on_numpy

# Past this many values, NumPy sorts them faster than it searches for each.
_LONGEST_SEARCHED = 256


def sort(values: Array) -> Array:
    """Returns floats in rising order, with no gradient."""
    if on_numpy():
        return np.sort(values)  # type: ignore[return-value]

    # On a CPU, XLA sorts integers four times as fast. Floats are ordered as their bits are, once
    # those of negative numbers are flipped.
    def flipped(bits: Array) -> Array:
        return jnp.where(bits < 0, bits ^ jnp.iinfo(bits.dtype).max, bits)

    bits = lax.stop_gradient(values).view(f"int{8 * values.dtype.itemsize}")
    return flipped(lax.sort(flipped(bits), is_stable=False)).view(values.dtype)


def rank_bounds(ordered: Array, values: Array) -> Array:
    """Returns (2, m, k) how many of (m, n) sorted numbers are below, and up to, (m, k) values."""
    if on_numpy():
        pairs = list(zip(ordered, values, strict=True))
        sides = "left", "right"
        return np.array([[row.searchsorted(v, side) for row, v in pairs] for side in sides])  # type: ignore[return-value]

    # One binary search for both sides compiles in a third of the time of two `searchsorted`.
    size = ordered.shape[1]
    inclusive = jnp.arange(2)[:, None, None] == 1
    rows = jnp.arange(len(ordered))[None, :, None]

    def halve(step: Array, count: Array) -> Array:
        further = count + (2 ** (size.bit_length() - 1) >> step).astype(count.dtype)
        last = ordered.at[rows, further - 1].get(mode="clip", wrap_negative_indices=False)
        passed = jnp.where(inclusive, last <= values[None], last < values[None])
        return jnp.where(passed & (further <= size), further, count)

    return lax.fori_loop(0, size.bit_length(), halve, jnp.zeros((2, *values.shape), jnp.int32))


def rank_sums(ordered: Array, values: Array) -> Array:
    """Returns the sum of both `rank_bounds` of (m, n) values among themselves."""
    if not on_numpy() or values.shape[1] <= _LONGEST_SEARCHED:
        return rank_bounds(ordered, values).sum(axis=0, dtype=np.int32)
    sums = np.empty(values.shape, np.int32)
    for row, own, found in zip(ordered, values, sums, strict=True):
        edges = np.flatnonzero(np.r_[True, row[1:] != row[:-1], True]).astype(np.int32)
        found[np.argsort(own)] = np.repeat(edges[:-1] + edges[1:], np.diff(edges))
    return sums  # type: ignore[return-value]


def largest(scores: Array, count: int) -> Array:
    """Returns the indices of the `count` largest scores, largest first; earlier ones win ties."""
    if on_numpy():
        return np.argsort(-scores, stable=True)[:count]  # type: ignore[return-value]
    return lax.top_k(scores, count)[1]
