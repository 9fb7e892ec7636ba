"""Means, scales and ranks over the pooled rows, which lie along the last axis of each array."""

import dataclasses
import functools
from typing import Self

from jax import Array

from cdd_jax._arrays.blocked import at_rows, blocked, is_blocked, pointwise
from cdd_jax._arrays.control import Index
from cdd_jax._arrays.namespace import using_numpy, xp
from cdd_jax._arrays.numerics import central_normal_quantile
from cdd_jax._arrays.passes import total, totals
from cdd_jax._arrays.products import running_sums
from cdd_jax._arrays.random import uniform
from cdd_jax._arrays.sorting import rank_bounds, rank_sums, sort

# Up to this many rows, every function of x is held in memory. More are read in blocks.
MOST_HELD = 25_000
# Among more, this many settle the choices that need not be precise.
_PILOT_ROWS = 2**14
# A function of order 1 that varies less than this varies by float32 rounding only.
_LEAST_VARIANCE = 1e-10
# So does one whose variance, found as a difference, is under this share of its mean square.
_LEAST_SHARE_OF_SQUARES = 1e-5


@dataclasses.dataclass(frozen=True)
class Rows:
    """The first `count` of `length` rows are real, and any others are padding.

    Every function that these methods return is zero on the padding, so products of such functions
    can be summed over all rows.
    """

    length: int
    count: Index

    @property
    def are_many(self) -> bool:
        return self.length > MOST_HELD

    @property
    def are_all_real(self) -> bool:
        """Whether it is known, before anything is compiled, that there is no padding."""
        return isinstance(self.count, int) and self.count == self.length

    @property
    def pilot(self) -> Array:
        """The positions of a few real rows, one from each of as many equal stretches."""
        count = xp.asarray(self.count, xp.int32)
        places = _pilot_shares(min(_PILOT_ROWS, self.length)) * count.astype(xp.float32)
        return xp.minimum(places.astype(xp.int32), count - 1)

    def in_blocks(self, values: Array) -> Array:
        """Returns the values as a blocked array if the rows are many, and otherwise as they are."""
        return blocked(values) if self.are_many else values

    def on_pilot(self, values: Array) -> Array:
        """Returns the values at the pilot's rows if the rows are many, and otherwise all."""
        return at_rows(values, self.pilot) if self.are_many else values

    def masked(self, values: Array, fill: float = 0) -> Array:
        if self.are_all_real:
            return values
        present = xp.arange(self.length) < self.count
        return pointwise(xp.where, present[(None,) * (values.ndim - 1)], values, fill)

    def weighted(self, values: Array) -> Array:
        """Multiplies each row's values by how many times it counts."""
        return values

    def standardized(self, functions: Array) -> Array:
        """Gives each function mean 0 and s.d. 1. One that is constant becomes zeros."""
        means = total(self.weighted(self.masked(functions)), keepdims=True) / self.count
        centred = self.masked(functions - means)
        variances = total(self.weighted(centred**2), keepdims=True) / self.count
        # The floor keeps the gradient of a constant finite.
        scales = 1 / xp.sqrt(xp.maximum(variances, _LEAST_VARIANCE))
        return centred * xp.where(variances > _LEAST_VARIANCE, scales, 0)

    def scaled(self, functions: Array) -> Array:
        """Like `standardized`, but blocked functions are measured on the pilot's rows only.

        One that is constant there may vary elsewhere, so it keeps its scale.
        """
        if not is_blocked(functions):
            return self.standardized(functions)
        few = self.on_pilot(functions)
        means, squares = (sums[..., None] / few.shape[-1] for sums in totals(few, few**2))
        variances = squares - means**2
        varies = variances > _LEAST_VARIANCE + _LEAST_SHARE_OF_SQUARES * squares
        scales = 1 / xp.sqrt(xp.where(varies, variances, 1))
        return self.masked(pointwise(_shifted_and_scaled, functions, means, scales))

    def ordered(self, functions: Array) -> Array:
        """Sorts each function's values, with the padding last."""
        return sort(self.masked(functions, xp.inf))

    def at_places(self, functions: Array, ordered: Array, places: Array) -> Array:
        """Returns the values at (m, k) places in each function's order, counted from 0."""
        return xp.take_along_axis(ordered, places, axis=1)

    def counts_up_to(self, functions: Array, ordered: Array, bounds: Array) -> Array:
        """Returns (2, m) how many values of each function are below, and up to, (m, 1) bounds."""
        return xp.stack([ordered < bounds, ordered <= bounds]).sum(axis=-1)

    def ranks(self, functions: Array, ordered: Array) -> Array:
        """Maps (m, n) values evenly onto (-1, 1) by rank. Ties share their middle rank."""
        sums = rank_sums(ordered, functions)
        return self.masked((sums - self.count).astype(functions.dtype) / self.count)

    def normal_scores(self, functions: Array) -> Array:
        """Maps (m, n) values onto a standard normal by rank."""
        return central_normal_quantile(self.ranks(functions, self.ordered(functions)))


def scattered(numbers: Array) -> Array:
    """Returns a value in [0, 1) for each number. They look random, and never change."""
    return uniform(xp.zeros(2, xp.uint32), numbers)


@functools.cache
def _pilot_shares(count: int) -> Array:
    """Even steps would miss most of any cycle in the rows whose period divides them."""
    with using_numpy():
        stretches = xp.arange(count, dtype=xp.int32)
        return (stretches.astype(xp.float32) + scattered(stretches)) / count


def _shifted_and_scaled(functions: Array, means: Array, scales: Array) -> Array:
    centred = functions - means
    centred *= scales
    return centred


@dataclasses.dataclass(frozen=True)
class WeightedRows(Rows):
    """Rows that count `weights` times each, and `count` times in all.

    Each method gives what `Rows` would if the rows were repeated. A row of weight 0 is padding, and
    must be a copy of a real row. Sums of products need `weighted`.
    """

    weights: Array

    @classmethod
    def of(cls, weights: Array) -> Self:
        return cls(len(weights), weights.sum(), weights)

    @property
    def are_many(self) -> bool:
        return False

    @property
    def roots(self) -> Array:
        """The weights' square roots. Functions times these have the weighted inner product."""
        return self.masked(xp.sqrt(self.masked(self.weights, 1)))

    def masked(self, values: Array, fill: float = 0) -> Array:
        return xp.where((self.weights > 0)[(None,) * (values.ndim - 1)], values, fill)

    def weighted(self, values: Array) -> Array:
        return values * self.weights[(None,) * (values.ndim - 1)]

    def ordered(self, functions: Array) -> Array:
        """Sorts each function's values, with the padding among them."""
        return xp.take_along_axis(functions, xp.argsort(functions), axis=1)

    def at_places(self, functions: Array, ordered: Array, places: Array) -> Array:
        passed = self._counts_before(functions)[:, None, 1:-1] <= places[..., None]
        return xp.take_along_axis(ordered, passed.sum(axis=-1), axis=1)

    def counts_up_to(self, functions: Array, ordered: Array, bounds: Array) -> Array:
        within = xp.stack([functions < bounds, functions <= bounds])
        return self.weighted(within.astype(functions.dtype)).sum(axis=-1)

    def ranks(self, functions: Array, ordered: Array) -> Array:
        before = self._counts_before(functions)[None]
        below, through = xp.take_along_axis(before, rank_bounds(ordered, functions), axis=2)
        return self.masked((below + through - self.count) / self.count)

    def _counts_before(self, functions: Array) -> Array:
        """Returns (m, n + 1) the weight of the first 0, 1, 2 and so on of the sorted values."""
        counts = running_sums(self.weights[xp.argsort(functions)])
        return xp.hstack([xp.zeros_like(counts[:, :1]), counts])
