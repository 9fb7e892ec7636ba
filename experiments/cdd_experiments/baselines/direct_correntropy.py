"""Eq. 9 as written: in the two ways that one would write it in JAX, and in NumPy."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax


def broadcast(z: Array, width: Array) -> Array:
    """Takes the double sums of all pairs of columns in one expression."""
    paired = _kernel(z[:, :, None] - z[:, None, :], width).mean(axis=0)
    return paired - _kernel(z[:, None, :, None] - z[None, :, None, :], width).mean(axis=(0, 1))


def by_column(z: Array, width: Array) -> Array:
    """Takes one row of the matrix at a time."""

    def entry(a: Array, b: Array) -> Array:
        return _kernel(a - b, width).mean() - _kernel(a[:, None] - b[None], width).mean()

    return lax.map(lambda a: jax.vmap(entry, (None, 1))(a, z), z.T)


def in_numpy(z: np.ndarray, width: float) -> np.ndarray:
    """Takes one entry of the upper triangle at a time."""
    columns = z.T / (np.sqrt(2) * width)
    matrix = np.zeros((len(columns), len(columns)))
    for i, j in zip(*np.triu_indices(len(columns)), strict=True):
        kernels = np.exp(-np.square(np.subtract.outer(columns[i], columns[j])))
        matrix[i, j] = matrix[j, i] = kernels.diagonal().mean() - kernels.mean()
    return matrix


def _kernel(difference: Array, width: Array) -> Array:
    return jnp.exp(-(difference**2) / (2 * width**2))
