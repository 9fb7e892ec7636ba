"""From the rows that users feed a drift detector to checked numbers."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Self

import jax
import numpy as np

from cdd_jax._conditional.two_sample import MAX_INPUTS, MAX_OUTPUTS
from cdd_jax._drift.stream import MAX_MAGNITUDE
from cdd_jax._inputs.labels import class_numbers
from cdd_jax._inputs.options import Target
from cdd_jax._inputs.tables import Table, check_finite, numeric_array


@dataclasses.dataclass(frozen=True)
class Layout:
    """What the rows so far have shown of a stream.

    Attributes:
        inputs: the number of columns of x.
        outputs: the number of columns of y.
        names: the names of x's columns, from the first row that had them.
        labels: the classes, in order of first appearance.
    """

    inputs: int
    outputs: int
    names: tuple[Any, ...] | None
    labels: tuple[Any, ...]

    @classmethod
    def of(cls, inputs: int, outputs: int, names: tuple[Any, ...] | None = None) -> Self:
        for name, columns, limit in ("x", inputs, MAX_INPUTS), ("y", outputs, MAX_OUTPUTS):
            if not 1 <= columns <= limit:
                raise ValueError(f"{name} has {columns} columns; it must have from 1 to {limit}.")
        return cls(inputs, outputs, names, ())


def read_row(layout: Layout | None, x: Any, y: Any, target: Target) -> tuple[Layout, np.ndarray]:
    """Like `read_rows`, for one row."""
    names = None
    if isinstance(x, Mapping) or hasattr(x, "to_dict"):
        x = dict(x)
        names, x = tuple(x), list(x.values())
    x, y = _objects("x", x), _objects("y", y)
    if x.ndim > 1 or y.ndim > 1:
        raise ValueError("x or y has more than one axis; update takes one row, and scan a table.")
    return _read(layout, x[None], y[None], names, target)


def read_rows(
    layout: Layout | None, x: Table, y: Table, target: Target
) -> tuple[Layout, np.ndarray]:
    """Returns the layout with any new classes, and (n, d) float64 rows: x, then y or its class."""
    return _read(layout, x, y, tuple(x.columns) if hasattr(x, "columns") else None, target)


def _read(
    layout: Layout | None, x: Table, y: Table, names: tuple[Any, ...] | None, target: Target
) -> tuple[Layout, np.ndarray]:
    x = _numbers("x", x)
    y = _table("y", _objects("y", y)) if target == "categorical" else _numbers("y", y)
    if len(x) != len(y):
        raise ValueError(f"x has {len(x)} rows and y has {len(y)}; each row of x needs one of y.")
    if target == "categorical" and y.shape[1] != 1:
        raise ValueError(f"y has {y.shape[1]} columns; a categorical y must be one label a row.")
    layout = layout or Layout.of(x.shape[1], y.shape[1], names)
    if not len(x):
        return layout, x
    layout = dataclasses.replace(layout, names=layout.names or names)
    if names and layout.names and names != layout.names:
        x = x[:, _positions(names, layout.names)]
    for name, table, columns in ("x", x, layout.inputs), ("y", y, layout.outputs):
        if table.shape[1] != columns:
            raise ValueError(
                f"{name} has {table.shape[1]} columns, and earlier rows had {columns}; "
                "all rows need the same columns."
            )
    if target == "categorical":
        labels, y = class_numbers({"y": y}, 0, layout.labels)
        layout = dataclasses.replace(layout, labels=labels)
    return layout, np.column_stack([x, y])


def _objects(name: str, value: Any) -> np.ndarray:
    """Keeps each value's type, and makes a masked one NaN."""
    _refuse_traced(name, value)
    if isinstance(value, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(value), np.nan, np.asarray(value, object))
    return np.asarray(value, object)


def _refuse_traced(name: str, value: Any) -> None:
    if isinstance(value, jax.core.Tracer):
        raise ValueError(f"{name} is traced; inside jit or scan, use init and step.")


def _numbers(name: str, value: Table) -> np.ndarray:
    array = numeric_array(name, value)
    _refuse_traced(name, array)
    table = _table(name, np.asarray(array, float))
    check_finite(name, table)
    if (huge := np.abs(table) > MAX_MAGNITUDE).any():
        row, column = np.argwhere(huge)[0]
        raise ValueError(
            f"{name} has {table[row, column]:g} at row {row}, column {column}; the limit is "
            f"{MAX_MAGNITUDE:g} in size, so rescale that column."
        )
    return table


def _table(name: str, array: np.ndarray) -> np.ndarray:
    if array.ndim not in (1, 2):
        raise ValueError(
            f"{name} has shape {array.shape}; scan takes (rows,) or (rows, columns), and update "
            "takes one row."
        )
    return array[:, None] if array.ndim == 1 else array


def _positions(names: tuple[Any, ...], expected: tuple[Any, ...]) -> list[int]:
    missing = [name for name in expected if name not in names]
    extra = [name for name in names if name not in expected]
    if missing or extra or len(set(names)) < len(names):
        problem = f"lacks {missing}" if missing else f"adds {extra}" if extra else "repeats a name"
        raise ValueError(f"x {problem}; all rows need the columns of the first, {list(expected)}.")
    return [names.index(name) for name in expected]
