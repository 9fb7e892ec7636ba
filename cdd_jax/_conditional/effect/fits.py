"""What each row contributes to an effect, once x is allowed for.

With e the propensity, the mean of (label - e) times y's residual at a given x is e (1 - e) times
the change in y's mean there. So regressing the residual on the contrast estimates that change over
the inputs that both samples share (Robinson, Econometrica 1988; the overlap weights of Li, Morgan
and Zaslavsky, JASA 2018), and it is biased only if both fits are wrong.

Subscripts: t a response, k and l columns or modifiers, n a row.
"""

from typing import NamedTuple

from jax import Array

from cdd_jax._arrays import progress
from cdd_jax._arrays.algebra import einsum, gram
from cdd_jax._arrays.blocked import stacked
from cdd_jax._arrays.cholesky import whitener
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import across, held
from cdd_jax._conditional import steps
from cdd_jax._conditional.columns import Columns
from cdd_jax._conditional.effect.least_squares import (
    RIDGE,
    TINY,
    fitted,
    orthonormal,
    pseudoinverse,
)
from cdd_jax._conditional.effect.modifiers import affordable, likely_modifiers
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.propensity import LabelFit, fit_propensities
from cdd_jax._conditional.rows import Rows
from cdd_jax._conditional.selection import Selection, fits_every_column, selected


class Contributions(NamedTuple):
    """Arrays with the rows on their last axis, so that a segment is a selection from each.

    The responses are the columns of y, and then those of its logarithm, all standardised, or
    else the indicators of its classes.

    Attributes:
        second: (n,) 1 for the rows of the second sample, and otherwise 0.
        variances: (n,) the variance of that label, given x.
        contrast: (n,) the label less its propensity, orthogonal to the basis.
        label: (n,) the label less its least-squares fit.
        leverages: (n,) the weight of each row in its own fitted value.
        y: (q, n) the responses that are y itself.
        residuals: (t, n) each response less its fit.
        scatter: (q, n) a fit to the absolute residuals of y.
        modifiers: (m, n) functions of x with which the change may vary, the likeliest first.
    """

    second: Array
    variances: Array
    contrast: Array
    label: Array
    leverages: Array
    y: Array
    residuals: Array
    scatter: Array
    modifiers: Array


def adjusted_for_change(
    columns: Columns, second: Array, rows: Rows, groups: Groups | None, spread: bool
) -> tuple[Selection, LabelFit]:
    """Fits y and the label to x, with a basis whose choice does not depend on the size of a shift.

    A linear fit gives a rough shift, which is removed first, and the trend that `selected` needs.
    """
    z, ranks, y = columns
    ridge = (len(z) + RIDGE * rows.count) * xp.eye(len(z), dtype=z.dtype)
    vectors = einsum("kl,ln->kn", whitener(gram(z) + ridge), z)
    label = rows.standardized(second[None].astype(z.dtype))
    surprise = held(label - fitted(label, vectors, vectors))[0]
    shifts = einsum("tn,n->t", y, surprise) / xp.sum(surprise * label[0])
    y = rows.standardized(y - shifts[:, None] * label)
    trend = rows.standardized(held(fitted(y[:1], vectors, vectors)))[0]
    selection = selected(Columns(z, ranks, y), label, rows, groups, spread=spread, trend=trend)
    progress.reached(steps.FITTING_LABEL)
    second = rows.masked(second.astype(z.dtype))
    propensities = fit_propensities(selection.basis, second, rows, groups)
    return selection, LabelFit.of(selection.basis, second, propensities, rows, groups)


def widening_for_columns(z: Array, second: Array, rows: Rows) -> Array:
    """Returns a factor for the standard errors if (p, n) inputs are too many to fit, or else 1.

    Columns that are left out may each differ a little between the samples, and together explain
    all that is left of y. The bias in standard errors is then the root of the amount by which their
    squared z scores exceed chance. This allows for an upper confidence bound on that.
    """
    label = rows.standardized(second.astype(z.dtype))
    excess = xp.sum(einsum("kn,n->k", z, label) ** 2) / rows.count - len(z)
    bias = xp.sqrt(xp.maximum(excess, 0) + 2 * (2 * len(z)) ** 0.5)
    return xp.where(fits_every_column(rows.count, len(z)), 1, 1 + bias / 2)


def contributions(
    selection: Selection,
    fit: LabelFit,
    responses: Array,
    outputs: int,
    rows: Rows,
    groups: Groups | None,
) -> Contributions:
    """Returns the contributions of (t, n) responses, of which the first `outputs` are y."""
    progress.reached(steps.FITTING_Y)
    candidates, basis, *_ = selection
    left = basis.precise_residuals(stacked([rows.in_blocks(fit.second), responses]))
    label, residuals = left[0], left[1:]
    contrast, shared = fit.contrast, xp.maximum(xp.sum(fit.contrast * label), TINY)
    shifts = (einsum("tn,n->t", residuals, contrast) / shared)[:, None]
    common = shifts * rows.in_blocks(label)[None]
    modifiers = likely_modifiers(
        candidates, fit, responses - residuals, held(residuals - common), rows, groups
    )

    # The basis absorbs part of a change that varies with x. One regression on both recovers it as
    # far as the modifiers go, and of the rest the basis takes its average share.
    smaller = xp.minimum(fit.second.sum(), rows.count - fit.second.sum())
    if groups is not None:
        smaller = groups.of_samples(fit.second).min()
    functions = orthonormal(affordable(modifiers, smaller, rows), contrast**2)
    terms = basis.residuals(functions * (fit.second - fit.second.sum() / rows.count)[None])
    coefficients = einsum("tn,kn->tk", residuals - common, pseudoinverse(terms))
    varying = einsum("tk,kn->tn", coefficients, functions) * contrast[None]
    errors = (residuals - common - einsum("tk,kn->tn", coefficients, terms)) / fit.free_share
    restored = common + varying * shared / (xp.sum(contrast**2) + TINY) + errors
    errors, restored, leverages = held((errors, restored, across(basis.used**2)))
    deviations = xp.abs(errors[:outputs])
    return Contributions(
        fit.second,
        fit.variances,
        contrast,
        label,
        leverages=leverages,
        y=responses[:outputs],
        residuals=restored,
        scatter=deviations - basis.residuals(deviations),
        modifiers=modifiers,
    )
