"""The matrices of both groups in a batch of splits.

Both sums in Eq. 9 are linear in the mask that marks a group, so a whole batch of splits costs two
matrix products: masks by the features, and masks by each row's products of features.

Subscripts: f a feature, i and j columns, r a row, b a split, v any value that is summed.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jax import Array

from cdd_jax._arrays.batches import fold_rows
from cdd_jax._arrays.control import Index, fori_loop, while_loop
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.products import einsum, sum_outer_products
from cdd_jax._paper.fast.feature_maps import Features

_PRODUCTS_PER_CHUNK = 2**21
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
        return triangles[_triangle(len(error_scales))[1]], error_scales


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
    diagonal = _triangle(columns)[1].diagonal()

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


class _MeanProducts(NamedTuple):
    """The (d, d, b) outer products of the features' pooled means and of the masks' excesses."""

    means: Array
    cross: Array
    excesses: Array


def _one_pass(
    features: Features, masks: Array, size: Array, count: Index, pooled: Array | bool
) -> SplitMatrices:
    """Works from deviations about the `pooled` mean; or else from zero, for the marked group."""
    columns, dtype = features.offsets.shape[1], features.offsets.dtype
    upper, packed = _triangle(columns)
    sums = functools.partial(_masked_sums, features.offsets, masks, size, count, pooled)

    def row_products(offsets: Array) -> Array:
        def add_block(index: Index, total: Array) -> Array:
            block = features.block(offsets, index)
            return total + sum_outer_products(block, block)

        zeros = xp.zeros((columns, columns, len(offsets)), dtype)
        return fori_loop(features.blocks, add_block, zeros)[upper]

    def add_feature_means(index: Index, totals: _MeanProducts) -> _MeanProducts:
        shape = features.per_block, columns
        mean, excess = sums(lambda offsets: features.block(offsets, index), shape)
        return _MeanProducts(
            totals.means + einsum("fib,fjb->ijb", mean, mean),
            totals.cross + einsum("fib,fj->ijb", excess, mean[..., 0]),
            totals.excesses + sum_outer_products(excess, excess),
        )

    mean_products, excess_products = sums(row_products, upper[0].shape)
    zeros = xp.zeros((columns, columns, masks.shape[1]), dtype)
    means, cross, excesses = fori_loop(
        features.blocks, add_feature_means, _MeanProducts(zeros[..., :1], zeros, zeros)
    )

    # In each group a mean is the pooled mean, plus the marked rows' excess times this share.
    shares = xp.stack([1 / size, -1 / (count - size)])[None, :, None]
    linear = excess_products - (cross[upper] + cross[upper[::-1]])
    change = shares * (linear[:, None] - shares * excesses[upper][:, None])
    scales = xp.where(pooled, mean_products, excess_products / size)[packed.diagonal()]
    return SplitMatrices(
        (mean_products - means[upper])[:, None] + change, xp.stack([scales] * 2, 1)
    )


class _Sums(NamedTuple):
    """Sums of deviations from `centre`: (v, 1) over all rows so far, and (v, b) under each mask."""

    has_centre: Array
    centre: Array
    total: Array
    masked: Array


def _masked_sums(
    offsets: Array,
    masks: Array,
    size: Array,
    count: Index,
    pooled: Array | bool,
    function: Callable[[Array], Array],
    shape: tuple[int, ...],
) -> tuple[Array, Array]:
    """Returns the (*shape, 1) mean of a function of the rows, and each mask's excess over it.

    The excess is the (*shape, b) sum of deviations. Unless `pooled`, zero stands in for the mean.
    """
    length, columns = offsets.shape

    def add_rows(sums: _Sums, unseen: Array, rows: Array, masks: Array, present: Array) -> _Sums:
        values = function(rows).reshape(-1, len(rows))
        # Sums about the first chunk's mean stay small, and so do their rounding errors.
        centre = xp.where(sums.has_centre, sums.centre, values.mean(axis=1, keepdims=True))
        values = xp.where((unseen & present)[None], values - centre, 0)
        masked = sums.masked + einsum("vr,rb->vb", values, masks.astype(values.dtype))
        return _Sums(xp.asarray(True), centre, sums.total + values.sum(1, keepdims=True), masked)

    zeros = xp.zeros((math.prod(shape), masks.shape[1]), offsets.dtype)
    start = _Sums(xp.logical_not(pooled), zeros[:, :1], zeros[:, :1], zeros)
    limit = min(max(_PRODUCTS_PER_CHUNK // columns**2, 64), 2048)
    sums = fold_rows(add_rows, start, (offsets, masks, xp.arange(length) < count), limit)
    rest = xp.where(pooled, sums.total / count, 0)
    return (sums.centre + rest).reshape(*shape, 1), (sums.masked - size * rest).reshape(*shape, -1)


def _triangle(size: int) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    """Returns the indices that pack a symmetric matrix's upper triangle, and those that unpack."""
    upper = np.triu_indices(size)
    packed = np.zeros((size, size), np.int32)
    packed[upper] = packed[upper[::-1]] = np.arange(len(upper[0]))
    return upper, packed
