"""The three ways to decide, from the rows in memory, whether to alarm.

Each check errs with probability at most `stride / false_alarm_interval`, so on average false alarms
are at least that interval apart, however much the checks overlap.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from cdd_jax._conditional import adjusted, strongest
from cdd_jax._divergences import rows_and_width
from cdd_jax._drift.betting import log_evidence
from cdd_jax._drift.settings import Settings
from cdd_jax._features import FourierFeatures, LinearFeatures
from cdd_jax._numerics import epsilon
from cdd_jax._permutation import split_divergences
from cdd_jax._splits import draw_masks

_SPLITS_PER_BATCH = 16
_REDRAWS_PER_BATCH = 64
# Shares of the memory. Short windows go stale soonest, so they come round most often.
_RECENT_SHARES = (0.1, 0.2, 0.1, 0.4)
CYCLE = len(_RECENT_SHARES)


class Memory(NamedTuple):
    """What a check sees.

    Attributes:
        x: (n, p) inputs, newest first.
        y: (n, q) outputs or class indicators.
        present: (n,) which rows have arrived since the last alarm.
        turn: which check of a cycle this is.
    """

    x: Array
    y: Array
    present: Array
    turn: Array


def alarms(settings: Settings, key: Array, memory: Memory) -> Array:
    """Returns whether the newest rows in memory differ from the rest."""
    if settings.window is not None:
        return _two_windows(settings, key, memory)
    if settings.conditional:
        return _conditional(settings, key, memory)
    depth = round(max(_RECENT_SHARES) * settings.memory)
    return log_evidence(memory.x, memory.y, memory.present, depth) >= -math.log(settings.level)


def _two_windows(settings: Settings, key: Array, memory: Memory) -> Array:
    """Algorithm 1 on the two halves of the memory."""
    options, (count, targets) = settings.options, memory.y.shape
    unseen = jnp.all(memory.y == 0, axis=0).sum() if settings.target == "categorical" else 0
    # As in `permutation_test`, the given split is split 0 of shuffled rows.
    order = jax.random.permutation(jax.random.fold_in(key, 0), count)
    rows = jnp.hstack([memory.x, memory.y])[order]
    rows, width = rows_and_width(rows, rows.shape[1] - unseen, options)
    features = LinearFeatures.of(rows) if width is None else FourierFeatures.of(rows, width)

    def evaluate(splits: Array) -> Array:
        keys = jax.vmap(jax.random.fold_in, (None, 0))(key, splits)
        masks = draw_masks(keys, count, count // 2)
        masks = jnp.where(splits[None] == 0, order[:, None] < count // 2, masks)
        return split_divergences(features, masks, count // 2, targets, options)

    return significant(evaluate, settings, _SPLITS_PER_BATCH, rows.dtype)


def _conditional(settings: Settings, key: Array, memory: Memory) -> Array:
    """`conditional_test` of a recent window against the rest of the memory."""
    recent = jnp.array([round(share * settings.memory) for share in _RECENT_SHARES])[memory.turn]
    fit = adjusted(memory.x, memory.y, jnp.arange(settings.memory) < recent, None, settings.target)

    def evaluate(draws: Array) -> Array:
        return jnp.where(draws == 0, strongest(fit.evidence), fit.redrawn(key, draws))

    return significant(evaluate, settings, _REDRAWS_PER_BATCH, memory.x.dtype)


def significant(
    evaluate: Callable[[Array], Array], settings: Settings, batch: int, dtype: jnp.dtype
) -> Array:
    """Returns whether a permutation p-value is at most the level, stopping once it cannot be.

    `evaluate` maps indices to statistics, and index 0 gives the observed one.
    """
    draws, allowed = settings.permutations + 1, settings.allowed_draws

    def count_batch(state: tuple[Array, ...]) -> tuple[Array, ...]:
        done, count, observed = state
        indices = done + jnp.arange(batch)
        values = evaluate(indices)
        observed = jnp.where(done == 0, values[0], observed)
        # Ties count against an alarm, and so does NaN.
        smaller = values < observed - 1000 * epsilon(values) * jnp.abs(observed)
        return done + batch, count + jnp.sum(~smaller & (indices < draws)), observed

    start: tuple[Array, ...] = jnp.array(0), jnp.array(0), jnp.zeros((), dtype)
    end = lax.while_loop(lambda s: (s[0] < draws) & (s[1] <= allowed), count_batch, start)
    return end[1] <= allowed
