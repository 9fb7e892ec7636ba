"""Sums and sums of products, in the form that suits each array library."""

import functools
import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cdd_jax._arrays.control import Index
from cdd_jax._arrays.namespace import on_numpy

# Longer unrolled sums take longer to compile, and run no faster.
_TERMS_PER_PASS = 16
# Compiled code multiplies this many functions at a time, so that it can skip those not in use.
_TILE = 128
# Past this many rows, NumPy counts into segments faster than it sorts by them.
_LONGEST_SORTED = 2**15


def column_sums(table: Array) -> Array:
    """Returns the (1, d) sums of an (n, d) table. NumPy adds rows one by one, so needs float64."""
    return table.sum(0, float if on_numpy() else None, keepdims=True).astype(table.dtype)


def running_sums(values: Array) -> Array:
    """Returns `cumsum` along the last axis, for which NumPy needs float64 likewise."""
    return values.cumsum(-1, dtype=float if on_numpy() else None).astype(values.dtype)


def segment_sums(values: Array, segments: Array) -> Array:
    """Sums (..., n) values within segments, which are numbered by (n,) integers under n.

    Only compiled code, which needs a fixed shape, keeps a zero for each number that does not occur.
    """
    if not on_numpy():
        return jnp.moveaxis(
            jax.ops.segment_sum(jnp.moveaxis(values, -1, 0), segments, len(segments)), 0, -1
        )
    if len(segments) > _LONGEST_SORTED:
        occurs = np.flatnonzero(np.bincount(segments))
        sums = [np.bincount(segments, row)[occurs] for row in values.reshape(-1, len(segments))]
        return np.array(sums, values.dtype).reshape(*values.shape[:-1], len(occurs))  # type: ignore[return-value]
    order = np.argsort(segments, stable=True)
    starts = np.flatnonzero(np.diff(segments[order], prepend=-1))
    return np.add.reduceat(values.take(order, axis=-1), starts, axis=-1)  # type: ignore[return-value]


def run_sums(values: Array, runs: Array, count: int) -> Array:
    """Returns the (..., count) sums of (..., n) values, in runs with (n,) rising numbers."""
    if not on_numpy():
        return jnp.moveaxis(jax.ops.segment_sum(jnp.moveaxis(values, -1, 0), runs, count), 0, -1)
    starts = np.flatnonzero(np.diff(runs, prepend=-1))
    sums = np.zeros((*values.shape[:-1], count), values.dtype)
    sums[..., runs[starts]] = np.add.reduceat(values, starts, axis=-1)
    return sums  # type: ignore[return-value]


def einsum(subscripts: str, left: Array, right: Array) -> Array:
    """Returns the `einsum` of two arrays, as a matrix product at full precision."""
    if not on_numpy():
        # GPUs and TPUs round the inputs of a matrix product unless asked not to.
        return jnp.einsum(subscripts, left, right, precision=lax.Precision.HIGHEST)
    if "..." in subscripts:
        return np.einsum(subscripts, left, right)
    # `np.einsum` reaches BLAS only after a search that takes longer than most of our products.
    left_axes, right_axes, result_axes, batch, kept = _as_matrix_product(subscripts)
    left, right = left.transpose(left_axes), right.transpose(right_axes)
    rows, terms = left.shape[batch:kept], left.shape[kept:]
    stack, columns = left.shape[:batch], right.shape[batch + len(terms) :]
    left = left.reshape(*stack, math.prod(rows), math.prod(terms))
    right = right.reshape(*stack, math.prod(terms), math.prod(columns))
    return (left @ right).reshape(*stack, *rows, *columns).transpose(result_axes)


@functools.cache
def _as_matrix_product(subscripts: str) -> tuple[list[int], list[int], list[int], int, int]:
    """Orders the axes as (batch, rows, terms) @ (batch, terms, columns).

    Returns:
        The order of each operand's axes and of the result's, and where `batch` and `rows` end.
    """
    left, right, result = subscripts.replace("->", ",").split(",")
    batch = [axis for axis in result if axis in left and axis in right]
    rows = [axis for axis in result if axis not in right]
    columns = [axis for axis in result if axis not in left]
    terms = [axis for axis in left if axis not in result]
    return (
        [left.index(axis) for axis in batch + rows + terms],
        [right.index(axis) for axis in batch + terms + columns],
        [(batch + rows + columns).index(axis) for axis in result],
        len(batch),
        len(batch + rows),
    )


def inner_products(left: Array, right: Array, used: Index, tile: int = _TILE) -> Array:
    """Returns `einsum("kn,mn->km")`. Compiled code may leave zeros after the first `used` rows."""
    if on_numpy() or len(left) <= tile:
        return einsum("kn,mn->km", left, right)

    def add_tile(index: Array, products: Array) -> Array:
        part = einsum("kn,mn->km", lax.dynamic_slice_in_dim(left, index * tile, tile), right)
        return lax.dynamic_update_slice_in_dim(products, part, index * tile, 0)

    zeros = jnp.zeros((len(left), len(right)), left.dtype)
    return lax.fori_loop(0, -(-used // tile), add_tile, zeros)


def gram_matrix(functions: Array, used: Index | None = None) -> Array:
    """Returns the `inner_products` of (k, n) functions with themselves, in about half the time."""
    if on_numpy() or len(functions) <= _TILE:
        return einsum("kn,mn->km", functions, functions)
    tiles = -(-(len(functions) if used is None else used) // _TILE)
    pairs = jnp.asarray(np.tril_indices(-(-len(functions) // _TILE))).T * _TILE

    def add_pair(pair: Array, products: Array) -> Array:
        one, other = (lax.dynamic_slice_in_dim(functions, start, _TILE) for start in pairs[pair])
        return lax.dynamic_update_slice(
            products, einsum("kn,mn->km", one, other), list(pairs[pair])
        )

    zeros = jnp.zeros((len(functions), len(functions)), functions.dtype)
    lower = jnp.tril(lax.fori_loop(0, tiles * (tiles + 1) // 2, add_pair, zeros))
    return lower + jnp.tril(lower, -1).T


def columns_in_use(matrix: Array) -> Array:
    """Returns the number of a matrix's columns up to the last that is not all zero."""
    is_used = (matrix != 0).any(axis=0)
    return len(is_used) - is_used[::-1].argmax()


def sum_products(left: Array, right: Array, axis: int = 0) -> Array:
    """Returns `(left * right).sum(axis)`, for operands with a batch on their last axis.

    When the terms are written out, XLA fuses them into one loop that is vectorised over the batch.
    On a CPU that is several times faster than a batch of small matrix products, or a reduction.
    """
    if on_numpy():
        kept = "ijk"[:axis]
        return einsum(f"{kept}t...,{kept}t...->{kept}...", left, right)

    def add_term(index: Array, total: Array) -> Array:
        a, b = (lax.dynamic_index_in_dim(x, index, axis, keepdims=False) for x in (left, right))
        return total + a * b

    shape = list(jnp.broadcast_shapes(left.shape, right.shape))
    terms = shape.pop(axis)
    zeros = jnp.zeros(shape, left.dtype)
    return lax.fori_loop(0, terms, add_term, zeros, unroll=min(terms, _TERMS_PER_PASS))


def sum_outer_products(left: Array, right: Array) -> Array:
    """Returns `einsum("fib,fjb->ijb", left, right)`, for a long batch b of small matrices."""
    if on_numpy():
        return einsum("fib,fjb->ijb", left, right)
    return sum_products(left[:, :, None], right[:, None])
