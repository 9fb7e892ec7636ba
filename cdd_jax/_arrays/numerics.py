"""Small numerical tools that the kernels share."""

import functools
import math
from collections.abc import Callable
from typing import TypeVar

import jax.numpy as jnp
from jax import Array, lax

Carry = TypeVar("Carry")

# GPUs and TPUs round the inputs of a matrix product unless asked not to.
einsum = functools.partial(jnp.einsum, precision=lax.Precision.HIGHEST)
_TERMS_PER_PASS = 32


def epsilon(array: Array) -> float:
    """Returns the machine epsilon of an array's dtype."""
    return float(jnp.finfo(array.dtype).eps)


def diagonal(matrices: Array) -> Array:
    """Returns the diagonals of a stack of matrices."""
    return jnp.diagonal(matrices, axis1=-2, axis2=-1)


def leading_diagonal(matrices: Array) -> Array:
    """Returns the (d, ...) diagonals of (d, d, ...) matrices."""
    return lax.collapse(matrices, 0, 2)[:: len(matrices) + 1]


def sum_products(left: Array, right: Array, axis: int = 0) -> Array:
    """Returns `(left * right).sum(axis)`, for operands with a batch on their last axis.

    Written out, the terms fuse into one loop that is vectorised over the batch. On a CPU that is
    several times faster than a batch of small matrix products, or than a reduction.
    """

    def add_term(index: Array, total: Array) -> Array:
        a, b = (lax.dynamic_index_in_dim(x, index, axis, keepdims=False) for x in (left, right))
        return total + a * b

    shape = list(jnp.broadcast_shapes(left.shape, right.shape))
    terms = shape.pop(axis)
    zeros = jnp.zeros(shape, left.dtype)
    return lax.fori_loop(0, terms, add_term, zeros, unroll=min(terms, _TERMS_PER_PASS))


def even_size(total: int, limit: int) -> int:
    """Returns the size of the fewest equal parts, none above `limit`, that cover `total`."""
    return math.ceil(total / math.ceil(total / limit))


def sin_pi(turns: Array) -> Array:
    """Returns sin(pi t) by a polynomial, which XLA vectorises on a CPU; `jnp.sin` may not be."""
    nearest = jnp.round(turns)
    angle = jnp.pi * (turns - nearest)
    series = jnp.zeros_like(angle)
    for term in reversed(range(7 if turns.dtype == jnp.float32 else 11)):
        series = series * angle**2 + (-1) ** term / math.factorial(2 * term + 1)
    return jnp.where(2 * jnp.round(nearest / 2) == nearest, angle, -angle) * series


def map_batches(function: Callable[[Array], Array], count: int, limit: int) -> Array:
    """Returns `function(arange(count))`, evaluated on at most `limit` indices at once.

    The last batch repeats an index where `lax.map` would compile the function a second time.
    """
    size = even_size(count, limit)
    indices = jnp.minimum(jnp.arange(math.ceil(count / size) * size), count - 1)
    return lax.collapse(lax.map(function, indices.reshape(-1, size)), 0, 2)[:count]


def fold_rows(
    step: Callable[[Carry, tuple[Array, ...], Array], Carry],
    start: Carry,
    arrays: tuple[Array, ...],
    limit: int,
) -> Carry:
    """Folds `step(carry, chunks, fresh)` over chunks of at most `limit` rows of some arrays.

    The last chunk overlaps the one before, so that nothing is padded or copied. `fresh` is true
    for the rows that no earlier chunk held.
    """
    rows = len(arrays[0])
    size = even_size(rows, limit)
    if size == rows:
        return step(start, arrays, jnp.ones(rows, bool))

    def visit(index: Array, carry: Carry) -> Carry:
        first = jnp.minimum(index * size, rows - size)
        chunks = tuple(lax.dynamic_slice_in_dim(array, first, size) for array in arrays)
        return step(carry, chunks, jnp.arange(size) >= index * size - first)

    return lax.fori_loop(0, math.ceil(rows / size), visit, start)
