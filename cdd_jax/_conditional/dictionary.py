"""Candidate functions of x, from which the adjustment for p(x) builds its models.

Negating a column at most negates a candidate, so no choice among them depends on signs. The counts
and scales here were chosen on the generators of the calibration study.

Subscripts: m a function, f a family, p and q columns, t a response, n a row.
"""

import functools
import itertools
import math
import operator
from typing import NamedTuple

import numpy as np
from jax import Array

from cdd_jax._arrays.algebra import einsum
from cdd_jax._arrays.blocked import at_rows, pointwise, stacked
from cdd_jax._arrays.control import Index, fori_loop
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import sin_pi
from cdd_jax._arrays.passes import across, held, largest_sizes, total
from cdd_jax._arrays.sorting import largest
from cdd_jax._conditional.basis import Candidates
from cdd_jax._conditional.rows import Rows

# The families of functions of one column, in order. The waves are FIRST_WAVE and all after it.
LINEAR, SQUARE, CUSP, FIRST_WAVE = range(4)
# The family of every product of two columns.
PRODUCT = -1

_PAIRED_COLUMNS = 32
_PAIR_BUDGET = 300
_INDEX_HARMONICS = 6
_POWER_STEPS = 12
_REFINED_COLUMNS = 4
_FINE_HARMONICS = 20
# The families that are multiplied over the refined columns.
_IN_PAIRS = [LINEAR, SQUARE, *range(FIRST_WAVE, FIRST_WAVE + 4)]
_IN_TRIPLES = [LINEAR, FIRST_WAVE, FIRST_WAVE + 1]
# In ranks from -1 to 1: the cusp is rounded off over the middle 2% of a column.
_CUSP_WIDTH = 0.02
# An index of 2 s.d. goes nine tenths of the way to the end of a wave.
_INDEX_SQUASH = 0.8


class Dictionary(NamedTuple):
    """Standardised functions of one column, a family at a time, and then products of two.

    Attributes:
        functions: (m, n) the values of each function.
        parents: (m, p) which columns each depends on.
        families: (m,) the family of each.
    """

    functions: Array
    parents: Array
    families: np.ndarray

    @property
    def singles(self) -> Array:
        """(f, p, n) the functions of one column."""
        singles = self.functions[: np.sum(self.families != PRODUCT)]
        return singles.reshape(-1, self.parents.shape[1], singles.shape[1])

    def for_basis(self, capacity: Index) -> Candidates:
        """Returns the functions as candidates for a basis of at most `capacity` of them."""
        members = self.families[:, None] == np.arange(self.families.max() + 1)[None]
        # Changes of location and scale are common, and often too small to see in any one column.
        simple = xp.asarray(np.isin(self.families, [LINEAR, SQUARE]))
        required = simple & (3 * self.parents.shape[1] <= capacity)
        return Candidates(self.functions, xp.asarray(members), required)


def dictionary(z: Array, ranks: Array, responses: Array, rows: Rows) -> Dictionary:
    """Returns the candidates for (p, n) inputs. Among many, `responses` picks those to pair."""
    columns = len(z)
    waves = _harmonics(ranks, 5 if columns > 10 else 10)
    # Waves are slow to build a peak or a kink, and the middle of a column is where one often is.
    cusp = pointwise(xp.log, abs(ranks) + _CUSP_WIDTH)
    singles = stacked([z, rows.standardized(z**2), rows.scaled(cusp), rows.scaled(waves)])
    singles = singles.reshape(-1, columns, rows.length)

    paired = np.arange(columns)
    if columns > _PAIRED_COLUMNS:
        signals = rows.weighted(rows.standardized(xp.vstack([responses, xp.abs(responses)])))
        relevance = xp.abs(einsum("fpn,tn->pft", singles, signals)).max(axis=(1, 2))
        paired = largest(relevance, _PAIRED_COLUMNS)  # type: ignore[assignment]
    first, second = (paired[side] for side in np.triu_indices(len(paired), 1))
    order = min(int((_PAIR_BUDGET / max(len(first), 1)) ** 0.5), 4)
    paired_waves = range(FIRST_WAVE, FIRST_WAVE + order * (order > 1))
    left, right = np.array([(LINEAR, LINEAR), *itertools.product(paired_waves, repeat=2)]).T
    products = rows.scaled(
        singles[left[:, None], first[None]] * singles[right[:, None], second[None]]
    )

    own = np.arange(columns)[None]
    of_product = (first[:, None] == own) | (second[:, None] == own)
    return Dictionary(
        stacked([singles, products]),
        xp.vstack([np.tile(own == own.T, (len(singles), 1)), *[of_product] * len(left)]),
        np.repeat(
            [*range(len(singles)), PRODUCT], [columns] * len(singles) + [len(left) * len(first)]
        ),
    )


def adapted_functions(
    candidates: Dictionary, responses: Array, residuals: Array, rows: Rows
) -> Array:
    """Returns further standardised candidates, suggested by a fit to (t, n) responses.

    Unlike `dictionary`, it does not allow for rows that have weights.
    """
    # The first response is the sample label, whose spread says nothing more than its mean.
    fits, residuals = rows.in_blocks(held(responses - residuals)), rows.in_blocks(residuals)
    standard = rows.standardized(stacked([residuals, abs(residuals[1:])]))
    z, count = candidates.singles[LINEAR], len(residuals)
    indices = _indices(z, fits, residuals, standard[:count], rows)
    waves = _harmonics(pointwise(xp.tanh, _INDEX_SQUASH * indices), _INDEX_HARMONICS)
    slopes = indices[:count, None] * z[None]
    finer = _refinements(candidates, stacked([responses, standard[count:]]), rows)
    parts = indices**2, waves, slopes, *finer
    return rows.scaled(stacked(parts))


def _refinements(candidates: Dictionary, signals: Array, rows: Rows) -> tuple[Array, ...]:
    """Returns finer curves and products over the few columns that matter most to (t, n) signals."""
    functions, signals = rows.on_pilot(candidates.functions), rows.on_pilot(signals)
    strengths = xp.abs(einsum("mn,tn->mt", functions, signals)).max(axis=1)
    relevance = xp.where(candidates.parents, strengths[:, None], -xp.inf).max(axis=0)
    best = largest(relevance, min(len(relevance), _REFINED_COLUMNS))
    chosen = candidates.singles[: max(_IN_PAIRS) + 1][:, best]
    # Waves over values follow a column's tails, which waves over ranks squeeze.
    reach = xp.maximum(largest_sizes(chosen[LINEAR])[:, None], 1)
    return (
        _harmonics(chosen[LINEAR] / reach, _FINE_HARMONICS),
        _products(chosen, _IN_PAIRS, 2),
        _products(chosen, _IN_TRIPLES, 3),
    )


def _products(singles: Array, families: list[int], order: int) -> Array:
    """Multiplies (f, p, n) functions in every way that takes one from each of `order` columns."""
    columns = singles.shape[1]
    factors = [
        np.multiply(chosen, columns) + subset
        for chosen in itertools.product(families, repeat=order)
        for subset in itertools.combinations(range(columns), order)
    ]
    flat = singles.reshape(-1, singles.shape[2])
    indices = np.array(factors, int).reshape(-1, order).T
    return functools.reduce(operator.mul, (flat[index] for index in indices))


def _indices(z: Array, fits: Array, residuals: Array, standard: Array, rows: Rows) -> Array:
    """Returns standardised summaries of all columns, for effects that are spread over many.

    Args:
        z: (p, n) standardised inputs.
        fits: (t, n) the present fit to each response.
        residuals: (t, n) what is left of each.
        standard: the same, standardised.
    """
    linear = einsum("tp,pn->tn", einsum("tn,pn->tp", fits, z), z)
    radii = across(z**2)
    # Unit weights give the first principal component; residuals give their main curvature.
    weights = stacked([pointwise(xp.ones_like, fits[:1]), residuals])
    furthest = held(at_rows(z, held(radii).argmax()[None]))[:, 0]
    projections = _leading_projections(z, weights, start=furthest)
    # The best of all directions scores about 2p on pure noise, and would use up as many rows.
    scores = total(rows.standardized(projections[1:] ** 2) * standard) ** 2 / rows.count
    curved = pointwise(xp.where, scores[:, None] > 3 * len(z), projections[1:], 0)
    return rows.standardized(stacked([fits, linear, projections[:1], curved, radii]))


def _leading_projections(z: Array, weights: Array, start: Array) -> Array:
    """Projects z on the leading eigenvector of each weighted second moment, by power iteration."""
    moments = einsum("tpn,qn->tpq", weights[:, None] * z[None], z)

    def multiply(_: Index, directions: Array) -> Array:
        directions = xp.sum(moments * directions[:, None], axis=-1)
        lengths = xp.sqrt(xp.sum(directions**2, axis=1, keepdims=True))
        return directions / xp.where(lengths > 0, lengths, 1)

    directions = fori_loop(_POWER_STEPS, multiply, xp.broadcast_to(start, moments.shape[:2]))
    return einsum("tp,pn->tn", directions, z)


def _harmonics(positions: Array, count: int) -> Array:
    """Returns the first cosines on (-1, 1); they are odd and even by turns."""
    orders = xp.arange(1, count + 1, dtype=positions.dtype)[:, None, None]
    return pointwise(sin_pi, orders * ((positions[None] + 1) / 2) + 0.5)


def adapted_count(inputs: int, responses: int) -> int:
    """Returns how many functions `adapted_functions` gives."""
    indices, chosen = 3 * responses + 2, min(inputs, _REFINED_COLUMNS)
    products = (
        math.comb(chosen, 2) * len(_IN_PAIRS) ** 2 + math.comb(chosen, 3) * len(_IN_TRIPLES) ** 3
    )
    return (
        indices * (1 + _INDEX_HARMONICS) + responses * inputs + chosen * _FINE_HARMONICS + products
    )
