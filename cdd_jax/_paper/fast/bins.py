"""Splits that deal out whole bins of rows, and the matrices of their groups.

Both sums in Eq. 9 add over rows, so each bin's rows are summed once, whatever the number of splits.
The idea is from Domingo-Enrich, Dwivedi and Mackey, "Cheap Permutation Testing", arXiv 2502.07672.

Subscripts: f a feature, i and j columns, u a bin, r a row of it, b a group, v a summed value.
"""

import math
from typing import NamedTuple, Self

import jax
from jax import Array

from cdd_jax._arrays.batches import fold_rows, map_batches, values_at_once
from cdd_jax._arrays.control import Index, fori_loop, updated
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.products import einsum
from cdd_jax._arrays.random import fold_in, permutation
from cdd_jax._arrays.triangles import outer_triangles, packed_indices, upper_indices
from cdd_jax._paper.fast.feature_maps import Features, rows_at_once
from cdd_jax._paper.fast.split_matrices import SplitMatrices
from cdd_jax._paper.fast.splits import split_masks

_FEATURES_PER_CHUNK = 2**19
_LEAST_ROWS = 250
_PRODUCTS_PER_CHUNK = 2**22
# One long float32 sum would lose more to rounding than several short ones do.
_MAX_BINS_PER_SUM = 256


def bin_size(rows: Index, most: int) -> Index:
    """Returns the least size at which the rows fill no more than `most` bins."""
    return -(-rows // most)


class Bins(NamedTuple):
    """Bins of one size, each within one sample, and then the rows that each sample has left over.

    Attributes:
        members: (u + 2, r) the rows in each, followed by padding.
        sizes: (u + 2,) how many rows each has.
        order: (u,) where each bin stood before the bins were shuffled.
        marked: how many bins the smaller sample fills. They stood first.
        filled: how many bins both samples fill. Any others are empty.
    """

    members: Array
    sizes: Array
    order: Array
    marked: Index
    filled: Index

    @classmethod
    def of(cls, key: Array, order: Array, smaller: Index, rows: Index, most: int) -> Self:
        """Cuts shuffled rows into at most `most` bins. The arguments are as in `split_masks`."""
        size, in_smaller = bin_size(rows, most), order < smaller
        marked, unmarked = smaller // size, (rows - smaller) // size
        places = xp.where(in_smaller, in_smaller.cumsum(), smaller + (~in_smaller).cumsum()) - 1
        by_sample = updated(xp.zeros_like(order), places, xp.arange(len(order), dtype=order.dtype))

        # Shuffling the bins makes the given split's rounding errors like those of any other.
        filled = marked + unmarked
        numbers = permutation(fold_in(key, 1), min(most, len(order)), filled)
        starts = numbers * size + xp.where(numbers < marked, 0, smaller % size)
        starts = xp.append(starts, xp.asarray([marked * size, smaller + unmarked * size]))
        sizes = xp.where(numbers < filled, size, 0)
        sizes = xp.append(sizes, xp.asarray([smaller % size, (rows - smaller) % size]))
        spans = starts[:, None] + xp.arange(bin_size(len(order), most))[None]
        return cls(xp.take(by_sample, spans, mode="clip"), sizes, numbers, marked, filled)

    def masks(self, key: Array, splits: Array) -> Array:
        """Returns (u + 2, b) masks of numbered splits. Rows left over stay in their own sample."""
        left_over = xp.broadcast_to(xp.asarray([[True], [False]]), (2, len(splits)))
        return xp.vstack(
            [split_masks(key, splits, self.order, self.marked, self.filled), left_over]
        )


class _Sums(NamedTuple):
    """The sums of one block of features, and of the triangles of their products."""

    features: Array
    products: Array


def bin_matrices(features: Features, bins: Bins, masks: Array) -> SplitMatrices:
    """Returns the matrices for (u + 2, b) masks. Bins are few, so each group is summed directly."""
    columns, dtype = features.offsets.shape[1], features.offsets.dtype
    entries = math.comb(columns + 1, 2)
    groups = xp.hstack([masks, ~masks])
    sizes = xp.where(groups, bins.sizes[:, None], 0).sum(axis=0, keepdims=True).astype(dtype)

    def add_block(index: Index, totals: tuple[Array, Array]) -> tuple[Array, Array]:
        def add_bins(sums: _Sums, unseen: Array, members: Array, rows: Array, of: Array) -> _Sums:
            weights = (of & unseen[:, None]).astype(dtype)
            own = _bin_sums(features, index, members, rows)
            return jax.tree.map(lambda a, b: a + einsum("uv,ub->vb", b, weights), sums, own)

        lengths = features.per_block * columns, entries
        zeros = _Sums(*(xp.zeros((length, groups.shape[1]), dtype) for length in lengths))
        limit = min(max(values_at_once(_PRODUCTS_PER_CHUNK) // entries, 1), _MAX_BINS_PER_SUM)
        sums = fold_rows(add_bins, zeros, (bins.members, bins.sizes, groups), limit)
        means = (sums.features / sizes).reshape(features.per_block, columns, -1)
        squares = sums.products / sizes
        diagonal = squares[packed_indices(columns).diagonal()]
        return totals[0] + (squares - outer_triangles(means)), totals[1] + diagonal

    zeros = xp.zeros((entries, groups.shape[1]), dtype)
    totals = fori_loop(features.blocks, add_block, (zeros, zeros[:columns]))
    return SplitMatrices(*(total.reshape(len(total), 2, -1) for total in totals))


def _bin_sums(features: Features, index: Index, members: Array, sizes: Array) -> _Sums:
    """Returns the (u, v) sums over the rows of each of u bins."""
    (count, length), columns = members.shape, features.offsets.shape[1]
    dtype, (upper_rows, upper_columns) = features.offsets.dtype, upper_indices(columns)
    limit = max(rows_at_once(columns, _FEATURES_PER_CHUNK), _LEAST_ROWS)

    def sums_of(bins: Array) -> _Sums:
        def add_rows(sums: _Sums, unseen: Array, rows: Array, places: Array) -> _Sums:
            used = unseen[None] & (places[None] < sizes[bins][:, None])
            offsets = xp.take(features.offsets, rows.T, axis=0, mode="clip").mT.copy()
            # The features of a zero offset are zeros.
            block = features.block(xp.where(used[:, None], offsets, 0), index, column_axis=1)
            products = einsum("fuir,fujr->fuij", block, block).sum(axis=0)
            return _Sums(sums.features + block.sum(axis=-1), sums.products + products)

        shapes = (features.per_block, len(bins), columns), (len(bins), columns, columns)
        zeros = _Sums(*(xp.zeros(shape, dtype) for shape in shapes))
        sums = fold_rows(add_rows, zeros, (members[bins].T, xp.arange(length)), limit)
        return _Sums(
            sums.features.swapaxes(0, 1).reshape(len(bins), -1),
            sums.products[:, upper_rows, upper_columns],
        )

    at_once = max(limit // max(length, columns), 1)
    return map_batches(sums_of, count, at_once, threaded=length >= _LEAST_ROWS)
