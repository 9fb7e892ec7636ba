"""The symmetric von Neumann divergence for large batches of matrices.

    D(A, B) + D(B, A) = tr((A - B)(log A - log B))

A logarithm is an integral of inverses, and once a matrix is tridiagonal each inverse is a short
recurrence. So one reduction serves every node of the integral, where `regressions` factorises the
matrix again at each.

The reduction runs on Cholesky factors (Golub-Kahan-Lanczos). On the matrices themselves it would
lose every eigenvalue below epsilon times the largest, and raw data has those.

Axes, in this order: k Lanczos step, s shift, i and j columns, g group, b pair. With the pairs last,
every operation is vectorised over them.
"""

from typing import NamedTuple

from jax import Array

from cdd_jax._arrays.control import Index, cond, fori_loop, scan, trimmed, updated, while_loop
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import epsilon, leading_diagonal
from cdd_jax._arrays.products import einsum, sum_outer_products, sum_products
from cdd_jax._paper.fast.quadrature import Quadrature, quadrature

# A pass of Gram-Schmidt that keeps less than this share of a vector's length magnifies the basis's
# errors, and is repeated (Daniel, Gragg, Kaufman and Stewart, 1976). Dependent columns cause this.
_SAFELY_KEPT = 0.7
# Up to this many outputs, a reduction for each is faster than a difference of two whole traces.
_FEW_OUTPUTS = 4
# A difference that is less than this share of the larger trace has lost too many digits.
_SAFE_DIFFERENCE = 0.02
# A trace's rounding error is some tens of epsilons times the norm of the change. For three correct
# digits, the difference must exceed this many epsilons times that norm.
_SAFE_EPSILONS = 1e5


class Bidiagonal(NamedTuple):
    """Matrices as basis' T basis, where T = U'U and U is upper bidiagonal.

    Attributes:
        steps: how many rows of the basis and of U there are; the others are zero.
        basis: (k, i, g, b) orthonormal rows.
        alphas: (k, g, b) the diagonal of U.
        betas: (k, g, b) the entries beside it; the last is zero.
    """

    steps: Index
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


class _Candidate(NamedTuple):
    """The next row of a basis, which needs another pass of Gram-Schmidt while it is doubtful."""

    direction: Array
    length: Array
    exhausted: Array
    doubtful: Array


def symmetric_von_neumann(pairs: Array, factors: Array, outputs: int, standardized: bool) -> Array:
    """Returns Eq. 11 for (d, d, 2, b) matrices, given upper Cholesky factors; y comes last.

    Unless the columns were `standardized`, those of x may dwarf those of y.
    """
    diagonals = leading_diagonal(pairs)
    scales = diagonals.sum(axis=(0, 1), keepdims=True)
    rule = quadrature(diagonals / scales, "von_neumann")
    change, unit = (pairs[:, :, 0] - pairs[:, :, 1]) / scales, 1 / xp.sqrt(scales)
    inputs = len(pairs) - outputs
    if outputs == 1:
        total = _last_column_trace(change, factors, unit, rule)
    elif inputs == 0:
        total = _trace(change, factors, unit, rule)
    elif outputs <= _FEW_OUTPUTS or not standardized:
        total = _last_columns_trace(change, factors, unit, rule, outputs)
    else:
        joint = _trace(change, factors, unit, rule)
        total = joint - _trace(change[:inputs, :inputs], factors[:inputs, :inputs], unit, rule)
        rounding = epsilon(change) * xp.sqrt(xp.sum(change**2, axis=(0, 1)))
        cancelled = total < xp.maximum(_SAFE_DIFFERENCE * joint, _SAFE_EPSILONS * rounding)
        # Unlike a `cond`, a loop of no steps is skipped under `vmap` too.
        redone = _last_columns_trace(change, factors, unit, rule, outputs * cancelled.any())
        total = xp.where(cancelled, redone, total)
    return scales.ravel() * xp.where(total < 0, 0, total) / 2


def _last_columns_trace(
    change: Array, factors: Array, unit: Array, rule: Quadrature, columns: Index
) -> Array:
    """Returns `_trace` less its value without the last `columns`, removing one at a time."""

    def without_last(matrices: Array) -> Array:
        return xp.pad(matrices[:-1, :-1], [(1, 0), (1, 0), *[(0, 0)] * (matrices.ndim - 2)])

    def remove(_: Index, state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        total, change, factors = state
        total = total + _last_column_trace(change, factors, unit, rule)
        # A new first column, unrelated to the others, keeps the shape and adds nothing.
        return total, without_last(change), updated(without_last(factors), (0, 0), factors[0, 0])

    return fori_loop(columns, remove, (xp.zeros_like(change[0, 0]), change, factors))[0]


def _last_column_trace(change: Array, factors: Array, unit: Array, rule: Quadrature) -> Array:
    """Returns `_trace` less its value without the last row and column.

    The inverses with and without them differ by the outer product of one regression.
    """
    steps, basis, alphas, betas = _bidiagonalize(factors, unit, stop_early=True)

    def substitute(index: Index, state: tuple[Array, Array]) -> tuple[Array, Array]:
        k, (rest, regressions) = steps - 1 - index, state
        rest, multiplier = _eliminate_row(rest, alphas[k], betas[k], rule.shifts)
        return rest, basis[k][None] + multiplier[:, None] * regressions

    ones = xp.ones((len(rule.shifts), *alphas.shape[1:]), change.dtype)
    start = ones, xp.zeros((len(ones), *basis.shape[1:]), ones.dtype)
    pivots, regressions = fori_loop(steps, substitute, start)
    weighted = regressions * xp.sqrt(rule.weights[:, None] / pivots)[:, None]
    a, b = weighted[:, :, 0], weighted[:, :, 1]
    return sum_products(change, sum_outer_products(b - a, b + a)).sum(axis=0)


def _trace(change: Array, factors: Array, unit: Array, rule: Quadrature) -> Array:
    """Returns tr((A - B)(log A - log B)), where `change` is A - B."""
    _, basis, alphas, betas = _bidiagonalize(factors, unit, stop_early=False)
    steps = xp.arange(len(change))

    def eliminate(rest: Array, k: Array) -> tuple[Array, tuple[Array, Array]]:
        rest, multiplier = _eliminate_row(rest, alphas[k], betas[k], rule.shifts)
        return rest, (rest + betas[k - 1][None] ** 2, multiplier)

    def next_row(state: tuple[Array, Array], k: Array) -> tuple[tuple[Array, Array], Array]:
        # Left of its diagonal, each row of an inverse is a multiple of the row above.
        (row, inherited), multiplier = state, multipliers[-1 - k]
        corner = inherited + 1 / pivots[-1 - k]
        row = updated(row, k, corner)
        below = row * multiplier[None], corner * multiplier**2
        return below, sum_products(row, rule.weights[None, :, None], 1)

    ones = xp.ones((len(rule.shifts), *alphas.shape[1:]), change.dtype)
    _, (pivots, multipliers) = scan(eliminate, ones, steps[::-1])
    start = xp.zeros((len(steps), *ones.shape), ones.dtype), xp.zeros_like(ones)
    # The lower triangle of minus log T, up to a multiple of the identity that both matrices share.
    lower = scan(next_row, start, steps)[1]
    # Both triangles count alike against the symmetric change.
    lower = lower * (2 - xp.eye(len(steps), dtype=ones.dtype))[..., None, None]
    logs = -einsum("kigb,gbkj->ijgb", basis, einsum("klgb,ljgb->gbkj", lower, basis))
    return xp.sum(change * (logs[:, :, 0] - logs[:, :, 1]), axis=(0, 1))


def _eliminate_row(rest: Array, alpha: Array, beta: Array, shifts: Array) -> tuple[Array, Array]:
    """Eliminates one row of T + t, from the bottom up; returns its (s, g, b) rest and multiplier.

    A row's pivot is its rest plus the squared beta above. Kept apart, they need no subtraction.
    """
    alpha, beta = alpha[None], beta[None]
    below = rest + beta**2
    return shifts[:, None] + alpha**2 * (rest / below), -alpha * beta / below


def _bidiagonalize(factors: Array, unit: Array, stop_early: bool) -> Bidiagonal:
    """Runs Golub-Kahan-Lanczos on `unit` times the factors, from the last coordinate.

    The basis is reorthogonalised at each step. This is also conjugate gradients for the regression
    of the last column on the others. With `stop_early` it ends once every such residual is below
    rounding error.
    """
    size, dtype = len(factors), factors.dtype
    coordinates = xp.arange(size)[:, None, None]

    def unfinished(state: _Lanczos) -> Array | bool:
        unsolved = xp.any(state.residual > epsilon(factors)) if stop_early else True
        return (state.reduced.steps < size) & unsolved

    def advance(state: _Lanczos) -> _Lanczos:
        (k, basis, alphas, betas), right = state.reduced, state.right
        basis = updated(basis, k, right)
        left = unit * sum_products(factors, right[None], 1) - state.beta[None] * state.left
        left, alpha = _normalized(left)
        rest = unit * sum_products(factors, left[:, None]) - alpha[None] * right
        right, beta = _next_row(rest, basis, k + 1, 4 * epsilon(factors) * alpha)

        # Eliminating T[1:, 1:] from the top down gives the residual; a pivot is alpha^2 + surplus.
        pivot = alpha**2 + state.surplus
        surplus = beta**2 * xp.where(k == 0, 1, state.surplus / pivot)
        residual = xp.where(k == 0, 1, state.residual * alpha * beta / pivot)
        reduced = Bidiagonal(k + 1, basis, updated(alphas, k, alpha), updated(betas, k, beta))
        return _Lanczos(reduced, right, left, beta, surplus, residual)

    def zeros(*leading: int) -> Array:
        return xp.zeros((*leading, *factors.shape[2:]), dtype)

    start = _Lanczos(
        Bidiagonal(0, zeros(size, size), zeros(size), zeros(size)),
        right=zeros(size) + (coordinates == size - 1),
        left=zeros(size),
        beta=zeros(),
        surplus=zeros(),
        residual=zeros() + 1,
    )
    end = while_loop(unfinished, advance, start).reduced
    return end._replace(betas=xp.where(coordinates < end.steps - 1, end.betas, 0))


def _next_row(vectors: Array, basis: Array, rows: Index, negligible: Array) -> tuple[Array, Array]:
    """Returns the direction and length of what lies outside the first `rows` rows of the basis.

    If that length is negligible, it is returned as 0, with some other direction outside them.
    """
    found, size = trimmed(basis, rows), len(vectors)

    def orthogonalized(vectors: Array) -> tuple[Array, Array]:
        overlaps = sum_products(found, vectors[None], 1)
        # The loop skips the zero rows, and keeps XLA from computing the overlaps many times.
        remains = fori_loop(rows, lambda j, part: part - overlaps[j][None] * found[j], vectors)
        return _normalized(remains)

    def in_doubt(state: _Candidate) -> Array:
        return state.doubtful.any()

    def again(state: _Candidate) -> _Candidate:
        # Where only rounding error is left, go on from the coordinate that is least covered.
        fresh = xp.arange(size)[:, None, None] == xp.sum(found**2, axis=0).argmin(0, keepdims=True)
        direction, kept = orthogonalized(xp.where(state.exhausted[None], fresh, state.direction))
        length = xp.where(state.doubtful, state.length * kept, state.length)
        exhausted = (length <= negligible) & (state.length > negligible)
        return _Candidate(
            xp.where(state.doubtful[None], direction, state.direction),
            length,
            exhausted,
            state.doubtful & (exhausted | (kept < _SAFELY_KEPT)),
        )

    direction, length = orthogonalized(vectors)
    exhausted = length <= negligible
    cancelled = length < _SAFELY_KEPT * xp.sqrt(sum_products(vectors, vectors))
    start = _Candidate(direction, length, exhausted, (exhausted | cancelled) & (rows < size))
    # Without the `cond`, XLA hoists the search for a fresh coordinate and runs it at every step.
    end = cond(in_doubt(start), lambda: while_loop(in_doubt, again, start), lambda: start)
    return end.direction, xp.where(end.length <= negligible, 0, end.length)


def _normalized(vectors: Array) -> tuple[Array, Array]:
    norms = xp.sqrt(sum_products(vectors, vectors))
    return vectors / xp.where(norms == 0, 1, norms)[None], norms
