"""The scale on which the test looks at y, and residuals that heavy tails cannot swamp.

Least squares spends its effort on the noisiest rows, and misses a change in all the others.

Subscripts: c a choice of scale, q a column of y, s a sample, n a row.
"""

from typing import NamedTuple

import numpy as np
from jax import Array

from cdd_jax._arrays.algebra import einsum, unmixed
from cdd_jax._arrays.blocked import at_rows, pointwise, stacked
from cdd_jax._arrays.control import Index, fori_loop, map_over, while_loop
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import cached, held, totals
from cdd_jax._conditional.basis import Basis
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.rows import Rows

# A z score that chance never reaches.
_UNMISTAKABLE = 6.0
# In s.d. of y: how far beyond either end of its range a logarithm's origin may lie.
_GAPS = np.geomspace(3, 0.01, 6)
# In mean absolute residuals: where a score levels off. The last is all but least squares.
_WIDTHS = np.array([0.5, 1, 2, 8])
_STEPS = 8
# The loss has a curvature of at most 1, so any step under 2 descends.
_STEP = 1.5
_LEAST_SCATTER = 1e-7
# Of the variance of y. The ridge of a blocked basis may leave this much of an exact fit.
_LEAST_RESOLVED = 1e-5
# Each step reads many rows twice, so the steps end once one is this share of the fit's own noise.
_NEGLIGIBLE_STEP = 0.25


def stabilised(
    basis: Basis, y: Array, inflated: Array, labels: Array, rows: Rows, groups: Groups | None
) -> Array:
    """Returns standardised (q, n) y, or a logarithm of it if its noise grows with its mean.

    Of the logarithms about several origins, on either side, this takes the one whose residuals'
    size is least correlated with the fitted mean: Tukey's choice by spread against level.

    Args:
        inflated: as from `is_inflated`.
        labels: (s, n) the samples' labels. An offset between samples does not count as noise.
    """
    gaps, few = _GAPS.astype(y.dtype)[:, None], rows
    if rows.are_many:
        few = Rows(len(pilot := rows.pilot), len(pilot))
        basis = Basis.spanning(cached(at_rows(unmixed(basis.vectors)[1], pilot)), basis.size)
        groups = None if groups is None else Groups.of(groups.leaders[pilot], few)
    surprises = few.standardized(basis.residuals(rows.on_pilot(labels)))

    def one_column(values: Array) -> Array:
        # The padding is zero, which is the mean and so lies within the range.
        own = rows.in_blocks(values)[None]
        above, below = own - values.min() + gaps, values.max() - own + gaps
        choices = stacked([own, pointwise(xp.log, above), -pointwise(xp.log, below)])
        scales = few.standardized(held(rows.on_pilot(choices)))
        residuals = basis.residuals(scales)
        fitted = scales[:1] - residuals[:1]
        levels = few.standardized(few.ranks(fitted, few.ordered(fitted)))[0]
        scatter = few.standardized(residuals - offsets(residuals, surprises, few, groups))
        z = xp.abs(einsum("cn,n->c", few.standardized(xp.abs(scatter) ** 0.5), levels))
        # A mask may leave fewer rows than the pilot has, which then repeats them.
        repeats = xp.maximum(few.count / rows.count, 1)
        is_clear = z[0] > _UNMISTAKABLE * (few.count * repeats) ** 0.5
        if rows.are_many:
            is_clear = is_clear & (xp.mean(residuals[0] ** 2) > _LEAST_RESOLVED)
        choice = xp.where(is_clear, z.argmin(), 0)
        return rows.standardized(held(choices[choice]))

    return xp.where(inflated, y, map_over(one_column, y))


def is_inflated(y: Array, rows: Rows) -> Array:
    """Returns (q, 1) whether a quarter or more of a column of y is one value, such as zero.

    Its other values then hold the information, and must not be treated as outliers.
    """
    octiles = rows.at_places(y, rows.ordered(y), (xp.arange(9) * (rows.count - 1) // 8)[None])
    return xp.any(octiles[:, 2:] == octiles[:, :-2], axis=1, keepdims=True)


def offsets(residuals: Array, surprises: Array, rows: Rows, groups: Groups | None) -> Array:
    """Returns the part of (q, n) residuals that is an unmistakable offset between samples.

    Args:
        surprises: (s, n) the standardised residuals of the samples' labels.
    """

    def add_sample(sample: Index, found: Array) -> Array:
        left = residuals - found
        slopes = einsum("qn,n->q", left, surprises[sample]) / rows.count
        variances = xp.sum(left**2, axis=1)
        if groups is not None:
            variances = variances * groups.design_effects(left, surprises[sample][None])[:, 0]
        clear = (slopes * rows.count) ** 2 > _UNMISTAKABLE**2 * variances
        return found + xp.where(clear, slopes, 0)[:, None] * surprises[sample][None]

    return fori_loop(len(surprises), add_sample, xp.zeros_like(residuals))


class RobustFit(NamedTuple):
    """What a robust regression leaves of (q, n) responses.

    Attributes:
        residuals: each response less its fit.
        scores: the same, with large ones drawn in. Least squares on these is a Newton step.
    """

    residuals: Array
    scores: Array


def robust_fit(basis: Basis, residuals: Array, inflated: Array, rows: Rows) -> RobustFit:
    """Moves from (q, n) least-squares residuals to those of the pseudo-Huber loss.

    Args:
        inflated: as from `is_inflated`. Those columns keep their residuals.
    """

    def descend(state: tuple[Index, Array]) -> tuple[Index, Array]:
        steps, residuals = state
        gradient = _scores(residuals, rows)[0]
        step = gradient - basis.residuals(gradient)
        if rows.are_many:
            noise = xp.sum(gradient**2, axis=1) * (basis.size / rows.count)
            settled = (xp.sum(step**2, axis=1) <= _NEGLIGIBLE_STEP * noise) | inflated[:, 0]
            steps = xp.where(settled.all(), _STEPS, steps)  # type: ignore[assignment]
        return steps + 1, residuals - _STEP * step

    start: tuple[Index, Array] = 0, residuals
    robust = while_loop(lambda state: state[0] < _STEPS, descend, start)[1]
    gradient, curvature = _scores(robust, rows)
    return RobustFit(*(xp.where(inflated, residuals, v) for v in (robust, gradient / curvature)))


def _scores(residuals: Array, rows: Rows) -> tuple[Array, Array]:
    """Returns the loss's (q, n) slopes and (q, 1) mean curvature, at its most efficient width."""
    scatter = xp.sum(xp.abs(residuals), axis=1, keepdims=True) / rows.count + _LEAST_SCATTER
    widths = _WIDTHS.astype(residuals.dtype)[:, None, None] * scatter[None]
    residuals = rows.in_blocks(residuals)

    def weights_at(widths: Array) -> Array:
        return rows.masked(1 / pointwise(xp.sqrt, 1 + (residuals[None] / widths) ** 2))

    weights = weights_at(widths)
    squares, curvatures = totals((weights * residuals[None]) ** 2, weights * weights**2)
    curvatures = curvatures[..., None] / rows.count
    best = (squares[..., None] / curvatures**2).argmin(axis=0)[None]
    slopes = weights_at(xp.take_along_axis(widths, best, 0))[0] * residuals
    return held(slopes), xp.take_along_axis(curvatures, best, 0)[0]
