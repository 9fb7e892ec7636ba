"""Rows that depend on each other, such as those of one patient or one day.

Subscripts: t a response, m a function, n a row.
"""

from typing import NamedTuple, Self

from jax import Array

from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import total
from cdd_jax._arrays.products import segment_sums
from cdd_jax._arrays.sorting import rank_bounds
from cdd_jax._conditional.bins import Bins
from cdd_jax._conditional.rows import Rows
from cdd_jax._inputs.row_labels import LEAST_GROUPS, LEAST_GROUPS_PER_SAMPLE, MOST_IN_ONE_GROUP

_LEAST_SQUARES = 1e-20


class Groups(NamedTuple):
    """The groups of the pooled rows. Different groups are independent.

    Attributes:
        leaders: (n,) the first row of each row's group. Numbered like this, the groups draw the
            same random numbers whatever their labels were.
        bins: theirs, if the rows are many.
    """

    leaders: Array
    rows: Rows
    bins: Bins | None

    @classmethod
    def led_by(cls, leaders: Array, rows: Rows) -> Self:
        return cls(leaders, rows, Bins.of_groups(leaders) if rows.are_many else None)

    @classmethod
    def of(cls, labels: Array, rows: Rows) -> Self:
        """Takes (n,) numbers that are equal within a group. Any padding comes last."""
        order = xp.argsort(labels, stable=True)
        leaders = order[rank_bounds(labels[order][None], labels[None])[0, 0]]
        # A traced label that is missing leaves one group, which is too few.
        return cls.led_by(xp.where(xp.isfinite(labels).all(), leaders, 0).astype(xp.int32), rows)

    def are_enough(self, samples: Array) -> Array:
        """Returns whether the samples, given as (s, n) masks, have as many groups as they need."""
        enough_in_all = self.number_in(samples.any(axis=0)) >= LEAST_GROUPS
        return enough_in_all & self.are_enough_in_each(samples)

    def are_enough_in_each(self, samples: Array) -> Array:
        """Returns whether each of (s, n) masks has several groups, and none that outweighs all."""
        sizes = self.sums(self.rows.masked(samples.astype(xp.float32)))
        is_even = sizes.max(axis=1) <= MOST_IN_ONE_GROUP * sizes.sum(axis=1)
        return xp.all(is_even & (xp.sum(sizes > 0, axis=1) >= LEAST_GROUPS_PER_SAMPLE))

    def sums(self, values: Array) -> Array:
        """Sums (..., n) values, which are zero on any padding, within each group."""
        return segment_sums(values, self.leaders)

    def terms(self, values: Array, signed: bool = True) -> Array:
        """Like `sums`, for use in sums of squares and products. Among many rows it takes bins.

        Args:
            signed: False for a weight that each term is to have.
        """
        return self.sums(values) if self.bins is None else self.bins.sums(values, signed)

    def number_in(self, members: Array) -> Array:
        """Returns how many groups have a row in each of (..., n) masks."""
        return xp.sum(self.sums(self.rows.masked(members.astype(xp.float32))) > 0, axis=-1)

    def of_samples(self, second: Array) -> Array:
        """Returns how many groups each of two samples has, and both, given (n,) labels 0 or 1."""
        return self.number_in(xp.stack([second == 0, second == 1, second >= 0]))

    def design_effects(self, residuals: Array, functions: Array) -> Array:
        """Returns (t, m) by what factor the groups raise the variance of each inner product.

        This is Moulton's factor (Journal of Econometrics 1986): 1 + (s - 1) r_1 r_2, for groups of
        s rows, within which the residuals have the correlation r_1 and the function r_2.
        """
        return 1 + self.correlations(residuals)[:, None] * self.excess(functions)[None]

    def correlations(self, values: Array) -> Array:
        """Returns the correlation within groups of each of (m, n) functions.

        It is the share of the sum of squares that lies between groups, beyond chance. A mean over
        pairs of rows would fall to 0 as soon as a fit had absorbed the few largest groups.
        """
        sizes = self.sums(self.rows.masked(xp.ones_like(values[:1])))
        between = xp.sum(self.sums(values) ** 2 / xp.maximum(sizes, 1), axis=1)
        shares = between / xp.maximum(xp.sum(values**2, axis=1), _LEAST_SQUARES)
        chance = xp.minimum(sizes, 1).sum() / sizes.sum()
        return xp.clip((shares - chance) / xp.maximum(1 - chance, _LEAST_SQUARES), 0, 1)

    def excess(self, values: Array) -> Array:
        """Returns (s - 1) r for each of (m, n) functions, or 0 if that is negative."""
        squares = xp.maximum(total(values**2), _LEAST_SQUARES)
        return xp.maximum(xp.sum(self.terms(values) ** 2, axis=1) / squares - 1, 0)
