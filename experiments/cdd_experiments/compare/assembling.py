"""From interpreted columns to the samples, refusing those that the test cannot take."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from cdd_experiments.compare import grouping
from cdd_experiments.compare.config import (
    MAX_CATEGORIES,
    MAX_INPUTS,
    MAX_LABELS,
    MAX_VALUES,
    MAX_VALUES_OF_TARGETS,
    MIN_ROWS,
)
from cdd_experiments.compare.files import Table
from cdd_experiments.compare.findings import Column, Description, Note, Sample
from cdd_experiments.compare.matching import Roles
from cdd_experiments.compare.samples import Samples
from cdd_experiments.compare.screening import check_identifiers, comparability
from cdd_experiments.compare.text import counted, folded, listed, quoted
from cdd_experiments.compare.values import first, interpret
from cdd_experiments.experiment import UsageError

_KEEP = "treat a gap as a value of its own with experiment.missing=keep"


def assemble(tables: Sequence[Table], roles: Roles) -> Samples:
    values, notes = interpret(tables, roles)
    names, sides, group_notes = grouping.sides_of(values, tables, roles)
    _check_rows(names, sides)
    check_identifiers(values, sides, roles)
    needed = [
        key for key in roles.used if roles.config.missing != "keep" or key not in roles.inputs
    ]
    complete = _complete_rows(values[needed], tables, roles)
    gaps = [key for key in needed if values[key].isna().any()]
    remedy = f", so {_KEEP}" if set(gaps) & set(roles.inputs) else ""
    _check_rows(names, sides[complete], " without missing values", remedy)
    samples = [
        Sample(
            name=name,
            rows=int(((sides == side) & complete).sum()),
            dropped_rows=int(((sides == side) & ~complete).sum()),
        )
        for side, name in enumerate(names)
    ]
    notes += group_notes
    if gaps:
        notes.append(Note(kind="missing", names=[roles.names[key] for key in gaps]))

    rows = np.flatnonzero(complete)[np.argsort(sides[complete], kind="stable")]
    units, unit_notes = grouping.units_of(values, rows, roles)
    possible_units = grouping.possible_units(values, tables, rows, roles) if units is None else {}
    values, sides = values.iloc[rows], sides[rows]
    if units is not None:
        grouping.check_units(units, sides, names, roles)
    distinct = values.nunique(dropna=False)
    constant = [key for key in [*roles.targets, *roles.inputs] if distinct[key] == 1]
    _check_constants(constant, roles)
    if constant:
        notes.append(Note(kind="constant", names=[roles.names[key] for key in constant]))
    keys = [key for key in roles.inputs if key not in constant]
    for key in [*roles.targets, *keys]:
        notes += comparability(values[key], sides, roles)

    if kept := [roles.names[key] for key in keys if values[key].isna().any()]:
        notes.append(Note(kind="kept", names=kept, count=values[keys].isna().any(axis=1).sum()))

    targets, y = _targets(values, roles)
    inputs = [_column(values[key], roles, not is_numeric_dtype(values[key])) for key in keys]
    x = pd.DataFrame({roles.names[key]: _input(values[key]) for key in keys})
    _check_size(x, targets, len(samples))
    group = roles.names[roles.group] if roles.group else None
    description = Description(
        samples=samples, group=group, targets=targets, inputs=inputs, notes=[*unit_notes, *notes]
    )
    return Samples(description, x, y, units, possible_units)


def _check_rows(names: list[str], sides: np.ndarray, which: str = "", remedy: str = "") -> None:
    for side, name in enumerate(names):
        if (rows := int((sides == side).sum())) < MIN_ROWS:
            raise UsageError(
                f"{quoted(name)} has {counted(rows, 'row')}{which}; each sample needs at least "
                f"{MIN_ROWS}{remedy}."
            )


def _complete_rows(values: pd.DataFrame, tables: Sequence[Table], roles: Roles) -> np.ndarray:
    gaps = values.isna()
    incomplete = gaps.any(axis=1).to_numpy()
    if incomplete.any() and roles.config.missing == "refuse":
        names = [roles.names[key] for key in gaps.columns[gaps.any()]]
        keep = f"{_KEEP}, " if gaps[roles.inputs].any(axis=None) else ""
        raise UsageError(
            f"values of {listed(names)} are missing in {counted(int(incomplete.sum()), 'row')}, "
            f"first in {first(gaps.any(axis=1), tables)}; fill them in, "
            f"{keep}or drop those rows with experiment.missing=drop."
        )
    return ~incomplete


def _check_constants(constant: list[str], roles: Roles) -> None:
    if fixed := [key for key in roles.targets if key in constant]:
        raise UsageError(f"{roles.column(fixed[0])} never varies; {roles.how_to_omit(*fixed)}.")
    if (by := folded(roles.config.by or "")) in constant:
        raise UsageError(f"{roles.column(by)} never varies; choose another experiment.by.")
    if len(constant) == len(roles.inputs):
        raise UsageError(
            f"{listed([roles.names[key] for key in constant])} never varies, and no other column "
            "is left to explain the target; add one."
        )


def _targets(values: pd.DataFrame, roles: Roles) -> tuple[list[Column], np.ndarray]:
    columns = [values[key] for key in roles.targets]
    numbers = [str(c.name) for c in columns if is_numeric_dtype(c) and c.nunique() > 2]
    texts = [str(c.name) for c in columns if not is_numeric_dtype(c)]
    if numbers and texts:
        raise UsageError(
            f"the targets mix numbers ({quoted(roles.names[numbers[0]])}) with classes "
            f"({quoted(roles.names[texts[0]])}); compare them in separate runs."
        )
    y = np.column_stack([c.to_numpy() if numbers else pd.factorize(c)[0] for c in columns])
    return [_column(column, roles, not numbers) for column in columns], y


def _column(values: pd.Series, roles: Roles, categorical: bool) -> Column:
    name = roles.names[str(values.name)]
    if not categorical:
        return Column(name=name, categories=None)
    labels = [
        f"{value:.15g}" if is_numeric_dtype(values) else value for value in values.dropna().unique()
    ]
    return Column(name=name, categories=labels)


def _input(values: pd.Series) -> np.ndarray | pd.Categorical:
    if is_numeric_dtype(values):
        return values.to_numpy()
    codes, labels = pd.factorize(values)
    # The quotes make each label a word, since the library reads numerals as numbers.
    return pd.Categorical.from_codes(codes, pd.Index([repr(label) for label in labels]))


def _width(column: pd.Series) -> int:
    """Returns how many columns an input counts as. Two categories count as one."""
    if is_numeric_dtype(column):
        return 1 + column.hasnans
    return levels if (levels := column.nunique(dropna=False)) > 2 else 1


def _check_size(x: pd.DataFrame, targets: list[Column], samples: int) -> None:
    rows, widths = len(x), {name: _width(x[name]) for name in x.columns}
    outputs = sum(len(column.outputs) for column in targets)
    widest, columns = max(widths, key=widths.__getitem__), sum(widths.values())
    if columns > MAX_INPUTS:
        raise UsageError(
            f"with one for each category there are {columns:,} columns, {widths[widest]} of them "
            f"from {quoted(widest)}; the limit is {MAX_INPUTS}, so merge categories or use fewer."
        )
    if outputs > MAX_CATEGORIES:
        raise UsageError(
            f"the targets have {outputs:,} classes in all; the limit is {MAX_CATEGORIES}, so "
            "compare them in separate runs."
        )
    sizes = [
        (columns + outputs, MAX_VALUES, "values, with a column for each category", "columns"),
        (outputs, MAX_VALUES_OF_TARGETS, "values of targets, with one for each class", "targets"),
        (samples, MAX_LABELS, "rows times samples", "samples"),
    ]
    for width, limit, what, fewer in sizes:
        if rows * width > limit:
            raise UsageError(
                f"the samples have {rows * width:,} {what}; the limit is {limit:,}, so use fewer "
                f"{fewer} or a random subset of the rows."
            )
