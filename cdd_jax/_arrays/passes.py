"""Passes over the rows of blocked arrays. An ordinary array is the case of one block."""

import collections
import contextlib
import math
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

import jax
import numpy as np
from jax import Array, lax

from cdd_jax._arrays import progress
from cdd_jax._arrays.batches import scaled_to_device, values_at_once
from cdd_jax._arrays.blocked import (
    Block,
    Blocked,
    Stored,
    blocked,
    is_blocked,
    pointwise,
    rowwise,
    stacked,
)
from cdd_jax._arrays.control import Index
from cdd_jax._arrays.namespace import on_numpy, xp
from cdd_jax._arrays.threads import in_threads

Tree = TypeVar("Tree")

# For the widest array of a block, on a CPU. With fewer rows, matrix products are slow.
_VALUES_PER_BLOCK = 2**20
_LEAST_ROWS, _MOST_ROWS = 2**10, 2**14
_BYTES_CACHED = 2**29
# Compiled code cannot tell which functions are in use, so computing them again costs far more.
_BYTES_APPENDED = 3 * 2**30
_BYTES_KEPT_BY_GLIBC = 31 * 2**20


def summed(function: Callable[..., Tree], *arrays: Any) -> Tree:
    """Adds up `function(*blocks)` over the blocks of (..., n) arrays.

    The function must sum over the rows, and a row of zeros must add nothing.
    """
    if not is_blocked(*arrays):
        return function(*arrays)
    reader = _Reader(arrays)
    if on_numpy():
        terms = reader.each(lambda start: jax.tree.flatten(function(*reader.read(start))))
        # After an interrupt, the traceback would keep the borrowed threads for as long as it lives.
        with contextlib.closing(terms):
            first, structure = next(terms)
            totals = [np.array(leaf, float) for leaf in first]
            for leaves, _ in terms:
                for total, leaf in zip(totals, leaves, strict=True):
                    total += leaf
        return jax.tree.unflatten(
            structure, [t.astype(f.dtype) for t, f in zip(totals, first, strict=True)]
        )

    # Kahan's summation, since thousands of blocks would otherwise cost two digits in float32.
    def add(index: Array, state: tuple[Any, Any]) -> tuple[Any, Any]:
        before, lost = state
        terms = jax.tree.map(xp.add, function(*reader.read_unseen(index)), lost)
        after = jax.tree.map(xp.add, before, terms)
        return after, jax.tree.map(lambda t, a, b: t - (a - b), terms, after, before)

    shapes = jax.eval_shape(lambda: function(*reader.read(0)))
    zeros = jax.tree.map(lambda like: xp.zeros(like.shape, like.dtype), shapes)
    return lax.fori_loop(0, reader.blocks, add, (zeros, zeros))[0]


def held(arrays: Tree) -> Tree:
    """Returns a pytree of (..., n) arrays as ordinary ones, all computed in one pass."""
    leaves, structure = jax.tree.flatten(arrays)
    leaves = [leaf.sources[0] if isinstance(leaf, Stored) else leaf for leaf in leaves]
    if not (wanted := [leaf for leaf in leaves if isinstance(leaf, Blocked)]):
        return jax.tree.unflatten(structure, leaves)
    reader = _Reader(wanted)
    results = [xp.empty(leaf.shape, leaf.dtype) for leaf in wanted]

    def fill(index: Array, results: list[Array]) -> list[Array]:
        start = reader.start(index)
        pairs = zip(results, reader.read(start), strict=True)
        return [lax.dynamic_update_slice_in_dim(whole, part, start, -1) for whole, part in pairs]

    def fill_in_place(start: int) -> None:
        for whole, part in zip(results, reader.read(start), strict=True):
            whole[..., start : start + reader.size] = part

    if on_numpy():
        list(reader.each(fill_in_place))
    else:
        results = lax.fori_loop(0, reader.blocks, fill, results)
    found = iter(results)
    return jax.tree.unflatten(
        structure, [next(found) if is_blocked(leaf) else leaf for leaf in leaves]
    )


def cached(array: Array) -> Array:
    """Stores a blocked array that will be read often, if there is room for it."""
    fits = is_blocked(array) and math.prod(array.shape[:-1]) <= _room_to_cache(array)
    return blocked(held(array)) if fits else array


def _room_to_cache(like: Array) -> int:
    return scaled_to_device(_BYTES_CACHED, 1 / 16) // (like.shape[-1] * like.dtype.itemsize)


def appended(functions: Array, used: Index, more: Array, room: int) -> Array:
    """Returns the first `used` of some blocked functions and then more, `cached` if they fit.

    Compiled code, which needs a fixed shape, gets `room` functions. Those at the end mean nothing.
    """
    if on_numpy():
        free = _room_to_cache(more) - len(functions)
        # Storing a small part would cost as much memory, and save little time.
        stored = free if 3 * free > len(more) else 0
        return stacked([functions, cached(more[:stored]), more[stored:]])
    places = xp.arange(room)
    before = functions[xp.minimum(places, len(functions) - 1)]
    after, is_old = more[xp.clip(places - used, 0, len(more) - 1)], (places < used)[:, None]
    if room * more.shape[-1] * more.dtype.itemsize > scaled_to_device(_BYTES_APPENDED, 1 / 4):
        return pointwise(xp.where, is_old, before, after)
    reader = _Reader([after])

    # Writing into the old array saves a second one of its size.
    def fill(index: Array, whole: Array) -> Array:
        start = reader.start(index)
        old = lax.dynamic_slice_in_dim(whole, start, reader.size, -1)
        part = xp.where(is_old, old, reader.read(start)[0])
        return lax.dynamic_update_slice_in_dim(whole, part, start, -1)

    start = held(functions if len(functions) == room else before)
    return blocked(lax.fori_loop(0, reader.blocks, fill, start))


def total(array: Array, keepdims: bool = False) -> Array:
    """Returns the sum over the rows."""
    return summed(lambda block: block.sum(axis=-1, keepdims=keepdims), array)


def totals(*arrays: Array) -> list[Array]:
    """Returns the sum over the rows of each array, in one pass."""
    return summed(lambda *blocks: [block.sum(axis=-1) for block in blocks], *arrays)


def largest_sizes(functions: Array) -> Array:
    """Returns the largest absolute value of each of a few (m, n) functions."""
    return xp.stack([held(abs(functions[index])).max() for index in range(len(functions))])


def across(array: Array) -> Array:
    """Returns the (n,) sum of (m, n) functions."""
    return rowwise(lambda block: block.sum(axis=0), array)


class _Reader:
    """Reads some arrays with the same rows, a block at a time."""

    def __init__(self, arrays: Sequence[Any]) -> None:
        seen: set[int] = set()
        uses = [node for array in arrays if is_blocked(array) for node in array.graph(seen)]
        self.shared = {node for node, n in collections.Counter(map(id, uses)).items() if n > 1}
        self.arrays, self.rows = arrays, uses[0].shape[-1]
        widest = max(_VALUES_PER_BLOCK // _MOST_ROWS, *(node.functions for node in uses))
        size = max(values_at_once(_VALUES_PER_BLOCK) // widest, _LEAST_ROWS)
        self.blocks = math.ceil(self.rows / size)
        self.size = math.ceil(self.rows / self.blocks)

    def each(self, function: Callable[[int], Tree]) -> Generator[Tree, None, None]:
        """Yields a function of each block's first row, on NumPy."""
        # glibc gives freed memory back to the system, so each block would fault it in again. Once
        # it has freed an array of this size, it keeps twice as much.
        np.empty(_BYTES_KEPT_BY_GLIBC, np.uint8)
        starts = range(0, self.rows, self.size)
        with contextlib.closing(in_threads(function, starts)) as results:
            for index, result in enumerate(results):
                progress.reading(index / len(starts))
                yield result

    def start(self, index: Array) -> Array:
        """Compiled code needs blocks of one size, so its last overlaps the one before."""
        return xp.minimum(index * self.size, self.rows - self.size)

    def read(self, start: Any) -> list[Array]:
        def take(array: Array) -> Array:
            if on_numpy():
                return array[..., start : start + self.size]
            return lax.dynamic_slice_in_dim(array, start, self.size, -1)

        return list(map(Block(take, self.shared).read, self.arrays))

    def read_unseen(self, index: Array) -> list[Array]:
        """Returns a block, with zeros for the rows that an earlier one held."""
        unseen = self.start(index) + xp.arange(self.size) >= index * self.size
        return [
            xp.where(unseen[(None,) * (part.ndim - 1)], part, xp.zeros((), part.dtype))
            for part in self.read(self.start(index))
        ]
