"""Arguments that give each row of each sample a label: its segment, or its group."""

import datetime
from collections.abc import Mapping
from numbers import Number
from typing import Any

import jax
import numpy as np

from cdd_jax._inputs.labels import coded, stacked
from cdd_jax._inputs.matching import warn_if_rows_reordered
from cdd_jax._inputs.pool import Pool
from cdd_jax._inputs.reading import AnyArray, Table
from cdd_jax._inputs.tables import MAX_COLUMNS, read_tables
from cdd_jax._inputs.values import check_labels

# Our choice. With fewer, flipping the signs of whole groups gives too few distinct outcomes.
LEAST_GROUPS = 10
LEAST_GROUPS_PER_SAMPLE = 5
# Of a sample's rows. The fits follow a group that is larger, so its own variation cannot be seen.
MOST_IN_ONE_GROUP = 0.75

_EXAMPLE_COLUMNS = {"by": "region", "groups": "customer"}


def row_labels(
    argument: str, labels: Any, xs: Mapping[str, Table]
) -> tuple[dict[str, Table], dict[str, AnyArray]]:
    """Returns each sample's labels by name, as given and as an (n, 1) table."""
    is_stack = isinstance(labels, np.ndarray | jax.Array) and labels.ndim == 2
    if not (isinstance(labels, tuple | list) or is_stack) or len(labels) != len(xs):
        column = _EXAMPLE_COLUMNS[argument]
        raise ValueError(
            f"{argument} must hold one array of labels for each of the {len(xs)} samples, such as "
            f"{argument}=(first[{column!r}], second[{column!r}])."
        )
    given = {f"{argument}[{index}]": sample for index, sample in enumerate(labels)}
    tables = read_tables(given, labels=True, max_columns=MAX_COLUMNS)
    for (name, table), (x_name, x) in zip(tables.items(), xs.items(), strict=True):
        if table.shape != (len(x), 1):
            raise ValueError(
                f"{name} has shape {np.shape(given[name])}; it must be ({len(x)},), one label for "
                f"each row of {x_name}. To cross two columns, join their labels into one."
            )
        warn_if_rows_reordered(x_name, x, name, given[name])
    return given, tables


def pooled_groups(groups: Any, xs: Mapping[str, Table], pool: Pool) -> AnyArray | None:
    """Returns a number for each pooled row, equal within a group. A kernel checks traced ones."""
    if groups is None:
        return None
    given, tables = row_labels("groups", groups, xs)
    if not all(isinstance(table, np.ndarray) for table in tables.values()):
        return pool.as_pooled(stacked(tables)[:, 0])
    labels = {name: _comparable(given[name], table) for name, table in tables.items()}
    numbers = pool.as_pooled(np.vstack(list(coded(labels)[0].values()))[:, 0])
    if isinstance(numbers, np.ndarray):
        used = np.zeros(pool.given_rows, bool)
        used[pool.as_pooled(np.arange(pool.given_rows))] = True
        ends = np.cumsum([len(table) for table in labels.values()])
        for (name, table), own in zip(labels.items(), np.split(used, ends[:-1]), strict=True):
            check_labels(name, table, own)
        _check_enough(dict(zip(labels, np.split(numbers, np.cumsum(pool.sizes)[:-1]), strict=True)))
    return numbers


def _comparable(given: Any, table: Any) -> Any:
    """Writes days, periods and other objects as text, with one spelling for each moment."""
    if table.dtype != object:
        return table
    if (times := np.asarray(given)).dtype.kind == "M":
        table = times.astype("datetime64[us]").astype(object).reshape(table.shape)

    def converted(label: Any) -> Any:
        if type(label) is datetime.date:
            label = datetime.datetime.combine(label, datetime.time())
        is_missing = label is None or (label == label) is not True
        return label if is_missing or isinstance(label, Number | bytes) else str(label)

    return np.frompyfunc(converted, 1, 1)(table)


def _check_enough(samples: Mapping[str, np.ndarray]) -> None:
    counts = [("groups", len(np.unique(np.concatenate(list(samples.values())))), LEAST_GROUPS)]
    counts += [
        (name, len(np.unique(own)), LEAST_GROUPS_PER_SAMPLE) for name, own in samples.items()
    ]
    for name, count, least in counts:
        if count < least:
            raise ValueError(
                f"{name} has only {count} distinct label{'s' * (count > 1)}, and needs at least "
                f"{least}: with fewer, a change cannot be told from the groups' differences. "
                "Add groups, or use smaller ones, such as shorter blocks of time."
            )
    for name, own in samples.items():
        if (share := np.unique(own, return_counts=True)[1].max() / len(own)) > MOST_IN_ONE_GROUP:
            raise ValueError(
                f"{name} has {share:.0%} of its rows in one group, and the limit is "
                f"{MOST_IN_ONE_GROUP:.0%}: a change cannot be told from that group's own "
                "difference. Split that group, or leave out some of its rows."
            )
