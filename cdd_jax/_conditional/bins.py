"""Many rows or groups, gathered into a fixed number of bins.

Each row, or each group, gets a random sign before it is added to its bin. Sums of squares and of
products over the bins then have the same mean as those over the rows or groups, in whatever order
these came. This is the count sketch.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

from jax import Array

from cdd_jax._arrays.blocked import at_rows, blocked, pointwise
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import Tree, held, summed
from cdd_jax._arrays.products import run_sums, running_sums
from cdd_jax._conditional.rows import scattered

# A variance from this many bins has a relative error of 4%.
BINS = 1024
_LEAST_WEIGHT = 1e-20
# Returns the (m, bins) sums of one block's (m, n) values times (n,) weights.
Add = Callable[[Array, Array], Array]


class Bins(NamedTuple):
    """Some rows or whole groups in each bin. If those are few, each has a bin of its own.

    Attributes:
        order: (n,) the rows, one bin after another; None if that is their own order.
        numbers: (n,) the bin of each, in that order.
        signs: (n,) the sign of each, in that order.
    """

    order: Array | None
    numbers: Array
    signs: Array
    length: int

    @classmethod
    def of_rows(cls, weights: Array, length: int = BINS) -> Self:
        """Cuts the rows into runs of about equal (n,) weight.

        With runs of equal length, a small sample beside a large one would fill only a few bins.
        """
        shares = running_sums(weights) / (weights.sum() + _LEAST_WEIGHT)
        numbers = xp.clip(shares * length, 0, length - 1).astype(xp.int16)
        return cls(None, numbers, _signs(xp.arange(len(weights), dtype=xp.int32)), length)

    @classmethod
    def of_groups(cls, leaders: Array, length: int = BINS) -> Self:
        """Deals the groups out to the bins in turn, given (n,) numbers that are equal in each."""
        by_group = xp.argsort(leaders, stable=True).astype(xp.int32)
        ordered = leaders[by_group]
        groups = xp.cumsum(xp.diff(ordered, prepend=ordered[:1]) > 0, dtype=xp.int32)
        numbers = (groups % length).astype(xp.int16)
        by_bin = xp.argsort(numbers, stable=True)
        return cls(by_group[by_bin], numbers[by_bin], _signs(groups[by_bin]), length)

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
                return run_sums(signed, numbers, self.length)

            return function(add, *blocks)

        ordered = [blocked(array) for array in arrays]
        if self.order is not None:
            ordered = [at_rows(array, self.order) for array in ordered]
        return summed(on_block, self.numbers, self.signs, *ordered)


def _signs(units: Array) -> Array:
    return held((pointwise(scattered, blocked(units)) < 0.5).astype(xp.int8) * 2 - 1)
