"""The ways in which the default drift detector compares rows.

Its false-alarm guarantee needs only that reordering the rows reorders the scores with them.

Subscripts: s a recent window, k one of the newest rows, m and n any row, i and j columns.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from cdd_jax._arrays.cholesky import whitener
from cdd_jax._arrays.numerics import einsum

# Scores are of order 1. Smaller differences are rounding, which may depend on a row's position.
TIE = 1e-3
_RIDGE = 1e-3
# Squared kernel widths, as shares of a row's mean squared length.
_INPUT_REACH = 0.15
_OUTPUT_REACH = 1.0
_LEAST_SPREAD = 0.03
_TINY = 1e-12
# In mean absolute deviations: where a column's bulk ends, and where its wild values are clipped.
_BULK = 4
_WILD = 8


class Scores(NamedTuple):
    """What there is to bet on.

    Attributes:
        oddities: (a, n) how unusual each row is, in several ways. They catch a stark change fast.
        likenesses: (b, s, n) how much each row resembles each recent window, in several ways.
            They catch a change that leaves every row plausible by itself.
    """

    oddities: Array
    likenesses: Array


def row_scores(x: Array, y: Array, present: Array, windows: Array) -> Scores:
    """Scores (n, p) inputs and (n, q) outputs; rows that are not `present` affect no others.

    Each row of the (s, k) `windows` weights some of the first k rows.
    """
    weights = present.astype(x.dtype) / present.sum().astype(x.dtype)
    clipped = _clipped(y, present)
    wild = clipped != y
    x, y = (_standardized(part, weights) for part in (_clipped(x, present), clipped))
    inputs = _whitened(x, weights)
    nearness = _kernel(x, weights, _INPUT_REACH)
    joint = nearness * _kernel(y, weights, _OUTPUT_REACH)
    density, crowding = (einsum("mn,n->m", kernel, weights) for kernel in (nearness, joint))
    residuals = _residuals(inputs, y, wild, nearness, density, weights)

    leverage, misfit = (jnp.sum(part**2, axis=1) for part in (inputs, residuals))
    worst = jnp.where(wild.any(axis=1), jnp.inf, misfit)
    oddities = jnp.stack([leverage, worst, -jnp.log(density + _TINY), -jnp.log(crowding + _TINY)])

    depth = windows.shape[1]

    def linear(features: Array) -> Array:
        return einsum("si,ni->sn", einsum("sk,ki->si", windows, features[:depth]), features)

    def mean(kernel: Array) -> Array:
        return einsum("sk,kn->sn", windows, kernel[:depth])

    sizes = _standardized(jnp.stack([leverage, misfit], axis=1) ** 0.25, weights, _LEAST_SPREAD)
    shifts, offsets = (einsum("ki,ni->kn", part[:depth], part) for part in (inputs, residuals))
    begun = windows.sum(axis=1, keepdims=True)
    likenesses = {
        "mean of x": linear(inputs),
        "scale of x": linear(sizes[:, :1]),
        "covariance of x": mean(shifts**2) - begun * leverage[None],
        "mean of y": linear(y),
        "offset": linear(residuals),
        "noise": linear(sizes[:, 1:]),
        "slopes": mean(offsets * shifts),
        "local offset": mean(offsets * nearness[:depth]) / (density.max() + _TINY),
        "anything": (mean(joint) - begun * crowding[None]) / (crowding.max() + _TINY),
    }
    return Scores(oddities, jnp.stack(list(likenesses.values())))


def _clipped(table: Array, present: Array) -> Array:
    """Pulls in wild values, one of which would squash the rest of its column. It sorts nothing."""
    bulk = jnp.broadcast_to(present[:, None], table.shape)
    for _ in range(3):
        varies = jnp.any(bulk & (table < table.max(0, where=bulk, initial=-jnp.inf)[None]), axis=0)
        shares = bulk / bulk.sum(axis=0, keepdims=True, dtype=table.dtype)
        centre = jnp.sum(shares * table, axis=0, keepdims=True)
        spread = jnp.sum(shares * jnp.abs(table - centre), axis=0, keepdims=True)
        bulk &= jnp.abs(table - centre) <= _BULK * spread
    clipped = jnp.clip(table, centre - _WILD * spread, centre + _WILD * spread)
    return jnp.where(varies[None], clipped, table)


def _standardized(table: Array, weights: Array, floor: float = 0.0) -> Array:
    # Subtracting a row first leaves a constant column exactly zero.
    present = weights[:, None] > 0
    table = jnp.where(present, table - table[:1], 0)
    table = jnp.where(present, table - einsum("n,ni->i", weights, table)[None], 0)
    # Dividing by the largest value first keeps the squares from overflowing or vanishing.
    largest = jnp.abs(table).max(axis=0, keepdims=True)
    largest = jnp.where(largest > 0, largest, 1)
    spreads = largest * jnp.sqrt(einsum("n,ni->i", weights, (table / largest) ** 2))[None]
    return table / jnp.where(spreads > 0, jnp.maximum(spreads, floor), 1)


def _whitened(x: Array, weights: Array) -> Array:
    columns = x.shape[1]
    ridge = _RIDGE * (1 + columns)
    covariance = einsum("ni,nj->ij", x * weights[:, None], x)
    return einsum("ni,ji->nj", x, whitener(covariance + ridge * jnp.eye(columns, dtype=x.dtype)))


def _kernel(table: Array, weights: Array, reach: float) -> Array:
    """Returns a Gaussian kernel between rows, with zeros on its diagonal."""
    lengths = jnp.sum(table**2, axis=1)
    distances = lengths[:, None] + lengths[None] - 2 * einsum("mi,ni->mn", table, table)
    rate = 1 / (reach * jnp.maximum(einsum("n,n->", weights, lengths), 1))
    return jnp.where(jnp.eye(len(table), dtype=bool), 0, jnp.exp(-rate * distances))


def _residuals(
    inputs: Array, y: Array, wild: Array, nearness: Array, density: Array, weights: Array
) -> Array:
    """Returns y less a linear fit, and less the mean of what that leaves at nearby rows.

    Wild values are left out: even clipped, they are far larger than the noise.
    """
    y = jnp.where(wild, 0, y)
    rest = y - einsum("ni,ij->nj", inputs, einsum("ni,nj->ij", inputs * weights[:, None], y))
    rest = jnp.where(wild, 0, rest)
    near = einsum("mn,nj->mj", nearness, rest * weights[:, None]) / (density[:, None] + _TINY)
    # Where the linear fit is right, the local one is only noise, and gets no share.
    share = einsum("n,nj->j", weights, near * rest) / (einsum("n,nj->j", weights, near**2) + _TINY)
    return _standardized(rest - jnp.clip(share, 0, 2)[None] * near, weights, _LEAST_SPREAD)
