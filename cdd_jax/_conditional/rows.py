"""Means, scales and ranks over the pooled rows, which lie along the last axis of each array."""

import dataclasses

from jax import Array

from cdd_jax._arrays.control import Index
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import central_normal_quantile
from cdd_jax._arrays.sorting import rank_bounds, sort

# A function of order 1 that varies less than this varies by float32 rounding only.
_LEAST_VARIANCE = 1e-10


@dataclasses.dataclass(frozen=True)
class Rows:
    """The first `count` of `length` rows are real, and any others are padding.

    Every function that these methods return is zero on the padding, so products of such functions
    can be summed over all rows.
    """

    length: int
    count: Index

    def masked(self, values: Array, fill: float = 0) -> Array:
        if isinstance(self.count, int) and self.count == self.length:
            return values
        present = xp.arange(self.length) < self.count
        return xp.where(present[(None,) * (values.ndim - 1)], values, fill)

    def standardized(self, functions: Array) -> Array:
        """Gives each function mean 0 and s.d. 1. One that is constant becomes zeros."""
        means = self.masked(functions).sum(axis=-1, keepdims=True) / self.count
        centred = self.masked(functions - means)
        variances = xp.sum(centred**2, axis=-1, keepdims=True) / self.count
        return centred * xp.where(variances > _LEAST_VARIANCE, 1 / xp.sqrt(variances), 0)

    def ordered(self, functions: Array) -> Array:
        """Sorts each function's values, with the padding last."""
        return sort(self.masked(functions, xp.inf))

    def ranks(self, functions: Array, ordered: Array) -> Array:
        """Maps (m, n) values evenly onto (-1, 1) by rank. Ties share their middle rank."""
        below, through = rank_bounds(ordered, functions)
        return self.masked((below + through - self.count).astype(functions.dtype) / self.count)

    def normal_scores(self, functions: Array) -> Array:
        """Maps (m, n) values onto a standard normal by rank."""
        return central_normal_quantile(self.ranks(functions, self.ordered(functions)))
