"""The symmetric von Neumann divergence for large batches of matrices.

Eq. 11 is half the inner product of A - B with the difference of their logarithms. A logarithm is
an integral of inverses, and once a matrix is tridiagonal each inverse is a short recurrence: one
reduction serves every node, where `_bregman` factorises at each.

The reduction runs on Cholesky factors (Golub-Kahan-Lanczos). On the matrices themselves it would
lose every eigenvalue below epsilon times the largest, and raw data has those.

Axes, in this order: k Lanczos step, s shift, i and j columns, g group, b pair. With the pairs last,
every operation is vectorised over them.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from cdd_jax._arrays.numerics import einsum, epsilon, leading_diagonal, sum_products
from cdd_jax._paper.fast.quadrature import rule_for_diagonals


class Bidiagonal(NamedTuple):
    """Matrices as basis' T basis, where T = U'U and U is upper bidiagonal.

    Attributes:
        steps: how many rows of the basis and of U there are; the others are zero.
        basis: (k, i, g, b) orthonormal rows.
        alphas: (k, g, b) the diagonal of U.
        betas: (k, g, b) the entries beside it; the last is zero.
    """

    steps: Array
    basis: Array
    alphas: Array
    betas: Array


class _Lanczos(NamedTuple):
    reduced: Bidiagonal
    right: Array
    left: Array
    beta: Array
    surplus: Array
    residual: Array


def symmetric_von_neumann(pairs: Array, factors: Array, targets: int) -> Array:
    """Returns Eq. 11 for (d, d, 2, b) matrices, given upper Cholesky factors; y comes last."""
    diagonals = leading_diagonal(pairs)
    scales = diagonals.sum(axis=(0, 1), keepdims=True)
    rule = jax.vmap(rule_for_diagonals, out_axes=1)((diagonals / scales).T)
    change, factors = (pairs[:, :, 0] - pairs[:, :, 1]) / scales, factors * lax.rsqrt(scales)[None]
    if targets == 1:
        total = _last_column_pairing(change, factors, *rule)
    else:
        total = _pairing(change, factors, *rule)
        if given := len(pairs) - targets:
            total -= _pairing(change[:given, :given], factors[:given, :given], *rule)
    return scales.ravel() * jnp.maximum(total, 0) / 2


def _last_column_pairing(change: Array, factors: Array, shifts: Array, weights: Array) -> Array:
    """Returns `_pairing` less its value without the last row and column.

    The inverses with and without them differ by the outer product of one regression.
    """
    steps, basis, alphas, betas = _bidiagonalize(factors, stop_early=True)

    def substitute(index: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
        k = steps - 1 - index
        rest, multiplier = _eliminate(carry[0], alphas[k], betas[k], shifts)
        return rest, basis[k][:, None] + multiplier[None] * carry[1]

    ones = jnp.ones((len(shifts), *alphas.shape[1:]), shifts.dtype)
    start = ones, jnp.zeros((len(basis), *ones.shape), ones.dtype)
    pivots, regressions = lax.fori_loop(0, steps, substitute, start)
    a, b = jnp.unstack(regressions * jnp.sqrt(weights[:, None] / pivots)[None], axis=2)
    difference, total = b - a, a + b
    changed = sum_products(change[:, :, None], difference[:, None])
    return einsum("sb->b", sum_products(changed, total))


def _pairing(change: Array, factors: Array, shifts: Array, weights: Array) -> Array:
    """Returns tr((A - B)(log A - log B))."""
    _, basis, alphas, betas = _bidiagonalize(factors, stop_early=False)
    steps = jnp.arange(len(change))

    def eliminate(rest: Array, entries: tuple[Array, Array]) -> tuple[Array, tuple]:
        rest, multiplier = _eliminate(rest, *entries, shifts)
        return rest, (rest, multiplier)

    def next_row(carry: tuple[Array, Array], entries: tuple[Array, ...]) -> tuple[tuple, Array]:
        # Left of its diagonal, each row of an inverse is a multiple of the row above.
        row, inherited = carry
        k, pivot, multiplier = entries
        corner = inherited + 1 / pivot
        row = lax.dynamic_update_index_in_dim(row, corner, k, axis=1)
        below = (row * multiplier[:, None], corner * multiplier**2)
        return below, sum_products(row, weights[:, None, None])

    ones = jnp.ones((len(shifts), *alphas.shape[1:]), shifts.dtype)
    _, (rests, multipliers) = lax.scan(eliminate, ones, (alphas, betas), reverse=True)
    pivots = rests + jnp.roll(betas, 1, axis=0)[:, None] ** 2
    zeros = jnp.zeros((len(shifts), *alphas.shape), shifts.dtype)
    _, lower = lax.scan(next_row, (zeros, zeros[:, 0]), (steps, pivots, multipliers))
    integral = lower.T + jnp.triu(lower.T, 1).mT
    logs = -einsum("kigb,bgkl,ljgb->bgij", basis, integral, basis)
    return jnp.sum(change.T * (logs[:, 0] - logs[:, 1]), axis=(1, 2))


def _eliminate(rest: Array, alpha: Array, beta: Array, shifts: Array) -> tuple[Array, Array]:
    """Eliminates one row of T + t, from the bottom up; returns its (s, g, b) rest and multiplier.

    A row's pivot is its rest plus the squared beta above. Kept apart, they need no subtraction.
    """
    alpha, beta = alpha[None], beta[None]
    below = rest + beta**2
    return shifts[:, None] + alpha**2 * (rest / below), -alpha * beta / below


def _bidiagonalize(factors: Array, stop_early: bool) -> Bidiagonal:
    """Runs Golub-Kahan-Lanczos from the last coordinate, reorthogonalising the basis.

    This is also conjugate gradients for the regression of the last column on the others. With
    `stop_early` it ends once every such residual is below rounding error.
    """
    size = len(factors)
    coordinates = jnp.arange(size)[:, None, None]

    def unfinished(state: _Lanczos) -> Array:
        unsolved = jnp.any(state.residual > epsilon(factors)) if stop_early else True
        return (state.reduced.steps < size) & unsolved

    def advance(state: _Lanczos) -> _Lanczos:
        (k, basis, alphas, betas), right = state.reduced, state.right
        basis = basis.at[k].set(right)
        left = sum_products(factors, right[None], 1) - state.beta[None] * state.left
        left, alpha = _normalized(left)
        rest = sum_products(factors, left[:, None]) - alpha[None] * right

        def restarted() -> Array:
            # Where only rounding error is left, go on from the coordinate that is least covered.
            fresh = coordinates == jnp.sum(basis**2, axis=0).argmin(axis=0, keepdims=True)
            return jnp.where(exhausted[None], fresh.astype(rest.dtype), rest)

        exhausted = _normalized(rest)[1] <= 4 * epsilon(factors) * alpha
        rest = lax.cond(exhausted.any(), restarted, lambda: rest)
        overlaps = sum_products(basis, rest[None], 1)
        right, beta = _normalized(rest - sum_products(basis, overlaps[:, None]))
        beta = jnp.where(exhausted, 0, beta)

        # Eliminating T[1:, 1:] from the top down gives the residual; a pivot is alpha^2 + surplus.
        pivot = alpha**2 + state.surplus
        surplus = beta**2 * jnp.where(k == 0, 1, state.surplus / pivot)
        residual = jnp.where(k == 0, 1, state.residual * alpha * beta / pivot)
        reduced = Bidiagonal(k + 1, basis, alphas.at[k].set(alpha), betas.at[k].set(beta))
        return _Lanczos(reduced, right, left, beta, surplus, residual)

    vectors = jnp.zeros_like(factors[0])
    start = _Lanczos(
        Bidiagonal(jnp.array(0), jnp.zeros_like(factors), vectors, vectors),
        right=vectors.at[-1].set(1),
        left=vectors,
        beta=vectors[0],
        surplus=vectors[0],
        residual=vectors[0] + 1,
    )
    end = lax.while_loop(unfinished, advance, start).reduced
    return end._replace(betas=jnp.where(coordinates < end.steps - 1, end.betas, 0))


def _normalized(vectors: Array) -> tuple[Array, Array]:
    norms = jnp.sqrt(sum_products(vectors, vectors))
    return vectors / jnp.where(norms == 0, 1, norms)[None], norms
