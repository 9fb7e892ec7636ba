"""From the samples' sheets to tables of numbers alone, with indicators for levels and gaps."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np

from cdd_jax._inputs.levels import Reading, read_column
from cdd_jax._inputs.precision import row_chunks, working_dtype
from cdd_jax._inputs.reading import AnyArray
from cdd_jax._inputs.sheets import Sheet
from cdd_jax._inputs.variables import Variable


class Encoding(NamedTuple):
    """What is needed to translate a result back to the user's columns.

    Attributes:
        variables: one for each of the user's columns.
        fills: (p,) the number that stands in each column's gaps, or NaN where none does. It may be
            traced. None if no column was encoded.
    """

    variables: tuple[Variable, ...]
    fills: AnyArray | None


def encode(
    sheets: Mapping[str, Sheet],
    keep: bool,
    traced_weights: Sequence[AnyArray] | None,
    check_width: Callable[[int], None],
) -> tuple[list[AnyArray], Encoding]:
    """Returns each sample's encoded table.

    Args:
        sheets: their columns are in one order, and they have only the rows that may count.
        keep: whether a gap is a value of its own. Otherwise it stays NaN.
        traced_weights: each sample's, if it is not yet known which of its rows count.
        check_width: raises a ValueError if this many encoded columns are too many.
    """
    tables = [sheet.table for sheet in sheets.values()]
    names = next((s.names for s in sheets.values() if s.names), range(tables[0].shape[1]))
    samples = " and ".join(sheets) if len(sheets) <= 2 else "x"
    titles = {column: f"column {name!r} of {samples}" for column, name in enumerate(names)}
    labelled = sorted({column for sheet in sheets.values() for column in sheet.labels})
    readings = {column: read_column(sheets, column, titles[column], keep) for column in labelled}
    gaps = np.zeros(len(names), bool)
    if keep:
        gaps = np.logical_or.reduce([_may_have_gaps(table) for table in tables])
    variables = _variables(names, readings, gaps)
    try:
        check_width(sum(variable.width for variable in variables))
    except ValueError as excess:
        raise _too_wide(variables, titles, excess) from None
    tables = [_recoded(sheet, readings) for sheet in sheets.values()]
    if not any(variable.levels for variable in variables):
        return tables, Encoding(variables, None)
    fills = _fills(tables, variables, traced_weights)
    return [_expanded(table, variables, fills) for table in tables], Encoding(variables, fills)


def _may_have_gaps(table: AnyArray) -> np.ndarray:
    if isinstance(table, np.ndarray):
        return np.asarray(np.isnan(table).any(axis=0))
    return np.full(table.shape[1], jnp.issubdtype(table.dtype, jnp.floating))


def _variables(
    names: Sequence[Any], readings: Mapping[int, Reading], gaps: np.ndarray
) -> tuple[Variable, ...]:
    categories = {column: own.levels for column, own in readings.items() if own.levels}
    return tuple(
        Variable(name, categories[column], is_number=False)
        if column in categories
        else Variable(name, (None,) if gaps[column] else ())
        for column, name in enumerate(names)
    )


def _too_wide(
    variables: Sequence[Variable], titles: Mapping[int, str], excess: ValueError
) -> ValueError:
    widest = max(titles, key=lambda column: variables[column].width)
    if variables[widest].is_number:
        return ValueError(
            'missing="keep" adds a column for each column of x that has gaps, or that is traced. '
            f"With those, {excess}"
        )
    return ValueError(
        f"{titles[widest]} has {len(variables[widest].levels):,} levels, and each needs a column. "
        f"Merge its rare levels, or drop it if it is an identifier. As it is, {excess}"
    )


def _recoded(sheet: Sheet, readings: Mapping[int, Reading]) -> AnyArray:
    """Replaces a sample's own codes by numbers, or by positions among the levels of all samples."""
    if not sheet.labels:
        return sheet.table
    table = np.array(sheet.table)
    for column, labels in sheet.labels.items():
        numbers = readings[column].numbers
        # A gap's code becomes -1, which picks the last entry.
        lookup = np.array([*(numbers.get(label, np.nan) for label in labels.values), np.nan])
        table[:, column] = lookup[np.nan_to_num(table[:, column], nan=-1).astype(int)]
    return table


def _fills(
    tables: list[AnyArray], variables: Sequence[Variable], weights: Sequence[AnyArray] | None
) -> AnyArray:
    """Returns the median, over the rows that count, of each number that has gaps."""
    filled = np.array([variable.is_number and bool(variable.levels) for variable in variables])
    concrete = all(isinstance(table, np.ndarray) for table in tables)
    dtype = working_dtype(tables)
    if concrete and not all(table.dtype == np.float32 for table in tables):
        dtype = np.dtype(float)
    if not filled.any():
        return np.full(len(variables), np.nan, dtype)
    library: Any = np if concrete and not weights else jnp
    dtype = dtype if library is np else working_dtype(tables)
    values = library.vstack([table[:, np.flatnonzero(filled)].astype(dtype) for table in tables])
    gaps = library.isnan(values)
    if weights:
        used = (jnp.concatenate(weights) > 0)[:, None]
        values, gaps = jnp.where(used, values, jnp.nan), gaps & used
    empty = library.isnan(values).all(axis=0, keepdims=True)
    medians = library.nanmedian(library.where(empty, 0, values), axis=0)
    medians = library.where(gaps.any(axis=0), medians, np.nan)
    return library.where(filled, medians[np.cumsum(filled) - 1], np.nan)


def _expanded(table: AnyArray, variables: Sequence[Variable], fills: AnyArray) -> AnyArray:
    """Returns each variable's number, if it is one, and then its indicators."""
    library: Any = np if isinstance(fills, np.ndarray) and isinstance(table, np.ndarray) else jnp
    owners = np.repeat(np.arange(len(variables)), [variable.width for variable in variables])
    # Each column marks one level of its owner. A number's own column marks none, and has -1.
    codes = np.array([[code for v in variables for code in [-1] * v.is_number + [*v.indicated]]])
    kept = np.array([None in variable.levels for variable in variables])[None, owners]
    gap_codes = np.array([v.levels.index(None) if None in v.levels else -2 for v in variables])
    is_number = np.array([variable.is_number for variable in variables])[None, owners]
    marks = np.where(kept, codes == gap_codes[None, owners], np.nan).astype(fills.dtype)
    absent = library.where(codes < 0, fills[None, owners], marks)

    def expand(rows: AnyArray) -> AnyArray:
        values = rows.astype(fills.dtype)[:, owners]
        matches = (values == codes.astype(fills.dtype)) & ~is_number
        present = library.where(codes < 0, values, matches.astype(fills.dtype))
        return library.where(library.isnan(values), absent, present)

    if library is jnp:
        return expand(table)
    expanded = np.empty((len(table), len(owners)), fills.dtype)
    for chunk in row_chunks(*expanded.shape):
        expanded[chunk] = expand(table[chunk])
    return expanded
