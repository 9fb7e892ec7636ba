"""The estimates for one subset of the rows, with their intervals.

Subscripts: q a column of y, s a sample, n a row.
"""

from typing import NamedTuple

from jax import Array

from cdd_jax._arrays.algebra import einsum
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import held, total
from cdd_jax._conditional.effect.intervals import Uncertainty
from cdd_jax._conditional.effect.least_squares import TINY
from cdd_jax._conditional.effect.regression import regression
from cdd_jax._conditional.effect.results import LEAST_ROWS, Estimate
from cdd_jax._conditional.effect.size import size
from cdd_jax._conditional.effect.spread import log_spread
from cdd_jax._conditional.effect.subset import Subset
from cdd_jax._conditional.propensity import POOR_OVERLAP

# Ten rows of each sample with the same p(x) have up to 5.
_LEAST_SHARED = 2.0


class Standardized(NamedTuple):
    """The estimates in the units of each response, with the spread as a logarithm.

    Attributes:
        shifts: (t,) for y, and then for its logarithm.
        units: (2,) how many rows, or else groups, each sample has.
        supported: whether the rows are enough for any estimate.
        has_spread: (q,) whether they are enough for the spread.
    """

    shifts: Estimate
    log_spread: Estimate
    size: Estimate
    from_inputs: Estimate
    overlap: Array
    rows: Array
    units: Array
    supported: Array
    has_spread: Array


def estimated(
    subset: Subset, free_share: Array, widening: Array, confidence: Array, classes: bool
) -> Standardized:
    """Returns the estimates.

    Args:
        free_share: the share of all rows' degrees of freedom that the basis leaves.
        widening: a factor for every standard error.
    """
    change, outputs, rows = regression(subset), len(subset.part.y), subset.rows
    share, squares = (
        subset.part.second.sum() / rows.count,
        rows.in_blocks(subset.part.contrast) ** 2,
    )
    free_rows = free_share * total(rows.masked(1 / subset.inflation))
    overlap = xp.minimum(total(squares) / (free_rows * share * (1 - share) + TINY), 1)
    # With poor overlap much of the contrast is the fit's own error, which biases every estimate.
    widening = widening * xp.sqrt(xp.maximum(POOR_OVERLAP / (overlap + TINY), 1))
    # A class that these rows lack, or all have, could still turn up in one more row.
    floor = classes * total(squares**2) / (total(squares) * change.shared**2 + TINY)

    units = (
        rows.count if subset.groups is None else xp.maximum(subset.units[2], 1).astype(share.dtype)
    )

    def uncertainty(influences: Array) -> Uncertainty:
        plain = Uncertainty.of(subset.independent(influences), units)
        return plain._replace(errors=widening * xp.sqrt(plain.errors**2 + floor))

    spread = log_spread(subset, change, free_share)
    shifts, influences = change.shifts[:outputs], change.influences[:outputs]
    difference, on_difference = _plain_difference(subset)
    supported = (subset.counts.min() >= LEAST_ROWS) & (change.shared >= _LEAST_SHARED)
    if subset.groups is not None:
        supported = supported & subset.groups.are_enough_in_each(held(subset.sides))
    return Standardized(
        shifts=uncertainty(change.influences).around(change.shifts, confidence),
        log_spread=uncertainty(spread.influences).around(spread.value, confidence),
        size=size(subset, change, widening, uncertainty(influences), confidence),
        from_inputs=uncertainty(on_difference - influences).around(difference - shifts, confidence),
        overlap=xp.where(subset.counts.min() > 0, overlap, 0),
        rows=subset.counts.astype(xp.int32),
        units=subset.units[:2].astype(xp.int32),
        supported=supported,
        has_spread=spread.supported,
    )


def _plain_difference(subset: Subset) -> tuple[Array, Array]:
    """Returns the (q,) difference between the samples' means, and the rows' influences on it."""
    y, sides = subset.part.y, subset.sides
    shares = sides / xp.maximum(total(sides, keepdims=True), 1)
    means = einsum("qn,sn->qs", y, shares)
    deviations = y - einsum("qs,sn->qn", means, sides)
    return means[:, 1] - means[:, 0], deviations * (shares[1] - shares[0])[None]
