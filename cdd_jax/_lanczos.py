"""The symmetric von Neumann divergence for large batches of matrices.

Eq. 11 is half the inner product of A - B with the difference of their logarithms. A logarithm is
an integral of inverses, and once a matrix is tridiagonal each inverse is a short recurrence: one
factorisation serves every node, where `_bregman` needs one for each.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from cdd_jax._numerics import einsum, epsilon
from cdd_jax._quadrature import shifts_and_weights


class Tridiagonal(NamedTuple):
    """A matrix as basis' T basis, where T[k, k] = alphas[k] and T[k, k + 1] = betas[k]."""

    basis: Array
    alphas: Array
    betas: Array


def symmetric_von_neumann(pair: Array, targets: int) -> Array:
    """Returns Eq. 11 for a stack of two positive definite matrices, y in the last columns."""
    scale = jnp.trace(pair.sum(axis=0))
    pair = pair / scale
    shifts, weights = shifts_and_weights(pair)
    given = pair.shape[-1] - targets
    change = pair[0] - pair[1]

    def pairing(logarithm: jax.tree_util.Partial, size: int) -> Array:
        logs = jax.vmap(logarithm, (0, None, None))(pair[:, :size, :size], shifts, weights)
        return jnp.sum(change[:size, :size] * (logs[0] - logs[1]))

    if targets == 1:
        total = pairing(_last_column_logarithm, len(change))
    else:
        total = pairing(_logarithm, len(change)) - (pairing(_logarithm, given) if given else 0)
    return scale * jnp.maximum(total, 0) / 2


def tridiagonalize(matrix: Array) -> Tridiagonal:
    """Runs Lanczos from the last coordinate, with full reorthogonalisation."""
    size = len(matrix)
    coordinates = jnp.arange(size)

    def step(carry: tuple[Array, ...], k: Array) -> tuple[tuple[Array, ...], tuple[Array, Array]]:
        basis, covered, previous, vector, beta = carry
        basis = basis.at[k].set(vector)
        covered += vector**2
        image = einsum("ij,j->i", matrix, vector)
        alpha = jnp.sum(vector * image)
        rest = image - alpha * vector - beta * previous
        # Where only rounding error is left, go on from the coordinate that is least covered.
        exhausted = jnp.sum(rest**2) <= (4 * epsilon(matrix)) ** 2 * jnp.sum(image**2)
        rest = jnp.where(exhausted, (coordinates == covered.argmin()).astype(rest.dtype), rest)
        rest -= einsum("ki,k->i", basis, einsum("ki,i->k", basis, rest))
        norm = jnp.sqrt(jnp.sum(rest**2))
        beta = jnp.where(exhausted | (k == size - 1), 0, norm)
        return (basis, covered, vector, rest / norm, beta), (alpha, beta)

    zeros = jnp.zeros(size, matrix.dtype)
    start = (jnp.zeros_like(matrix), zeros, zeros, zeros.at[-1].set(1), zeros[0])
    (basis, *_), (alphas, betas) = lax.scan(step, start, coordinates)
    return Tridiagonal(basis, alphas, betas)


def _pivots(reduced: Tridiagonal, shifts: Array) -> tuple[Array, Array]:
    """Eliminates T + t from the bottom up; returns (d, s) pivots and multipliers."""

    def step(below: Array, entries: tuple[Array, Array]) -> tuple[Array, tuple[Array, Array]]:
        alpha, beta = entries
        multiplier = -beta / below
        # T + t has no pivot under t, unless by rounding error.
        pivot = jnp.maximum(alpha + beta * multiplier, epsilon(shifts) * jnp.abs(alpha)) + shifts
        return pivot, (pivot, multiplier)

    return lax.scan(step, jnp.ones_like(shifts), (reduced.alphas, reduced.betas), reverse=True)[1]


def _last_column_logarithm(matrix: Array, shifts: Array, weights: Array) -> Array:
    """Returns log(matrix) less the log of all but its last row and column, up to a constant.

    The inverses of the two differ by the outer product of one regression.
    """
    reduced = tridiagonalize(matrix)
    pivots, multipliers = _pivots(reduced, shifts)
    _, regression = lax.scan(lambda u, m: (u * m, u), jnp.sqrt(weights / pivots[0]), multipliers)
    residuals = einsum("ks,ki->si", regression, reduced.basis)
    return -einsum("si,sj->ij", residuals, residuals)


def _logarithm(matrix: Array, shifts: Array, weights: Array) -> Array:
    """Returns log(matrix), up to a multiple of the identity that the rule fixes."""
    reduced = tridiagonalize(matrix)
    pivots, multipliers = _pivots(reduced, shifts)
    coordinates = jnp.arange(len(matrix))

    def step(carry: tuple[Array, Array], entries: tuple[Array, ...]) -> tuple[tuple, Array]:
        # Left of its diagonal, each row of an inverse is a multiple of the row above.
        row, inherited = carry
        k, pivot, multiplier = entries
        corner = inherited + 1 / pivot
        row = jnp.where(coordinates[None] == k, corner[:, None], row)
        below = (row * multiplier[:, None], corner * multiplier**2)
        return below, einsum("s,sj->j", weights, row)

    start = (jnp.zeros((len(shifts), len(matrix)), matrix.dtype), jnp.zeros_like(shifts))
    _, lower = lax.scan(step, start, (coordinates, pivots, multipliers))
    return -einsum("ki,kl,lj->ij", reduced.basis, lower + jnp.tril(lower, -1).T, reduced.basis)
