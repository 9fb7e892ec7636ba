"""Class labels as numbers and as indicator columns, over the classes of all samples together.

Classes are numbered in order of first appearance, so that renaming them changes nothing. Where a
result has a value for each class, they are sorted, so that the order of the rows changes nothing.
"""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cdd_jax._inputs.reading import AnyArray
from cdd_jax._inputs.values import is_label, usable_labels

# Both limits are our choice: every class is a column, and time grows with the cube of the columns.
MAX_CLASSES = 256
# Shapes cannot depend on traced values, so traced labels get this many columns, the rest zeros.
MAX_TRACED_CLASSES = 32
_NO_CLASS = -1


class Classes(NamedTuple):
    """One column of labels, for the rows of all samples.

    Attributes:
        numbers: (n,) each row's class, from 0. A traced label that cannot be encoded has -1.
        present: how many classes occur.
        columns: how many indicator columns they get, which for traced labels may be more.
        labels: if the classes are sorted, the label of each. Traced labels are followed by the
            largest value of their dtype.
    """

    numbers: AnyArray
    present: Array | int
    columns: int
    labels: tuple[Any, ...] | Array = ()


def classes_of(tables: Mapping[str, Any]) -> list[Classes]:
    """Numbers the classes in each column of the samples' (n, q) tables of checked labels."""
    if all(isinstance(table, np.ndarray) for table in tables.values()):
        width = next(iter(tables.values())).shape[1]
        numbered = (class_numbers(tables, column) for column in range(width))
        return [Classes(numbers, len(names), len(names)) for names, numbers in numbered]
    return _traced_classes(stacked(tables))


def classes_of_used_rows(tables: Mapping[str, Any], weights: Sequence[AnyArray]) -> list[Classes]:
    """Like `classes_of`, for the rows whose traced weight is above 0. The others add no class."""
    columns = None
    if all(isinstance(table, np.ndarray) for table in tables.values()):
        tables, distinct = coded(tables)
        # Padding that holds anything at all can have any number of distinct values.
        columns = max(distinct, 1) if distinct <= MAX_CLASSES else None
    labels, used = stacked(tables), jnp.concatenate(weights) > 0
    return _traced_classes(jnp.where(used[:, None], labels, labels[used.argmax()][None]), columns)


def sorted_classes(tables: Mapping[str, Any], weights: Sequence[AnyArray] | None) -> list[Classes]:
    """Like `classes_of`, in the order of the labels. `weights` are traced, or None."""
    if not all(isinstance(table, np.ndarray) for table in tables.values()):
        classes = classes_of_used_rows(tables, weights) if weights else classes_of(tables)
        labels = stacked(tables)
        if weights:
            used = jnp.concatenate(weights) > 0
            labels = jnp.where(used[:, None], labels, labels[used.argmax()][None])
        return [_sorted_traced(*pair) for pair in zip(classes, labels.T, strict=True)]
    width = next(iter(tables.values())).shape[1]
    classes = [_sorted_concrete(tables, column) for column in range(width)]
    if not weights:
        return classes
    used = jnp.concatenate(weights) > 0
    return [part._replace(numbers=jnp.where(used, part.numbers, 0)) for part in classes]


def _sorted_concrete(tables: Mapping[str, np.ndarray], column: int) -> Classes:
    """Under a traced mask the labels are unchecked, so a missing one gets no class."""
    usable = {name: usable_labels(table[:, column]) for name, table in tables.items()}
    names, found = class_numbers({name: tables[name][usable[name]] for name in tables}, column)
    order = sorted(range(len(names)), key=lambda k: (isinstance(names[k], bytes), names[k]))
    numbers = np.full(sum(map(len, usable.values())), _NO_CLASS, np.int32)
    numbers[np.concatenate(list(usable.values()))] = np.argsort(order)[found]
    return Classes(numbers, len(names), len(names), tuple(names[k] for k in order))


def _sorted_traced(classes: Classes, labels: Array) -> Classes:
    if labels.dtype == bool:
        return Classes(labels.astype(jnp.int32), 2, 2, (False, True))
    members = classes.numbers[None] == jnp.arange(classes.columns)[:, None]
    last = jnp.iinfo(labels.dtype).max if jnp.issubdtype(labels.dtype, jnp.integer) else jnp.inf
    names = jnp.where(
        members.any(axis=1), labels[members.argmax(axis=1)], jnp.asarray(last, labels.dtype)
    )
    order = jnp.argsort(names)
    numbers = jnp.argsort(order)[classes.numbers].astype(jnp.int32)
    numbers = jnp.where(classes.numbers == _NO_CLASS, _NO_CLASS, numbers)
    return classes._replace(numbers=numbers, labels=names[order])


def coded(tables: Mapping[str, np.ndarray]) -> tuple[dict[str, np.ndarray], int]:
    """Returns labels as numbers that JAX can hold, NaN where missing, and how many differ."""
    if len({table.dtype for table in tables.values()}) == 1:
        joined = np.concatenate(list(tables.values()))
        if joined.dtype.kind in "biuf":
            distinct, numbers = np.unique(joined, return_inverse=True)
            known = np.flatnonzero(usable_labels(distinct))
            lookup = np.full(len(distinct), np.nan, np.float32)
            lookup[known] = np.arange(len(known))
            ends = np.cumsum([len(table) for table in tables.values()])[:-1]
            parts = np.split(lookup[numbers.reshape(joined.shape)], ends)
            return dict(zip(tables, parts, strict=True)), len(known)
    with_text = [n for n, table in tables.items() if any(isinstance(v, str) for v in table.flat)]
    if 0 < len(with_text) < len(tables):
        raise ValueError(
            f"the labels in {', '.join(tables)} mix text (in {with_text[0]}) with numbers; convert "
            "them all to one type."
        )
    codes: dict[Any, int] = {}
    encode: Any = np.frompyfunc(
        lambda label: codes.setdefault(label, len(codes)) if is_label(label) else np.nan, 1, 1
    )
    return {name: encode(table).astype(np.float32) for name, table in tables.items()}, len(codes)


def stacked(tables: Mapping[str, AnyArray]) -> Array:
    return jnp.vstack([_beside_traced(name, table) for name, table in tables.items()])


def _traced_classes(labels: Array, columns: int | None = None) -> list[Classes]:
    columns = columns or (2 if labels.dtype == bool else min(MAX_TRACED_CLASSES, len(labels)))
    numbered = (_traced_numbers(column, columns) for column in labels.T)
    return [Classes(numbers, present, columns) for numbers, present in numbered]


def one_hot(classes: Sequence[Classes]) -> AnyArray:
    """Returns the indicator columns side by side; NaN where traced labels could not be encoded."""
    if isinstance(classes[0].numbers, np.ndarray):
        return np.hstack([part.numbers[:, None] == np.arange(part.columns) for part in classes])
    blocks = []
    for part in classes:
        # float16 holds 0, 1 and NaN, and leaves the working precision to x.
        indicators = jax.nn.one_hot(part.numbers, part.columns, dtype=jnp.float16)
        blocks.append(jnp.where(jnp.any(part.numbers == _NO_CLASS), jnp.nan, indicators))
    return jnp.hstack(blocks)


def class_numbers(
    tables: Mapping[str, np.ndarray], column: int, known: tuple[Any, ...] = ()
) -> tuple[tuple[Any, ...], np.ndarray]:
    """Returns the classes, those already `known` first, and the number of each row's class."""
    number_of = {label: number for number, label in enumerate(known)}
    numbers = []
    for name, table in tables.items():
        labels = table[:, column].tolist()
        new = [label for label in dict.fromkeys(labels) if label not in number_of]
        if (count := len(number_of) + len(new)) > MAX_CLASSES:
            raise ValueError(
                f"{name} brings the number of classes to {count}; the limit is "
                f"{MAX_CLASSES}. Merge rare classes. If the labels are measurements, group them "
                "into ranges, or for y pass target='continuous'."
            )
        number_of.update(zip(new, range(len(number_of), count), strict=True))
        numbers.append(np.fromiter(map(number_of.__getitem__, labels), np.int32, len(labels)))
    examples = {isinstance(label, str): label for label in number_of}
    if len(examples) > 1:
        raise ValueError(
            f"the labels in {', '.join(tables)} mix text ({examples[True]!r}) with numbers "
            f"({examples[False]!r}); convert them all to one type."
        )
    return tuple(number_of), np.concatenate(numbers)


def _beside_traced(name: str, table: AnyArray) -> Array:
    if not isinstance(table, np.ndarray):
        return table
    try:
        return jnp.asarray(table.tolist())
    except (TypeError, ValueError, OverflowError):
        raise ValueError(
            f"{name} has labels that JAX cannot hold, and another sample's labels are traced; "
            "use small whole numbers for the classes of all samples."
        ) from None


@functools.partial(jax.jit, static_argnames="columns")
def _traced_numbers(labels: Array, columns: int) -> tuple[Array, Array]:
    """Returns each row's class, and how many occur. A loop compiles far faster than a sort."""
    finite = jnp.isfinite(labels)

    def add_class(number: Array, numbers: Array) -> Array:
        waiting = finite & (numbers == _NO_CLASS)
        members = waiting & (labels == labels[jnp.argmax(waiting)])
        return jnp.where(members, jnp.int32(number), numbers)

    numbers = lax.fori_loop(0, columns, add_class, jnp.full(len(labels), _NO_CLASS, jnp.int32))
    return numbers, numbers.max() + 1
