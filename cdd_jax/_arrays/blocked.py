"""Arrays that are too large to hold, and are computed again for each block of rows that is read.

A `Blocked` array has the rows on its last axis. Arithmetic on it, and indexing of its other axes,
give another one and compute nothing. `passes` has the functions that read it. Every function here
also takes ordinary arrays, and then works at once, so one source serves few rows and many.

The annotations call both kinds `Array`, as they do NumPy's.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import jax
import numpy as np
from jax import Array

from cdd_jax._arrays.namespace import xp


class Block:
    """Some rows, and what has been computed on them.

    Args:
        take: returns those rows of an ordinary array.
        shared: the ids of the arrays that are read twice. Keeping the others would fill the cache.
    """

    def __init__(self, take: Callable[[Array], Array], shared: set[int]) -> None:
        self.take, self.shared = take, shared
        self._known: dict[Any, Any] = {}

    def read(self, array: Any) -> Array:
        if not isinstance(array, Blocked):
            return self.take(array) if _has_rows(array) else array
        if id(array) not in self.shared:
            return array.on(self)
        if id(array) not in self._known:
            self._known[id(array)] = array.on(self)
        return self._known[id(array)]

    def through(self, positions: Array) -> "Block":
        """Returns the block of the rows that this block's part of (n,) positions names."""
        if (name := (id(positions), "positions")) not in self._known:
            own = self.take(positions)
            self._known[name] = Block(lambda array: array[..., own], self.shared)
        return self._known[name]


def _operator(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    if reflected:
        return lambda self, other: pointwise(function, other, self)
    return lambda self, *other: pointwise(function, self, *other)


class Blocked:
    """What every kind of blocked array can do. A kind says how to compute it `on` a block."""

    # NumPy then leaves `array * blocked` to the methods below.
    __array_ufunc__ = None

    def __init__(self, shape: Sequence[int], dtype: Any, sources: Sequence[Any]) -> None:
        self.shape, self.dtype, self.sources = tuple(shape), dtype, sources
        self.ndim, self.functions = len(shape), math.prod(shape[:-1])

    def on(self, block: Block) -> Array:
        raise NotImplementedError

    def only(self, kept: np.ndarray) -> Any:
        """Returns the functions at some rising flat indices. A kind may spare the others' work."""
        return _Picked(self, kept)

    def graph(self, seen: set[int]) -> Iterator["Blocked"]:
        """Yields this array and all that it is made from, once for each use."""
        yield self
        if id(self) not in seen:
            seen.add(id(self))
            for source in self.sources:
                if isinstance(source, Blocked):
                    yield from source.graph(seen)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        traced = any(isinstance(part, jax.Array) for part in jax.tree.leaves([key]))
        places = (xp if traced else np).arange(self.functions).reshape(self.shape[:-1])
        return _picked(self, places[key])

    def reshape(self, *shape: int) -> Any:
        return _picked(self, np.arange(self.functions).reshape(shape[:-1]))

    def astype(self, dtype: Any) -> Array:
        return pointwise(lambda values: values.astype(dtype), self)

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a blocked array has no values yet; use `pointwise`, `summed` or `held`.")

    __bool__ = __array__

    __add__, __radd__ = _operator(operator.add), _operator(operator.add, True)
    __sub__, __rsub__ = _operator(operator.sub), _operator(operator.sub, True)
    __mul__, __rmul__ = _operator(operator.mul), _operator(operator.mul, True)
    __truediv__, __rtruediv__ = _operator(operator.truediv), _operator(operator.truediv, True)
    __and__, __rand__ = _operator(operator.and_), _operator(operator.and_, True)
    __neg__, __abs__ = _operator(operator.neg), _operator(operator.abs)
    __lt__, __gt__ = _operator(operator.lt), _operator(operator.gt)
    __pow__ = _operator(operator.pow)


class Stored(Blocked):
    """An ordinary array."""

    def __init__(self, array: Array) -> None:
        super().__init__(array.shape, array.dtype, [array])

    def on(self, block: Block) -> Array:
        return block.take(self.sources[0])


class _Mapped(Blocked):
    """A function of other arrays, which acts on each row by itself."""

    def __init__(self, function: Callable[..., Array], sources: Sequence[Any]) -> None:
        rows = next(source.shape[-1] for source in sources if isinstance(source, Blocked))
        with np.errstate(all="ignore"):
            example = function(
                *(xp.zeros((*s.shape[:-1], 1), s.dtype) if _has_rows(s) else s for s in sources)
            )
        super().__init__((*example.shape[:-1], rows), example.dtype, sources)
        self.function = function

    def on(self, block: Block) -> Array:
        return self.function(*map(block.read, self.sources))


class _Pointwise(_Mapped):
    """One that acts on each value by itself, and so can be computed for a few functions only."""

    def only(self, kept: np.ndarray) -> Any:
        def part(source: Any) -> Any:
            if not getattr(source, "ndim", 0):
                return source
            count = math.prod(source.shape[:-1])
            places = np.broadcast_to(np.arange(count).reshape(source.shape[:-1]), self.shape[:-1])
            own = places.ravel()[kept if count > 1 else kept[:1]]
            if _has_rows(source):
                return _picked(blocked(source), own)
            return source.reshape(-1, 1)[own]

        return _Pointwise(self.function, [part(source) for source in self.sources])


class _Picked(Blocked):
    """The functions at some flat places in another array."""

    places: Any

    def __init__(self, source: Blocked, places: Any) -> None:
        if isinstance(source, _Picked):
            outer = source.places.ravel()
            source = source.sources[0]
            places = (xp.asarray(outer) if isinstance(places, jax.Array) else outer)[places]
        super().__init__((*places.shape, source.shape[-1]), source.dtype, [source])
        self.places, self.flat = places, places.ravel()
        is_run = not isinstance(places, jax.Array) and np.all(np.diff(self.flat) == 1)
        self.is_reshaped = is_run and places.size == source.functions
        if is_run:
            self.flat = slice(self.flat[0], self.flat[-1] + 1)

    def on(self, block: Block) -> Array:
        values = block.read(self.sources[0])
        rows = values.shape[-1]
        return values.reshape(-1, rows)[self.flat].reshape(*self.shape[:-1], rows)

    def only(self, kept: np.ndarray) -> Any:
        return _picked(self.sources[0], self.places.ravel()[kept])


class _Stacked(Blocked):
    """The functions of several arrays, one after another."""

    def __init__(self, parts: Sequence[Any]) -> None:
        shape = sum(part.functions for part in parts), parts[0].shape[-1]
        super().__init__(shape, np.result_type(*(part.dtype for part in parts)), parts)

    def on(self, block: Block) -> Array:
        return stacked([block.read(part) for part in self.sources])

    def only(self, kept: np.ndarray) -> Any:
        ends = np.cumsum([part.functions for part in self.sources])
        own = np.split(kept, np.searchsorted(kept, ends[:-1]))
        parts = zip(self.sources, own, ends, strict=True)
        return stacked([_picked(part, k - end + part.functions) for part, k, end in parts])


class Mixed(Blocked):
    """A (k, l) matrix times (l, n) functions. A sum over the rows can leave the matrix to last."""

    matrix: Array
    source: Any

    def __init__(self, matrix: Array, source: Any, product: Callable[..., Array]) -> None:
        if isinstance(source, Mixed):
            matrix, source = product(matrix, source.matrix), source.source
        super().__init__((len(matrix), source.shape[-1]), source.dtype, [source])
        self.matrix, self.source, self.product = matrix, source, product

    def on(self, block: Block) -> Array:
        return self.product(self.matrix, block.read(self.source))

    def only(self, kept: np.ndarray) -> Any:
        return Mixed(self.matrix[kept], self.source, self.product)

    def __mul__(self, other: Any) -> Any:
        if _has_rows(other) and other.shape[:-1] == (1,):
            return Mixed(self.matrix, self.source * other, self.product)
        return pointwise(operator.mul, self, other)


class _Reordered(Blocked):
    """Another array's rows at some positions."""

    def __init__(self, source: Blocked, positions: Array) -> None:
        super().__init__((*source.shape[:-1], len(positions)), source.dtype, [source])
        self.positions = positions

    def on(self, block: Block) -> Array:
        return block.through(self.positions).read(self.sources[0])

    def only(self, kept: np.ndarray) -> Any:
        return _Reordered(_picked(self.sources[0], kept), self.positions)


def is_blocked(*arrays: Any) -> bool:
    return any(isinstance(array, Blocked) for array in arrays)


def blocked(array: Any) -> Any:
    """Returns the array in such a form that nothing made from it is held for all rows at once."""
    return array if isinstance(array, Blocked) else Stored(array)


def pointwise(function: Callable[..., Any], *arrays: Any) -> Array:
    """Returns a function that acts on each value by itself. Its arguments broadcast."""
    return _Pointwise(function, arrays) if is_blocked(*arrays) else function(*arrays)  # type: ignore[return-value]


def rowwise(function: Callable[..., Any], *arrays: Any) -> Array:
    """Returns a function of (..., n) arrays that acts on each row by itself."""
    return _Mapped(function, arrays) if is_blocked(*arrays) else function(*arrays)  # type: ignore[return-value]


def stacked(parts: Sequence[Any]) -> Array:
    """Returns all the functions in some (..., n) arrays as one (m, n) array."""
    if not is_blocked(*parts):
        return xp.concatenate([part.reshape(-1, part.shape[-1]) for part in parts])
    used = [piece for part in parts for piece in _pieces(blocked(part)) if piece.functions]
    if len(used) > 1:
        return _Stacked(used)  # type: ignore[return-value]
    return (used or parts)[0].reshape(-1, parts[0].shape[-1])


def _pieces(array: Blocked) -> Sequence[Blocked]:
    """Takes a stack apart, so that stacking it again copies each block only once."""
    if isinstance(array, _Picked) and array.is_reshaped:
        array = array.sources[0]
    return array.sources if isinstance(array, _Stacked) else [array]


def at_rows(array: Any, positions: Array) -> Array:
    """Returns `array[..., positions]`."""
    if isinstance(array, Blocked):
        return _Reordered(array, positions)  # type: ignore[return-value]
    return xp.take(array, positions, axis=-1)


def _picked(source: Blocked, places: Any) -> Any:
    """Returns the functions at flat places. Unless those are traced, no others are computed."""
    if not isinstance(places, jax.Array):
        places = np.asarray(places)
        kept, among_kept = np.unique(places, return_inverse=True)
        if not len(kept):
            return Stored(xp.zeros((*places.shape, source.shape[-1]), source.dtype))
        if len(kept) < source.functions:
            source, places = source.only(kept), among_kept.reshape(places.shape)
        if places.shape == source.shape[:-1] and np.all(np.diff(places.ravel()) == 1):
            return source
    return _Picked(source, places)


def _has_rows(array: Any) -> bool:
    """Tells an array with rows from a number, or a (..., 1) array, that broadcasts along them."""
    return isinstance(array, Blocked) or getattr(array, "shape", ())[-1:] not in [(), (1,)]
