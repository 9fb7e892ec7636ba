"""Pools the samples that users pass into one checked table of floats.

Concrete values are checked and pooled in NumPy, which compiles nothing and keeps float64 precision
until the offsets are gone. Traced values can only have their shapes checked.
"""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import get_args

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from cdd_jax._arrays.moments import central_rows
from cdd_jax._inputs.labels import classes_of, one_hot
from cdd_jax._inputs.matching import matched_columns, warn_if_rows_reordered
from cdd_jax._inputs.options import Invariance, Target, check_choice
from cdd_jax._inputs.reading import AnyArray, Table, read_table
from cdd_jax._inputs.reading import numeric_array as numeric_array
from cdd_jax._inputs.values import check_finite, check_labels
from cdd_jax._inputs.warn import warn_user

# Given the pool's rows, columns of x and columns of y, it raises a ValueError if they are too many.
SizeCheck = Callable[[int, int, int], None]

# Our choice: time grows with the cube of the number of columns.
MAX_COLUMNS = 2048
# Rounding beyond this share of a column's range warns. It is the accuracy promised in float32.
_COARSEST_ROUNDING = 1e-3


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Pool:
    """Several samples, one after another.

    Attributes:
        rows: (n, d) the columns of x, then those of y.
        columns: d, less any padding that stands for classes that do not occur.
        sizes: the number of rows in each sample.
        targets: how many columns, at the end, belong to y. In a pool of x alone it is all of them.
    """

    rows: AnyArray
    columns: Array | int
    sizes: tuple[int, ...] = dataclasses.field(metadata={"static": True})
    targets: int = dataclasses.field(metadata={"static": True})


def single_table(z: Table, invariance: Invariance) -> AnyArray:
    """Returns one checked (n, d) table."""
    return marginal_pool({"z": z}, invariance).rows


def marginal_pool(
    xs: Mapping[str, Table], invariance: Invariance, check_size: SizeCheck | None = None
) -> Pool:
    """Pools samples of x, given by argument name. `check_size` runs before they are copied."""
    tables = _read(xs, labels=False, max_columns=MAX_COLUMNS)
    sizes = tuple(map(len, tables.values()))
    if check_size:
        check_size(sum(sizes), _width(tables), 0)
    for name, table in tables.items():
        check_finite(name, table)
    rows = _joined([matched_columns(xs, tables)], invariance)
    return Pool(rows, rows.shape[1], sizes, rows.shape[1])


def conditional_pool(
    xs: Mapping[str, Table],
    ys: Mapping[str, Table],
    target: Target,
    invariance: Invariance,
    max_inputs: int = MAX_COLUMNS,
    check_size: SizeCheck | None = None,
) -> Pool:
    """Pools samples of (x, y), given by argument name.

    `check_size` runs before the samples are copied. For class labels it runs a second time, with
    the number of indicator columns, before those are built.
    """
    check_choice("target", target, get_args(Target))
    categorical = target == "categorical"
    x_tables = _read(xs, labels=False, max_columns=max_inputs)
    y_tables = _read(ys, labels=categorical, max_columns=MAX_COLUMNS)
    sizes, x_columns = _paired_sizes(x_tables, y_tables), _width(x_tables)
    if check_size:
        check_size(sum(sizes), x_columns, _width(y_tables))
    for x_name, y_name in zip(xs, ys, strict=True):
        check_finite(x_name, x_tables[x_name])
        (check_labels if categorical else check_finite)(y_name, y_tables[y_name])
        warn_if_rows_reordered(x_name, xs[x_name], y_name, ys[y_name])
    x_block, y_block = matched_columns(xs, x_tables), matched_columns(ys, y_tables)
    y_columns: Array | int = _width(y_tables)
    if categorical:
        classes = classes_of(dict(zip(ys, y_block, strict=True)))
        if check_size:
            check_size(sum(sizes), x_columns, sum(part.columns for part in classes))
        y_block, y_columns = [one_hot(classes)], sum(part.present for part in classes)
    rows = _joined([x_block, y_block], invariance)
    return Pool(rows, x_columns + y_columns, sizes, y_block[0].shape[1])


def working_dtype(arrays: Sequence[AnyArray]) -> np.dtype:
    """Returns the float dtype that JAX would give the arrays, and at least float32."""
    floats = [array.dtype for array in arrays if jnp.issubdtype(array.dtype, jnp.floating)]
    wide = not floats or any(dtype.itemsize > 4 for dtype in floats)
    return jax.dtypes.canonicalize_dtype(np.float64 if wide else np.float32)


def _read(given: Mapping[str, Table], *, labels: bool, max_columns: int) -> dict[str, AnyArray]:
    return {
        name: read_table(name, value, labels=labels, max_columns=max_columns)
        for name, value in given.items()
    }


def _width(tables: Mapping[str, AnyArray]) -> int:
    return next(iter(tables.values())).shape[1]


def _paired_sizes(xs: Mapping[str, AnyArray], ys: Mapping[str, AnyArray]) -> tuple[int, ...]:
    for (x_name, x), (y_name, y) in zip(xs.items(), ys.items(), strict=True):
        if len(x) != len(y):
            raise ValueError(
                f"{x_name} has {len(x)} rows and {y_name} has {len(y)}; "
                "every row of x needs one row of y."
            )
    return tuple(map(len, xs.values()))


def _joined(blocks: list[list[AnyArray]], invariance: Invariance) -> AnyArray:
    """Stacks the samples of each block, and sets the blocks side by side."""
    dtype = working_dtype([table for block in blocks for table in block])

    def joined(blocks: list[list[AnyArray]]) -> AnyArray:
        tables = [table for block in blocks for table in block]
        if all(isinstance(table, np.ndarray) for table in tables):
            exact = all(np.can_cast(table.dtype, dtype) for table in tables)
            rows = np.hstack([np.vstack(b, dtype=dtype if exact else float) for b in blocks])
            return rows if exact else _narrowed(rows, dtype, invariance)
        if len(blocks) > 1 and invariance != "common shift":
            # Block by block, so that a concrete x is still centred beside a traced y.
            return jnp.hstack([joined([block]) for block in blocks])
        return jnp.hstack([jnp.vstack([jnp.asarray(t, dtype) for t in b]) for b in blocks])

    return joined(blocks)


def _narrowed(rows: np.ndarray, dtype: np.dtype, invariance: Invariance) -> np.ndarray:
    """Removes what the result ignores before rounding, so that timestamps keep their detail."""
    centres = np.median(rows[central_rows(len(rows))], axis=0)
    rows = rows - (np.median(centres) if invariance == "common shift" else centres)
    low, high = rows.min(axis=0), rows.max(axis=0)
    largest = np.maximum(-low, high)
    if invariance == "column shifts and scales":
        return (rows / np.where(largest == 0, 1, largest)).astype(dtype)
    blurred = (low < high) & (largest * np.finfo(dtype).eps > _COARSEST_ROUNDING * (high - low))
    if blurred.any():
        warn_user(
            f"column {blurred.argmax()} lies too far from the others for {dtype} to resolve its "
            "values; standardize the columns, or enable jax_enable_x64.",
            RuntimeWarning,
        )
    return rows.astype(dtype)
