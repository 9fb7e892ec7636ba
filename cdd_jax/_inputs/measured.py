"""Pools samples for a result that speaks in the user's own units and labels."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cdd_jax._inputs.encoding import Encoding
from cdd_jax._inputs.labels import Classes, one_hot, sorted_classes
from cdd_jax._inputs.options import Missing, Target
from cdd_jax._inputs.pool import Pool
from cdd_jax._inputs.precision import are_exact, joined_as_given
from cdd_jax._inputs.reading import AnyArray, Table
from cdd_jax._inputs.row_labels import row_labels
from cdd_jax._inputs.tables import SizeCheck, checked_rows, encoded_pairs, pooled
from cdd_jax._inputs.values import check_labels
from cdd_jax._inputs.weights import PerSample


class Measured(NamedTuple):
    """A pool, and what is needed to translate results back.

    Attributes:
        pool: its columns may have been shifted, but keep their scale.
        given: (n, d) the same rows, not shifted.
        encoding: how the pool's columns of x come from the user's.
        classes: the sorted classes of each column of a categorical y.
        segments: the sorted classes of `by`, with a number for each pooled row.
    """

    pool: Pool
    given: AnyArray
    encoding: Encoding
    classes: list[Classes]
    segments: Classes | None


def measured_pool(
    xs: Mapping[str, Table],
    ys: Mapping[str, Table],
    target: Target,
    *,
    missing: Missing,
    by: Sequence[Table] | None,
    where: PerSample | None,
    check_size: SizeCheck,
) -> Measured:
    """Like `encoded_pool`. `by` holds one more label for each row of each sample."""
    pairs, encoding = encoded_pairs(xs, ys, target, missing, where, None, check_size)
    x_block, y_block, sizes, mask = pairs
    inputs = x_block[0].shape[1]
    traced_mask = mask.samples if mask and mask.traced else None
    classes, segments = [], None
    if target == "categorical":
        classes = sorted_classes(dict(zip(ys, y_block, strict=True)), traced_mask)
        check_size(sum(sizes), inputs, sum(part.columns for part in classes))
        y_block = [one_hot(classes)]
    blocks = [x_block, y_block]
    pool = pooled(blocks, inputs + y_block[0].shape[1], sizes, mask, "column shifts")
    # The rows that a concrete mask leaves out are gone already.
    in_order = pool.as_pooled if traced_mask else lambda values: values
    if by is not None:
        given, tables = row_labels("by", by, xs)
        labels = dict(zip(given, checked_rows(given, tables, mask, check_labels), strict=True))
        (segments,) = sorted_classes(labels, traced_mask)
        segments = segments._replace(numbers=in_order(segments.numbers))
    is_as_given = are_exact(blocks) and not traced_mask
    given_rows = pool.rows if is_as_given else in_order(joined_as_given(blocks))
    return Measured(pool, given_rows, encoding, classes, segments)
