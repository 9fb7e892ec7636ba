"""Forward selection among many rows. It reads them once, and then works on inner products alone.

It chooses by the rule of `basis.extended`, which works on the rows themselves and so resolves more.
Here the steps are those of a Cholesky factorisation with pivoting.

Subscripts: k a function of the basis, m a candidate, t a response, n a row.
"""

from typing import NamedTuple

from jax import Array

from cdd_jax._arrays.algebra import einsum, unmixed, with_ridge
from cdd_jax._arrays.control import Index, as_index, trimmed, updated, while_loop
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import diagonal
from cdd_jax._arrays.passes import appended, held, summed
from cdd_jax._arrays.products import gram_matrix, inner_products
from cdd_jax._conditional.basis import (
    LEAST_NEW_SHARE,
    Basis,
    Candidates,
    Discounts,
    next_choice,
    t_squared,
)
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.rows import Rows


class _Search(NamedTuple):
    """As in `basis`.

    Attributes:
        overlaps: (k, m) the inner products of the basis with the candidates.
        inner: (t, t) those of the residuals with each other.
    """

    overlaps: Array
    size: Index
    inner: Array
    products: Array
    lengths: Array
    required: Array
    places: Array
    growing: Array


def extended_in_one_pass(
    basis: Basis,
    candidates: Candidates,
    responses: Array,
    rows: Rows,
    capacity: Index,
    covariates: int,
    threshold: Array,
    groups: Groups | None,
    room: int,
    known: Array | None,
) -> tuple[Basis, Array]:
    """Like `basis.extended`, for blocked candidates. Returns the basis and their Gram matrix.

    Args:
        responses: any part of them that the basis explains limits how finely the rest is resolved.
        room: the most that the capacity can be.
        known: that matrix, if an earlier call found it.
    """
    functions, members, _ = candidates
    matrix, present = unmixed(basis.vectors)

    def sums(functions: Array, present: Array, responses: Array) -> list[Array]:
        return [
            inner_products(present, functions, basis.size),
            einsum("tn,mn->tm", responses, functions),
            einsum("tn,ln->tl", responses, present),
            einsum("tn,sn->ts", responses, responses),
            *([gram_matrix(functions)] if known is None else []),
        ]

    with_present, products, fits, inner, *found = summed(sums, functions, present, responses)
    gram = with_ridge(found[0]) if known is None else known
    overlaps, fits = einsum("kl,lm->km", matrix, with_present), einsum("tl,kl->tk", fits, matrix)
    products = products - einsum("tk,km->tm", fits, overlaps)
    inner = with_ridge(inner) - einsum("tk,sk->ts", fits, fits)
    # Candidates were scaled on a few rows only, and a rare one may be far longer than the others.
    least = LEAST_NEW_SHARE * xp.maximum(diagonal(gram), rows.count)
    if groups is not None:
        discounts = Discounts.of(groups, basis, functions)
        between = groups.correlations(held(basis.residuals(responses))) * diagonal(inner)

    def add_best(search: _Search) -> _Search:
        squares, products = _given(search.inner, search.products, covariates)
        new = search.lengths > least
        scores = t_squared(squares[:, None], products, search.lengths, new, rows.count, search.size)
        if groups is not None:
            # At worst, all that this search has explained lay within the groups.
            correlations = xp.where(between < squares, between / squares, 1)
            scores = scores * discounts.factors(correlations, search.places, search.size)
        choice, found, required = next_choice(scores, new, search.required, members, threshold)
        before = trimmed(search.overlaps, search.size)
        scale = xp.where(found, 1 / xp.sqrt(search.lengths[choice]), 0)
        overlaps = scale * (gram[choice] - einsum("k,km->m", before[:, choice], before))
        shares, chosen = scale * search.products[:, choice], xp.arange(len(gram)) == choice
        return _Search(
            updated(search.overlaps, search.size, overlaps),
            search.size + as_index(found),
            inner=search.inner - shares[:, None] * shares[None],
            products=search.products - shares[:, None] * overlaps[None],
            lengths=xp.where(chosen, 0, search.lengths - overlaps**2),
            required=required,
            places=xp.where(chosen & found, search.size, search.places),
            growing=found,
        )

    start = _Search(
        xp.pad(overlaps, [(0, room - len(overlaps)), (0, 0)]),
        basis.size,
        inner,
        products,
        lengths=diagonal(gram) - xp.sum(overlaps**2, axis=0),
        required=candidates.required,
        places=xp.zeros(len(gram), xp.int32),
        growing=xp.asarray(True),
    )
    end = while_loop(lambda search: search.growing & (search.size < capacity), add_best, start)
    entered = trimmed(xp.argsort(end.places == 0, stable=True), end.size - basis.size)
    return Basis.spanning(appended(present, basis.size, functions[entered], room), end.size), gram


def _given(inner: Array, products: Array, covariates: int) -> tuple[Array, Array]:
    """Removes each of the first few responses from those after it. Returns squares and products.

    The second half of those stand for changes of scale. Many rows would resolve each in a hundred
    functions, so it counts only as far as it explains a later response.
    """
    for index in range(covariates):
        later = xp.arange(len(inner)) > index
        pivot = inner[index, index]
        slopes = xp.where(later & (pivot > 0), inner[index] / pivot, 0)[:, None]
        products = products - slopes * products[index][None]
        inner = inner - slopes * inner[index][None]
        inner = inner - inner[:, index, None] * slopes.T
        if 2 * index >= covariates:
            explained = slopes[:, 0] ** 2 * pivot
            share = xp.where(explained > 0, explained / (explained + diagonal(inner)), 0).max()
            products = updated(products, index, products[index] * xp.sqrt(share))
    return diagonal(inner), products
