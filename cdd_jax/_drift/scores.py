"""The scores from which the default drift detector builds its test martingales.

The scores decide which changes are found quickly. The false-alarm guarantee needs only that they
ignore the order of the rows not yet revealed: reordering those rows reorders their scores.

Subscripts: s a recent window, k one of the newest rows, m and n any row, i and j columns.
"""

from typing import NamedTuple

import numpy as np
from jax import Array

from cdd_jax._arrays.cholesky import definite_whitener
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.products import einsum

# Scores are of order 1, and a difference below this counts as a tie. It may be rounding error,
# which can depend on a row's position in memory.
SCORE_RESOLUTION = 1e-3

# The other constants are our choice. The scores as a whole were chosen on generated streams.
# For each column, this is added to the diagonal of x's correlation matrix before whitening.
_RIDGE = 1e-3
# The bandwidths b of the kernels on x and on y; `_kernel` defines b.
_INPUT_BANDWIDTH = 0.15
_OUTPUT_BANDWIDTH = 1.0
# Derived columns, such as residuals, are divided by at least this s.d., so that the rounding
# error of an exact fit is not scaled up into a signal.
_LEAST_SPREAD = 0.03
# Keeps divisions and logarithms finite at a row with no neighbours.
_TINY = 1e-12
# The most by which the local fit may be multiplied. It is a mean of neighbours, so it is too flat.
_MAX_LOCAL_GAIN = 2
# In mean absolute deviations: where a column's bulk ends, and where its outliers are clipped.
_BULK_RADIUS = 4
_CLIP_RADIUS = 8
_TRIMMING_PASSES = 3


class Scores(NamedTuple):
    """The scores of every row. The first axis of each field is the kind of score.

    Attributes:
        anomaly: (4, n) how unusual each row is by itself. These catch a large change quickly.
        similarity: (9, s, n) how much each row resembles each recent window. These catch a change
            that leaves every single row plausible.
    """

    anomaly: Array
    similarity: Array


def row_scores(x: Array, y: Array, present: Array, windows: Array) -> Scores:
    """Scores (n, p) inputs and (n, q) outputs; rows that are not `present` affect no others.

    Each row of the (s, k) `windows` is a set of weights on the first k rows. The similarity of row
    n to window s is sum_k windows[s, k] K(k, n), with one kernel K for each kind of change.
    """
    weights = present.astype(x.dtype) / present.sum().astype(x.dtype)
    clipped = _clipped(y, present)
    outliers = clipped != y
    x, y = (_standardized(part, weights) for part in (_clipped(x, present), clipped))
    inputs = _whitened(x, weights)
    x_kernel = _kernel(x, weights, _INPUT_BANDWIDTH)
    xy_kernel = x_kernel * _kernel(y, weights, _OUTPUT_BANDWIDTH)
    x_density, xy_density = (einsum("mn,n->m", kernel, weights) for kernel in (x_kernel, xy_kernel))
    residuals = _residuals(inputs, y, outliers, x_kernel, x_density, weights)

    leverage, squared_error = (xp.sum(part**2, axis=1) for part in (inputs, residuals))
    anomaly = {
        "leverage": leverage,
        "residual": xp.where(outliers.any(axis=1), xp.inf, squared_error),
        "density of x": -xp.log(x_density + _TINY),
        "density of (x, y)": -xp.log(xy_density + _TINY),
    }

    depth = windows.shape[1]

    def linear(features: Array) -> Array:
        """Returns the similarities under the kernel K(k, n) = features[k] . features[n]."""
        return einsum("si,ni->sn", einsum("sk,ki->si", windows, features[:depth]), features)

    def mean(kernel: Array) -> Array:
        return einsum("sk,kn->sn", windows, kernel[:depth])

    # The fourth root makes a sum of squares roughly normal.
    sizes = xp.stack([leverage, squared_error], axis=1) ** 0.25
    sizes = _standardized(sizes, weights, _LEAST_SPREAD)
    input_gram, residual_gram = (
        einsum("ki,ni->kn", part[:depth], part) for part in (inputs, residuals)
    )
    # This is 0 for the first window, which is empty, and 1 for the others.
    mass = windows.sum(axis=1, keepdims=True)
    similarity = {
        "mean of x": linear(inputs),
        "scale of x": linear(sizes[:, :1]),
        "covariance of x": mean(input_gram**2) - mass * leverage[None],
        "mean of y": linear(y),
        "offset": linear(residuals),
        "noise": linear(sizes[:, 1:]),
        "slopes": mean(residual_gram * input_gram),
        "local offset": mean(residual_gram * x_kernel[:depth]) / (x_density.max() + _TINY),
        "whole rows": (mean(xy_kernel) - mass * xy_density[None]) / (xy_density.max() + _TINY),
    }
    return Scores(xp.stack(list(anomaly.values())), xp.stack(list(similarity.values())))


def _clipped(table: Array, present: Array) -> Array:
    """Clips outliers, since a single one would squash the rest of its column when standardised.

    The centre and the spread come from repeated trimming, which unlike a median needs no sort.
    """
    bulk = xp.broadcast_to(present[:, None], table.shape)
    for _ in range(_TRIMMING_PASSES):
        varies = xp.any(bulk & (table < table.max(0, where=bulk, initial=-xp.inf)[None]), axis=0)
        shares = bulk / bulk.sum(axis=0, keepdims=True, dtype=table.dtype)
        centre = xp.sum(shares * table, axis=0, keepdims=True)
        spread = xp.sum(shares * xp.abs(table - centre), axis=0, keepdims=True)
        bulk = bulk & (xp.abs(table - centre) <= _BULK_RADIUS * spread)
    clipped = xp.clip(table, centre - _CLIP_RADIUS * spread, centre + _CLIP_RADIUS * spread)
    # If the bulk is constant, as for a rare class, clipping would erase the column.
    return xp.where(varies[None], clipped, table)


def _standardized(table: Array, weights: Array, floor: float = 0.0) -> Array:
    # Subtracting a row first leaves a constant column exactly zero.
    present = weights[:, None] > 0
    table = xp.where(present, table - table[:1], 0)
    table = xp.where(present, table - einsum("n,ni->i", weights, table)[None], 0)
    # Dividing by the largest value first keeps the squares from overflowing or vanishing.
    largest = xp.abs(table).max(axis=0, keepdims=True)
    largest = xp.where(largest > 0, largest, 1)
    spreads = largest * xp.sqrt(einsum("n,ni->i", weights, (table / largest) ** 2))[None]
    return table / xp.where(spreads > 0, xp.maximum(spreads, floor), 1)


def _whitened(x: Array, weights: Array) -> Array:
    columns = x.shape[1]
    ridge = _RIDGE * (1 + columns)
    covariance = einsum("ni,nj->ij", x * weights[:, None], x)
    return einsum(
        "ni,ji->nj", x, definite_whitener(covariance + ridge * xp.eye(columns, dtype=x.dtype))
    )


def _kernel(table: Array, weights: Array, bandwidth: float) -> Array:
    """Returns exp(-|u - v|^2 / (b L)) for every two rows u and v, with zeros on the diagonal.

    Here b is the bandwidth, and L is the mean squared length of a row, or 1 if that is more.
    """
    lengths = xp.sum(table**2, axis=1, keepdims=True)
    rate = 1 / (bandwidth * xp.maximum(xp.sum(weights[:, None] * lengths), 1))
    # One product gives every |u|^2 + |v|^2 - 2 u.v, which spares NumPy four passes over them.
    ones = xp.ones_like(lengths)
    left, right = xp.hstack([table, lengths, ones]), xp.hstack([-2 * table, ones, lengths])
    return xp.exp(einsum("mi,ni->mn", -rate * left, right)) * ~np.eye(len(table), dtype=bool)


def _residuals(
    inputs: Array, y: Array, outliers: Array, x_kernel: Array, density: Array, weights: Array
) -> Array:
    """Returns y less a linear fit, and less a kernel (Nadaraya-Watson) fit to what remains.

    Outliers are left out of both fits: even clipped, they are far larger than the noise.
    """
    y = xp.where(outliers, 0, y)
    rest = y - einsum("ni,ij->nj", inputs, einsum("ni,nj->ij", inputs * weights[:, None], y))
    rest = xp.where(outliers, 0, rest)
    local = einsum("mn,nj->mj", x_kernel, rest * weights[:, None]) / (density[:, None] + _TINY)
    # Where the linear fit is right, the local one is only noise, and its gain is near zero.
    gain = einsum("n,nj->j", weights, local * rest) / (einsum("n,nj->j", weights, local**2) + _TINY)
    return _standardized(
        rest - xp.clip(gain, 0, _MAX_LOCAL_GAIN)[None] * local, weights, _LEAST_SPREAD
    )
