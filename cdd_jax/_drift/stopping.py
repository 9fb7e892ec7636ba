"""A permutation test's decision from as few draws as possible.

With P draws, the test alarms if 1 + #{draws at least as large as the observed statistic} is at most
level * (P + 1). Once the count passes that bound it cannot come back, so the search stops there.

The order of the draws changes the cost and not the decision. Consecutive checks share most of their
rows, so the draws that were largest at one check, called its leaders, go first at the next.
"""

from collections.abc import Callable
from typing import NamedTuple

from jax import Array
from jax.typing import DTypeLike

from cdd_jax._arrays.control import while_loop
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import epsilon
from cdd_jax._arrays.pvalues import TIE_EPSILONS
from cdd_jax._arrays.sorting import largest


class _Search(NamedTuple):
    """The state of the loop over batches of draws.

    Attributes:
        batches: how many have been evaluated.
        observed: the statistic of draw 0.
        as_large: how many draws so far, draw 0 included, are at least that large.
        leaders: the largest draws so far.
        leader_values: their statistics.
    """

    batches: Array
    observed: Array
    as_large: Array
    leaders: Array
    leader_values: Array


def significant(
    evaluate: Callable[[Array], Array],
    leaders: Array,
    start: Array,
    permutations: int,
    allowed: int,
    dtype: DTypeLike,
) -> tuple[Array, Array]:
    """Returns whether at most `allowed` draws reach the observed one, and the new leaders.

    Args:
        evaluate: maps draws to their statistics. Draw 0 is the observed one, and counts.
        leaders: the distinct draws from 1 to `permutations` that join it in the first batch.
        start: the draw after which the later batches begin. It should vary from check to check,
            so that new leaders are found.
    """
    first_batch = xp.concatenate([xp.zeros(1, leaders.dtype), leaders])
    batch_size = len(first_batch)
    offsets = xp.arange(batch_size, dtype=leaders.dtype)

    def unfinished(search: _Search) -> Array:
        return ((search.batches - 1) * batch_size < permutations) & (search.as_large <= allowed)

    def add_batch(search: _Search) -> _Search:
        is_first, steps = search.batches == 0, (search.batches - 1) * batch_size + offsets
        draws = xp.where(is_first, first_batch, 1 + (start + steps) % permutations)
        # Each draw counts once: later batches pass over the leaders, and the last may wrap round.
        new = is_first | (steps < permutations) & xp.all(draws[:, None] != leaders[None], axis=1)
        values = evaluate(draws)
        observed = xp.where(is_first, values[0], search.observed)
        # Ties count against an alarm, and so does NaN.
        smaller = values < observed - TIE_EPSILONS * epsilon(values) * xp.abs(observed)
        ranked = xp.where(new & (draws > 0), xp.fmax(values, 0), -xp.inf)
        ranked = xp.concatenate([search.leader_values, ranked])
        places = largest(ranked, len(leaders))
        return _Search(
            search.batches + 1,
            observed,
            search.as_large + xp.sum(new & ~smaller, dtype=leaders.dtype),
            xp.concatenate([search.leaders, draws])[places],
            ranked[places],
        )

    zero, unseen = xp.zeros((), leaders.dtype), xp.full(len(leaders), -xp.inf, dtype)
    begin = _Search(
        batches=zero, observed=unseen[0], as_large=zero, leaders=leaders, leader_values=unseen
    )
    end = while_loop(unfinished, add_batch, begin)
    return end.as_large <= allowed, end.leaders
