"""The bins that all samples' contrasts share, and whether flipping them may replace new labels.

Subscripts: s a sample, q a column of y, n a row.
"""

from typing import NamedTuple, Self

from jax import Array

from cdd_jax._arrays.algebra import einsum
from cdd_jax._arrays.blocked import blocked
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import across, held, total
from cdd_jax._conditional.bins import BINS, Bins
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.patterns import Patterns
from cdd_jax._conditional.rows import Rows

# The sum of the labels' variances, which is about the size of a sample that is far the smaller.
_LEAST_INFORMATION = 500
# That of a count with a mean of 150. With a mean of 9, flips doubled the false alarms.
_MOST_SKEWNESS = 0.08
# Among many samples, each one's contrast lies mostly in the bins of its own rows.
_BINS_PER_SAMPLE, _MOST_BINS = 256, 8192
# A wide y with a wide x gets fewer bins, so that all the probes' sums over them fit in memory.
_MOST_TERMS, _LEAST_BINS = 2**27, 128
_LEAST_SQUARES = 1e-6


class Binning(NamedTuple):
    """One choice for all samples, so that a redraw moves their contrasts together."""

    bins: Bins
    suffices: Array | bool

    @classmethod
    def of(
        cls,
        contrasts: Array,
        propensities: Array,
        scores: Array,
        patterns: Patterns,
        rows: Rows,
        groups: Groups | None,
    ) -> Self:
        """Takes (s, n) contrasts and propensities, which are zero for a sample that is set aside.

        Args:
            scores: (q, n) those of y.
        """
        probes = len(scores) * (len(patterns.shares) + 2 * len(patterns.smooth))
        wanted = min(max(_BINS_PER_SAMPLE * len(contrasts), BINS), _MOST_BINS)
        length = min(wanted, max(_MOST_TERMS // probes, _LEAST_BINS))
        if groups is not None:
            return cls(Bins.of_groups(groups.leaders, length), True)
        squares = rows.masked(blocked(contrasts)) ** 2
        weights = held(across(squares / (total(squares, keepdims=True) + _LEAST_SQUARES)))
        suffices = _are_like_flips(rows.masked(blocked(propensities)), blocked(scores))
        return cls(Bins.of_rows(weights, length), suffices)


def _are_like_flips(propensities: Array, scores: Array) -> Array:
    """Returns whether sums over new labels are about symmetric, as those over flipped signs are.

    They are skewed if a sample is small, or if a rare class lies where one sample has most rows.
    """
    variances = propensities * (1 - propensities)
    information, second = total(variances), einsum("sn,qn->sq", variances, scores**2)
    third = einsum("sn,qn->sq", variances * (1 - 2 * propensities), scores * scores**2)
    is_symmetric = xp.all(xp.abs(third) <= _MOST_SKEWNESS * second**1.5, axis=1)
    is_set_aside = total(propensities) == 0
    return xp.all(is_set_aside | is_symmetric & (information >= _LEAST_INFORMATION))
