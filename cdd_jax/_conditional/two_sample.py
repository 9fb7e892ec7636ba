"""A two-sample test of p(y|x) that holds its level when p(x) moves."""

import functools
from collections.abc import Sequence

import numpy as np
from jax import Array

from cdd_jax._arrays.devices import local_mesh
from cdd_jax._arrays.progress import shown
from cdd_jax._arrays.running import run
from cdd_jax._conditional import steps
from cdd_jax._conditional.kernel import two_sample_result
from cdd_jax._conditional.limits import (
    check_size,
    fitting_work,
    redraws_per_batch,
    warn_if_poor_overlap,
)
from cdd_jax._conditional.naming import named_result
from cdd_jax._conditional.results import ConditionalResult
from cdd_jax._inputs.options import (
    Missing,
    Target,
    check_choice,
    check_count,
    check_missing,
    key_words,
)
from cdd_jax._inputs.pool import Pool
from cdd_jax._inputs.precision import check_computed
from cdd_jax._inputs.reading import AnyArray, Table, numeric_array
from cdd_jax._inputs.row_labels import pooled_groups
from cdd_jax._inputs.tables import encoded_pool
from cdd_jax._inputs.weights import PerSample


def conditional_test(
    key: Array,
    x1: Table,
    y1: Table,
    x2: Table,
    y2: Table,
    *,
    target: Target = "continuous",
    groups: Sequence[Table] | None = None,
    propensities: Table | None = None,
    permutations: int = 500,
    batch_size: int | None = None,
    where: PerSample | None = None,
    missing: Missing = "refuse",
    progress: bool = False,
) -> ConditionalResult:
    """Tests whether p(y|x) is the same in two samples, whether or not p(x) is.

    This test is ours, not the paper's. It fits both y and the sample label to x, and asks whether
    what is left of one predicts what is left of the other. It needs no tuning, and ignores the
    units, offset and sign of every column. Its level holds if the rows, or their `groups`, are
    independent and either fit is about right; no test can be valid for every shift.

    Args:
        key: a JAX random key.
        x1: (n1, p) or (n1,) inputs of the first sample. A data frame or series may hold text,
            categories and booleans. Each level gets an indicator, unless all are numbers.
        y1: (n1,) or (n1, q) outputs of the first sample.
        x2: (n2, p) or (n2,) inputs of the second sample.
        y2: (n2,) or (n2, q) outputs of the second sample.
        target: "categorical" for class labels, which may be text.
        groups: a pair of (n1,) and (n2,) labels, such as each row's patient or day. Rows with one
            label may depend on each other, also across the samples. It takes 10 groups, and 5 in
            each sample.
        propensities: (n1 + n2,) each row's chance of being in the second sample given its x, the
            first sample's rows first. With the true ones and no groups, the level is exact.
        permutations: how many times to redraw the labels. The smallest p-value is
            1 / (permutations + 1).
        batch_size: the most redraws to hold at once; None chooses. It does not change them.
        where: a pair of (n1,) and (n2,) boolean masks of the rows to use. The other rows may hold
            any number, NaN included. The masks may be traced, so one compiled program serves
            every sample size.
        missing: "keep" makes a gap (NaN, None or null) in x a value of its own: a level of a
            category, or for a number the median with an indicator. Gaps in y are always refused.
        progress: whether a direct call that takes over a second shows a bar on standard error.

    Raises:
        ValueError: for a bad shape, option or concrete value. A bad traced value gives a NaN
            p-value instead.

    Warns:
        RuntimeWarning: if `overlap` is under 0.2. Under `jit`, check it yourself.

    Example:
        >>> import cdd_jax, jax
        >>> x1, x2, e1, e2 = jax.random.normal(jax.random.key(0), (4, 500))
        >>> x2 = 1.5 * x2 + 0.5  # p(x) moves
        >>> key = jax.random.key(1)
        >>> print(cdd_jax.conditional_test(key, x1, x1**2 + e1, x2, x2**2 + e2).pvalue > 0.05)
        True
        >>> result = cdd_jax.conditional_test(key, x1, x1**2 + e1, x2, x2**2 + 2 * e2)
        >>> print(f"{result.pvalue:.3f}", result.evidence.spread == result.statistic)
        0.002 True
    """
    words = key_words(key)
    check_count("permutations", permutations)
    check_missing(missing)
    check_choice("progress", progress, (False, True))
    xs = {"x1": x1, "x2": x2}
    pool, encoding = encoded_pool(
        xs,
        {"y1": y1, "y2": y2},
        target,
        missing=missing,
        where=where,
        check_size=functools.partial(check_size, target),
    )
    if batch_size is None:
        batch_size = redraws_per_batch(len(pool.rows))
    check_count("batch_size", batch_size)
    if propensities is not None:
        propensities = _checked_propensities(propensities, pool)
    arrays = words, pool, propensities, pooled_groups(groups, xs, pool)
    with shown(progress, "conditional_test", steps.OF_TEST):
        result = run(
            two_sample_result,
            *arrays,
            work=fitting_work(len(pool.rows), pool.rows.shape[1], int(permutations) * pool.outputs),
            target=target,
            permutations=int(permutations),
            batch_size=int(batch_size),
            mesh=local_mesh(arrays),
        )
    check_computed(result.pvalue)
    warn_if_poor_overlap(result.overlap, "the test rests on few rows")
    return named_result(result, encoding.variables)


def _checked_propensities(propensities: Table, pool: Pool) -> AnyArray:
    """Returns those of the pooled rows."""
    values, rows = numeric_array("propensities", propensities), pool.given_rows
    if values.shape != (rows,):
        raise ValueError(
            f"propensities has shape {values.shape}; it must be ({rows},), one for each row of "
            "the first sample and then of the second."
        )
    pooled = pool.as_pooled(values)
    if isinstance(pooled, np.ndarray) and (outside := ~((pooled > 0) & (pooled < 1))).any():
        row = pool.as_pooled(np.arange(rows))[outside.argmax()]
        raise ValueError(
            f"propensities has {values[row]} at row {row}; each must lie strictly between 0 and 1. "
            "Drop rows that could only be in one sample."
        )
    return pooled.astype(pool.rows.dtype)
