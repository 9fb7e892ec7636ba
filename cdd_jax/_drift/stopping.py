"""A permutation test's decision from as few draws as possible, as its window slides."""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array, lax

from cdd_jax._arrays.numerics import epsilon
from cdd_jax._arrays.pvalues import TIE


class _Search(NamedTuple):
    batches: Array
    observed: Array
    reached: Array
    leaders: Array
    values: Array


def significant(
    evaluate: Callable[[Array], Array],
    leaders: Array,
    start: Array,
    permutations: int,
    allowed: int,
    dtype: jnp.dtype,
) -> tuple[Array, Array]:
    """Returns whether at most `allowed` draws reach the observed one, and the largest draws seen.

    It stops once too many have. The order of the draws changes the cost and not the decision, so
    those that were largest at the last check go first: most of their rows are still there.

    Args:
        evaluate: maps draws to their statistics. Draw 0 is the observed one, and counts.
        leaders: the distinct draws from 1 to `permutations` that join it in the first batch.
        start: where the other draws begin, which should vary, so that new leaders are found.
    """
    first = jnp.concatenate([jnp.zeros(1, leaders.dtype), leaders])
    lanes = jnp.arange(len(first), dtype=leaders.dtype)

    def unfinished(search: _Search) -> Array:
        return ((search.batches - 1) * len(first) < permutations) & (search.reached <= allowed)

    def add_batch(search: _Search) -> _Search:
        opening, steps = search.batches == 0, (search.batches - 1) * len(first) + lanes
        draws = jnp.where(opening, first, 1 + (start + steps) % permutations)
        new = opening | (steps < permutations) & jnp.all(draws[:, None] != leaders[None], axis=1)
        values = evaluate(draws)
        observed = jnp.where(opening, values[0], search.observed)
        # Ties count against an alarm, and so does NaN.
        smaller = values < observed - TIE * epsilon(values) * jnp.abs(observed)
        ranked = jnp.where(new & (draws > 0), jnp.fmax(values, 0), -jnp.inf)
        largest, places = lax.top_k(jnp.concatenate([search.values, ranked]), len(leaders))
        return _Search(
            search.batches + 1,
            observed,
            search.reached + jnp.sum(new & ~smaller, dtype=leaders.dtype),
            jnp.concatenate([search.leaders, draws])[places],
            largest,
        )

    zero, unseen = jnp.zeros((), leaders.dtype), jnp.full(len(leaders), -jnp.inf, dtype)
    end = lax.while_loop(unfinished, add_batch, _Search(zero, unseen[0], zero, leaders, unseen))
    return end.reached <= allowed, end.leaders
