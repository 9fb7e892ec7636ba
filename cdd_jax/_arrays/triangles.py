"""Batches of symmetric matrices, held as their (d (d + 1) / 2, ...) upper triangles."""

import functools
import operator

import numpy as np
from jax import Array

from cdd_jax._arrays.namespace import on_numpy


def upper_indices(size: int) -> tuple[np.ndarray, ...]:
    """Returns the row and the column of each entry of a triangle."""
    return np.triu_indices(size)


def packed_indices(size: int) -> np.ndarray:
    """Returns (d, d) where each entry of the whole matrix is in its triangle."""
    upper, packed = upper_indices(size), np.zeros((size, size), np.int32)
    packed[upper] = packed[upper[::-1]] = np.arange(len(upper[0]))
    return packed


def outer_triangles(vectors: Array) -> Array:
    """Returns the triangles of the sum of v v' over the few f of (f, d, b) vectors."""
    i, j = upper_indices(vectors.shape[1])
    if on_numpy():
        return _whole_products(vectors, vectors)[i, j]
    # XLA fuses these gathers and sums into one loop, which is vectorised over the batch.
    return functools.reduce(operator.add, (v[i] * v[j] for v in vectors))


def outer_changes(centres: Array, steps: Array) -> Array:
    """Returns how `outer_triangles` of (f, d, 1) centres changes when (f, d, b) steps are added.

    Nothing is subtracted, so a small change is as precise as a large one.
    """
    i, j = upper_indices(steps.shape[1])
    if on_numpy():
        halves = _whole_products(steps, centres + steps / 2).copy()
        return halves[i, j] + halves[j, i]
    terms = (s[i] * c[j] + (c[i] + s[i]) * s[j] for c, s in zip(centres, steps, strict=True))
    return functools.reduce(operator.add, terms)


def _whole_products(left: Array, right: Array) -> Array:
    """Returns `einsum("fib,fjb->ijb")`. NumPy passes only contiguous matrices to BLAS."""
    return (left.T.copy() @ right.transpose(2, 0, 1).copy()).transpose(1, 2, 0)
