"""Eq. 11 between the two groups of each split in a batch."""

from jax import Array

from cdd_jax._arrays.batches import map_batches, values_at_once
from cdd_jax._arrays.cholesky import factorized
from cdd_jax._arrays.control import Index
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import epsilon
from cdd_jax._inputs.options import Options
from cdd_jax._paper.fast.feature_maps import Features
from cdd_jax._paper.fast.lanczos import symmetric_von_neumann
from cdd_jax._paper.fast.regressions import both_ways
from cdd_jax._paper.fast.split_matrices import SplitMatrices, split_matrices

# Not a power of two: rows of such a length evict each other from a CPU's cache.
_MATRIX_ENTRIES_IN_CACHE = 180_000
_PAIRS_PER_VECTOR = 8


def split_divergences(
    features: Features, masks: Array, marked: Index, count: Index, outputs: int, options: Options
) -> Array:
    """Returns (b,) values for (n, b) masks that mark at most half of the first `count` rows."""
    return divergences_of(split_matrices(features, masks, marked, count), outputs, options)


def divergences_of(matrices: SplitMatrices, outputs: int, options: Options) -> Array:
    """Returns (b,) the divergence between the two matrices of each split."""
    columns, _, count = matrices.error_scales.shape

    def divergences(splits: Array) -> Array:
        pairs, error_scales = matrices.unpacked(splits)
        # Without this, rounding error divided by a ridge would tell a sample from its copy.
        scales = xp.sqrt(xp.maximum(error_scales[:, 0], error_scales[:, 1]))
        rounding = 4 * epsilon(pairs) * scales[:, None] * scales[None]
        equal = xp.all(xp.abs(pairs[:, :, 0] - pairs[:, :, 1]) <= rounding, axis=(0, 1))
        pairs, factors = factorized(pairs, options.ridge, error_scales)
        if options.divergence == "von_neumann":
            values = symmetric_von_neumann(pairs, factors, outputs, options.standardize)
        else:
            values = both_ways(pairs.reshape(columns, columns, -1).T, outputs, "logdet").mean(0)
        return xp.where(equal, 0, values)

    fitting = values_at_once(_MATRIX_ENTRIES_IN_CACHE) // (columns * max(columns, 32))
    return map_batches(divergences, count, max(fitting, _PAIRS_PER_VECTOR))
