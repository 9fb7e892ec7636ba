"""The adjusted divergence between two samples, and between every two of many tasks."""

import functools
import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
from jax import Array

from cdd_jax._arrays.batches import map_batches
from cdd_jax._arrays.control import updated
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import nan_unless
from cdd_jax._arrays.running import run
from cdd_jax._conditional.divergence.cautions import warn_of_sizes
from cdd_jax._conditional.divergence.functions import Functions, shared_functions
from cdd_jax._conditional.divergence.pairs import Pairs, compared
from cdd_jax._conditional.divergence.tasks import Block, Tasks
from cdd_jax._conditional.limits import check_size, warn_if_poor_overlap
from cdd_jax._conditional.rows import WeightedRows
from cdd_jax._inputs.options import Target, check_choice
from cdd_jax._inputs.pool import Pool
from cdd_jax._inputs.precision import check_computed
from cdd_jax._inputs.reading import Table
from cdd_jax._inputs.tables import encoded_pool
from cdd_jax._inputs.weights import PerSample

# Our choice: two million pairs, which take about an hour at 500 rows a task.
MAX_TASKS = 2000
# A sample needs two rows to have any noise, and weights count rows.
_LEAST_TOTAL_WEIGHT = 2
_VALUES_PER_BATCH = 2**22


def adjusted_divergence(
    x1: Table,
    y1: Table,
    x2: Table,
    y2: Table,
    *,
    target: Target = "continuous",
    weights: PerSample | None = None,
    return_overlap: bool = False,
) -> Any:
    """Returns how much p(y|x) differs between two samples, whether or not p(x) does.

    This measure is ours, not the paper's. For some features f of y, it estimates

        D = sum over f of  E[w(x) (E1[f | x] - E2[f | x])^2] / E[w(x)],    w = e (1 - e),

    where e(x) is the chance that a row at x is from the second sample. So only the inputs that
    both samples share count. For numbers, the features are y and the size of its residual, in units
    of the noise's s.d.: an offset of d s.d. gives d^2, and noise that is k times as large gives
    about 2 log(k)^2 for k near 1. Both level off for very large changes. For two classes, D is
    the mean squared difference in their probability.

    Each difference is fitted by a constant and by shrunken slopes and curves, so a change that
    varies with x counts in part. What sampling noise would add is subtracted. So D is zero on
    average, and often negative, if p(y|x) is the same, the rows are independent, and either y or
    the sample label is fitted about right. It ignores each column's units, offset and sign.

    Do not minimise it: an optimiser can lower it by pulling the samples apart, without making their
    p(y|x) alike. `alignment_loss` is the loss to train with.

    Args:
        x1: (n1, p) or (n1,) inputs of the first sample. A data frame or series may hold text,
            categories and booleans. Each level gets an indicator, unless all are numbers.
        y1: (n1,) or (n1, q) outputs of the first sample.
        x2: (n2, p) or (n2,) inputs of the second sample.
        y2: (n2,) or (n2, q) outputs of the second sample.
        target: "categorical" for class labels, which may be text.
        weights: a pair of (n1,) and (n2,) arrays that say how many times each row counts. A weight
            of 2 is a repeated row. A row of weight 0 is padding, and may hold any number, NaN
            included. Each sample's weights must add up to at least 2.
        return_overlap: whether to return the samples' overlap too. It is the share of the sample
            label's variance that x leaves unexplained. Under 0.2, D says little.

    Returns:
        A scalar, or with `return_overlap` that and the overlap; NaN if a traced value is bad.

    Raises:
        ValueError: for a bad shape, option or concrete value.

    Warns:
        RuntimeWarning: if the overlap is under 0.2 and is not returned; under `jit`, ask for it
            and check it yourself. Also if the rows are so few that D is biased upwards.

    Example:
        >>> import cdd_jax, jax
        >>> x1, x2, e1, e2 = jax.random.normal(jax.random.key(0), (4, 2000))
        >>> x2 = 1.5 * x2 + 0.5  # p(x) moves
        >>> print(abs(cdd_jax.adjusted_divergence(x1, x1**2 + e1, x2, x2**2 + e2)) < 0.02)
        True
        >>> print(f"{cdd_jax.adjusted_divergence(x1, x1**2 + e1, x2, x2**2 + e2 + 1):.0f}")
        1
    """
    check_choice("return_overlap", return_overlap, (True, False))
    pool = adjusted_pool({"x1": x1, "x2": x2}, {"y1": y1, "y2": y2}, target, weights)
    groups = {size: np.flatnonzero(np.equal(pool.sizes, size)) for size in pool.sizes}
    value, overlap = _run(_between_two, pool, groups, target)
    if return_overlap:
        return value, overlap
    warn_if_poor_overlap(overlap, "the divergence says little, even if it is small")
    return value


def adjusted_pool(
    xs: Mapping[str, Table], ys: Mapping[str, Table], target: Target, weights: PerSample | None
) -> Pool:
    """Checks and pools samples, given by argument name."""
    if len(xs) > MAX_TASKS:
        raise ValueError(
            f"tasks has {len(xs):,} entries; the limit with adjusted=True is {MAX_TASKS:,}, so "
            "pass a subset."
        )
    limits = functools.partial(check_size, target, held=True)
    pool, _ = encoded_pool(xs, ys, target, missing=None, weights=weights, check_size=limits)
    if isinstance(pool.weights, np.ndarray):
        totals = np.add.reduceat(pool.weights, np.cumsum(pool.sizes) - pool.sizes)
        if totals.min() < _LEAST_TOTAL_WEIGHT:
            raise ValueError(
                f"weights[{totals.argmin()}] adds up to {totals.min():.3g}, but weights count rows "
                f"and a sample needs {_LEAST_TOTAL_WEIGHT}; rescale them to add up to its rows."
            )
    warn_of_sizes(pool, target)
    return pool


def between_tasks(pool: Pool, groups: dict[int, np.ndarray], target: Target) -> tuple[Array, Array]:
    """Returns the (T, T) divergences and overlaps, given the tasks to pad to each length."""
    return _run(_between_all, pool, groups, target)


def _run(
    kernel: Any, pool: Pool, groups: dict[int, np.ndarray], target: Target
) -> tuple[Array, Array]:
    # The time goes on matrix products, of which NumPy skips the unused part. So no amount of work
    # makes compiling pay.
    values, overlaps = run(kernel, pool, groups, work=0, target=target)
    check_computed(values)
    return values, overlaps


def _between_two(pool: Pool, groups: dict[int, Array], target: Target) -> tuple[Array, Array]:
    values, overlaps = _between_all(pool, groups, target)
    return values[0, 1], overlaps[0, 1]


def _between_all(pool: Pool, groups: dict[int, Array], target: Target) -> tuple[Array, Array]:
    weights = xp.ones_like(pool.rows[:, 0]) if pool.weights is None else pool.weights
    tasks, count = Tasks.of(pool, weights, groups), len(pool.sizes)
    identity = xp.eye(count, dtype=weights.dtype)
    results = xp.stack([xp.zeros_like(identity), identity], axis=-1)
    if count > 1:
        rows, continuous = WeightedRows.of(weights), target == "continuous"
        functions = shared_functions(pool.rows, pool.outputs, rows, tasks, continuous)
        inputs = pool.rows.shape[1] - pool.outputs
        gathered = [(block.tasks, _gathered(functions, block)) for block in tasks.blocks]
        for (left, first), (right, second) in itertools.combinations_with_replacement(gathered, 2):
            wanted = np.ones((len(left), len(right)), bool)
            # Within one block, each pair is needed only once.
            i, j = np.nonzero(np.triu(wanted, 1) if first is second else wanted)
            if len(i):
                found = _of_pairs(first, second, i, j, functions.ridges, inputs, continuous)
                results = updated(results, (left[i], right[j]), found)
                results = updated(results, (right[j], left[i]), found)
    valid = xp.isfinite(pool.rows).all() & (tasks.totals >= _LEAST_TOTAL_WEIGHT).all()
    return nan_unless(valid, (results[..., 0], results[..., 1]))


def _gathered(functions: Functions, block: Block) -> Pairs:
    """Returns a block's tasks as the halves of pairs."""
    basis, probes, y = (
        xp.moveaxis(part[:, block.positions], 1, 0).copy()
        for part in (functions.basis, functions.probes, functions.y)
    )
    roots = WeightedRows.of(block.weights.ravel()).roots.reshape(len(y), 1, -1)
    return Pairs(basis * roots, probes, y * roots, roots)


def _of_pairs(
    first: Pairs,
    second: Pairs,
    i: np.ndarray,
    j: np.ndarray,
    ridges: np.ndarray,
    inputs: int,
    continuous: bool,
) -> Array:
    """Returns the (b, 2) divergence and overlap of each `first[i]` with its `second[j]`."""
    in_second = np.repeat([False, True], [first.y.shape[2], second.y.shape[2]])

    def of_batch(batch: Array) -> Array:
        left, right = xp.asarray(i)[batch], xp.asarray(j)[batch]
        halves = zip(first, second, strict=True)
        pairs = Pairs(*(xp.concatenate([a[left], b[right]], axis=2) for a, b in halves))
        return xp.stack(compared(pairs, in_second, ridges, inputs, continuous), axis=1)

    features = first.y.shape[1] ** 2 if continuous else first.y.shape[1]
    values_each = len(in_second) * (first.basis.shape[1] + len(ridges) + features)
    return map_batches(of_batch, len(i), max(_VALUES_PER_BATCH // values_each, 1))
