"""Cholesky factors in plain XLA, and the ridge that makes them exist.

Batched LAPACK calls that run at once inside one `jit` can hang the CPU thread pool for good
(jaxlib 0.10), so nothing here uses them.
"""

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from cdd_jax._arrays.numerics import diagonal, einsum, epsilon, leading_diagonal

# In units of machine epsilon times a column's diagonal entry.
RIDGE = 100
_SAFE_PIVOT = 1000
# Past this size, updating a whole matrix at each step costs more than small products do.
_LARGEST_UPDATED = 32


@jax.custom_jvp
def whitener(matrix: Array) -> Array:
    """Returns the inverse of the lower Cholesky factor.

    Row k holds the regression of column k on those before it, divided by the residual's s.d.
    """
    size = len(matrix)
    return _eliminate(jnp.hstack([matrix, jnp.eye(size, dtype=matrix.dtype)]))[:, size:]


@whitener.defjvp
def _whitener_jvp(primals: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
    """The closed form spares reverse mode a copy of the matrix for every column."""
    factor = whitener(*primals)
    change = einsum("ij,jk,lk->il", factor, tangents[0], factor)
    lower = (jnp.tril(change + change.T, -1) + jnp.diag(diagonal(change))) / 2
    return factor, -einsum("ij,jk->ik", lower, factor)


def regularized(matrices: Array, ridge: ArrayLike | None) -> Array:
    """Returns (m, d, d) positive semidefinite matrices with the ridge of `factorized`."""
    return factorized(matrices.T, ridge)[0].T


def factorized(
    matrices: Array, ridge: ArrayLike | None, noise: Array | None = None
) -> tuple[Array, Array]:
    """Adds a ridge to some matrices; with none given, only to those near singular.

    Args:
        matrices: (d, d, m, ...) positive semidefinite matrices, each m of which will be compared.
        ridge: a number to add to every diagonal entry, or None.
        noise: (..., m, d) the diagonals that rounding errors scale with, if not their own.

    Returns:
        The matrices with the ridge, and their upper Cholesky factors, which carry no gradient.
    """
    identity = jnp.expand_dims(jnp.eye(len(matrices), dtype=bool), range(2, matrices.ndim))
    if ridge is not None:
        ridge = jnp.asarray(ridge, matrices.dtype)
        matrices += jnp.where(identity, jnp.where(ridge >= 0, ridge, jnp.nan), 0)
        return matrices, _factors(matrices)

    own = leading_diagonal(matrices).T
    noise = own if noise is None else noise
    factors = _factors(matrices)
    pivots = jnp.nan_to_num(leading_diagonal(factors).T ** 2 / lax.stop_gradient(noise))
    # The ridge fades in, so that two similar matrices never get very different ones.
    safety = pivots.min(axis=-1, keepdims=True) / (_SAFE_PIVOT * epsilon(matrices))
    need = jnp.clip(2 - 2 * safety, 0, 1)
    # All get the same, unless it would be lost in the rounding of a much larger matrix.
    shared = jnp.maximum(own.mean(axis=-2), noise.mean(axis=-2) / 2)[..., None, :]
    amounts = RIDGE * epsilon(matrices) * need * jnp.maximum(positive_scales(shared), noise / 4)
    matrices += jnp.where(identity, amounts.T[None], 0)
    return matrices, lax.cond(need.any(), lambda: _factors(matrices), lambda: factors)


def positive_scales(scale: Array) -> Array:
    """Gives a constant column, which has no scale of its own, the largest one."""
    largest = scale.max(axis=-1, keepdims=True)
    return jnp.where(scale == 0, jnp.where(largest == 0, 1, largest), scale)


def _factors(matrices: Array) -> Array:
    return _eliminate(lax.stop_gradient(matrices))


def _eliminate(augmented: Array) -> Array:
    """Returns L^-1 [A | B], where A = L L', a row at a time; NaN if A is not positive definite.

    Any axes after the first two are a batch.
    """
    if len(augmented) <= _LARGEST_UPDATED:
        return _eliminate_by_updates(augmented)
    by_products = jnp.vectorize(_eliminate_by_products, signature="(i,j)->(i,j)")
    return by_products(augmented.T.mT).mT.T


def _eliminate_by_products(augmented: Array) -> Array:
    columns = jnp.arange(augmented.shape[1])

    def add_row(k: Array, done: Array) -> Array:
        row = augmented[k] - einsum("i,ij->j", done[:, k], done)
        return done.at[k].set(jnp.where(columns >= k, row / jnp.sqrt(row[k]), 0))

    return lax.fori_loop(0, len(augmented), add_row, jnp.zeros_like(augmented))


def _eliminate_by_updates(augmented: Array) -> Array:
    columns = jnp.expand_dims(jnp.arange(augmented.shape[1]), range(1, augmented.ndim - 1))

    # Each row is removed in the step after the one that finds it. In the same step, XLA would
    # compute it again for every entry that it updates.
    def take_row(carry: tuple[Array, Array], k: Array) -> tuple[tuple[Array, Array], Array]:
        rest, row = carry
        rest -= row[: len(rest), None] * row[None]
        row = jnp.where(columns >= k, rest[k] / jnp.sqrt(rest[k, k])[None], 0)
        return (rest, row), row

    start = augmented, jnp.zeros_like(augmented[0])
    return lax.scan(take_row, start, jnp.arange(len(augmented)))[1]
