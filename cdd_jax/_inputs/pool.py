"""Several samples in one table, which is what every kernel takes."""

import dataclasses
from typing import NamedTuple

import jax
import numpy as np
from jax import Array

from cdd_jax._arrays.control import Index, trimmed
from cdd_jax._arrays.namespace import xp
from cdd_jax._inputs.reading import AnyArray


class Origins(NamedTuple):
    """How a pool's rows correspond to the given ones, where some of those were left out.

    Attributes:
        sources: for each pooled row, the given row that it is.
        places: for each given row, its place in the pool, or -1.
    """

    sources: Array
    places: Array


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Pool:
    """The rows of several samples, one sample after another.

    No kernel ever sees a row that a mask or weight leaves out. Say that masks keep 3 of 5 rows and
    2 of 4. If both masks are concrete, the pool has 5 rows and `sizes` is (3, 2). A traced mask
    cannot change a shape, so then it has 9 rows, `sizes` is (5, 4) and `counts` is (3, 2). The last
    4 rows are padding: copies of real rows, with weight 0.

    Attributes:
        rows: (n, d) the columns of x, then those of y.
        columns: d, less any columns of zeros that stand for classes that do not occur.
        sizes: the most rows that each sample can have. They add up to n.
        outputs: how many columns, at the end, belong to y. In a pool of x alone it is all of them.
        weights: (n,) how many times each row counts; None if each counts once.
        traced_counts: how many rows each sample has, if there is padding.
        origins: None if every given row is here, in its place.
    """

    rows: Array
    columns: Index
    sizes: tuple[int, ...] = dataclasses.field(metadata={"static": True})
    outputs: int = dataclasses.field(metadata={"static": True})
    weights: Array | None = None
    traced_counts: Array | None = None
    origins: Origins | None = None

    @property
    def counts(self) -> tuple[Index, ...]:
        """How many rows each sample has."""
        return self.sizes if self.traced_counts is None else tuple(self.traced_counts)

    @property
    def given_rows(self) -> int:
        return len(self.rows if self.origins is None else self.origins.places)

    def sample(self, rows: Array, index: Index, length: int) -> tuple[Array, Array | None]:
        """Returns one sample's part of the (n, d) rows, and its weights.

        Compiled code gets `length` rows. A shorter sample is filled up with its own rows at weight
        0, which leaves its range as it is.
        """
        if isinstance(index, int) and self.traced_counts is None:
            own = slice(sum(self.sizes[:index]), sum(self.sizes[: index + 1]))
            return rows[own], None if self.weights is None else self.weights[own]
        counts = xp.asarray(self.sizes if self.traced_counts is None else self.traced_counts)
        positions = trimmed(xp.arange(length), counts[index])
        taken = (xp.cumsum(counts) - counts)[index] + positions % counts[index]
        present = (positions < counts[index]).astype(rows.dtype)
        return rows[taken], present if self.weights is None else present * self.weights[taken]

    def as_pooled(self, values: AnyArray) -> AnyArray:
        """Returns the values of the pooled rows, from those of the given rows."""
        if self.origins is None:
            return values
        concrete = isinstance(self.origins.sources, np.ndarray)
        return (values if concrete else xp.asarray(values))[self.origins.sources]

    def as_given(self, values: Array) -> Array:
        """Returns the values of the given rows, from those of the pooled rows; NaN if left out."""
        if self.origins is None:
            return values
        places = self.origins.places
        return xp.where((places >= 0).reshape(-1, *[1] * (values.ndim - 1)), values[places], xp.nan)
