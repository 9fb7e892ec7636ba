"""Scaling and ranking new values by the quantiles of earlier ones. Rows are on the last axis."""

from typing import NamedTuple, Self

import numpy as np
from jax import Array

from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.sorting import sort

# The constants are our choice. A column's span runs from its second quantile to its last but one.
_LEVELS = np.array([0, 0.06, 0.2, 0.4, 0.6, 0.8, 0.94, 1])
# In spans: values are clipped this far outside the span, which is 7.7 s.d. out in a normal column.
_FENCE = 2
# In spans: values closer than this count as tied.
_RESOLUTION = 1e-3
_LEAST_SPAN = 1e-30


class Quantiles(NamedTuple):
    """What c columns looked like.

    Attributes:
        knots: (k, c, 1) their quantiles, from the least value to the greatest.
        spans: (c, 1) the width of each one's bulk, or its whole range if the bulk is constant.
    """

    knots: Array
    spans: Array

    @classmethod
    def of(cls, columns: Array, present: Array) -> Self:
        """Takes (c, n) columns, and (n,) which rows count."""
        ordered = sort(xp.where(present[None], columns, xp.inf))
        places = (present.sum() - 1).astype(columns.dtype) * _LEVELS.astype(columns.dtype)
        knots = ordered[:, xp.round(places).astype(xp.int32)].T[..., None]
        bulk, whole = knots[-2] - knots[1], knots[-1] - knots[0]
        return cls(knots, xp.maximum(xp.where(bulk > 0, bulk, whole), _LEAST_SPAN))

    def scaled(self, columns: Array) -> Array:
        """Maps each column's span to (0, 1), and clips outliers."""
        return clipped((columns - self.knots[1]) / self.spans, -_FENCE, 1 + _FENCE)

    def ranks(self, columns: Array, resolution: float | None = None) -> Array:
        """Returns ranks from -1 to 1, linear between the quantiles. Ties share their mean rank."""
        gaps = self.knots[1:] - self.knots[:-1]
        widths = xp.maximum(gaps, resolution or _RESOLUTION * self.spans[None])
        ramps = clipped((columns[None] - self.knots[:-1] - gaps / 2) / widths, -0.5, 0.5)
        return xp.sum(ramps * (2 * np.diff(_LEVELS)).astype(ramps.dtype)[:, None, None], axis=0)

    def excess(self, columns: Array) -> Array:
        """Returns how many spans each value lies outside the range, or outside the fences."""
        positions = (columns - self.knots[1]) / self.spans
        low, high = self.scaled(self.knots[0]), self.scaled(self.knots[-1])
        return xp.maximum(xp.maximum(low - positions, positions - high), 0)


def clipped(values: Array, low: Array | float, high: Array | float) -> Array:
    """`clip`, which NumPy takes several times as long to call on the few rows of a check."""
    return xp.minimum(xp.maximum(values, low), high)
