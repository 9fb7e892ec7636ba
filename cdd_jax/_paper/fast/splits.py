"""Random splits of the pooled rows as 0/1 masks, and the matrices of both groups in every split.

Both sums in Eq. 9 are linear in the mask, so a whole batch of splits costs two matrix products.
"""

import functools
import math
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cdd_jax._arrays.numerics import einsum, even_size, fold_rows, sum_products
from cdd_jax._paper.fast.feature_maps import Features

# Selection sampling counts rows in float32.
MAX_ROWS = 2**24
_DRAWS_PER_CHUNK = 2048
_PRODUCTS_PER_CHUNK = 2**21
_RESOLVED_SHARE = 0.01


def split_masks(key: Array, splits: Array, order: Array, size: int) -> Array:
    """Returns the masks of numbered splits, for rows that were shuffled by `order`.

    The given split is split 0, so that it meets the same rounding errors as the others. Where
    those dominate the statistic, the level depends on this.
    """
    masks = draw_masks(jax.vmap(jax.random.fold_in, (None, 0))(key, splits), len(order), size)
    return jnp.where(splits[None] == 0, order[:, None] < size, masks)


def draw_masks(keys: Array, rows: int, size: int) -> Array:
    """Returns (rows, len(keys)) masks, each marking `size` rows chosen uniformly at random.

    Selection sampling takes each row with probability (rows still needed) / (rows left), which
    avoids the sort in `jax.random.permutation`. Each mask depends on its own key only.
    """
    chunk = even_size(rows, _DRAWS_PER_CHUNK)
    chunks = math.ceil(rows / chunk)

    def select(needed: Array, threshold: Array) -> tuple[Array, Array]:
        taken = (threshold < needed).astype(jnp.float32)
        return needed - taken, taken

    def select_chunk(needed: Array, index: Array) -> tuple[Array, Array]:
        left = jnp.maximum(rows - index * chunk - jnp.arange(chunk), 1).astype(jnp.float32)

        def thresholds(key: Array) -> Array:
            return left * jax.random.uniform(jax.random.fold_in(key, index), (chunk,), jnp.float32)

        needed, taken = lax.scan(select, needed, jax.vmap(thresholds, out_axes=1)(keys), unroll=4)
        return needed, taken > 0

    _, masks = lax.scan(select_chunk, jnp.full(len(keys), size, jnp.float32), jnp.arange(chunks))
    return masks.reshape(-1, len(keys))[:rows]


def split_matrices(features: Features, masks: Array, size: int) -> tuple[Array, Array]:
    """Returns the matrices of the marked and the other rows in each split.

    Args:
        features: the feature map of the n pooled rows.
        masks: (n, b) booleans.
        size: how many rows each mask marks, at most half.

    Returns:
        The (t, 2, b) upper triangles, and the (d, 2, b) diagonals that their errors scale with.
    """
    rows, columns = features.offsets.shape
    sizes = jnp.array([size, rows - size], features.offsets.dtype)
    upper, packed = _triangle(columns)

    # Pass 0 gets both groups from the marked rows' deviations. That loses a group whose spread is
    # tiny beside the pooled one, as next to an outlier, so passes 1 and 2 then sum each group.
    def run_pass(state: tuple[Array, ...]) -> tuple[Array, ...]:
        index, pairs, noise, lost = state
        group = index // 2
        new_pairs, new_noise = _matrices(features, masks ^ (group == 1), sizes[group], index == 0)
        collapsed = jnp.any(new_pairs[packed.diagonal()] < _RESOLVED_SHARE * new_noise, axis=(0, 1))
        redone = ((jnp.arange(2) == group)[:, None] & lost[None])[None]
        pairs = jnp.where(redone, new_pairs[:, :1], jnp.where(index, pairs, new_pairs))
        noise = jnp.where(redone, new_noise[:, :1], jnp.where(index, noise, new_noise))
        return index + 1, pairs, noise, jnp.where(index, lost, collapsed)

    pairs = jnp.zeros((len(upper[0]), 2, masks.shape[1]), sizes.dtype)
    start: tuple[Array, ...] = jnp.array(0), pairs, pairs[:columns], pairs[0, 0] != 0
    _, pairs, noise, _ = lax.while_loop(
        lambda state: state[0] < jnp.where(state[3].any(), 3, 1), run_pass, start
    )
    return pairs, noise


def unpacked(triangles: Array) -> Array:
    """Returns (d, d, ...) symmetric matrices from their (d (d + 1) / 2, ...) upper triangles."""
    return triangles[_triangle(math.isqrt(2 * len(triangles)))[1]]


def _matrices(features: Features, masks: Array, size: Array, centred: Array) -> tuple[Array, Array]:
    """One pass of `split_matrices`, packed. Unless `centred`, only the marked group is valid."""
    rows, columns = features.offsets.shape
    upper, packed = _triangle(columns)
    zeros = jnp.zeros((columns, columns, 1), features.offsets.dtype)
    sums = functools.partial(_masked_sums, features.offsets, masks, size, centred)

    def outer(left: Array, right: Array) -> Array:
        return sum_products(left[:, :, None], right[:, None])

    def products(offsets: Array) -> Array:
        def add_block(index: Array, total: Array) -> Array:
            block = features.block(offsets, index)
            return total + outer(block, block)

        start = jnp.broadcast_to(zeros, (columns, columns, len(offsets)))
        return lax.fori_loop(0, features.blocks, add_block, start)[upper]

    def add_means(index: Array, totals: tuple[Array, ...]) -> tuple[Array, ...]:
        mean, excess = sums(lambda offsets: features.block(offsets, index))
        return (
            totals[0] + einsum("fib,fjb->ijb", mean, mean),
            totals[1] + outer(excess, mean),
            totals[2] + outer(excess, excess),
        )

    mean_products, excess_products = sums(products)
    batch = jnp.broadcast_to(zeros, (columns, columns, masks.shape[1]))
    means, cross, excesses = lax.fori_loop(0, features.blocks, add_means, (zeros, batch, batch))

    # In each group a mean is the pooled mean, plus the marked rows' excess times this share.
    shares = jnp.stack([1 / size, -1 / (rows - size)])[None, :, None]
    linear = excess_products - (cross[upper] + cross[upper[::-1]])
    change = shares * (linear[:, None] - shares * excesses[upper][:, None])
    noise = jnp.where(centred, mean_products, excess_products / size)[packed.diagonal()]
    return (mean_products - means[upper])[:, None] + change, jnp.stack([noise, noise], axis=1)


def _masked_sums(
    offsets: Array, masks: Array, size: Array, centred: Array, function: Callable[[Array], Array]
) -> tuple[Array, Array]:
    """Returns the mean of a function of the rows, and each mask's sum of deviations from it.

    Unless `centred`, zero stands in for the mean. The function's output has rows on its last
    axis, and the results have masks there.
    """
    rows, columns = offsets.shape

    def add_rows(
        carry: tuple[Array, ...], chunk: tuple[Array, ...], fresh: Array
    ) -> tuple[Array, ...]:
        settled, centre, total, sums = carry
        values = function(chunk[0]).reshape(-1, len(fresh))
        # Sums about the first chunk's mean stay small, and so do their rounding errors.
        centre = jnp.where(settled, centre, values.mean(axis=1, keepdims=True))
        values = jnp.where(fresh[None], values - centre, 0)
        sums += einsum("vr,rb->vb", values, chunk[1].astype(values.dtype))
        return jnp.array(True), centre, total + values.sum(axis=1, keepdims=True), sums

    shape = jax.eval_shape(function, offsets[:1]).shape[:-1]
    zeros = jnp.zeros((math.prod(shape), 1), offsets.dtype)
    sums = jnp.zeros((len(zeros), masks.shape[1]), zeros.dtype)
    start: tuple[Array, ...] = (~centred, zeros, zeros, sums)
    limit = min(max(_PRODUCTS_PER_CHUNK // columns**2, 64), 2048)
    _, centre, total, sums = fold_rows(add_rows, start, (offsets, masks), limit)
    rest = jnp.where(centred, total / rows, 0)
    return (centre + rest).reshape(*shape, 1), (sums - size * rest).reshape(*shape, -1)


def _triangle(size: int) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    """Returns the indices that pack a symmetric matrix's upper triangle, and those that unpack."""
    upper = np.triu_indices(size)
    packed = np.zeros((size, size), np.int32)
    packed[upper] = packed[upper[::-1]] = np.arange(len(upper[0]))
    return upper, packed
