"""One-hot encoding of class labels, on the union of all samples."""

import math
import numbers
from collections.abc import Mapping
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

MAX_CLASSES = 256
# Shapes cannot depend on traced values, so traced labels get this many columns, the rest zeros.
MAX_TRACED_CLASSES = 32


def one_hot(named: Mapping[str, Any]) -> tuple[list[Any], Array | int]:
    """Returns indicator columns for each (n, q) table of labels, and how many are in use."""
    tables = list(named.values())
    ends = np.cumsum([len(table) for table in tables])[:-1]
    if all(isinstance(table, np.ndarray) for table in tables):
        columns = range(tables[0].shape[1])
        indicators = np.hstack([_encode(named, column) for column in columns])
        return np.split(indicators, ends), indicators.shape[1]
    labels = jnp.vstack([jnp.asarray(t.tolist()) if t.dtype == object else t for t in tables])
    blocks, counts = zip(*map(_encode_traced, labels.T), strict=True)
    return jnp.split(jnp.hstack(blocks), ends), sum(counts)


def _encode(named: Mapping[str, np.ndarray], column: int) -> np.ndarray:
    classes, codes = class_numbers(named, column)
    return np.equal.outer(codes, np.arange(len(classes)))


def class_numbers(
    named: Mapping[str, np.ndarray], column: int, known: tuple[Any, ...] = ()
) -> tuple[tuple[Any, ...], list[int]]:
    """Returns the classes, those already `known` first, and the number of each row's class."""
    # Classes are numbered as they first appear, so that their names change nothing.
    classes = {label: number for number, label in enumerate(known)}
    codes = []
    for name, table in named.items():
        for row, label in enumerate(table[:, column]):
            if type(label) is np.ndarray or isinstance(label, Array):
                label = label.tolist()
            if not _is_label(label):
                raise ValueError(
                    f"{name} has {label!r} at row {row}, column {column}; a class label must be "
                    "text or a finite number, so drop or fill in that row."
                )
            codes.append(classes.setdefault(label, len(classes)))
        if len(classes) > MAX_CLASSES:
            raise ValueError(
                f"{name} brings the number of classes to {len(classes)}; the limit is "
                f"{MAX_CLASSES}. Merge rare classes, or pass target='continuous' for numbers."
            )
    examples = {isinstance(label, str): label for label in classes}
    if len(examples) > 1:
        raise ValueError(
            f"the labels in {', '.join(named)} mix text ({examples[True]!r}) with numbers "
            f"({examples[False]!r}); convert them all to one type."
        )
    return tuple(classes), codes


def _is_label(label: Any) -> bool:
    if isinstance(label, str | bytes | np.bool_):
        return True
    return isinstance(label, numbers.Real) and math.isfinite(label)


def _encode_traced(labels: Array) -> tuple[Array, Array]:
    capacity = 2 if labels.dtype == bool else min(MAX_TRACED_CLASSES, len(labels))
    classes, counts = jnp.unique(labels, size=capacity, return_counts=True)
    indicators = (labels[:, None] == classes[None]) & (counts > 0)[None]
    encoded = indicators.any(axis=1).all() & jnp.isfinite(labels).all()
    # float16 holds 0, 1 and NaN, and leaves the working precision to x.
    return jnp.where(encoded, indicators.astype(jnp.float16), jnp.nan), jnp.sum(counts > 0)
