"""The ratio of two samples' mean absolute deviations, at the same x.

Subscripts: q a column of y, s a sample, n a row.
"""

from typing import NamedTuple

from jax import Array

from cdd_jax._arrays.algebra import einsum
from cdd_jax._arrays.blocked import pointwise
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import held, total
from cdd_jax._conditional.effect.regression import Regression
from cdd_jax._conditional.effect.subset import Subset

# In s.d. of y. Less scatter than this is rounding error.
_LEAST_SCATTER = 1e-4
# A sample's scatter must come from this many rows by Kish's count, as that of 40 normal rows do.
_LEAST_EFFECTIVE_ROWS = 25
# That count as a share of the rows: 0.64 for normal noise, and less if y is nearly always zero.
_LEAST_EVENNESS = 0.25


class LogSpread(NamedTuple):
    """The logarithm of the ratio, for each column of y.

    Attributes:
        value: (q,) the estimate.
        influences: (q, n) each row's part in its error.
        supported: (q,) whether each sample has some scatter, from enough rows.
    """

    value: Array
    influences: Array
    supported: Array


def log_spread(subset: Subset, change: Regression, free_share: Array) -> LogSpread:
    part, sides = subset.part, subset.sides
    noise, contrast, kept = map(
        subset.rows.in_blocks, (change.variation.noise[: len(part.y)], part.contrast, subset.kept)
    )
    weights, squares = contrast / change.shared, contrast**2 / total(contrast**2)
    # The contrast gives the two samples the same mix of inputs.
    shares = sides * contrast[None]
    shares = shares / total(shares, keepdims=True)
    deviations = einsum("qn,sn->qs", abs(noise), shares)
    expected = (
        subset.rows.in_blocks(part.scatter) / einsum("qn,n->q", part.scatter, squares)[:, None]
    )
    imbalance = einsum("qn,n->q", expected, weights)
    # Each residual holds some noise of the other sample, which draws the ratio towards 1.
    own_share = free_share * total(kept * squares)
    value = (xp.log(deviations[:, 1] / deviations[:, 0]) - imbalance) / own_share

    # If the noise is skewed, an error in a sample's mean changes its deviations too.
    skews = einsum("qs,sn->qn", einsum("qn,sn->qs", pointwise(xp.sign, noise), shares), sides)
    relative = (abs(noise) - skews * noise) / einsum("qs,sn->qn", deviations, sides)
    # A part of each residual is the fit's own error, which follows the squares of the noise.
    variances = einsum("qn,sn->qs", noise**2, abs(shares))
    leverages = einsum("n,sn->s", part.leverages + change.variation.leverages, shares)
    of_fit = einsum("qs,sn->qn", xp.clip(leverages[None] * variances / deviations**2, 0, 1), sides)
    by_squares = (1 + noise**2 / einsum("qs,sn->qn", variances, sides)) / 2
    relative = relative + of_fit * (by_squares - relative)
    left = subset.unexplained(subset.rows.masked(relative - expected))
    influences = held(left * (weights / pointwise(xp.sqrt, free_share * kept))[None] / own_share)
    effective_rows = deviations**2 / einsum("qn,sn->qs", noise**2, shares**2)
    supported = (deviations > _LEAST_SCATTER) & (effective_rows >= _LEAST_EFFECTIVE_ROWS)
    supported = supported & (deviations**2 > _LEAST_EVENNESS * variances)
    # The fit's errors would pass for the scatter of a sample whose y is constant.
    inside = held(sides > 0)[None]
    members = xp.where(inside, part.y[:, None], xp.inf)
    varies = xp.any(inside & (members > members.min(axis=2, keepdims=True)), axis=2)
    return LogSpread(value, influences, (supported & varies).all(axis=1))
