"""Evidence that the newest rows of a stream are unlike the rest, for every window length at once.

If nothing changed, all orders of the rows in memory are equally likely. Reveal the order from the
newest row backwards, and before each step bet on which of the remaining rows comes next. Fair
bets multiply a stake by c or more with probability at most 1 / c, however long they go on (Ville's
inequality). That bounds a permutation p-value without drawing a permutation.

Subscripts: b a bet, s a stage, k and l rows that may be revealed, n any row.
"""

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.nn import logsumexp

from cdd_jax._arrays.numerics import einsum
from cdd_jax._drift.scores import TIE, row_scores

# A row's odds are exp(boldness * score), and each score is tried at 1, 2 and 4 times this.
_BOLDNESS = 0.4
_CLIP = 3.0
_STAGE_GROWTH = 1.5


def log_evidence(x: Array, y: Array, present: Array, depth: int) -> Array:
    """Returns the log of the most that a unit stake, spread over all bets, is worth at any step.

    Args:
        x: (n, p) inputs, newest first.
        y: (n, q) outputs or class indicators.
        present: (n,) which rows count; they come first.
        depth: how many rows to reveal, which is the longest recent window.
    """
    # Bets are revised at the start of each stage, which costs far less than at each row.
    edges = np.unique(np.floor(_STAGE_GROWTH ** np.arange(32)).clip(max=depth + 1) - 1)
    stages = np.searchsorted(edges, np.arange(len(x)), side="right") - 1
    ahead = stages[None] - np.arange(len(edges) - 1)[:, None]
    windows = (ahead[:, :depth] < 0) / np.maximum(edges[:-1, None], 1)
    scores = row_scores(x, y, present, jnp.asarray(windows, x.dtype))

    learnt = _in_spreads(scores.likenesses, present[None] & (ahead >= 0))
    fixed = jnp.repeat(_surprise(scores.oddities, present)[:, None], len(ahead), axis=1)
    odds = jnp.where(present[None, None], jnp.exp(_BOLDNESS * jnp.vstack([learnt, fixed])), 0)

    # Each row's rivals are the older rows of its own stage, and all rows of later stages.
    def emboldened(odds: Array) -> list[Array]:
        return [odds, odds**2, odds**4]

    own = jnp.where((ahead == 0)[None, :, :depth], odds[..., :depth], 0).sum(axis=1)
    own = jnp.vstack(emboldened(own))
    later = [part.sum(axis=-1) for part in emboldened(jnp.where(ahead[None] > 0, odds, 0))]
    same_stage = np.tril(stages[:depth, None] == stages[None, :depth]).astype(x.dtype)
    totals = einsum("bl,lk->bk", own, same_stage) + jnp.vstack(later)[:, stages[:depth]]
    remaining = (present.sum() - jnp.arange(depth)).astype(x.dtype)
    gains = jnp.where(present[None, :depth], jnp.log(remaining[None] * own / totals), 0)
    return logsumexp(jnp.cumsum(gains, axis=1), axis=0, b=1 / len(gains)).max()


def _in_spreads(scores: Array, remaining: Array) -> Array:
    """Standardises (b, s, n) scores over the rows that remain at each stage."""
    shares = remaining.astype(scores.dtype)
    shares = (shares / jnp.maximum(shares.sum(axis=1, keepdims=True), 1))[None]
    scores -= jnp.sum(shares * scores, axis=-1, keepdims=True)
    variances = jnp.sum(shares * scores**2, axis=-1, keepdims=True)
    return jnp.clip(scores * (variances + TIE**2) ** -0.5, -_CLIP, _CLIP)


def _surprise(oddities: Array, present: Array) -> Array:
    """Returns (b, n) minus the log of the share of rows that are at least as odd as each."""
    rivals = jnp.where(present[None], oddities + TIE, -jnp.inf)
    counts = jnp.sum(rivals[:, :, None] >= oddities[:, None], axis=1, dtype=oddities.dtype)
    return -jnp.log(jnp.maximum(counts, 1) / present.sum().astype(counts.dtype))
