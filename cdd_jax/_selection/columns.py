"""The columns of the candidates' p x p matrix, computed as the search comes to need them."""

from typing import NamedTuple, Self

from jax import Array

from cdd_jax._arrays.control import cond
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import diagonal
from cdd_jax._arrays.sorting import largest
from cdd_jax._paper.fast.covariances import cross_block
from cdd_jax._paper.fast.feature_maps import Features

# A pass over the table spends about as long on the features as on this many columns' products.
_COLUMNS_PER_PASS = 32
_MAX_WHOLE_MATRIX = 4096


def forms_whole_matrix(candidates: int, k: int) -> bool:
    return candidates <= min(_COLUMNS_PER_PASS * k, _MAX_WHOLE_MATRIX)


class Columns(NamedTuple):
    """The (m, p) columns at hand, and (m,) the candidates that they belong to."""

    values: Array
    candidates: Array

    @classmethod
    def start(cls, x: Features, k: int) -> tuple[Array, Self]:
        """Returns the diagonal, and all columns or none, whichever is cheaper for k choices."""
        count = x.offsets.shape[1]
        if forms_whole_matrix(count, k):
            whole = cross_block(x, x)
            return diagonal(whole), cls(whole, xp.arange(count, dtype=xp.int32))
        zeros = xp.zeros((_COLUMNS_PER_PASS, count), x.offsets.dtype)
        return cross_block(x, x, "i"), cls(zeros, xp.full(_COLUMNS_PER_PASS, -1, xp.int32))

    def holding(self, pick: Array, x: Features, gains: Array) -> "Columns":
        """Makes a pass if `pick` is not at hand, and guesses the next picks from their gains."""
        if len(self.candidates) == len(gains):
            return self

        def computed() -> Columns:
            wanted = xp.append(pick, largest(gains, _COLUMNS_PER_PASS - 1)).astype(xp.int32)
            return Columns(cross_block(x, x.columns(wanted)).T, wanted)

        return cond(xp.any(self.candidates == pick), lambda: self, computed)

    def of(self, pick: Array) -> Array:
        return self.values[xp.argmax(self.candidates == pick)]
