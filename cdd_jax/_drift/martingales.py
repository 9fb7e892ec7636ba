"""The default check for drift: a mixture of test martingales over the order of the rows.

If nothing changed, all orders of the rows in memory are equally likely. Reveal the order from the
newest row backwards. At step k, the next row is then uniform among the set R_k of rows not yet
revealed. An alternative instead draws row i with probability proportional to a weight w_k(i), which
may depend on the rows already revealed but not on the order of the others. The likelihood ratio

    M_t = prod_{k <= t} |R_k| w_k(row k) / sum_{i in R_k} w_k(i)

is a test martingale: it is never negative, and its mean is 1. So is the mean of M_t over several
alternatives, and by Ville's inequality that mixture ever reaches c with probability at most 1 / c.
This bounds a permutation p-value, for all window lengths t at once, without drawing a permutation.

Each alternative has the weights w = exp(tilt * score), for one of the scores in `scores`.

Subscripts: a an alternative, s a stage, k and l rows that may be revealed, n any row.
"""

import math

import numpy as np
from jax import Array

from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import log_sum_exp
from cdd_jax._arrays.products import einsum
from cdd_jax._drift.scores import SCORE_RESOLUTION, row_scores

# These three constants are our choice. They affect the power and the cost, and never the level.
# Each score is tried at 1, 2 and 4 times this tilt.
_LEAST_TILT = 0.4
# In standard deviations: similarity scores are clipped here, so that no one row dominates a sum.
_MAX_SCORE = 3.0
# The weights are updated once the revealed rows have grown by this factor, not after every row.
# The steps between two updates are a stage.
_STAGE_GROWTH = 1.5


def log_mixture(x: Array, y: Array, present: Array, depth: int) -> Array:
    """Returns log mean_a M_t, for t from 1 to `depth`.

    Args:
        x: (n, p) inputs, newest first.
        y: (n, q) outputs or class indicators.
        present: (n,) which rows count; they come first.
        depth: how many rows to reveal, which is the longest recent window.
    """
    edges = np.unique(np.floor(_STAGE_GROWTH ** np.arange(32)).clip(max=depth + 1) - 1)
    stage_of_row = np.searchsorted(edges, np.arange(len(x)), side="right") - 1
    # (s, n) negative for the rows that were revealed before a stage, and zero for its own rows.
    stages_ahead = stage_of_row[None] - np.arange(len(edges) - 1)[:, None]
    windows = (stages_ahead[:, :depth] < 0) / np.maximum(edges[:-1, None], 1)
    scores = row_scores(x, y, present, xp.asarray(windows, x.dtype))

    similarity = _z_scores(scores.similarity, present[None] & (stages_ahead >= 0))
    anomaly = xp.repeat(_surprisal(scores.anomaly, present)[:, None], len(stages_ahead), axis=1)
    weights = xp.exp(_LEAST_TILT * xp.vstack([similarity, anomaly]))
    weights = xp.where(present[None, None], weights, 0)

    # The numerators w_k(row k), each under the weights of its own stage.
    own = xp.where((stages_ahead == 0)[None, :, :depth], weights[..., :depth], 0).sum(axis=1)
    own = xp.vstack(_at_each_tilt(own))
    # The denominators: R_k is row k, the older rows of its stage, and all rows of later stages.
    stages = stage_of_row[:depth]
    rest_of_stage = np.tril(stages[:, None] == stages[None]).astype(x.dtype)
    later_weights = _at_each_tilt(xp.where(stages_ahead[None] > 0, weights, 0))
    later_stages = xp.vstack([part.sum(axis=-1) for part in later_weights])
    totals = einsum("al,lk->ak", own, rest_of_stage) + later_stages[:, stages]

    unrevealed = (present.sum() - xp.arange(depth)).astype(x.dtype)
    log_ratios = xp.where(present[None, :depth], xp.log(unrevealed[None] * own / totals), 0)
    return log_sum_exp(xp.cumsum(log_ratios, axis=1), axis=0) - math.log(len(log_ratios))


def _at_each_tilt(weights: Array) -> list[Array]:
    """Squaring the weights doubles their tilt, and costs less than another exponential."""
    squares = weights * weights
    return [weights, squares, squares * squares]


def _z_scores(scores: Array, unrevealed: Array) -> Array:
    """Standardises (a, s, n) scores over the (s, n) rows not yet revealed at each stage."""
    shares = unrevealed.astype(scores.dtype)
    shares = (shares / xp.maximum(shares.sum(axis=1, keepdims=True), 1))[None]
    scores = scores - xp.sum(shares * scores, axis=-1, keepdims=True)
    variances = xp.sum(shares * scores**2, axis=-1, keepdims=True)
    return xp.clip(scores * (variances + SCORE_RESOLUTION**2) ** -0.5, -_MAX_SCORE, _MAX_SCORE)


def _surprisal(scores: Array, present: Array) -> Array:
    """Returns, for (a, n) scores, minus the log of the share of rows that score as high or more."""
    others = xp.where(present[None], scores + SCORE_RESOLUTION, -xp.inf)
    counts = xp.sum(others[:, :, None] >= scores[:, None], axis=1, dtype=scores.dtype)
    return -xp.log(xp.maximum(counts, 1) / present.sum().astype(counts.dtype))
