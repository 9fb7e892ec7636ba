"""Eq. 9 as written, in the two ways that one would write it in JAX."""

import jax
import jax.numpy as jnp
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


def _kernel(difference: Array, width: Array) -> Array:
    return jnp.exp(-(difference**2) / (2 * width**2))
