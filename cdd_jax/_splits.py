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

_DRAWS_PER_CHUNK = 2048
_PRODUCTS_PER_CHUNK = 2**21


def draw_masks(keys: Array, rows: int, size: int) -> Array:
    """Returns (rows, len(keys)) masks, each marking `size` rows chosen uniformly at random.

    Selection sampling takes each row with probability (rows still needed) / (rows left), which
    avoids the sort in `jax.random.permutation`. Each mask depends on its own key only.
    """
    chunk = even_size(rows, _DRAWS_PER_CHUNK)
    chunks = math.ceil(rows / chunk)

    def select(needed: Array, row: tuple[Array, Array]) -> tuple[Array, Array]:
        uniforms, left = row
        taken = uniforms * left.astype(jnp.float32) < needed.astype(jnp.float32)
        return needed - taken.astype(needed.dtype), taken

    def select_chunk(needed: Array, index: Array) -> tuple[Array, Array]:
        def uniforms(key: Array) -> Array:
            return jax.random.uniform(jax.random.fold_in(key, index), (chunk,), jnp.float32)

        left = jnp.maximum(rows - index * chunk - jnp.arange(chunk), 1)
        return lax.scan(select, needed, (jax.vmap(uniforms, out_axes=1)(keys), left))

    _, masks = lax.scan(select_chunk, jnp.full(len(keys), size, jnp.int32), jnp.arange(chunks))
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
        return lax.fori_loop(0, features.blocks, add_block, start)[:, *upper]

    mean_products, excess_products = _masked_sums(products, features.offsets, masks, size)

    def add_means(index: Array, totals: tuple[Array, ...]) -> tuple[Array, ...]:
        mean, excess = _masked_sums(
            lambda offsets: features.block(offsets, index), features.offsets, masks, size
        )
        means = mean[None, None] + excess[:, None] * shares[..., None]
        return (totals[0] + einsum("bgif,bgjf->bgij", means, means),)

    # A group's mean is the pooled mean plus its share of the marked rows' excess.
    shares = jnp.array([1 / size, -1 / (rows - size)], zeros.dtype)[None, :, None]
    start = jnp.broadcast_to(zeros, (masks.shape[1], 2, columns, columns))
    (mean_outer,) = lax.fori_loop(0, features.blocks, add_means, (start,))
    moments = mean_products[None, None] + excess_products[:, None] * shares
    return moments[..., packed] - mean_outer, diagonal(mean_products[packed])


def _masked_sums(
    function: Callable[[Array], Array], offsets: Array, masks: Array, size: int
) -> tuple[Array, Array]:
    """Returns the mean of a function of the rows, and each mask's sum of deviations from it."""
    rows, columns = offsets.shape

    def add_rows(
        carry: tuple[Array, ...], chunk: tuple[Array, ...], fresh: Array
    ) -> tuple[Array, ...]:
        started, centre, total, sums = carry
        values = function(chunk[0]).reshape(len(fresh), -1)
        # Sums about the first chunk's mean stay small, and so do their rounding errors.
        centre = jnp.where(started, centre, values.mean(axis=0))
        centred = jnp.where(fresh[:, None], values - centre[None], 0)
        sums += einsum("rb,rv->bv", chunk[1].astype(centred.dtype), centred)
        return jnp.array(True), centre, total + centred.sum(axis=0), sums

    shape = jax.eval_shape(function, offsets[:1]).shape[1:]
    zeros = jnp.zeros(math.prod(shape), offsets.dtype)
    start = (jnp.array(False), zeros, zeros, jnp.zeros((masks.shape[1], len(zeros)), zeros.dtype))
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
