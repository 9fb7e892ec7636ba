"""Cholesky factors in plain array operations, and the ridge that makes them exist.

Batched LAPACK calls that run at once inside one `jit` can hang the CPU thread pool for good
(jaxlib 0.10), so nothing here uses them.
"""

import math
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from cdd_jax._arrays.control import (
    Index,
    custom_jvp,
    fori_loop,
    scan,
    stop_gradient,
    trimmed,
    updated,
    while_loop,
    window,
)
from cdd_jax._arrays.namespace import on_numpy, xp
from cdd_jax._arrays.numerics import epsilon, leading_diagonal
from cdd_jax._arrays.products import einsum

# Both are in machine epsilons of a column's diagonal entry. The automatic ridge is well above the
# rounding error of a pivot, and ten times smaller than any pivot that it leaves alone.
RIDGE_EPSILONS = 100
_SAFE_PIVOT_EPSILONS = 1000
# Enough for the worst error of a float32 sum of 2,048 rows, many times over.
_RIDGE_GROWTH = 8
_MAX_ATTEMPTS = 6
# Past this size, updating a whole matrix at each step takes XLA longer than small products do.
_LARGEST_UPDATED = 32
_PANEL_ROWS = 16


@custom_jvp
def whitener(matrices: Array) -> Array:
    """Returns the inverses of the lower Cholesky factors of (..., d, d) symmetric matrices.

    Row k holds the regression of column k on those before it, divided by the residual's s.d.
    """
    size = matrices.shape[-1]
    identity = xp.broadcast_to(xp.eye(size, dtype=matrices.dtype), matrices.shape)
    return _eliminate(xp.concatenate([matrices.T, identity.T], axis=1))[:, size:].T.mT


@whitener.defjvp
def _whitener_jvp(primals: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
    """The closed form spares reverse mode a copy of the matrix for every column."""

    def product(left: Array, right: Array) -> Array:
        return einsum("...ij,...jk->...ik", left, right)

    factor = whitener(*primals)
    change = product(product(factor, tangents[0]), factor.mT)
    lower = (jnp.tril(change, -1) + jnp.tril(change.mT)) / 2
    return factor, -product(lower, factor)


def definite_whitener(matrix: Array) -> Array:
    """`whitener` of one matrix that is safely positive definite, for which NumPy has LAPACK."""
    if not on_numpy():
        return whitener(matrix)
    return np.linalg.inv(np.linalg.cholesky(matrix.astype(float))).astype(matrix.dtype)  # type: ignore[return-value]


def regularized(matrices: Array, ridge: ArrayLike | None) -> Array:
    """Returns (m, d, d) positive semidefinite matrices with the ridge of `factorized`."""
    return factorized(matrices.T, ridge)[0].T


class _Attempt(NamedTuple):
    """The factors of the last attempt, and the multiples of the full ridge that come next."""

    attempts: Index
    multiples: Array
    factors: Array
    again: Array


def factorized(
    matrices: Array, ridge: ArrayLike | None, error_scales: Array | None = None
) -> tuple[Array, Array]:
    """Adds a ridge to some matrices; with none given, only to those near singular.

    Args:
        matrices: (d, d, m, ...) positive semidefinite matrices, each m of which will be compared.
        ridge: a number to add to every diagonal entry, or None.
        error_scales: (d, m, ...) the diagonals that rounding errors scale with, if not their own.
            Such matrices are long sums, whose errors can exceed the ridge. It then grows to fit.

    Returns:
        The matrices with the ridge, and their upper Cholesky factors, which carry no gradient.
    """
    identity = xp.eye(len(matrices), dtype=bool)[(..., *[None] * (matrices.ndim - 2))]
    if ridge is not None:
        matrices = matrices + xp.where(identity, xp.asarray(ridge, matrices.dtype), 0)
        return matrices, _factors(matrices)

    own = leading_diagonal(matrices)
    scales = own if error_scales is None else error_scales
    # All get the same, unless it would be lost in the rounding of a much larger matrix.
    shared = xp.maximum(own.mean(axis=1, keepdims=True), scales.mean(axis=1, keepdims=True) / 2)
    full = RIDGE_EPSILONS * epsilon(matrices) * xp.maximum(positive_scales(shared), scales / 4)
    safe_pivots = _SAFE_PIVOT_EPSILONS * epsilon(matrices) * stop_gradient(scales)

    def with_ridge(multiples: Array) -> Array:
        return matrices + xp.where(identity, (multiples * full)[None], 0)

    def factorize(state: _Attempt) -> _Attempt:
        factors = _factors(with_ridge(state.multiples))
        safety = leading_diagonal(factors) ** 2 / safe_pivots
        least = xp.where(safety > 0, safety, 0).min(axis=0, keepdims=True)
        # The ridge fades in, so that two similar matrices never get very different ones.
        multiples = xp.clip(2 - 2 * least, 0, 1)
        failed = ~(factors[-1:, -1] > 0) & (error_scales is not None)
        retried = xp.where(failed, _RIDGE_GROWTH, 1).astype(least.dtype) * state.multiples
        multiples = xp.where(state.attempts == 0, multiples, retried)
        return _Attempt(state.attempts + 1, multiples, factors, xp.any(multiples > state.multiples))

    def unfinished(state: _Attempt) -> Array:
        return state.again & (state.attempts < _MAX_ATTEMPTS)

    start = _Attempt(0, xp.zeros_like(own[:1]), xp.zeros_like(matrices), xp.asarray(True))
    end = while_loop(unfinished, factorize, start)
    return with_ridge(end.multiples), end.factors


def positive_scales(scales: Array) -> Array:
    """Gives a constant column, which has no scale of its own, the largest of (d, ...) scales."""
    largest = scales.max(axis=0, keepdims=True)
    return xp.where(scales == 0, xp.where(largest == 0, 1, largest), scales)


def _factors(matrices: Array) -> Array:
    return _eliminate(stop_gradient(matrices))


def _eliminate(augmented: Array) -> Array:
    """Returns L^-1 [A | B], where A = L L', a row at a time; NaN if A is not positive definite.

    Any axes after the first two are a batch.
    """
    if on_numpy():
        return _eliminate_by_products(augmented)
    if len(augmented) <= _LARGEST_UPDATED:
        return _eliminate_by_updates(augmented)
    # XLA multiplies fastest with the batch first.
    one = _eliminate_by_panels if len(augmented) > 4 * _PANEL_ROWS else _eliminate_by_products
    return jnp.vectorize(one, signature="(i,j)->(i,j)")(augmented.T.mT).mT.T


def _eliminate_by_panels(augmented: Array) -> Array:
    """One matrix product removes the rows found so far from a whole panel of the next ones."""
    size = len(augmented)

    def add_panel(index: Array, rows: Array) -> Array:
        # The last panel overlaps the one before.
        first = jnp.minimum(index * _PANEL_ROWS, size - _PANEL_ROWS)
        columns = lax.dynamic_slice_in_dim(rows, first, _PANEL_ROWS, axis=1)
        above = jnp.where(jnp.arange(size)[None] < first, columns.T, 0)
        rest = window(augmented, first, _PANEL_ROWS) - einsum("pi,ij->pj", above, rows)
        return lax.dynamic_update_slice_in_dim(rows, _eliminate_by_products(rest, first), first, 0)

    return fori_loop(math.ceil(size / _PANEL_ROWS), add_panel, jnp.zeros_like(augmented))


def _eliminate_by_products(augmented: Array, first: Index = 0) -> Array:
    """The rows are those of a matrix from row `first` on, with the earlier ones removed."""

    def add_row(k: Index, rows: Array) -> Array:
        above = trimmed(rows, k)
        rest = augmented[k] - einsum("i...,ij...->j...", above[:, first + k], above)
        return updated(rows, k, _scaled_by_pivot(rest, first + k))

    return fori_loop(len(augmented), add_row, xp.zeros(augmented.shape, augmented.dtype))


def _eliminate_by_updates(augmented: Array) -> Array:
    # Each row is removed in the step after the one that finds it. In the same step, XLA would
    # compute it again for every entry that it updates.
    def take_row(state: tuple[Array, Array], k: Array) -> tuple[tuple[Array, Array], Array]:
        rest, row = state
        rest = rest - row[: len(rest), None] * row[None]
        row = _scaled_by_pivot(rest[k], k)
        return (rest, row), row

    return scan(take_row, (augmented, xp.zeros_like(augmented[0])), xp.arange(len(augmented)))[1]


def _scaled_by_pivot(row: Array, k: Index) -> Array:
    columns = xp.arange(len(row)).reshape(-1, *[1] * (row.ndim - 1))
    return xp.where(columns >= k, row / xp.sqrt(row[k])[None], 0)
