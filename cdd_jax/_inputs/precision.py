"""Joining tables into one array of JAX's working precision, with as little rounding as can be."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, cast

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import ArrayLike

from cdd_jax._arrays.moments import anchors, central_rows
from cdd_jax._arrays.numerics import nan_unless
from cdd_jax._inputs.options import Invariance
from cdd_jax._inputs.reading import AnyArray
from cdd_jax._inputs.warn import warn_user

# Rounding beyond this share of a column's range warns. It is the accuracy promised in float32.
_COARSEST_ROUNDING = 1e-3
_VALUES_PER_CHUNK = 2**16


def working_dtype(arrays: Sequence[AnyArray]) -> np.dtype:
    """Returns the float dtype that JAX would give the arrays, and at least float32."""
    floats = [array.dtype for array in arrays if jnp.issubdtype(array.dtype, jnp.floating)]
    wide = not floats or any(dtype.itemsize > 4 for dtype in floats)
    return jax.dtypes.canonicalize_dtype(np.float64 if wide else np.float32)


def are_exact(blocks: list[list[AnyArray]]) -> bool:
    """Returns whether all tables are concrete and need no rounding, so that none is shifted."""
    tables = [table for block in blocks for table in block]
    dtype = working_dtype(tables)
    return all(
        isinstance(table, np.ndarray) and np.can_cast(table.dtype, dtype) for table in tables
    )


def joined(blocks: list[list[AnyArray]], invariance: Invariance) -> Array:
    """Stacks the samples of each block, and sets the blocks side by side."""
    dtype = working_dtype([table for block in blocks for table in block])

    def stacked(blocks: list[list[AnyArray]]) -> AnyArray:
        tables = [table for block in blocks for table in block]
        if all(isinstance(table, np.ndarray) for table in tables):
            if are_exact(blocks):
                return _filled(blocks, dtype)
            return _narrowed(blocks, dtype, invariance)
        if len(blocks) > 1 and invariance != "common shift":
            # Block by block, so that a concrete x is still centred beside a traced y.
            return jnp.hstack([stacked([block]) for block in blocks])
        return jnp.hstack([jnp.vstack([jnp.asarray(t, dtype) for t in b]) for b in blocks])

    # The kernels are typed for JAX, and take either kind of array.
    return cast(Array, stacked(blocks))


def joined_as_given(blocks: list[list[AnyArray]]) -> AnyArray:
    """Like `joined`, but the columns keep their origin, whatever that costs in rounding."""
    tables = [table for block in blocks for table in block]
    dtype = working_dtype(tables)
    with np.errstate(over="ignore"):
        if all(isinstance(table, np.ndarray) for table in tables):
            return _filled(blocks, dtype)
        return jnp.hstack([jnp.vstack([t.astype(dtype) for t in b]) for b in blocks])


def joined_rows(blocks: list[list[AnyArray]], sources: Array, invariance: Invariance) -> Array:
    """Like `joined`, for the rows that `sources` picks, which is traced.

    Concrete float64 data cannot be centred before it is rounded, since the centre must not depend
    on the other rows. So each value is split into its rounded part and the rest, and the rest is
    added back once the rounded part is centred.
    """
    dtype = working_dtype([table for block in blocks for table in block])

    def stacked(part: Callable[[AnyArray], AnyArray]) -> Array:
        columns = [jnp.vstack([part(table) for table in block], dtype=dtype) for block in blocks]
        return jnp.hstack(columns)[sources]

    def is_wide(table: AnyArray) -> bool:
        return isinstance(table, np.ndarray) and not np.can_cast(table.dtype, dtype)

    with np.errstate(all="ignore"):
        rounded = stacked(lambda table: table.astype(dtype))
        if not any(is_wide(table) for block in blocks for table in block):
            return rounded
        rest = stacked(lambda t: t - t.astype(dtype) if is_wide(t) else np.zeros(t.shape, dtype))
    underflowed = stacked(lambda table: table != 0).any(axis=0) & (rounded == 0).all(axis=0)
    centres = anchors(rounded)[None]
    centred = rounded - (jnp.median(centres) if invariance == "common shift" else centres)
    return nan_unless(~underflowed.any(), centred + rest)


def check_range(name: str, sizes: ArrayLike, dtype: np.dtype) -> None:
    """Refuses any size that would round to zero or infinity. Its index fills a {} in the name."""
    sizes, limits = np.ravel(sizes), np.finfo(dtype)
    if (outside := (sizes > float(limits.max)) | (sizes > 0) & (sizes < float(limits.tiny))).any():
        raise ValueError(
            f"{name.format(outside.argmax())} reaches a size of {sizes[outside.argmax()]:.2g}, "
            f"which {dtype} cannot hold; rescale it, or enable jax_enable_x64."
        )


def check_computed(value: Array) -> None:
    """Refuses a concrete NaN, which checked input can only give through rounding."""
    if is_concrete_nan(value):
        raise ValueError(
            f"the result was lost to overflow or rounding in {value.dtype}; bring extreme values, "
            "weights or options nearer to 1, or enable jax_enable_x64 and pass float64 data."
        )


def is_concrete_nan(value: Array) -> bool:
    return not isinstance(value, jax.core.Tracer) and bool(np.isnan(np.asarray(value)).any())


def row_chunks(rows: int, columns: int) -> Iterator[slice]:
    """Divides a table's rows, so that working on a part takes little memory."""
    size = max(_VALUES_PER_CHUNK // columns, 1)
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))


def _filled(
    blocks: list[list[Any]],
    dtype: np.dtype,
    convert: Callable[[np.ndarray, slice], np.ndarray] = lambda values, _: values,
) -> np.ndarray:
    """Joins concrete tables a few rows at a time. `convert` also gets their columns' place."""
    widths = [block[0].shape[1] for block in blocks]
    # Frames come column by column, and the order in memory would change the rounding.
    rows = np.empty((sum(map(len, blocks[0])), sum(widths)), dtype, order="C")
    for block, columns in zip(blocks, _places(widths), strict=True):
        for table, own in zip(block, _places(map(len, block)), strict=True):
            for chunk in row_chunks(*table.shape):
                rows[own][chunk, columns] = convert(table[chunk], columns)
    return rows


def _places(lengths: Iterable[int]) -> list[slice]:
    return [slice(*ends) for ends in itertools.pairwise(itertools.accumulate(lengths, initial=0))]


def _central_values(tables: list[np.ndarray]) -> np.ndarray:
    """Returns the `central_rows` of the stacked tables."""
    step = central_rows(sum(map(len, tables))).step
    places = zip(tables, _places(map(len, tables)), strict=True)
    return np.vstack([table[-own.start % step :: step] for table, own in places], dtype=float)


def _narrowed(blocks: list[list[Any]], dtype: np.dtype, invariance: Invariance) -> np.ndarray:
    """Removes what the result ignores before rounding, so that timestamps keep their detail."""
    centres = np.median(np.hstack([_central_values(block) for block in blocks]), axis=0)
    if invariance == "common shift":
        centres = np.full_like(centres, np.median(centres))
    low, high = (
        np.hstack([end([end(t, axis=0).astype(float) for t in b], axis=0) for b in blocks])
        - centres
        for end in (np.min, np.max)
    )
    largest = np.maximum(-low, high)
    if invariance == "column shifts and scales":
        scales = np.where(largest == 0, 1, largest)
        return _filled(blocks, dtype, lambda values, own: (values - centres[own]) / scales[own])
    check_range("column {}", largest, dtype)
    blurred = (low < high) & (largest * np.finfo(dtype).eps > _COARSEST_ROUNDING * (high - low))
    if blurred.any():
        warn_user(
            f"column {blurred.argmax()} lies too far from the others for {dtype} to resolve its "
            "values; standardize the columns, or enable jax_enable_x64.",
            RuntimeWarning,
        )
    return _filled(blocks, dtype, lambda values, own: values - centres[own])
