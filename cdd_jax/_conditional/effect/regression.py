"""The regression of y's residuals on the contrast, and on the contrast times the modifiers.

Subscripts: t a response, k a modifier, n a row.
"""

from typing import NamedTuple

from jax import Array

from cdd_jax._arrays.algebra import einsum
from cdd_jax._arrays.blocked import pointwise
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import across, held, total
from cdd_jax._conditional.effect.least_squares import TINY, orthonormal, pseudoinverse
from cdd_jax._conditional.effect.subset import Subset, kept_share


class Variation(NamedTuple):
    """How the change varies with x, about its average.

    Attributes:
        slopes: (k, n) the modifiers times the contrast, made orthonormal; the constant first.
        inverse: (k, n) the map from a residual to its coefficients on those.
        coefficients: (t, k) those of each response.
        noise: (t, n) what they leave, corrected for each row's leverage.
        leverages: (n,) the sum of the squared slopes.
    """

    slopes: Array
    inverse: Array
    coefficients: Array
    noise: Array
    leverages: Array


class Regression(NamedTuple):
    """The change in each response, over some rows.

    Attributes:
        shared: the sum of the contrast times the label. It is a quarter of the number of rows if
            the samples have one size and one p(x), and falls to 0 as they part.
        shifts: (t,) the average change.
        influences: (t, n) each row's part in its error.
    """

    shared: Array
    shifts: Array
    influences: Array
    variation: Variation


def regression(subset: Subset) -> Regression:
    contrast, label, residuals = subset.part.contrast, subset.part.label, subset.part.residuals
    shared = xp.maximum(xp.sum(contrast * label), TINY)
    shifts = einsum("tn,n->t", residuals, contrast) / shared
    contrast = subset.rows.in_blocks(contrast)
    errors = residuals - shifts[:, None] * subset.rows.in_blocks(label)[None]
    influences = errors * (contrast * pointwise(xp.sqrt, subset.inflation) / shared)[None]
    variation = _variation(subset, errors)

    # The fits follow rows at the edges of x closely, which takes away some of their weight. If the
    # change is larger there, as one in percent is, that would bias its average.
    lost = contrast * (subset.reweighting - 1)
    varying = einsum("tk,kn->tn", variation.coefficients, variation.slopes)
    restored = held(varying * lost[None] / (shared + total(contrast * lost)))
    return Regression(shared, shifts + restored.sum(axis=1), influences + restored, variation)


def _variation(subset: Subset, errors: Array) -> Variation:
    contrast = subset.part.contrast
    slopes = orthonormal(subset.part.modifiers, contrast**2) * contrast[None]
    terms = subset.unexplained(slopes)
    inverse = pseudoinverse(terms)
    coefficients = einsum("tn,kn->tk", errors, inverse)
    noise = errors - einsum("tk,kn->tn", coefficients, terms)
    noise = noise / pointwise(xp.sqrt, kept_share(across(inverse * terms)))[None]
    return Variation(slopes, inverse, coefficients, *held((noise, across(slopes**2))))
