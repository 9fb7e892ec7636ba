"""The matrices of both groups in a batch of splits.

Both sums in Eq. 9 are linear in the mask that marks a group, so a whole batch of splits costs two
matrix products: masks by the features, and masks by each row's products of features.

Subscripts: f a feature, i and j columns, r a row, b a split, v any value that is summed.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

from jax import Array

from cdd_jax._arrays.batches import fold_rows, values_at_once
from cdd_jax._arrays.control import Index, fori_loop, while_loop
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.products import einsum
from cdd_jax._arrays.triangles import outer_changes, outer_triangles, packed_indices
from cdd_jax._paper.fast.feature_maps import Features

_VALUES_PER_CHUNK = 2**19
_LEAST_ROWS = 128
# A CPU adds a product's terms one by one, so longer sums would lose digits.
_MOST_ROWS_ON_CPU = 2048
# A group with less than this share of a column's pooled variance loses two digits to subtraction.
_RESOLVED_SHARE = 0.01


class SplitMatrices(NamedTuple):
    """The marked group's matrix and the other's, in each of b splits.

    Attributes:
        triangles: (d (d + 1) / 2, 2, b) their upper triangles.
        error_scales: (d, 2, b) the diagonals that their rounding errors scale with.
    """

    triangles: Array
    error_scales: Array

    def unpacked(self, splits: Array) -> tuple[Array, Array]:
        """Returns the whole (d, d, 2, b) matrices of some splits, and their error scales."""
        triangles, error_scales = (xp.take(part, splits, axis=-1, mode="clip") for part in self)
        return triangles[packed_indices(len(error_scales))], error_scales


class _Progress(NamedTuple):
    passes: Index
    matrices: SplitMatrices
    imprecise: Array


def split_matrices(features: Features, masks: Array, marked: Index, count: Index) -> SplitMatrices:
    """Returns the matrices for (n, b) masks that mark at most half of the first `count` rows.

    The first pass gets both groups from the marked rows' deviations from the pooled mean. That is
    imprecise for a group whose spread is tiny beside the pooled one, as next to an outlier. Two
    more passes then sum each group by itself.
    """
    columns, dtype = features.offsets.shape[1], features.offsets.dtype
    sizes = xp.asarray([marked, count - marked], dtype)
    diagonal = packed_indices(columns).diagonal()

    def unfinished(state: _Progress) -> Array:
        return state.passes < xp.where(state.imprecise.any(), 3, 1)

    def run_pass(state: _Progress) -> _Progress:
        # Passes 0 and 1 sum the marked group. Pass 2 sums the other, by flipping the masks.
        first, group = state.passes == 0, state.passes // 2
        new = _one_pass(features, masks ^ (group == 1), sizes[group], count, pooled=first)
        small = new.triangles[diagonal] < _RESOLVED_SHARE * new.error_scales
        redone = ((xp.arange(2) == group)[:, None] & state.imprecise[None])[None]
        parts = (
            xp.where(redone, part[:, :1], xp.where(first, part, old))
            for part, old in zip(new, state.matrices, strict=True)
        )
        imprecise = xp.where(first, small.any(axis=(0, 1)), state.imprecise)
        return _Progress(state.passes + 1, SplitMatrices(*parts), imprecise)

    zeros = xp.zeros((math.comb(columns + 1, 2), 2, masks.shape[1]), dtype)
    start = _Progress(0, SplitMatrices(zeros, zeros[:columns]), xp.zeros(masks.shape[1], bool))
    return while_loop(unfinished, run_pass, start).matrices


def _one_pass(
    features: Features, masks: Array, size: Array, count: Index, pooled: Array | bool
) -> SplitMatrices:
    """Works from deviations about the `pooled` mean; or else from zero, for the marked group."""
    columns, dtype = features.offsets.shape[1], features.offsets.dtype
    entries = math.comb(columns + 1, 2)
    # In each group a mean is the pooled mean, plus the marked rows' excess times this share.
    shares = xp.stack([1 / size, -1 / (count - size)])[None, :, None]

    def group_means(function: Callable[[Array], Array], values: int) -> tuple[Array, Array]:
        mean, excess = _masked_sums(features.offsets, masks, size, count, pooled, function, values)
        return mean[:, None], shares * excess[:, None]

    def row_products(offsets: Array) -> Array:
        def add_block(index: Index, total: Array) -> Array:
            return total + outer_triangles(features.block(offsets, index, column_axis=0))

        return fori_loop(features.blocks, add_block, xp.zeros((entries, offsets.shape[1]), dtype))

    def add_feature_means(index: Index, totals: tuple[Array, Array]) -> tuple[Array, Array]:
        block = functools.partial(features.block, index=index, column_axis=0)
        shape = features.per_block, columns, -1
        mean, change = (part.reshape(shape) for part in group_means(block, shape[0] * columns))
        return totals[0] + outer_triangles(mean), totals[1] + outer_changes(mean, change)

    mean, change = group_means(row_products, entries)
    zeros = xp.zeros((entries, 2 * masks.shape[1]), dtype)
    of_mean, of_change = fori_loop(features.blocks, add_feature_means, (zeros[:, :1], zeros))
    triangles = (mean - of_mean[:, None]) + (change - of_change.reshape(change.shape))
    diagonal = packed_indices(columns).diagonal()
    return SplitMatrices(triangles, xp.where(pooled, mean[diagonal], change[diagonal]))


class _Sums(NamedTuple):
    """Over the rows so far: (v, 1) the sum of deviations from `centre`, and (v, b) the excesses."""

    has_centre: Array
    centre: Array
    total: Array
    excesses: Array


def _masked_sums(
    offsets: Array,
    masks: Array,
    size: Array,
    count: Index,
    pooled: Array | bool,
    function: Callable[[Array], Array],
    values: int,
) -> tuple[Array, Array]:
    """Returns the (v, 1) mean of a function of (d, r) rows, and each mask's excess over it.

    The excess is the (v, b) sum of deviations. Unless `pooled`, zero stands in for the mean.
    """
    length, dtype = len(offsets), offsets.dtype
    share = xp.where(pooled, size / count, 0)

    def add_rows(sums: _Sums, unseen: Array, rows: Array, masks: Array, present: Array) -> _Sums:
        values, used = function(rows.T.copy()).reshape(-1, len(rows)), (unseen & present)[:, None]
        # With the masks and the total centred, the sums stay small, and so do their errors.
        weights = xp.where(used, masks.astype(dtype) - share, 0)
        total, taken = einsum("vr,rb->vb", values, used.astype(dtype)), used.sum(dtype=dtype)
        centre = xp.where(sums.has_centre, sums.centre, total / taken)
        excesses = sums.excesses + einsum("vr,rb->vb", values, weights)
        return _Sums(xp.asarray(True), centre, sums.total + (total - taken * centre), excesses)

    zeros = xp.zeros((values, masks.shape[1]), dtype)
    start = _Sums(xp.asarray(False), zeros[:, :1], zeros[:, :1], zeros)
    limit = max(values_at_once(_VALUES_PER_CHUNK) // max(zeros.shape), _LEAST_ROWS)
    limit = min(limit, values_at_once(_MOST_ROWS_ON_CPU))
    sums = fold_rows(add_rows, start, (offsets, masks, xp.arange(length) < count), limit)
    mean = xp.where(pooled, sums.centre + sums.total / count, 0)
    return mean, sums.excesses
