"""Candidate functions of x, from which `conditional_test` builds its models.

Negating a column at most negates a candidate, so no choice among them depends on signs.
"""

import itertools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cdd_jax._arrays.moments import standardized
from cdd_jax._arrays.numerics import einsum, sin_pi

_PAIRED_COLUMNS = 32
_PAIR_BUDGET = 300
_INDEX_HARMONICS = 6
_POWER_STEPS = 12
_REFINED_COLUMNS = 4
_FINE_HARMONICS = 20
LINEAR, SQUARE, WAVE = 0, 1, 3


class Dictionary(NamedTuple):
    """Standardised functions of one column, a family at a time, and then of two.

    Attributes:
        functions: (m, n) the values of each function.
        parents: (m, 2) the columns that each depends on.
        families: (m,) the shape that each has, such as LINEAR; -1 for a function of two columns.
    """

    functions: Array
    parents: Array
    families: np.ndarray


def centred_ranks(values: Array) -> Array:
    """Maps values evenly onto (-1, 1) by rank; ties share their middle rank."""
    ordered = jnp.sort(values)
    below, through = (jnp.searchsorted(ordered, values, side) for side in ("left", "right"))
    return (below + through - len(values)).astype(values.dtype) / len(values)


def dictionary(x: Array, responses: Array) -> Dictionary:
    """Returns the candidates for (n, p) inputs; `responses` picks the columns worth pairing."""
    rows, columns = x.shape
    z, ranks = standardized(x).T, jax.vmap(centred_ranks)(x.T)
    waves = _harmonics(ranks, 5 if columns > 10 else 10)
    # Waves are slow to build a peak or a kink, and the middle of a column is where one often is.
    cusp = jnp.log(jnp.abs(ranks) + 0.02)
    singles = unit(jnp.concatenate([jnp.stack([z, z**2, cusp]), waves]))

    paired = jnp.arange(columns)
    if columns > _PAIRED_COLUMNS:
        signals = jnp.vstack([responses, jnp.abs(responses)])
        relevance = jnp.abs(einsum("fpn,tn->pft", singles, unit(signals))).max(axis=(1, 2))
        paired = lax.top_k(relevance, _PAIRED_COLUMNS)[1]
    first, second = (paired[side] for side in np.triu_indices(len(paired), 1))
    order = min(int((_PAIR_BUDGET / max(len(first), 1)) ** 0.5), 4)
    shapes = [
        (LINEAR, LINEAR),
        *itertools.product(range(WAVE, WAVE + order * (order > 1)), repeat=2),
    ]
    left, right = (singles[np.array(side)] for side in zip(*shapes, strict=True))
    pairs = unit(left[:, first] * right[:, second])

    own = jnp.tile(jnp.arange(columns)[:, None], (len(singles), 2))
    families = np.repeat(np.arange(len(singles)), columns)
    return Dictionary(
        jnp.concatenate([singles.reshape(-1, rows), pairs.reshape(-1, rows)]),
        jnp.concatenate([own, jnp.tile(jnp.stack([first, second], 1), (len(shapes), 1))]),
        np.concatenate([families, np.full(len(shapes) * len(first), -1)]),
    )


def refinements(candidates: Dictionary, signals: Array) -> Array:
    """Returns finer curves and products over the few columns that matter most to (t, n) signals."""
    functions, parents, families = candidates
    columns = sum(families == LINEAR)
    singles = functions[families >= 0].reshape(-1, columns, functions.shape[1])
    strength = jnp.abs(einsum("mn,tn->mt", functions, signals)).max(axis=1, keepdims=True)
    relevance = jnp.zeros(columns, strength.dtype).at[parents].max(strength)
    chosen = singles[:, lax.top_k(relevance, min(columns, _REFINED_COLUMNS))[1]]
    # Waves over values follow a column's tails, which waves over ranks squeeze.
    reach = jnp.abs(chosen[LINEAR]).max(axis=1, keepdims=True, initial=1)
    curves = _harmonics(chosen[LINEAR] / reach, _FINE_HARMONICS)
    pairs = _products(chosen[np.array([LINEAR, SQUARE, *range(WAVE, WAVE + 4)])], 2)
    triples = _products(chosen[np.array([LINEAR, WAVE, WAVE + 1])], 3)
    return unit(jnp.vstack([curves.reshape(-1, functions.shape[1]), pairs, triples]))


def _products(factors: Array, order: int) -> Array:
    """Multiplies (f, p, n) functions in every way that takes one from each of `order` columns."""
    shapes, columns, rows = factors.shape
    subsets = np.array([*itertools.combinations(range(columns), order)], int).reshape(-1, order)
    products = jnp.ones((1, len(subsets), rows), factors.dtype)
    for column in subsets.T:
        products = (products[:, None] * factors[None, :, column]).reshape(
            len(products) * shapes, len(subsets), rows
        )
    return products.reshape(-1, rows)


def index_functions(z: Array, fits: Array, residuals: Array) -> Array:
    """Returns curves along the directions that matter, for effects spread over many columns.

    Args:
        z: (p, n) standardised inputs.
        fits: (t, n) the present fit to each response.
        residuals: (t, n) what is left of each.
    """
    linear = einsum("tp,pn->tn", einsum("tn,pn->tp", fits, z), z)
    # Unit weights give the first principal component; residuals give their main curvature.
    weights = jnp.vstack([jnp.ones_like(fits[:1]), residuals])
    curved = jax.vmap(_leading_projection, (None, 0))(z, weights)
    # The best of all directions scores about 2p on pure noise, and would use up as many rows.
    scores = jnp.mean(unit(curved[1:] ** 2) * unit(residuals), axis=1) ** 2 * z.shape[1]
    curved = curved.at[1:].multiply((scores > 3 * len(z)).astype(z.dtype)[:, None])
    indices = unit(jnp.vstack([fits, linear, curved, jnp.sum(z**2, axis=0)]))
    waves = _harmonics(jnp.tanh(0.8 * indices), _INDEX_HARMONICS).reshape(-1, z.shape[1])
    slopes = (indices[: len(fits), None] * z[None]).reshape(-1, z.shape[1])
    return unit(jnp.vstack([indices**2, waves, slopes]))


def _leading_projection(z: Array, weights: Array) -> Array:
    moments = einsum("pn,qn->pq", z * weights[None], z)

    def multiply(_: Array, direction: Array) -> Array:
        direction = einsum("pq,q->p", moments, direction)
        return direction / jnp.maximum(jnp.linalg.norm(direction), 1e-30)

    start = z[:, jnp.argmax(jnp.sum(z**2, axis=0))]
    return einsum("p,pn->n", lax.fori_loop(0, _POWER_STEPS, multiply, start), z)


def _harmonics(positions: Array, count: int) -> Array:
    """Returns the first cosines on (-1, 1); they are odd and even by turns."""
    orders = jnp.arange(1, count + 1, dtype=positions.dtype)[:, None, None]
    return sin_pi(orders * (positions[None] + 1) / 2 + 0.5)


def unit(functions: Array) -> Array:
    """Gives each function mean 0 and s.d. 1; one that varies by rounding only becomes zeros."""
    centred = functions - functions.mean(axis=-1, keepdims=True)
    variance = jnp.mean(centred**2, axis=-1, keepdims=True)
    return jnp.where(variance > 1e-10, centred * lax.rsqrt(variance), 0)
