"""The paper's permutation tests (Algorithm 1)."""

import dataclasses
import functools

import jax
from jax import Array
from jax.sharding import Mesh

from cdd_jax._arrays.batches import values_at_once
from cdd_jax._arrays.control import as_index, map_over
from cdd_jax._arrays.devices import local_mesh, map_over_devices
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import nan_unless
from cdd_jax._arrays.printing import Summarised
from cdd_jax._arrays.pvalues import min_p, pvalues
from cdd_jax._arrays.random import fold_in, permutation, threefry_key
from cdd_jax._arrays.running import run
from cdd_jax._inputs.options import (
    Divergence,
    Matrix,
    Options,
    Scalar,
    Target,
    check_count,
    checked_options,
    key_words,
)
from cdd_jax._inputs.pool import Pool
from cdd_jax._inputs.reading import AnyArray, Table
from cdd_jax._inputs.tables import conditional_pool, marginal_pool
from cdd_jax._inputs.weights import PerSample
from cdd_jax._inputs.widths import Widths, checked_widths
from cdd_jax._paper.blind_spot import warn_of_constant_offset
from cdd_jax._paper.fast.bins import Bins, bin_matrices, bin_size
from cdd_jax._paper.fast.feature_maps import features_of
from cdd_jax._paper.fast.split_divergences import divergences_of
from cdd_jax._paper.fast.split_matrices import split_matrices
from cdd_jax._paper.fast.splits import split_masks
from cdd_jax._paper.fast.work import matrix_work, split_work
from cdd_jax._paper.scaling import explain_nan, scaled

# Rows are counted in float32.
MAX_ROWS = 2**24
# If the smaller sample fills this many bins, the power is close to that of permuting rows.
_ENOUGH_BINS = 16
# Every batch computes the features anew, so up to a million rows one holds the usual 500 splits.
_MASK_ENTRIES_PER_BATCH = 2**29
_MATRIX_ENTRIES_PER_BATCH = 2**24
# Not a power of two: batches near 512 or 1,024 splits take longer for each split on a CPU.
_BATCH_ON_CPU = 800


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, repr=False)
class PermutationResult(Summarised):
    """The outcome of a permutation test. It is a pytree, and later releases may add fields.

    With several kernel widths, every field but `pvalue` gains a first axis that runs over them.

    Attributes:
        statistic: the divergence between the samples as given.
        pvalue: the share of splits, the given one included, whose divergence is at least as
            large; with several widths, whose least p-value is at least as small. NaN if any
            divergence is not finite.
        null_distribution: (permutations,) the divergence in each random split.
        width: the kernel width that was used; None for covariances.
        width_pvalue: the p-value of that width alone, not adjusted for trying the others.
    """

    statistic: Array
    pvalue: Array
    null_distribution: Array
    width: Array | None
    width_pvalue: Array


def permutation_test(
    key: Array,
    x1: Table,
    y1: Table,
    x2: Table,
    y2: Table,
    *,
    divergence: Divergence = "von_neumann",
    matrix: Matrix = "correntropy",
    width: Widths = None,
    standardize: bool = True,
    ridge: Scalar | None = None,
    target: Target = "continuous",
    permutations: int = 500,
    batch_size: int | None = None,
    where: PerSample | None = None,
    bins: int | None = None,
) -> PermutationResult:
    """Tests whether p(y|x) is the same in two samples, by the paper's Algorithm 1.

        p = (1 + #{random splits whose divergence is at least the given one's}) / (1 + P)

    The divergence is Eq. 11, and each of the P splits deals the pooled rows into two groups of the
    original sizes. Whole rows are shuffled, so the level is exact only if p(x) is the same too:
    a change in p(x) alone can be rejected. A plain offset in y is mostly missed.

    Args:
        key: a JAX random key. The arguments from `x1` to `target` are those of
            `conditional_divergence`, but `width` takes more.
        width: one width, None for Silverman's, a sequence of widths (it may be traced), or
            "ladder" for 1, 4, 16 and 64 times Silverman's, which is usually far more powerful
            than None. Several widths share their splits and give one p-value, at the same level.
        permutations: the number of random splits. The smallest p-value is 1 / (permutations + 1).
        batch_size: the most splits to evaluate at once on a device; None chooses. It bounds memory
            and does not change the splits.
        where: a pair of (n1,) and (n2,) boolean masks of the rows to use. The other rows may hold
            any number, NaN included. The masks may be traced, so one compiled program serves
            every sample size.
        bins: None permutes rows. A number shuffles each sample once, cuts both into at most that
            many bins of one size, and permutes the bins. The statistic is the same and the level
            stays exact, but the time for each split no longer grows with the rows. Give 128 from
            about 10,000 rows on, or more if the smaller sample would fill under 16 bins.

    Raises:
        ValueError: for a bad shape, option or concrete value. A bad traced value gives a NaN
            p-value instead.

    Warns:
        RuntimeWarning: if y is constant within each sample and differs between them.

    Example:
        >>> import cdd_jax, jax
        >>> x1, x2, e1, e2 = jax.random.normal(jax.random.key(0), (4, 500))
        >>> result = cdd_jax.permutation_test(jax.random.key(1), x1, x1 + e1, x2, 3 * x2 + e2)
        >>> print(f"{result.pvalue:.3f}")
        0.002
    """
    unit, multiples = checked_widths(width)
    options = checked_options(divergence, matrix, unit, standardize, ridge)
    pool = conditional_pool(
        {"x1": x1, "x2": x2},
        {"y1": y1, "y2": y2},
        target,
        options.invariance,
        where=where,
        check_size=_check_size,
    )
    return _checked_test(key, pool, options, multiples, permutations, batch_size, bins)


def marginal_test(
    key: Array,
    x1: Table,
    x2: Table,
    *,
    divergence: Divergence = "von_neumann",
    matrix: Matrix = "correntropy",
    width: Widths = None,
    standardize: bool = True,
    ridge: Scalar | None = None,
    permutations: int = 500,
    batch_size: int | None = None,
    where: PerSample | None = None,
    bins: int | None = None,
) -> PermutationResult:
    """Tests whether p(x) is the same in two samples, by permuting `marginal_divergence` (A.2).

    The level is exact. A shift that is common to all columns is not seen. The arguments are those
    of `permutation_test`.
    """
    unit, multiples = checked_widths(width)
    options = checked_options(divergence, matrix, unit, standardize, ridge)
    pool = marginal_pool(
        {"x1": x1, "x2": x2}, options.invariance, where=where, check_size=_check_size
    )
    return _checked_test(key, pool, options, multiples, permutations, batch_size, bins)


def _check_size(rows: int, _inputs: int, _outputs: int) -> None:
    if rows > MAX_ROWS:
        raise ValueError(f"the samples have {rows} rows; the limit is {MAX_ROWS}, so subsample.")


def _check_bins(bins: int, pool: Pool) -> None:
    check_count("bins", bins)
    rows, smaller = sum(pool.sizes), min(pool.sizes)
    if pool.traced_counts is None and (size := bin_size(rows, bins)) > smaller:
        raise ValueError(
            f"bins is {bins}, so a bin has {size} rows, but the smaller sample has only {smaller}; "
            f"pass {bin_size(rows, max(smaller // _ENOUGH_BINS, 1))} bins, or None to permute rows."
        )


def _default_batch_size(rows: int, columns: int, bins: int | None) -> int:
    masks = _MASK_ENTRIES_PER_BATCH // (bins or rows)
    matrices = values_at_once(_MATRIX_ENTRIES_PER_BATCH) // (columns * max(columns, 32))
    fitting = max(min(masks, matrices), 1)
    # With bins, each further batch would cost as much as the whole test.
    return fitting if bins else min(fitting, values_at_once(_BATCH_ON_CPU))


def _checked_test(
    key: Array,
    pool: Pool,
    options: Options,
    multiples: AnyArray | None,
    permutations: int,
    batch_size: int | None,
    bins: int | None,
) -> PermutationResult:
    check_count("permutations", permutations)
    rows, columns = pool.rows.shape
    if bins is not None:
        _check_bins(bins, pool)
        bins = min(int(bins), rows)
    if batch_size is None:
        batch_size = _default_batch_size(rows, columns, bins)
    check_count("batch_size", batch_size)
    arrays = key_words(key), pool, options, multiples
    warn_of_constant_offset(pool)
    # Permuting rows computes the features twice: for their sums, and for their products. NumPy
    # sums bins in threads, about as fast as compiled code does.
    work = 0 if bins else 2 * matrix_work(rows, columns)
    work += int(permutations) * split_work(bins or rows, columns)
    result = run(
        _test,
        *arrays,
        work=work * (1 if multiples is None else len(multiples)),
        permutations=int(permutations),
        batch_size=int(batch_size),
        bins=bins,
        mesh=local_mesh(arrays),
    )
    explain_nan(result.pvalue, pool, options, multiples)
    return result


def _test(
    words: Array,
    pool: Pool,
    options: Options,
    multiples: Array | None,
    permutations: int,
    batch_size: int,
    bins: int | None,
    mesh: Mesh | None,
) -> PermutationResult:
    key, (first, second) = threefry_key(words), pool.counts
    count = first + second
    # The smaller sample goes first, so that the order of unequal samples changes nothing.
    smaller, start = as_index(xp.minimum(first, second)), xp.where(first > second, first, 0)
    # Shuffling once makes the given split's rounding errors like those of any other.
    order = permutation(fold_in(key, 0), len(pool.rows), count)
    shuffled = xp.take(pool.rows, (start + order) % count, axis=0)
    rows, width, _, valid = scaled(shuffled, pool.weights, pool.columns, options, multiples)
    binned = None if bins is None else Bins.of(key, order, smaller, count, bins)
    if binned is not None:
        valid = valid & (binned.marked > 0)

    def evaluate(splits: Array) -> Array:
        if binned is None:
            masks = split_masks(key, splits, order, smaller, count)
            matrices = functools.partial(split_matrices, masks=masks, marked=smaller, count=count)
        else:
            matrices = functools.partial(bin_matrices, bins=binned, masks=binned.masks(key, splits))

        def at_width(width: Array | None) -> Array:
            return divergences_of(matrices(features_of(rows, width)), pool.outputs, options)

        # As a batch, every width would pay for the frequencies that the narrowest needs.
        return at_width(width) if width is None or width.ndim == 0 else map_over(at_width, width).T

    values = map_over_devices(evaluate, permutations + 1, batch_size, mesh).T
    values = nan_unless(valid[..., None], values)
    if values.ndim == 1:
        combined = separate = pvalues(values[:1], values[1:])[0]
    else:
        combined, separate = min_p(values)
    return PermutationResult(values[..., 0], combined, values[..., 1:], width, separate)
