"""A two-sample test of p(y|x) that holds its level when p(x) moves."""

import dataclasses
import functools
import warnings
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.sharding import Mesh

from cdd_jax._arrays.devices import local_mesh, map_over_devices
from cdd_jax._arrays.moments import standardized
from cdd_jax._arrays.pvalues import pvalue
from cdd_jax._conditional.adjustment import balancer, fit_basis, fit_propensities, label_variances
from cdd_jax._conditional.dictionary import dictionary, unit
from cdd_jax._conditional.outliers import clipped, compressed
from cdd_jax._conditional.probes import Changes, Probes
from cdd_jax._inputs.options import Target, check_count, check_key
from cdd_jax._inputs.tables import (
    AnyArray,
    Pool,
    Table,
    check_finite,
    conditional_pool,
    numeric_array,
)

MAX_INPUTS = 512
MAX_OUTPUTS = 32
MAX_ROWS = 1_000_000
MAX_VALUES = 20_000_000
POOR_OVERLAP = 0.2
# The redraws repeat neither fit. This leaves a margin for their errors.
# It is wider for classes, whose probabilities a linear fit follows less well.
_DISCOUNTS = {"continuous": 0.98, "categorical": 0.95}
_SHORTEST = 0.85
_LABELS_PER_BATCH = 2**25


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class ConditionalResult:
    """The outcome of `conditional_test`. It is a pytree, and later releases may add fields.

    Attributes:
        statistic: the strongest evidence of any kind.
        pvalue: the p-value for "p(y|x) is the same in both samples".
        null_distribution: (permutations,) the statistic with the rows' labels redrawn.
        evidence: the statistic for each kind of change; the largest drove the result.
        pvalues: a p-value for each kind of change, already adjusted for looking at them all.
        overlap: the share of the variance in "which sample is this row from?" that x leaves
            unexplained: near 1 for the same p(x), 0 for samples that x tells apart.
        propensities: (n1 + n2,) each row's chance of being in the second sample, given x.
        residuals: (n1 + n2, q) y less one fit to both samples, in units of its own s.d. Classes
            have a column each, in order of first appearance.
    """

    statistic: Array
    pvalue: Array
    null_distribution: Array
    evidence: Changes
    pvalues: Changes
    overlap: Array
    propensities: Array
    residuals: Array


def conditional_test(
    key: Array,
    x1: Table,
    y1: Table,
    x2: Table,
    y2: Table,
    *,
    target: Target = "continuous",
    propensities: Table | None = None,
    permutations: int = 500,
    batch_size: int | None = None,
) -> ConditionalResult:
    """Tests whether p(y|x) is the same in two samples, whether or not p(x) is.

    This test is ours, not the paper's. It fits both y and the sample label to x, and asks whether
    what is left of one predicts what is left of the other. It needs no tuning, and ignores the
    units, offset and sign of every column. Its level holds if the rows are independent and either
    fit is about right; no test can be valid for every shift.

    Args:
        key: a JAX random key.
        x1: (n1, p) or (n1,) inputs of the first sample.
        y1: (n1,) or (n1, q) outputs of the first sample.
        x2: (n2, p) or (n2,) inputs of the second sample.
        y2: (n2,) or (n2, q) outputs of the second sample.
        target: "categorical" for class labels, which may be text.
        propensities: (n1 + n2,) each row's chance of being in the second sample given its x, the
            first sample's rows first. If they are the true ones, the level is exact.
        permutations: how many times to redraw the labels. The smallest p-value is
            1 / (permutations + 1).
        batch_size: the most redraws to hold at once; None chooses. It does not change them.

    Raises:
        ValueError: for a bad shape, option or concrete value. A traced value that is not finite
            gives a NaN p-value instead.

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
    check_key(key)
    check_count("permutations", permutations)
    xs, ys = {"x1": x1, "x2": x2}, {"y1": y1, "y2": y2}
    check_size = functools.partial(_check_size, target)
    pool = conditional_pool(xs, ys, target, "column shifts and scales", check_size=check_size)
    rows = len(pool.rows)
    if batch_size is None:
        batch_size = min(_LABELS_PER_BATCH // rows, 1024)
    check_count("batch_size", batch_size)
    if propensities is not None:
        propensities = _checked_propensities(propensities, rows).astype(pool.rows.dtype)
    arguments = key, pool, propensities
    result = _test(*arguments, target, int(permutations), int(batch_size), local_mesh(arguments))
    if not isinstance(result.overlap, jax.core.Tracer) and float(result.overlap) < POOR_OVERLAP:
        warnings.warn(
            f"the samples overlap poorly ({result.overlap:.2f}): x almost tells them apart, so the "
            "test rests on few rows. Drop columns that mark the sample, such as a date.",
            RuntimeWarning,
            stacklevel=2,
        )
    return result


class Adjusted(NamedTuple):
    """What is left to test once x is allowed for. The arrays are those of `ConditionalResult`."""

    evidence: Changes
    redrawn: Callable[[Array, Array], Array]
    overlap: Array
    propensities: Array
    residuals: Array


def adjusted(x: Array, y: Array, second: Array, given: Array | None, target: Target) -> Adjusted:
    """Fits pooled rows, of which `second` marks one sample, with the propensities if `given`.

    The result's `redrawn(key, indices)` returns those entries of the null distribution.
    """
    rows, continuous = len(x), target == "continuous"
    x, y, second = compressed(x), standardized(clipped(y)).T, second.astype(x.dtype)
    # With known propensities nothing is fitted to the labels, which makes the test exact.
    group = unit(second) if given is None else jnp.zeros_like(second)
    # Of two classes, one says it all.
    distinct = slice(1 if not continuous and len(y) == 2 else None)

    candidates = dictionary(x, jnp.vstack([group, y[distinct]]))
    basis = fit_basis(candidates, group, y[distinct], spread=continuous)
    propensities = fit_propensities(basis, second) if given is None else given
    residuals = unit(basis.residuals(basis.residuals(y)))
    variances = label_variances(propensities)
    unexplained = unit(basis.residuals(group[None]))
    probes = Probes.of(candidates, residuals[distinct], unexplained, variances, spread=continuous)
    balanced = balancer(basis, propensities)
    free_share = 1 - basis.size.astype(x.dtype) / rows

    def redrawn(key: Array, indices: Array) -> Array:
        keys = jax.vmap(jax.random.fold_in, (None, 0))(key, indices)
        uniforms = jax.vmap(lambda key: jax.random.uniform(key, (rows,), jnp.float32))(keys)
        return strongest(probes.evidence(_unit_length(balanced(uniforms < propensities[None]))))

    contrast = balanced(second[None])
    if given is None:
        # Where x all but gives the label away, what is left is the fit's error: do not stretch it.
        least_square = _SHORTEST * free_share * variances.sum()
        observed = _DISCOUNTS[target] * _unit_length(contrast, least_square)
    else:
        observed = _unit_length(contrast)
    found = jax.tree.map(lambda values: values[0], probes.evidence(observed))
    columns = jnp.full(x.shape[1], -jnp.inf, x.dtype).at[candidates.parents]
    found = dataclasses.replace(found, columns=columns.max(found.columns[:, None]))
    overlap = jnp.minimum(jnp.mean(contrast**2) / free_share / second.var(), 1)
    return Adjusted(found, redrawn, overlap, propensities, residuals.T)


@functools.partial(jax.jit, static_argnames=("target", "permutations", "batch_size", "mesh"))
def _test(
    key: Array,
    pool: Pool,
    given: Array | None,
    target: Target,
    permutations: int,
    batch_size: int,
    mesh: Mesh | None,
) -> ConditionalResult:
    x, y = jnp.split(pool.rows, [pool.rows.shape[1] - pool.targets], axis=1)
    fit = adjusted(x, y, jnp.arange(len(x)) >= pool.sizes[0], given, target)
    null = map_over_devices(functools.partial(fit.redrawn, key), permutations, batch_size, mesh)
    result = ConditionalResult(
        statistic=strongest(fit.evidence),
        pvalue=pvalue(strongest(fit.evidence), null),
        null_distribution=null,
        evidence=fit.evidence,
        pvalues=jax.tree.map(
            jnp.vectorize(lambda e: pvalue(jnp.maximum(e, null.min()), null)), fit.evidence
        ),
        overlap=fit.overlap,
        propensities=fit.propensities,
        residuals=fit.residuals,
    )
    chances = (fit.propensities >= 0) & (fit.propensities <= 1)
    valid = jnp.isfinite(pool.rows).all() & chances.all()
    return jax.tree.map(lambda values: jnp.where(valid, values, jnp.nan), result)


def _unit_length(contrasts: Array, least_square: Array | float = 1e-6) -> Array:
    return contrasts / jnp.sqrt(jnp.maximum(jnp.sum(contrasts**2, 1, keepdims=True), least_square))


def strongest(evidence: Changes) -> Array:
    return jnp.max(
        jnp.stack([evidence.mean, evidence.spread, evidence.shape, evidence.dependence]), 0
    )


def _check_size(target: Target, rows: int, x_columns: int, y_columns: int) -> None:
    sizes = [
        ("rows", rows, MAX_ROWS),
        ("columns of x", x_columns, MAX_INPUTS),
        ("columns of y", y_columns if target == "continuous" else 1, MAX_OUTPUTS),
        ("values (rows times columns)", rows * (x_columns + y_columns), MAX_VALUES),
    ]
    for name, size, limit in sizes:
        if size > limit:
            raise ValueError(
                f"the samples have {size:,} {name}; the limit is {limit:,}, so pass a subset."
            )


def _checked_propensities(propensities: Table, rows: int) -> AnyArray:
    values = numeric_array("propensities", propensities)
    if values.shape != (rows,):
        raise ValueError(
            f"propensities has shape {values.shape}; it must be ({rows},), one for each row of "
            "the first sample and then of the second."
        )
    check_finite("propensities", values[:, None])
    if isinstance(values, np.ndarray) and (outside := (values <= 0) | (values >= 1)).any():
        raise ValueError(
            f"propensities has {values[outside.argmax()]} at row {outside.argmax()}; each must lie "
            "strictly between 0 and 1. Drop rows that could only be in one sample."
        )
    return values
