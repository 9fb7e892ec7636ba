"""The size of a change in p(y|x), in the user's units."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from cdd_jax._arrays.progress import shown
from cdd_jax._arrays.running import run
from cdd_jax._conditional import steps
from cdd_jax._conditional.effect.kernel import unlabelled_effect
from cdd_jax._conditional.effect.naming import in_users_columns
from cdd_jax._conditional.effect.results import Effect
from cdd_jax._conditional.limits import check_size, fitting_work, warn_if_poor_overlap
from cdd_jax._conditional.propensity import POOR_OVERLAP
from cdd_jax._conditional.selection import fits_every_column
from cdd_jax._inputs.measured import Measured, measured_pool
from cdd_jax._inputs.options import (
    Missing,
    Scalar,
    Target,
    check_choice,
    check_missing,
    checked_number,
    key_words,
)
from cdd_jax._inputs.precision import check_computed
from cdd_jax._inputs.reading import Table, numeric_array
from cdd_jax._inputs.row_labels import pooled_groups
from cdd_jax._inputs.warn import warn_user
from cdd_jax._inputs.weights import PerSample

# A higher one would round to 1 in float32.
_MOST_CONFIDENCE = 0.999999


def conditional_effect(
    key: Array,
    x1: Table,
    y1: Table,
    x2: Table,
    y2: Table,
    *,
    target: Target = "continuous",
    by: Sequence[Table] | None = None,
    groups: Sequence[Table] | None = None,
    confidence: Scalar = 0.95,
    where: PerSample | None = None,
    missing: Missing = "refuse",
    progress: bool = False,
) -> Effect:
    """Estimates how much p(y|x) changed between two samples, and where, with intervals.

    It adjusts for p(x) as `conditional_test` does. With c each row's sample label less its fit to
    x, the shift is sum(c y) / sum(c label): the change in y's mean at the same x, averaged over the
    inputs that both samples share. The intervals hold if the rows, or their `groups`, are
    independent and either fit is about right. Each is for one estimate, and does not allow for
    looking at several.

    Args:
        key: a JAX random key. It picks the half of the rows on which segments are looked for, and
            affects nothing else.
        x1: (n1, p) or (n1,) inputs of the first sample. A data frame or series may hold text,
            categories and booleans. Each level gets an indicator, unless all are numbers.
        y1: (n1,) or (n1, q) outputs of the first sample.
        x2: (n2, p) or (n2,) inputs of the second sample.
        y2: (n2,) or (n2, q) outputs of the second sample.
        target: "categorical" for class labels, which may be text.
        by: a pair of (n1,) and (n2,) labels, which may be text. The rows with each label are then
            a segment. Without it, three segments are found on half of the rows, and estimated on
            the other half.
        groups: a pair of labels of the rows that may depend on each other, as in
            `conditional_test`.
        confidence: the chance that each interval holds the true value.
        where: a pair of boolean masks of the rows to use, as in `conditional_test`.
        missing: "keep" makes a gap in x a value of its own, as in `conditional_test`.
        progress: whether a direct call that takes over a second shows a bar on standard error.

    Raises:
        ValueError: for a bad shape, option or concrete value. A bad traced value makes every
            estimate NaN instead.

    Warns:
        RuntimeWarning: if there is no estimate; if `overlap` is under 0.2, overall or in a segment
            of `by`; or if there are too few rows to fit every column. `jit` cannot warn.

    Example:
        >>> import cdd_jax, jax
        >>> x1, x2, e1, e2 = jax.random.normal(jax.random.key(0), (4, 500))
        >>> x2 = x2 + 1  # p(x) moves, which alone raises y by 2
        >>> key = jax.random.key(1)
        >>> effect = cdd_jax.conditional_effect(key, x1, 2 * x1 + e1, x2, 2 * x2 + e2 + 0.5)
        >>> print(effect.shift.low < 0.5 < effect.shift.high, f"{effect.from_inputs.value:.0f}")
        True 2
    """
    words, confidence = key_words(key), _checked_confidence(confidence)
    check_missing(missing)
    check_choice("progress", progress, (False, True))
    xs = {"x1": x1, "x2": x2}
    data = measured_pool(
        xs,
        {"y1": y1, "y2": y2},
        target,
        missing=missing,
        by=by,
        where=where,
        check_size=functools.partial(check_size, target),
    )
    rows, columns = data.pool.rows.shape
    with shown(progress, "conditional_effect", steps.OF_EFFECT):
        effect = run(
            unlabelled_effect,
            words,
            data.pool,
            data.given,
            data.segments and data.segments.numbers,
            pooled_groups(groups, xs, data.pool),
            confidence,
            work=fitting_work(rows, columns),
            target=target,
            named=data.segments.columns if data.segments else 0,
            scalar=target == "continuous" and numeric_array("y1", y1).ndim == 1,
        )
    check_computed(effect.overlap)
    effect = _labelled(effect, data)
    _warn_if_unreliable(effect, columns - data.pool.outputs, named=by is not None)
    return effect


def _labelled(effect: Effect, data: Measured) -> Effect:
    """Attaches the user's names, which the kernel does not see, so that they never recompile it."""
    segments = []
    for index, encoded in enumerate(effect.segments):
        segment = in_users_columns(encoded, data.encoding)
        if data.segments is None:
            segments.append(dataclasses.replace(segment, _variables=data.encoding.variables))
        elif isinstance(labels := data.segments.labels, tuple):
            segments.append(dataclasses.replace(segment, _label=labels[index]))
        else:
            segments.append(dataclasses.replace(segment, _traced_label=labels[index]))
    effect = dataclasses.replace(effect, segments=tuple(segments))
    classes: list[Any] = [part.labels for part in data.classes]
    if classes and all(isinstance(labels, tuple) for labels in classes):
        pairs = [(column, label) for column, labels in enumerate(classes) for label in labels]
        return dataclasses.replace(effect, _classes=tuple(pairs) if classes[1:] else classes[0])
    return dataclasses.replace(
        effect, _traced_classes=jnp.concatenate(classes) if classes else None
    )


def _checked_confidence(confidence: Scalar) -> Scalar:
    number = checked_number("confidence", confidence)
    if isinstance(number, float) and number > _MOST_CONFIDENCE:
        raise ValueError(
            f"confidence is {confidence!r}; it must lie between 0 and {_MOST_CONFIDENCE}, as 0.95 "
            "does."
        )
    return number


def _warn_if_unreliable(effect: Effect, inputs: int, named: bool) -> None:
    if isinstance(effect.overlap, jax.core.Tracer):
        return
    if effect.reason:
        warn_user(f"the effect has no estimate: {effect.reason}.", RuntimeWarning)
        return
    warn_if_poor_overlap(effect.overlap, "the intervals are wide, and rest on few rows")
    if not fits_every_column(rows := int(np.sum(np.asarray(effect.rows))), inputs):
        warn_user(
            f"{rows:,} rows are too few to fit {inputs} columns of x, so the estimates may be "
            "biased, and the intervals were widened to allow for that. Pass fewer columns.",
            RuntimeWarning,
        )
    estimated = [segment for segment in effect.segments if named and not segment.reason]
    poor = [segment.label for segment in estimated if float(segment.overlap) < POOR_OVERLAP]
    if poor and float(effect.overlap) >= POOR_OVERLAP:
        warn_user(
            f"the samples overlap poorly in the segments {poor}, so their intervals are wide, and "
            "rest on few rows.",
            RuntimeWarning,
        )
