"""The default scheme and the paper's, which decide from the rows in memory alone.

If nothing changed, each check alarms with probability at most `stride / false_alarm_interval`. By
the union bound, the chance of a false alarm in m rows is then at most m / `false_alarm_interval`,
however much the checks overlap.
"""

import math
from collections.abc import Callable

from jax import Array

from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.random import fold_in, permutation
from cdd_jax._drift.martingales import log_mixture
from cdd_jax._drift.ring import Ring
from cdd_jax._drift.settings import Settings
from cdd_jax._drift.stopping import significant
from cdd_jax._paper.fast.feature_maps import features_of
from cdd_jax._paper.fast.split_divergences import split_divergences
from cdd_jax._paper.fast.splits import split_masks
from cdd_jax._paper.scaling import scaled

# Our choice: the default scheme tries every recent window up to this share of the memory.
_RECENT_SHARE = 0.4


def check(settings: Settings, key: Array, ring: Ring, leaders: Array) -> tuple[Array, Array]:
    """Returns whether the newest rows in memory differ from the rest, and the next leaders.

    The leaders are the draws that the paper's scheme tries first; `stopping` explains them.
    """
    if not settings.window:
        return window_evidence(settings, ring).max() >= -math.log(settings.level), leaders
    evaluate = _two_windows(settings, key, *_centred(settings, ring), ring.clock)
    start = ring.clock // settings.stride * len(leaders)
    return significant(
        evaluate, leaders, start, settings.permutations, settings.allowed_draws, ring.rows.dtype
    )


def window_evidence(settings: Settings, ring: Ring) -> Array:
    """Returns the default scheme's log evidence that the newest 1, 2, 3 and so on rows differ."""
    present = xp.arange(settings.memory) < ring.filled
    return log_mixture(*_centred(settings, ring), present, round(_RECENT_SHARE * settings.memory))


def _centred(settings: Settings, ring: Ring) -> tuple[Array, Array]:
    """Returns x and y, newest first, with any offset that the check ignores subtracted."""
    rows = ring.newest(0, settings.memory)
    origin = rows[0, 0]
    if settings.options.invariance == "common shift":
        # Only a shift of all columns together is ignored, and class indicators are never shifted.
        origin = xp.full_like(origin, 0 if ring.classes else origin[0])
    return ring.split(rows, origin)


def _two_windows(
    settings: Settings, key: Array, x: Array, y: Array, clock: Array
) -> Callable[[Array], Array]:
    """Algorithm 1 on the two halves of the memory."""
    options, (count, outputs) = settings.options, y.shape
    unseen = xp.all(y == 0, axis=0).sum() if settings.target == "categorical" else 0
    # A row keeps its place as it ages, and so its side in every random split.
    ages = (permutation(fold_in(key, 0), count, count) + clock) % count
    rows = xp.hstack([x, y])[ages]
    rows, width, _, _ = scaled(rows, None, rows.shape[1] - unseen, options)
    features = features_of(rows, width)

    def evaluate(splits: Array) -> Array:
        masks = split_masks(key, splits, ages, count // 2, count)
        return split_divergences(features, masks, count // 2, count, outputs, options)

    return evaluate
