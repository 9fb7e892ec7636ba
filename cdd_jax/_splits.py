"""Random splits of the pooled rows as 0/1 masks, and the matrices of both groups in every split.

Both sums in Eq. 9 are linear in the mask, so a whole batch of splits costs two matrix products.
"""

import math
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cdd_jax._features import Features
from cdd_jax._numerics import diagonal, einsum, even_size, fold_rows

# Selection sampling counts rows in float32.
MAX_ROWS = 2**24
_DRAWS_PER_CHUNK = 2048
_PRODUCTS_PER_CHUNK = 2**21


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

        needed, taken = lax.scan(select, needed, jax.vmap(thresholds, out_axes=1)(keys))
        return needed, taken > 0

    _, masks = lax.scan(select_chunk, jnp.full(len(keys), size, jnp.float32), jnp.arange(chunks))
    return masks.reshape(-1, len(keys))[:rows]


def split_matrices(features: Features, masks: Array, size: int) -> tuple[Array, Array]:
    """Returns the matrices of the marked and the other rows in each split.

    The other group comes by subtraction, which is only accurate if it is the larger.

    Args:
        features: the feature map of the n pooled rows.
        masks: (n, b) booleans.
        size: how many rows each mask marks.

    Returns:
        The (b, 2, d, d) matrices, and the (d,) diagonal that their rounding errors scale with.
    """
    rows, columns = features.offsets.shape
    upper, packed = _triangle(columns)
    zeros = jnp.zeros((columns, columns), features.offsets.dtype)

    def products(offsets: Array) -> Array:
        def add_block(index: Array, total: Array) -> Array:
            block = features.block(offsets, index)
            return total + einsum("rif,rjf->rij", block, block)

        start = jnp.broadcast_to(zeros, (len(offsets), columns, columns))
        return lax.fori_loop(0, features.blocks, add_block, start)[:, *upper].T

    mean_products, excess_products = _masked_sums(products, features.offsets, masks, size)

    def add_means(index: Array, totals: tuple[Array, ...]) -> tuple[Array, ...]:
        def block(offsets: Array) -> Array:
            return features.block(offsets, index).transpose(1, 2, 0)

        mean, excess = _masked_sums(block, features.offsets, masks, size)
        return (
            totals[0] + einsum("if,jf->ij", mean, mean),
            totals[1] + einsum("bif,jf->bij", excess, mean),
            totals[2] + einsum("bif,bjf->bij", excess, excess),
        )

    batch = jnp.broadcast_to(zeros, (masks.shape[1], columns, columns))
    outer, cross, excess_outer = lax.fori_loop(0, features.blocks, add_means, (zeros, batch, batch))

    # In each group a mean is the pooled mean, plus the marked rows' excess times this share.
    shares = jnp.array([1 / size, -1 / (rows - size)], zeros.dtype)[None, :, None, None]
    linear = excess_products[:, packed] - (cross + cross.mT)
    change = shares * (linear[:, None] - shares * excess_outer[:, None])
    return (mean_products[packed] - outer)[None, None] + change, diagonal(mean_products[packed])


def _masked_sums(
    function: Callable[[Array], Array], offsets: Array, masks: Array, size: int
) -> tuple[Array, Array]:
    """Returns the mean of a function of the rows, and each mask's sum of deviations from it.

    The function's output has rows on its last axis, where flattening the others is free.
    """
    rows, columns = offsets.shape

    def add_rows(
        carry: tuple[Array, ...], chunk: tuple[Array, ...], fresh: Array
    ) -> tuple[Array, ...]:
        started, centre, total, sums = carry
        values = function(chunk[0])
        # Sums about the first chunk's mean stay small, and so do their rounding errors.
        centre = jnp.where(started, centre, values.mean(axis=-1).ravel())
        centred = jnp.where(fresh[None], values.reshape(-1, len(fresh)) - centre[:, None], 0)
        sums += einsum("rb,vr->bv", chunk[1].astype(centred.dtype), centred)
        return jnp.array(True), centre, total + centred.sum(axis=1), sums

    shape = jax.eval_shape(function, offsets[:1]).shape[:-1]
    zeros = jnp.zeros(math.prod(shape), offsets.dtype)
    sums = jnp.zeros((masks.shape[1], len(zeros)), zeros.dtype)
    start: tuple[Array, ...] = (jnp.array(False), zeros, zeros, sums)
    limit = min(max(_PRODUCTS_PER_CHUNK // columns**2, 64), 2048)
    _, centre, total, sums = fold_rows(add_rows, start, (offsets, masks), limit)
    excess = sums - size / rows * total[None]
    return (centre + total / rows).reshape(shape), excess.reshape(-1, *shape)


def _triangle(size: int) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    """Returns the indices that pack a symmetric matrix's upper triangle, and those that unpack."""
    upper = np.triu_indices(size)
    packed = np.zeros((size, size), np.int32)
    packed[upper] = packed[upper[::-1]] = np.arange(len(upper[0]))
    return upper, packed
