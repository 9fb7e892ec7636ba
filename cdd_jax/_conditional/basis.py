"""An orthonormal set of functions of x, grown by forward selection to fit several responses.

Subscripts: k a function of the basis, m a candidate, f a family, t a response, n a row.
"""

from typing import NamedTuple, Self

from jax import Array

from cdd_jax._arrays.algebra import einsum, gram, with_ridge
from cdd_jax._arrays.batches import values_at_once
from cdd_jax._arrays.blocked import blocked, is_blocked
from cdd_jax._arrays.cholesky import whitener
from cdd_jax._arrays.control import (
    Index,
    as_index,
    cond,
    fori_loop,
    trimmed,
    updated,
    while_loop,
    window,
)
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import held, summed, total
from cdd_jax._arrays.products import gram_matrix, inner_products
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.rows import Rows

# The squared t statistic at which a candidate enters. It is low, since a needless function costs
# one row's worth of power and a missing one can cost the level.
ENTRY_THRESHOLD = 9.0
# A basis may use up a third of the degrees of freedom.
ROWS_PER_FUNCTION = 3
# Shares of a standardised function's sum of squares. A candidate with less left is already in the
# span of the basis, and a response with less left is fitted to rounding error.
LEAST_NEW_SHARE = 1e-4
_LEAST_RESIDUAL_SHARE = 1e-9
# The ridge of a blocked basis can leave 1e-6 of a response, which matters in a fit this close.
_CLOSE_FIT = 1e-2
# Keeps a function that is zero on every row from being scaled up.
_LEAST_SQUARES = 1e-4
_VALUES_IN_CACHE = 2**21
_VECTORS_PER_BLOCK = 8
# A search starts from a basis that is mostly unused, so compiled code reads this many at a time.
_TILE = 32


class Basis(NamedTuple):
    """The first `size` of the (k, n) `vectors` are orthonormal, and the others are zero."""

    vectors: Array
    size: Index

    @classmethod
    def constant(cls, capacity: int, ones: Array, rows: Rows) -> Self:
        if rows.are_many:
            return cls.spanning(rows.masked(rows.in_blocks(ones))[None], 1)
        vectors = xp.zeros((capacity, rows.length), ones.dtype)
        return cls(updated(vectors, 0, rows.masked(ones) * rows.count**-0.5), 1)

    @classmethod
    def spanning(cls, functions: Array, size: Index, weights: Array | None = None) -> Self:
        """Makes the first `size` of some blocked functions orthonormal, as far as they differ."""
        inner = with_ridge(gram(functions, weights, size))
        return cls(einsum("kl,ln->kn", _whitener(inner, size), functions), size)

    @property
    def used(self) -> Array:
        return self.vectors if is_blocked(self.vectors) else trimmed(self.vectors, self.size)

    def residuals(self, responses: Array) -> Array:
        """Returns what is left of (t, n) responses after least squares."""
        if is_blocked(self.vectors):
            left = _projected_out(responses, self.vectors)
            return left if is_blocked(responses) else held(left)
        if self.used.size <= values_at_once(_VALUES_IN_CACHE):
            return _projected_out(responses, self.used)

        # A large basis is mostly unused rows, and reading them would take most of the time.
        def remove_block(index: Index, rest: Array) -> Array:
            block = window(self.vectors, index * _VECTORS_PER_BLOCK, _VECTORS_PER_BLOCK)
            return _projected_out(rest, block)

        return fori_loop(-(-self.size // _VECTORS_PER_BLOCK), remove_block, responses)

    def precise_residuals(self, responses: Array) -> Array:
        """Like `residuals`, with a second pass that removes the rounding errors of the first."""
        left = held(self.residuals(responses))
        if not is_blocked(self.vectors):
            return self.residuals(left)

        def without_ridge() -> Array:
            inner = summed(lambda vectors: gram_matrix(vectors, self.size), self.vectors)
            vectors = einsum("kl,ln->kn", _whitener(inner, self.size), self.vectors)
            refined = self._replace(vectors=vectors)
            return refined.residuals(refined.residuals(left))

        is_close = total(blocked(left) ** 2 - _CLOSE_FIT * blocked(responses) ** 2) < 0
        return cond(is_close.any(), without_ridge, lambda: left)


def _whitener(inner: Array, size: Index) -> Array:
    """Whitens the first `size` functions, given their Gram matrix, and gives the others zeros."""
    used, identity = xp.arange(len(inner)) < size, xp.eye(len(inner), dtype=inner.dtype)
    inner = xp.where(used[:, None] & used[None], inner + _LEAST_SQUARES * identity, identity)
    return xp.where(used[:, None], whitener(inner), 0)


def _projected_out(responses: Array, vectors: Array) -> Array:
    return responses - einsum("tk,kn->tn", einsum("tn,kn->tk", responses, vectors), vectors)


class Candidates(NamedTuple):
    """What may enter a basis.

    Attributes:
        functions: (m, n) standardised functions.
        members: (m, f) the family of each, if any. A family whose members are each too weak to
            enter, and together are not, enters whole.
        required: (m,) which enter whatever they explain.
    """

    functions: Array
    members: Array
    required: Array


class _Search(NamedTuple):
    """Forward selection, part of the way through.

    Attributes:
        residuals: (t, n) what the basis leaves of the responses.
        products: (t, m) their inner products with the candidates.
        lengths: (m,) the sum of squares that the basis leaves of each candidate.
        required: (m,) the candidates that must enter, by themselves or with their family.
        places: (m,) each candidate's place in the basis, or 0 if it has not entered.
        growing: whether the last step added a function.
    """

    basis: Basis
    residuals: Array
    products: Array
    lengths: Array
    required: Array
    places: Array
    growing: Array


def extended(
    basis: Basis,
    candidates: Candidates,
    responses: Array,
    rows: Rows,
    capacity: Index,
    covariates: int = 0,
    threshold: Array | float = ENTRY_THRESHOLD,
    groups: Groups | None = None,
) -> tuple[Basis, Array]:
    """Adds candidates for as long as one clearly improves the fit to any of (t, n) responses.

    Args:
        covariates: this many responses, the first, also count as part of the fit to each later one.
        threshold: the squared t statistic at which a candidate enters, or a family's squared z.
        groups: rows that depend on each other, and so count for less in that statistic.

    Returns:
        The basis, and each candidate's place in it, or 0 if it did not enter.
    """
    functions, members, _ = candidates

    def unfinished(search: _Search) -> Array:
        return search.growing & (search.basis.size < capacity)

    def add_best(search: _Search) -> _Search:
        given = _given(search, covariates)
        vectors, size = search.basis
        new = search.lengths > LEAST_NEW_SHARE * rows.count
        squares = xp.sum(given.residuals**2, axis=1, keepdims=True)
        scores = t_squared(squares, given.products, search.lengths, new, rows.count, size)
        if groups is not None:
            correlations = groups.correlations(given.residuals)
            scores = scores * discounts.factors(correlations, search.places, size)
        choice, found, required = next_choice(scores, new, search.required, members, threshold)
        # The second pass removes the rounding errors of the first.
        vector = search.basis.residuals(search.basis.residuals(functions[choice][None]))[0]
        vector = xp.where(found, vector / xp.sqrt(xp.sum(vector**2)), 0)
        overlaps = einsum("mn,n->m", functions, vector)
        shares = search.products[:, choice] / xp.where(found, overlaps[choice], xp.inf)
        chosen = xp.arange(len(functions)) == choice
        return _Search(
            Basis(updated(vectors, size, vector), size + as_index(found)),
            residuals=search.residuals - shares[:, None] * vector[None],
            products=search.products - shares[:, None] * overlaps[None],
            lengths=xp.where(chosen, 0, search.lengths - overlaps**2),
            required=required,
            places=xp.where(chosen & found, size, search.places),
            growing=found,
        )

    residuals = basis.residuals(responses)
    if groups is not None:
        discounts = Discounts.of(groups, basis, functions)
    explained = xp.sum(inner_products(basis.used, functions, basis.size, _TILE) ** 2, axis=0)
    start = _Search(
        basis,
        residuals,
        products=einsum("tn,mn->tm", residuals, functions),
        lengths=xp.sum(functions**2, axis=1) - explained,
        required=candidates.required,
        places=xp.zeros(len(functions), xp.int32),
        growing=xp.asarray(True),
    )
    end = while_loop(unfinished, add_best, start)
    return end.basis, end.places


class Discounts(NamedTuple):
    """What makes squared t statistics count groups.

    Attributes:
        excess: (m,) that of each candidate, as in `Groups`.
        spent: the sum of that over the basis from which a search starts.
    """

    excess: Array
    spent: Array
    rows: Index

    @classmethod
    def of(cls, groups: Groups, start: Basis, functions: Array) -> Self:
        return cls(groups.excess(functions), groups.excess(start.used).sum(), groups.rows.count)

    def factors(self, correlations: Array, places: Array, size: Index) -> Array:
        """Returns (t, m) factors, given the residuals' (t,) correlations within groups."""
        correlations = correlations[:, None]
        # A function that is alike within groups uses up a group's degrees of freedom, not a row's.
        used = correlations * (self.spent + xp.sum(xp.where(places > 0, self.excess, 0)))
        free_share = xp.maximum(1 - used / (self.rows - size), 0)
        costs = correlations * self.excess[None]
        affordable = (used + costs < self.rows / ROWS_PER_FUNCTION) | (costs < 1)
        return xp.where(affordable, free_share / (1 + costs), 0)


def _given(search: _Search, covariates: int) -> _Search:
    """Removes each of the first few responses from all those after it."""
    residuals, products = search.residuals, search.products
    for index in range(covariates):
        inner = einsum("tn,n->t", residuals, residuals[index])
        later = xp.arange(len(inner)) > index
        slopes = xp.where(later & (inner[index] > 0), inner / inner[index], 0)[:, None]
        residuals = residuals - slopes * residuals[index][None]
        products = products - slopes * products[index][None]
    return search._replace(residuals=residuals, products=products)


def t_squared(
    squares: Array, products: Array, lengths: Array, new: Array, rows: Index, size: Index
) -> Array:
    """Returns (t, m) squared t statistics, given the residuals' (t, 1) sums of squares.

    Args:
        new: (m,) which candidates would add something to the basis.
    """
    noise = xp.where(squares > _LEAST_RESIDUAL_SHARE * rows, squares, xp.inf) / (rows - size)
    return xp.where(new[None], products**2 / (lengths[None] * noise), 0)


def next_choice(
    scores: Array, new: Array, required: Array, members: Array, threshold: Array | float
) -> tuple[Array, Array, Array]:
    """Returns the next candidate to enter, whether there is one, and which are now required."""
    best = scores.max(axis=0)
    wanted = new & (required | (best > threshold))

    # By chance, the sum over a family's k new members is chi-squared: mean k, variance 2k.
    terms = xp.vstack([scores, new[None]], dtype=best.dtype)
    sums = einsum("tm,mf->tf", terms, members.astype(best.dtype))
    z_scores = (sums[:-1].max(axis=0) - sums[-1]) / xp.sqrt(2 * xp.maximum(sums[-1], 1))
    family = z_scores.argmax()
    enters_whole = (z_scores[family] > threshold**0.5) & ~wanted.any()
    required = required | members[:, family] & enters_whole

    due = new & required
    eligible = xp.where(due.any(), due, wanted)
    choice = xp.where(eligible, best, -1).argmax()
    return choice, eligible[choice], required
