"""The steps from pooled rows to the result of `conditional_test`."""

from jax import Array
from jax.sharding import Mesh

from cdd_jax._arrays import progress
from cdd_jax._arrays.batches import within_cache
from cdd_jax._arrays.devices import map_over_devices
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import nan_unless
from cdd_jax._arrays.pvalues import pvalues
from cdd_jax._arrays.random import threefry_key
from cdd_jax._conditional import steps
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.redraws import OBSERVED
from cdd_jax._conditional.results import Changes, ConditionalResult
from cdd_jax._conditional.rows import Rows
from cdd_jax._conditional.statistic import adjusted
from cdd_jax._inputs.options import Target
from cdd_jax._inputs.pool import Pool


def two_sample_result(
    words: Array,
    pool: Pool,
    propensities: Array | None,
    group_labels: Array | None,
    target: Target,
    permutations: int,
    batch_size: int,
    mesh: Mesh | None,
) -> ConditionalResult:
    key, rows = threefry_key(words), Rows(len(pool.rows), sum(pool.counts))
    second = xp.arange(rows.length) >= pool.counts[0]
    groups = None if group_labels is None else Groups.of(group_labels, rows)
    fit = adjusted(pool.rows, pool.outputs, second, rows, target, propensities, groups)

    def evaluate(indices: Array) -> tuple[Array, Array]:
        evidence = fit.evidence(key, indices + OBSERVED)
        # Only the observed labels, which come first, need their evidence by column.
        return evidence.kinds, evidence.functions[:1]

    progress.reached(steps.REDRAWING)
    batch_size = batch_size if rows.are_many else within_cache(batch_size, rows.length)
    kinds, by_function = map_over_devices(evaluate, permutations + 1, batch_size, mesh)
    statistics = kinds.max(axis=1)
    found = xp.concatenate([statistics[:1], kinds[0], fit.patterns.by_column(by_function[0])])
    # A kind of change that was not looked for has evidence -inf, and so the p-value 1.
    chances = pvalues(xp.maximum(found, xp.finfo(found.dtype).min / 2), statistics[1:])
    result = ConditionalResult(
        statistic=found[0],
        pvalue=chances[0],
        null_distribution=statistics[1:],
        evidence=_changes(found[1:]),
        pvalues=_changes(chances[1:]),
        overlap=fit.overlap,
        propensities=pool.as_given(fit.propensities),
        residuals=pool.as_given(fit.residuals),
    )
    valid = xp.isfinite(pool.rows).all()
    if propensities is not None:
        valid = valid & xp.all((propensities >= 0) & (propensities <= 1))
    if groups is not None:
        valid = valid & groups.are_enough(xp.stack([~second, second]))
    return nan_unless(valid, result)


def _changes(values: Array) -> Changes:
    mean, spread, shape, dependence = values[:4]
    return Changes(mean, spread, shape, dependence, columns=values[4:])
