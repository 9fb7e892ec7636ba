"""Reading the rows in a detector's memory, which is a ring buffer."""

from typing import NamedTuple

import numpy as np
from jax import Array

from cdd_jax._arrays.namespace import xp


class Ring(NamedTuple):
    """A view of the fields of a `DriftState` that have the same names."""

    rows: Array
    clock: Array
    filled: Array
    inputs: int
    classes: int

    def newest(self, skipped: int, count: int) -> Array:
        """Returns (count, 2, d) rows, newest first, after passing over some."""
        ages = np.arange(skipped, skipped + count, dtype=np.int32)
        return self.rows[(self.clock - 1 - ages) % len(self.rows)]

    def split(self, rows: Array, origin: Array) -> tuple[Array, Array]:
        """Returns (n, p) x and (n, q) y, less a (d,) origin. Classes become indicators.

        The origin comes off before the two parts of each value are added, which keeps the detail.
        """
        centred = (rows[:, 0] - origin[None]) + rows[:, 1]
        x, y = centred[:, : self.inputs], centred[:, self.inputs :]
        if self.classes:
            y = (rows[:, 0, -1:] == np.arange(self.classes, dtype=x.dtype)[None]).astype(x.dtype)
        return x, y

    def lagged(self, origin: Array, skipped: int, count: int, lags: int) -> tuple[Array, Array]:
        """Returns (p, count) inputs and (q, count) outputs, with the newest row first.

        The inputs are x, then x of each of the `lags` rows before, then y of each of those.
        """
        x, y = self.split(self.newest(skipped, count + lags), origin)
        earlier = [part[lag : lag + count].T for part in (x, y) for lag in range(1, lags + 1)]
        return xp.concatenate([x[:count].T, *earlier]), y[:count].T


def split_exactly(rows: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Returns (n, d) float64 rows as (n, 2, d) rounded values, and the remainders."""
    rounded = rows.astype(dtype)
    return np.stack([rounded, (rows - rounded).astype(dtype)], axis=1)
