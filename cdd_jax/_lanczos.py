"""The symmetric von Neumann divergence for large batches of matrices.

Eq. 11 is half the inner product of A - B with the difference of their logarithms. A logarithm is
an integral of inverses, and once a matrix is tridiagonal each inverse is a short recurrence: one
reduction serves every node, where `_bregman` factorises at each.

The reduction runs on Cholesky factors (Golub-Kahan-Lanczos). On the matrices themselves it would
lose every eigenvalue below epsilon times the largest, and raw data has those.

Subscripts: b pair, g group, s shift, k Lanczos step, i and j columns.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from cdd_jax._numerics import einsum, epsilon
from cdd_jax._quadrature import shifts_and_weights


class Bidiagonal(NamedTuple):
    """Matrices as basis' T basis, where T = U'U and U is upper bidiagonal.

    Attributes:
        basis: (b, g, k, i) orthonormal rows.
        alphas: (k, b, g) the diagonal of U.
        betas: (k, b, g) the entries beside it; the last is zero.
    """

    basis: Array
    alphas: Array
    betas: Array


class _Lanczos(NamedTuple):
    step: Array
    reduced: Bidiagonal
    right: Array
    left: Array
    beta: Array
    covered: Array
    surplus: Array
    residual: Array


def symmetric_von_neumann(pairs: Array, factors: Array, targets: int) -> Array:
    """Returns Eq. 11 for (b, 2, d, d) matrices, given upper Cholesky factors; y comes last."""
    scales = einsum("bgii->b", pairs)[:, None, None, None]
    pairs, factors = pairs / scales, factors / jnp.sqrt(scales)
    rule = jax.vmap(shifts_and_weights)(pairs)
    change = pairs[:, 0] - pairs[:, 1]
    if targets == 1:
        total = _last_column_pairing(change, factors, *rule)
    else:
        total = _pairing(change, factors, *rule)
        if given := pairs.shape[-1] - targets:
            total -= _pairing(change[..., :given, :given], factors[..., :given, :given], *rule)
    return scales.ravel() * jnp.maximum(total, 0) / 2


def _last_column_pairing(change: Array, factors: Array, shifts: Array, weights: Array) -> Array:
    """Returns `_pairing` less its value without the last row and column.

    The inverses with and without them differ by the outer product of one regression.
    """
    reduced = _bidiagonalize(factors, stop_early=True)
    pivots, multipliers = _pivots(reduced, shifts)
    first = jnp.sqrt(weights[:, None] / pivots[0])
    _, coefficients = lax.scan(lambda entry, ratio: (entry * ratio, entry), first, multipliers)
    a, b = jnp.unstack(einsum("kbgs,bgki->bgsi", coefficients, reduced.basis), axis=1)
    return jnp.sum(einsum("bsi,bij->bsj", b - a, change) * (a + b), axis=(1, 2))


def _pairing(change: Array, factors: Array, shifts: Array, weights: Array) -> Array:
    """Returns tr((A - B)(log A - log B))."""
    reduced = _bidiagonalize(factors, stop_early=False)
    pivots, multipliers = _pivots(reduced, shifts)
    steps = jnp.arange(change.shape[-1])

    def next_row(carry: tuple[Array, Array], entries: tuple[Array, ...]) -> tuple[tuple, Array]:
        # Left of its diagonal, each row of an inverse is a multiple of the row above.
        row, inherited = carry
        k, pivot, multiplier = entries
        corner = inherited + 1 / pivot
        row = jnp.where((steps == k)[None, None, :, None], corner[:, :, None], row)
        below = (row * multiplier[:, :, None], corner * multiplier**2)
        return below, einsum("bgks,bs->bgk", row, weights)

    zeros = jnp.zeros((*factors.shape[:3], shifts.shape[-1]), factors.dtype)
    _, lower = lax.scan(next_row, (zeros, zeros[:, :, 0]), (steps, pivots, multipliers))
    lower = jnp.moveaxis(lower, 0, 2)
    integral = lower + jnp.tril(lower, -1).mT
    logs = -einsum("bgki,bgkl,bglj->bgij", reduced.basis, integral, reduced.basis)
    return jnp.sum(change * (logs[:, 0] - logs[:, 1]), axis=(1, 2))


def _pivots(reduced: Bidiagonal, shifts: Array) -> tuple[Array, Array]:
    """Eliminates T + t from the bottom up; returns (k, b, g, s) pivots and multipliers."""

    def eliminate(rest: Array, entries: tuple[Array, Array]) -> tuple[Array, tuple[Array, Array]]:
        # A pivot is `rest` plus a squared beta. Kept apart, they need no subtraction.
        alpha, beta = (entry[..., None] for entry in entries)
        below = rest + beta**2
        rest = shifts[:, None] + alpha**2 * (rest / below)
        return rest, (rest, -alpha * beta / below)

    start = jnp.ones((len(shifts), 2, shifts.shape[-1]), shifts.dtype)
    _, steps = lax.scan(eliminate, start, (reduced.alphas, reduced.betas), reverse=True)
    rests, multipliers = steps
    return rests + jnp.roll(reduced.betas, 1, axis=0)[..., None] ** 2, multipliers


def _bidiagonalize(factors: Array, stop_early: bool) -> Bidiagonal:
    """Runs Golub-Kahan-Lanczos from the last coordinate, reorthogonalising the basis.

    This is also conjugate gradients for the regression of the last column on the others. With
    `stop_early` it ends once every such residual is below rounding error, leaving U zero beyond.
    """
    size = factors.shape[-1]
    coordinates = jnp.arange(size)[None, None]

    def unfinished(state: _Lanczos) -> Array:
        unsolved = jnp.any(state.residual > epsilon(factors)) if stop_early else True
        return (state.step < size) & unsolved

    def advance(state: _Lanczos) -> _Lanczos:
        k, right = state.step, state.right
        basis = lax.dynamic_update_index_in_dim(state.reduced.basis, right, k, axis=2)
        left = einsum("bgij,bgj->bgi", factors, right) - state.beta[..., None] * state.left
        left, alpha = _normalized(left)
        rest = einsum("bgi,bgij->bgj", left, factors) - alpha[..., None] * right

        # Where only rounding error is left, go on from the coordinate that is least covered.
        covered = state.covered + right**2
        exhausted = jnp.linalg.norm(rest, axis=-1) <= 4 * epsilon(factors) * alpha
        fresh = coordinates == covered.argmin(axis=-1, keepdims=True)
        rest = jnp.where(exhausted[..., None], fresh.astype(rest.dtype), rest)
        rest -= einsum("bgk,bgki->bgi", einsum("bgki,bgi->bgk", basis, rest), basis)
        right, beta = _normalized(rest)
        beta = jnp.where(exhausted, 0, beta)

        # Eliminating T[1:, 1:] from the top down gives the residual; a pivot is alpha^2 + surplus.
        pivot = alpha**2 + state.surplus
        surplus = beta**2 * jnp.where(k == 0, 1, state.surplus / pivot)
        residual = jnp.where(k == 0, 1, state.residual * alpha * beta / pivot)
        alphas, betas = state.reduced.alphas.at[k].set(alpha), state.reduced.betas.at[k].set(beta)
        reduced = Bidiagonal(basis, alphas, betas)
        return _Lanczos(k + 1, reduced, right, left, beta, covered, surplus, residual)

    vectors = jnp.zeros_like(factors[:, :, 0])
    scalars = vectors[..., 0]
    bands = jnp.moveaxis(vectors, -1, 0)
    start = _Lanczos(
        step=jnp.array(0),
        reduced=Bidiagonal(jnp.zeros_like(factors), bands, bands),
        right=vectors.at[..., -1].set(1),
        left=vectors,
        beta=scalars,
        covered=vectors,
        surplus=scalars,
        residual=scalars + 1,
    )
    end = lax.while_loop(unfinished, advance, start)
    kept = jnp.arange(size)[:, None, None] < end.step - 1
    return end.reduced._replace(betas=jnp.where(kept, end.reduced.betas, 0))


def _normalized(vectors: Array) -> tuple[Array, Array]:
    norms = jnp.linalg.norm(vectors, axis=-1)
    return vectors / jnp.where(norms == 0, 1, norms)[..., None], norms
