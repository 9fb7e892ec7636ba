"""The paper's permutation tests."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.sharding import Mesh

from cdd_jax._arrays.cholesky import factorized
from cdd_jax._arrays.devices import local_mesh, map_over_devices
from cdd_jax._arrays.numerics import epsilon, map_batches
from cdd_jax._arrays.pvalues import combined_pvalue, pvalue
from cdd_jax._inputs.options import (
    Divergence,
    Matrix,
    Options,
    Scalar,
    Target,
    check_count,
    check_key,
    checked_options,
)
from cdd_jax._inputs.tables import AnyArray, Pool, Table, conditional_pool, marginal_pool
from cdd_jax._inputs.widths import Widths, checked_widths
from cdd_jax._paper.bregman import pair_divergence
from cdd_jax._paper.divergences import rows_and_width
from cdd_jax._paper.fast.feature_maps import Features, features_of
from cdd_jax._paper.fast.lanczos import symmetric_von_neumann
from cdd_jax._paper.fast.splits import MAX_ROWS, split_masks, split_matrices, unpacked

# Every batch computes the features anew, so up to a million rows one holds the usual 500 splits.
_MASK_ENTRIES_PER_BATCH = 2**29
_MATRIX_ENTRIES_PER_BATCH = 2**22
_MATRIX_ENTRIES_IN_CACHE = 2**18
_PAIRS_PER_VECTOR = 16
# Not a power of two: batches near 512 or 1,024 splits take longer for each split on a CPU.
_MAX_BATCH = 800


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class PermutationResult:
    """The outcome of a permutation test. It is a pytree, and later releases may add fields.

    With several widths, every field but `pvalue` gains a first axis that runs over them.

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
) -> PermutationResult:
    """Tests whether p(y|x) is the same in two samples, by the paper's Algorithm 1.

    Whole rows are shuffled, so the level is exact only if p(x) is the same too: a change in p(x)
    alone can be rejected. A plain offset in y is mostly missed.

    Args:
        key: a JAX random key. The arguments from `x1` to `target` are those of
            `conditional_divergence`, but `width` takes more.
        width: one width, None for Silverman's, a sequence of widths (it may be traced), or
            "ladder" for 1, 4, 16 and 64 times Silverman's, which is usually far more powerful
            than None. Several widths share their splits and give one p-value, at the same level.
        permutations: the number of random splits. The smallest p-value is 1 / (permutations + 1).
        batch_size: the most splits to evaluate at once on a device; None chooses. It bounds memory
            and does not change the splits.

    Raises:
        ValueError: for a bad shape, option or concrete value. A traced value that is not finite
            gives a NaN p-value instead.

    Example:
        >>> import cdd_jax, jax
        >>> x1, x2, e1, e2 = jax.random.normal(jax.random.key(0), (4, 500))
        >>> result = cdd_jax.permutation_test(jax.random.key(1), x1, x1 + e1, x2, 3 * x2 + e2)
        >>> print(f"{result.pvalue:.3f}")
        0.002
    """
    unit, multiples = checked_widths(width)
    options = checked_options(divergence, matrix, unit, standardize, ridge)
    pool = conditional_pool({"x1": x1, "x2": x2}, {"y1": y1, "y2": y2}, target, options.invariance)
    return _checked_test(key, pool, options, multiples, permutations, batch_size)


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
) -> PermutationResult:
    """Tests whether p(x) is the same in two samples, by permuting `marginal_divergence` (A.2).

    The level is exact. A shift that is common to all columns is not seen. The arguments are those
    of `permutation_test`.
    """
    unit, multiples = checked_widths(width)
    options = checked_options(divergence, matrix, unit, standardize, ridge)
    pool = marginal_pool({"x1": x1, "x2": x2}, options.invariance)
    return _checked_test(key, pool, options, multiples, permutations, batch_size)


def split_divergences(
    features: Features, masks: Array, size: int, targets: int, options: Options
) -> Array:
    """Returns Eq. 11 for each of (n, b) masks that mark `size` rows, at most half of all."""
    packed, noises = split_matrices(features, masks, size)

    def divergences(batch: Array) -> Array:
        pairs, noise = unpacked(packed[..., batch]), noises[..., batch]
        # Without this, rounding error divided by a ridge would tell a sample from its copy.
        scales = jnp.sqrt(jnp.maximum(noise[:, 0], noise[:, 1]))
        rounding = 4 * epsilon(pairs) * scales[:, None] * scales[None]
        excess = jnp.maximum(jnp.abs(pairs[:, :, 0] - pairs[:, :, 1]) - rounding, 0)
        pairs, factors = factorized(pairs, options.ridge, noise.T)
        if options.divergence == "von_neumann":
            values = symmetric_von_neumann(pairs, factors, targets)
        else:
            values = jax.vmap(lambda pair: pair_divergence(pair, targets, "logdet", True))(pairs.T)
        return jnp.where(excess.sum(axis=(0, 1)) == 0, 0, values)

    columns = len(noises)
    fitting = max(_MATRIX_ENTRIES_IN_CACHE // (columns * max(columns, 32)), _PAIRS_PER_VECTOR)
    return map_batches(divergences, masks.shape[1], fitting)


def _checked_test(
    key: Array,
    pool: Pool,
    options: Options,
    multiples: AnyArray | None,
    permutations: int,
    batch_size: int | None,
) -> PermutationResult:
    check_key(key)
    check_count("permutations", permutations)
    rows, columns = pool.rows.shape
    if rows > MAX_ROWS:
        raise ValueError(f"the samples have {rows} rows; the limit is {MAX_ROWS}, so subsample.")
    if batch_size is None:
        fitting = min(_MASK_ENTRIES_PER_BATCH // rows, _MATRIX_ENTRIES_PER_BATCH // columns**2)
        batch_size = min(max(fitting, 1), _MAX_BATCH)
    check_count("batch_size", batch_size)
    arguments = key, pool, options, multiples
    return _test(*arguments, int(permutations), int(batch_size), local_mesh(arguments))


@functools.partial(jax.jit, static_argnames=("permutations", "batch_size", "mesh"))
def _test(
    key: Array,
    pool: Pool,
    options: Options,
    multiples: Array | None,
    permutations: int,
    batch_size: int,
    mesh: Mesh | None,
) -> PermutationResult:
    # The smaller sample goes first, so that the order of unequal samples changes nothing.
    size = min(pool.sizes)
    rows = jnp.roll(pool.rows, size if pool.sizes[0] > size else 0, axis=0)
    order = jax.random.permutation(jax.random.fold_in(key, 0), len(rows))
    rows, width = rows_and_width(rows[order], pool.columns, options)
    if width is not None and multiples is not None:
        width *= multiples.astype(rows.dtype)
    several = width is not None and width.ndim == 1

    def each_width(function: Callable[[Any], Any], argument: Any) -> Any:
        # Under `vmap`, every width would pay for the frequencies that the narrowest needs.
        return lax.map(function, argument) if several else function(argument)

    features = each_width(functools.partial(features_of, rows), width)

    def evaluate(splits: Array) -> Array:
        masks = split_masks(key, splits, order, size)
        return each_width(
            lambda one: split_divergences(one, masks, size, pool.targets, options), features
        ).T

    values = map_over_devices(evaluate, permutations + 1, batch_size, mesh).T
    statistic, null = values[..., 0], values[..., 1:]
    combined, separate = combined_pvalue(values) if several else (pvalue(statistic, null),) * 2
    return PermutationResult(statistic, combined, null, width, separate)
