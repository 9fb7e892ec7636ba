"""Many rows or groups, gathered into a fixed number of bins.

Each row, or each group, gets a random sign before it is added to its bin. Sums of squares and of
products over the bins then have the same mean as those over the rows or groups, in whatever order
these came. This is the count sketch (Charikar, Chen and Farach-Colton, ICALP 2002).
"""

from collections.abc import Callable
from typing import NamedTuple, Self

from jax import Array

from cdd_jax._arrays.blocked import at_rows, blocked
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import Tree, summed
from cdd_jax._arrays.products import run_sums
from cdd_jax._conditional.rows import Rows, scattered

# A variance from this many bins has a relative error of 4%.
BINS = 1024
# Returns the (m, bins) sums of one block's (m, n) values times (n,) weights.
Add = Callable[[Array, Array], Array]


class Bins(NamedTuple):
    """Runs of rows, or of whole groups. If the groups are few, each has a bin of its own.

    Attributes:
        order: (n,) the rows, one group after another; None if they are independent.
        numbers: (n,) the bin of each, in that order.
        signs: (n,) the sign of each, in that order.
    """

    order: Array | None
    numbers: Array
    signs: Array
    count_of_bins: int

    @classmethod
    def of(cls, rows: Rows, leaders: Array | None, count: int = BINS) -> Self:
        """Takes (n,) numbers that are equal within a group, if there are groups."""
        order, units = None, xp.minimum(xp.arange(rows.length, dtype=xp.int32), rows.count - 1)
        if leaders is not None:
            order = xp.argsort(leaders, stable=True).astype(xp.int32)
            ordered = leaders[order]
            units = xp.cumsum(xp.diff(ordered, prepend=ordered[:1]) > 0, dtype=xp.int32)
        signs = (scattered(units) < 0.5).astype(xp.int8) * 2 - 1
        return cls(order, (units // (units[-1] // count + 1)).astype(xp.int16), signs, count)

    def sums(self, values: Array, signed: bool = True) -> Array:
        """Returns the (m, bins) sums of (m, n) values, which are zero on any padding."""
        if not signed:
            return self._replace(signs=xp.ones_like(self.signs)).sums(values)
        return self.summed(lambda add, block: add(block, xp.ones_like(block[0])), values)

    def summed(self, function: Callable[..., Tree], *arrays: Array) -> Tree:
        """Like `passes.summed`, but the function also gets an `Add` as its first argument."""

        def on_block(numbers: Array, signs: Array, *blocks: Array) -> Tree:
            def add(values: Array, weights: Array) -> Array:
                signed = values * (weights * signs.astype(weights.dtype))[None]
                return run_sums(signed, numbers, self.count_of_bins)

            return function(add, *blocks)

        ordered = [blocked(array) for array in arrays]
        if self.order is not None:
            ordered = [at_rows(array, self.order) for array in ordered]
        return summed(on_block, self.numbers, self.signs, *ordered)
