"""The two-sample test's statistic, for the observed labels and for labels that are redrawn."""

from collections.abc import Callable
from typing import NamedTuple

from jax import Array

from cdd_jax._arrays import progress
from cdd_jax._arrays.blocked import stacked
from cdd_jax._arrays.control import cond
from cdd_jax._arrays.namespace import xp
from cdd_jax._conditional import steps
from cdd_jax._conditional.basis import Basis
from cdd_jax._conditional.binning import Binning
from cdd_jax._conditional.columns import Columns, prepared_rows
from cdd_jax._conditional.flips import Flips
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.patterns import Patterns
from cdd_jax._conditional.probes import Evidence, Probes
from cdd_jax._conditional.propensity import LabelFit, fit_propensities
from cdd_jax._conditional.redraws import Redraws
from cdd_jax._conditional.responses import Responses
from cdd_jax._conditional.rows import Rows
from cdd_jax._conditional.selection import selected
from cdd_jax._inputs.options import Target


class Explained(NamedTuple):
    """One fit of y to x over all samples.

    Attributes:
        residuals: (q, n) what least squares leaves of its columns, standardised.
    """

    basis: Basis
    responses: Responses
    patterns: Patterns
    residuals: Array


def explained(
    table: Array, outputs: int, labels: Array, rows: Rows, groups: Groups | None, target: Target
) -> Explained:
    """Chooses functions of x that explain y and the samples' (s, n) standardised labels.

    Args:
        table: (n, d) the pooled rows, whose last `outputs` columns are y.
    """
    continuous = target == "continuous"
    progress.reached(steps.RANKING)
    z, ranks, y = prepared_rows(table[:, :-outputs], table[:, -outputs:], rows)
    # Two columns of class indicators are two classes, and each is 1 less the other.
    columns = Columns(z, ranks, y[:1] if not continuous and outputs == 2 else y)
    candidates, basis, scaled, inflated = selected(columns, labels, rows, groups, spread=continuous)
    progress.reached(steps.FITTING_Y)
    left = basis.precise_residuals(stacked([rows.in_blocks(labels), scaled, y]))
    responses = Responses.of(basis, scaled, inflated, left[:-outputs], rows, groups, continuous)
    patterns = Patterns.of(candidates, ranks, rows)
    return Explained(basis, responses, patterns, rows.standardized(left[-outputs:]))


class Adjusted(NamedTuple):
    """What is left to test once x is allowed for.

    Attributes:
        evidence: maps a key and (b,) numbers of redraws, or `OBSERVED`, to the evidence in each.
        patterns: the functions of x that the evidence refers to.
        overlap: as in `ConditionalResult`, like `propensities` and `residuals`.
    """

    evidence: Callable[[Array, Array], Evidence]
    patterns: Patterns
    overlap: Array
    propensities: Array
    residuals: Array


def adjusted(
    table: Array,
    outputs: int,
    second: Array,
    rows: Rows,
    target: Target,
    known: Array | None = None,
    groups: Groups | None = None,
) -> Adjusted:
    """Fits y and the sample label to x.

    Args:
        table: as in `explained`, like `outputs`.
        second: (n,) which rows are in the second sample.
        known: (n,) the propensities, if they need not be fitted. Then no fit sees the labels,
            which makes the test exact.
    """
    second = rows.masked(second.astype(table.dtype))
    labels = rows.standardized(second[None]) if known is None else xp.zeros_like(second[None])
    basis, responses, patterns, residuals = explained(table, outputs, labels, rows, groups, target)
    progress.reached(steps.FITTING_LABEL)
    propensities = fit_propensities(basis, second, rows, groups) if known is None else known
    fit = LabelFit.of(basis, second, propensities, rows, groups)
    redraws = Redraws(fit, rows, groups, known is not None)
    binning = None
    # Only a redraw of each row's label makes the level exact with known propensities.
    if rows.are_many and (groups is not None or known is None):
        of_label = fit.contrast[None], propensities[None]
        binning = Binning.of(*of_label, responses.means, patterns, rows, groups)
    evidence = evidence_in(redraws, responses, patterns, binning)
    return Adjusted(evidence, patterns, fit.overlap, propensities, residuals.T)


def evidence_in(
    redraws: Redraws, responses: Responses, patterns: Patterns, binning: Binning | None
) -> Callable[[Array, Array], Evidence]:
    """Returns `Adjusted.evidence`. Among many rows it redraws bins, wherever that is as good."""
    progress.reached(steps.PROBING)
    if binning is not None:
        redraws = redraws._replace(flips=Flips.of(redraws.fit, binning.bins))
    probes = Probes.of(responses, patterns, redraws)

    def by_rows(key: Array, draws: Array) -> Evidence:
        return probes.evidence(probes.factors, redraws.contrasts(key, draws))

    if binning is None or (terms := probes.terms) is None:
        return by_rows
    return lambda key, draws: cond(
        binning.suffices,
        lambda: probes.evidence(terms, redraws.multipliers(key, draws)),
        lambda: by_rows(key, draws),
    )
