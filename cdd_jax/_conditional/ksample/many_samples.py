"""A test of whether many samples share p(y|x), and of which do not."""

import functools
from collections.abc import Sequence
from typing import Any

from jax import Array

from cdd_jax._arrays.progress import shown
from cdd_jax._arrays.running import run
from cdd_jax._conditional import steps
from cdd_jax._conditional.ksample.kernel import ksample_result
from cdd_jax._conditional.ksample.results import KSampleResult
from cdd_jax._conditional.limits import (
    MAX_SAMPLES,
    check_size,
    fitting_work,
    redraws_per_batch,
    warn_if_poor_overlap,
)
from cdd_jax._inputs.options import (
    Missing,
    Target,
    check_choice,
    check_count,
    check_missing,
    key_words,
)
from cdd_jax._inputs.precision import check_computed
from cdd_jax._inputs.reading import Table
from cdd_jax._inputs.row_labels import pooled_groups
from cdd_jax._inputs.tables import encoded_pool
from cdd_jax._inputs.weights import PerSample


def conditional_ksample_test(
    key: Array,
    samples: Sequence[Sequence[Table]],
    *,
    target: Target = "continuous",
    groups: Sequence[Table] | None = None,
    permutations: int = 500,
    where: PerSample | None = None,
    missing: Missing = "refuse",
    progress: bool = False,
) -> KSampleResult:
    """Tests whether p(y|x) is the same in all of k samples, and says which differ.

    It tests each sample against the rest as `conditional_test` would, and makes the same
    assumptions. The samples may have different sizes and different p(x).

    Args:
        key: a JAX random key.
        samples: from 2 to 100 pairs (x, y), each like one sample of `conditional_test`.
        target: "categorical" for class labels, which may be text.
        groups: one array of labels for each sample, as in `conditional_test`.
        permutations: how many times to redraw the labels. The smallest p-value is
            1 / (permutations + 1), however many samples there are, unless groups are few.
        where: one boolean mask for each sample, as in `conditional_test`.
        missing: "keep" makes a gap in x a value of its own, as in `conditional_test`.
        progress: whether a direct call that takes over a second shows a bar on standard error.

    Raises:
        ValueError: for a bad shape, option or concrete value. A bad traced value gives NaN
            p-values instead.

    Warns:
        RuntimeWarning: if any sample's `overlap` is under 0.2. Under `jit`, check it yourself.

    Example:
        >>> import cdd_jax, jax
        >>> x, noise = jax.random.normal(jax.random.key(0), (2, 4, 200))
        >>> x = x + jax.numpy.arange(4)[:, None] / 4  # p(x) differs in all four
        >>> y = (x**2 + noise).at[2].add(1)  # p(y|x) differs in one
        >>> result = cdd_jax.conditional_ksample_test(jax.random.key(1), list(zip(x, y)))
        >>> print(f"{result.pvalue:.3f}", result.sample_pvalues < 0.05)
        0.002 [False False  True False]
    """
    words = key_words(key)
    check_count("permutations", permutations)
    check_missing(missing)
    check_choice("progress", progress, (False, True))
    xs, ys = _named(samples)
    size_check = functools.partial(check_size, target, samples=len(xs))
    pool, _ = encoded_pool(xs, ys, target, missing=missing, where=where, check_size=size_check)
    rows, columns = pool.rows.shape
    with shown(progress, "conditional_ksample_test", steps.OF_TEST):
        result = run(
            ksample_result,
            words,
            pool,
            pooled_groups(groups, xs, pool),
            work=fitting_work(rows, columns, int(permutations) * pool.outputs * len(xs)),
            target=target,
            permutations=int(permutations),
            batch_size=redraws_per_batch(rows),
        )
    check_computed(result.pvalue)
    warn_if_poor_overlap(result.overlap, "the test rests on few rows")
    return result


def _named(samples: Any) -> tuple[dict[str, Table], dict[str, Table]]:
    """Returns each sample's x and y, under the names that errors give them."""
    if not isinstance(samples, tuple | list):
        raise ValueError(
            f"samples is a {type(samples).__name__}; pass a list of pairs, such as "
            "[(x1, y1), (x2, y2), (x3, y3)]."
        )
    if not 2 <= len(samples) <= MAX_SAMPLES:
        raise ValueError(
            f"samples has length {len(samples)}; pass from 2 to {MAX_SAMPLES} pairs (x, y), and "
            "merge samples if there are more."
        )
    for index, sample in enumerate(samples):
        if not isinstance(sample, tuple | list) or len(sample) != 2:
            raise ValueError(
                f"samples[{index}] is not a pair; pass each sample's inputs and outputs as (x, y)."
            )
    xs, ys = (
        {f"samples[{i}][{side}]": pair[side] for i, pair in enumerate(samples)} for side in (0, 1)
    )
    return xs, ys
