"""From what users pass to one checked table of floats.

Concrete values are checked and pooled in NumPy, which compiles nothing and keeps float64 precision
until the offsets are gone. Traced values can only have their shapes checked.
"""

import dataclasses
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from cdd_jax._arrays.moments import central_rows
from cdd_jax._inputs.labels import one_hot
from cdd_jax._inputs.options import Invariance, Target, check_choice

# An array, a nested list, a DataFrame: anything that NumPy can read.
Table = Any
AnyArray = np.ndarray | Array

MAX_COLUMNS = 2048


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Pool:
    """Several samples, one after another.

    Attributes:
        rows: (n, d) the columns of x, then those of y.
        columns: d, less any padding that stands for classes that do not occur.
        sizes: the number of rows in each sample.
        targets: how many of the last columns are compared, given the others.
    """

    rows: AnyArray
    columns: Array | int
    sizes: tuple[int, ...] = dataclasses.field(metadata={"static": True})
    targets: int = dataclasses.field(metadata={"static": True})


def single_table(z: Table, invariance: Invariance) -> AnyArray:
    """Returns one checked (n, d) table."""
    return marginal_pool({"z": z}, invariance).rows


def marginal_pool(xs: Mapping[str, Table], invariance: Invariance) -> Pool:
    """Pools samples of x, given by argument name."""
    tables = _tables(xs)
    rows = _joined([tables], invariance)
    return Pool(rows, rows.shape[1], tuple(map(len, tables)), rows.shape[1])


def conditional_pool(
    xs: Mapping[str, Table],
    ys: Mapping[str, Table],
    target: Target,
    invariance: Invariance,
    max_inputs: int = MAX_COLUMNS,
) -> Pool:
    """Pools samples of (x, y), given by argument name."""
    check_choice("target", target, get_args(Target))
    x_tables = _tables(xs, limit=max_inputs)
    y_tables = _tables(ys, labels=target == "categorical")
    for x_name, x, y_name, y in zip(xs, x_tables, ys, y_tables, strict=True):
        if len(x) != len(y):
            raise ValueError(
                f"{x_name} has {len(x)} rows and {y_name} has {len(y)}; "
                "every row of x needs one row of y."
            )
    y_columns: Array | int = y_tables[0].shape[1]
    if target == "categorical":
        y_tables, y_columns = one_hot(dict(zip(ys, y_tables, strict=True)))
    rows = _joined([x_tables, y_tables], invariance)
    sizes = tuple(map(len, x_tables))
    return Pool(rows, x_tables[0].shape[1] + y_columns, sizes, y_tables[0].shape[1])


def numeric_array(name: str, value: Table) -> AnyArray:
    """Returns real numbers of any shape, in the dtype that they came in."""
    try:
        if isinstance(value, np.ma.MaskedArray):
            value = np.ma.filled(value.astype(float), np.nan)
        array = np.asarray(value)
        if array.dtype == object and hasattr(value, "to_numpy"):
            array = value.to_numpy(dtype=object, na_value=np.nan)
        if array.dtype.kind in "OUS":
            array = array.astype(float)
    except jax.errors.TracerArrayConversionError:
        array = jnp.asarray(value)  # type: ignore[assignment]
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(
            f"{name} is not a table of numbers ({error}). Fill in missing values and encode text "
            "as numbers; for class labels in y, pass target='categorical'."
        ) from None
    if array.dtype.kind in "cmM":
        raise ValueError(f"{name} has dtype {array.dtype}; convert it to real numbers.")
    return array


def check_finite(name: str, table: AnyArray) -> None:
    if isinstance(table, np.ndarray) and not np.isfinite(table).all():
        row, column = np.argwhere(~np.isfinite(table))[0]
        raise ValueError(
            f"{name} has {table[row, column]} at row {row}, column {column}; "
            "every value must be finite, so drop or fill in that row."
        )


def working_dtype(arrays: Sequence[AnyArray]) -> np.dtype:
    """Returns the float dtype that JAX would give the arrays, and at least float32."""
    floats = [array.dtype for array in arrays if jnp.issubdtype(array.dtype, jnp.floating)]
    wide = not floats or any(dtype.itemsize > 4 for dtype in floats)
    return jax.dtypes.canonicalize_dtype(np.float64 if wide else np.float32)


def _tables(
    named: Mapping[str, Table], *, labels: bool = False, limit: int = MAX_COLUMNS
) -> list[AnyArray]:
    _check_column_order(named)
    tables = [_table(name, value, labels, limit) for name, value in named.items()]
    first = next(iter(named))
    for name, table in zip(named, tables, strict=True):
        if table.shape[1] != tables[0].shape[1]:
            raise ValueError(
                f"{first} has {tables[0].shape[1]} columns and {name} has {table.shape[1]}; "
                "all samples need the same columns."
            )
    return tables


def _table(name: str, value: Table, labels: bool, limit: int) -> AnyArray:
    as_objects = labels and not isinstance(value, jax.core.Tracer)
    array = np.asarray(value, dtype=object) if as_objects else numeric_array(name, value)
    if array.ndim not in (1, 2) or len(array) < 2 or array.size == 0:
        raise ValueError(
            f"{name} has shape {array.shape}; it must be (rows,) or (rows, columns), "
            "with at least 2 rows and 1 column."
        )
    table = array.reshape(len(array), -1)
    if table.shape[1] > limit:
        raise ValueError(
            f"{name} has {table.shape[1]} columns; the limit is {limit}. "
            "Rows are observations: transpose it, or select fewer columns."
        )
    if not labels:
        check_finite(name, table)
    return table


def _check_column_order(named: Mapping[str, Table]) -> None:
    """Refuses data frames that matching by position would silently misalign."""
    headers = [(name, list(t.columns)) for name, t in named.items() if hasattr(t, "columns")]
    for name, header in headers[1:]:
        first, expected = headers[0]
        if header != expected and set(header) == set(expected):
            raise ValueError(
                f"{first} has the columns {expected} and {name} has {header}; columns match by "
                "position, so put them in the same order."
            )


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
    blurred = (low < high) & (largest * np.finfo(dtype).eps > 1e-3 * (high - low))
    if blurred.any():
        warnings.warn(
            f"column {blurred.argmax()} lies too far from the others for {dtype} to resolve its "
            "values; standardize the columns, or enable jax_enable_x64.",
            RuntimeWarning,
            stacklevel=6,
        )
    return rows.astype(dtype)
