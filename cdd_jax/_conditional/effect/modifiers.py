"""Modifiers: the functions of x with which a change may vary.

Subscripts: m a function, t a response, n a row.
"""

from jax import Array

from cdd_jax._arrays.algebra import einsum
from cdd_jax._arrays.blocked import pointwise, stacked
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import cached, summed, total
from cdd_jax._arrays.sorting import largest
from cdd_jax._conditional.dictionary import LINEAR, SQUARE, Dictionary
from cdd_jax._conditional.effect.least_squares import TINY
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.patterns import clipped
from cdd_jax._conditional.propensity import LabelFit
from cdd_jax._conditional.rows import Rows

# The change may vary with the fitted means of this many responses.
_FITTED_MODIFIERS = 4
_CHOSEN_MODIFIERS = 8
# Each modifier needs this many rows, or else groups, of the smaller sample.
_ROWS_PER_MODIFIER = 4


def likely_modifiers(
    candidates: Dictionary,
    fit: LabelFit,
    fitted: Array,
    errors: Array,
    rows: Rows,
    groups: Groups | None,
) -> Array:
    """Returns the fitted means, any function that stands out, and each column and its square.

    Args:
        fitted: (t, n) the fit to each response.
        errors: (t, n) what that and a constant change leave.
    """
    means = rows.standardized(fitted[:_FITTED_MODIFIERS])
    singles, functions = candidates.singles, candidates.functions
    # A change in percent is a multiple of the fitted mean, and may hold in one part of x only.
    slopes = rows.standardized(means[:1] * singles[LINEAR])
    others = clipped(stacked([functions, slopes]))
    scores = fit.contrast[None] * errors

    def sums(others: Array, scores: Array) -> list[Array]:
        return [einsum("mn,tn->mt", others, scores), einsum("mn,tn->mt", others**2, scores**2)]

    products, variances = summed(sums, others, scores)
    if groups is not None:
        variances = variances * groups.design_effects(scores, others).T
    z_squared = (products**2 / (variances + TINY)).max(axis=1)
    best = largest(z_squared, _CHOSEN_MODIFIERS)
    # One z^2 passes u by chance with probability about exp(-u / 2) / 5, so that the largest of
    # them passes this in about one call in a hundred.
    threshold = 2 * xp.log(xp.sum(variances > 0, dtype=variances.dtype)) + 6
    chosen = pointwise(xp.where, z_squared[best, None] > threshold, others[best], 0)
    fitted_label = rows.standardized(fit.propensities[None])
    return cached(clipped(stacked([fitted_label, means, chosen, singles[LINEAR], singles[SQUARE]])))


def affordable(modifiers: Array, smaller: Array, rows: Rows) -> Array:
    """Returns a constant, and as many standardised modifiers as the rows can fit."""
    standard = rows.standardized(modifiers)
    kept = xp.cumsum(total(standard**2) > 0) * _ROWS_PER_MODIFIER <= smaller
    constant = rows.masked(xp.ones((1, rows.length), standard.dtype))
    return cached(stacked([constant, pointwise(xp.where, kept[:, None], standard, 0)]))
