"""The steps from pooled rows to the result of `conditional_ksample_test`.

Each sample is tested against the rest, on one fit of y and one set of redraws. A sample that
differs makes the others differ from their rest too. So it is set aside and the others are fitted
again, as in the step-down procedure of Westfall and Young (Resampling-Based Multiple Testing,
1993).
"""

import dataclasses
from typing import NamedTuple

import jax
from jax import Array

from cdd_jax._arrays import progress
from cdd_jax._arrays.batches import map_batches, within_cache
from cdd_jax._arrays.control import as_index, cond, fori_loop, map_over, trimmed, while_loop
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import log_sum_exp, nan_unless
from cdd_jax._arrays.products import einsum, running_sums
from cdd_jax._arrays.pvalues import pvalues
from cdd_jax._arrays.random import threefry_key
from cdd_jax._conditional import steps
from cdd_jax._conditional.binning import Binning
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.ksample.results import KSampleResult
from cdd_jax._conditional.probes import chi_squared_z, evidence_of
from cdd_jax._conditional.propensity import POOR_OVERLAP, LabelFit, fit_propensities
from cdd_jax._conditional.redraws import OBSERVED, Redraws
from cdd_jax._conditional.rows import Rows
from cdd_jax._conditional.statistic import evidence_in, explained
from cdd_jax._inputs.options import Target
from cdd_jax._inputs.pool import Pool

# Our choice: a sample is set aside if its p-value is at most this.
_SET_ASIDE = 0.1
# The prior chance that every sample has a small offset, rather than a few a large change.
_SHARE_OF_SCATTERED = 0.25
_TINY = 1e-12


class _Round(NamedTuple):
    """What a test of the remaining samples finds, with the observed labels first.

    Attributes:
        evidence: (k, draws) against each sample; -inf for those set aside.
        statistics: (draws,) against any.
        overlap: (k,) of each with the rest.
    """

    evidence: Array
    statistics: Array
    overlap: Array


class _Steps(NamedTuple):
    """The step-down procedure, part of the way through.

    Attributes:
        result: that of the first round, with the latest p-values of the samples.
        remaining: (k,) the samples that have not been set aside.
        floor: the p-value of the last sample that was.
    """

    result: KSampleResult
    remaining: Array
    floor: Array
    goes_on: Array


def ksample_result(
    words: Array,
    pool: Pool,
    group_labels: Array | None,
    target: Target,
    permutations: int,
    batch_size: int,
) -> KSampleResult:
    key, counts, dtype = threefry_key(words), xp.asarray(pool.counts), pool.rows.dtype
    places, ends = xp.arange(len(pool.rows))[None], xp.cumsum(counts)[:, None]
    members = (places >= ends - counts[:, None]) & (places < ends)
    valid = xp.isfinite(pool.rows).all()
    if group_labels is not None:
        valid = valid & Groups.of(group_labels, Rows(len(pool.rows), ends[-1, 0])).are_enough(
            members
        )

    def step(state: _Steps) -> _Steps:
        result, remaining, floor, _ = state
        used = members & remaining[:, None]
        found = _round(key, pool, group_labels, used, target, permutations, batch_size)
        pvalue = pvalues(found.statistics[:1], found.statistics[1:])[0]
        first = dataclasses.replace(
            result,
            statistic=found.statistics[0],
            pvalue=pvalue,
            null_distribution=found.statistics[1:],
        )
        result = jax.tree.map(lambda *pair: xp.where(remaining.all(), *pair), first, result)
        observed = xp.where(remaining, found.evidence[:, 0], 0)
        own = pvalues(observed, found.evidence[:, 1:].max(axis=0))
        # Two samples differ from each other, and nothing can say which is the odd one.
        own = xp.maximum(xp.where(remaining.sum() > 2, own, 0), xp.maximum(pvalue, floor))
        leader = found.evidence[:, 0].argmax()
        return _Steps(
            dataclasses.replace(
                result,
                sample_pvalues=xp.where(remaining, own, result.sample_pvalues),
                overlap=xp.minimum(result.overlap, xp.where(remaining, found.overlap, 1)),
            ),
            remaining & (xp.arange(len(own)) != leader),
            own[leader],
            valid & (own[leader] <= _SET_ASIDE) & (remaining.sum() > 2),
        )

    zero, zeros = xp.zeros((), dtype), xp.zeros(len(counts), dtype)
    blank = KSampleResult(zero, zero, xp.zeros(permutations, dtype), zeros, zeros + 1)
    start = _Steps(blank, xp.ones(len(counts), bool), zero, xp.asarray(True))
    return nan_unless(valid, while_loop(lambda state: state.goes_on, step, start).result)


def _round(
    key: Array,
    pool: Pool,
    group_labels: Array | None,
    members: Array,
    target: Target,
    permutations: int,
    batch_size: int,
) -> _Round:
    """Tests the samples whose (k, n) masks of members are not empty."""
    count, dtype = as_index(members.sum()), pool.rows.dtype
    taken = trimmed(xp.argsort(~members.any(axis=0), stable=True), count)
    rows, labels = Rows(len(taken), count), members[:, taken].astype(dtype)
    groups = None if group_labels is None else Groups.of(group_labels[taken], rows)
    basis, responses, patterns, _ = explained(
        pool.rows[taken], pool.outputs, rows.standardized(labels), rows, groups, target
    )

    def chances(label: Array) -> Array:
        return cond(
            label.any(), lambda: fit_propensities(basis, label, rows, groups), lambda: label
        )

    progress.reached(steps.FITTING_LABEL)
    propensities = map_over(chances, labels)
    propensities = propensities / propensities.sum(axis=0, keepdims=True)
    earlier = running_sums(propensities.T).T - propensities
    binning = None
    if rows.are_many:
        surprises = rows.in_blocks(labels) - propensities
        binning = Binning.of(surprises, propensities, responses.means, patterns, rows, groups)

    def against_the_rest(sample: Array) -> tuple[Array, Array, Array]:
        fit = LabelFit.of(basis, labels[sample], propensities[sample], rows, groups)
        redraws = Redraws(fit, rows, groups, earlier=earlier[sample])
        evidence_for = evidence_in(redraws, responses, patterns, binning)

        def evaluate(indices: Array) -> tuple[Array, Array]:
            found = evidence_for(key, indices + OBSERVED)
            return found.kinds.max(axis=1), found.offsets

        progress.reached(steps.REDRAWING)
        batch = batch_size if rows.are_many else within_cache(batch_size, rows.length)
        evidence, offsets = map_batches(evaluate, permutations + 1, batch)
        return evidence, offsets, fit.overlap

    def set_aside() -> tuple[Array, Array, Array]:
        offsets = xp.zeros((permutations + 1, len(responses.means)), dtype)
        return offsets[:, 0] - xp.inf, offsets, xp.zeros((), dtype)

    evidence, offsets, overlap = map_over(
        lambda sample: cond(labels[sample].any(), lambda: against_the_rest(sample), set_aside),
        xp.arange(len(labels)),
    )
    links = _weakest_links(labels, propensities)
    overlap = xp.where(links < POOR_OVERLAP, xp.minimum(links, overlap), overlap)
    return _Round(evidence, _combined(evidence, offsets, labels.sum(axis=1) / count), overlap)


def _weakest_links(labels: Array, propensities: Array) -> Array:
    """Returns the least overlap in the best chain of pairs from each sample to a central one.

    Two sets of samples that lie apart cannot be compared, though each sample overlaps with others.
    """
    own = xp.sum(labels * propensities, axis=0, keepdims=True)
    # Within a pair of samples, a row's label less its propensity is its chance of the other one.
    squares = einsum("sn,tn->st", labels, (propensities / (own + propensities + _TINY)) ** 2)
    inverse_sizes = 1 / xp.maximum(labels.sum(axis=1), 1)
    pairs = (squares + squares.T) * (inverse_sizes[:, None] + inverse_sizes[None])
    central = xp.sum(pairs >= POOR_OVERLAP, axis=1).argmax()
    return fori_loop(
        len(pairs), lambda _, links: xp.minimum(links[:, None], pairs).max(axis=0), pairs[central]
    )


def _combined(evidence: Array, offsets: Array, shares: Array) -> Array:
    """Adds up the samples' evidence, and that of their (k, draws, q) offsets taken together."""
    samples = xp.sum(shares > 0, dtype=shares.dtype)
    # As in an analysis of variance, this is chi-squared with one less than the number of samples.
    squares = xp.sum(offsets**2 * (1 - shares)[:, None, None], axis=0).max(axis=1, keepdims=True)
    z = xp.maximum(chi_squared_z(squares / (samples - 1), samples - 1), 0)
    of_any = log_sum_exp(evidence, axis=0) + xp.log((1 - _SHARE_OF_SCATTERED) / samples)
    return xp.logaddexp(of_any, evidence_of(z, [_SHARE_OF_SCATTERED])[:, 0])
