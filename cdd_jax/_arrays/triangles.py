"""Batches of symmetric matrices, held as their (d (d + 1) / 2, ...) upper triangles."""

import functools
import operator

import numpy as np
from jax import Array

from cdd_jax._arrays.namespace import on_numpy


@functools.lru_cache(maxsize=4)
def upper_indices(size: int) -> tuple[np.ndarray, ...]:
    """Returns the row and the column of each entry of a triangle."""
    return np.triu_indices(size)


@functools.lru_cache(maxsize=4)
def packed_indices(size: int) -> np.ndarray:
    """Returns (d, d) where each entry of the whole matrix is in its triangle."""
    upper, packed = upper_indices(size), np.zeros((size, size), np.int32)
    packed[upper] = packed[upper[::-1]] = np.arange(len(upper[0]))
    return packed


def outer_triangles(vectors: Array) -> Array:
    """Returns the triangles of `einsum("fib,fjb->ijb", vectors, vectors)`, for a few terms f."""
    rows, columns = upper_indices(vectors.shape[1])
    if on_numpy():
        # NumPy passes a stack of matrices to BLAS only if they are contiguous.
        whole = np.ascontiguousarray(vectors.T) @ np.ascontiguousarray(vectors.transpose(2, 0, 1))
        return whole.reshape(len(whole), -1).T[rows * vectors.shape[1] + columns]
    # XLA fuses these gathers and sums into one loop, which is vectorised over the batch.
    return functools.reduce(operator.add, (term[rows] * term[columns] for term in vectors))
