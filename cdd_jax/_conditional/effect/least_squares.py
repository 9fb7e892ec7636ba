"""Least squares on functions that may repeat each other, as dummy columns do.

Subscripts: k, l and m functions, t a response, n a row.
"""

from jax import Array

from cdd_jax._arrays.algebra import einsum, gram
from cdd_jax._arrays.cholesky import whitener
from cdd_jax._arrays.namespace import xp

# Added to a divisor that is zero if a segment is empty, or y is constant.
TINY = 1e-12
# As a share of a standardised function's sum of squares.
RIDGE = 1e-3
# A direction that has less than this share of its sum of squares left is mostly dropped.
_LEAST_EIGENVALUE = 0.07


def orthonormal(functions: Array, weights: Array) -> Array:
    """Makes (k, n) functions orthonormal under (n,) weights. The first is only rescaled."""
    ridge = xp.where(xp.arange(len(functions)) > 0, RIDGE * weights.sum(), 0) + TINY
    return einsum("kl,ln->kn", whitener(gram(functions, weights) + xp.diag(ridge)), functions)


def pseudoinverse(terms: Array) -> Array:
    """Returns the (k, n) map from a response to its coefficients on (k, n) terms.

    The terms are what another fit leaves of orthonormal ones. Where it leaves almost nothing, a
    coefficient would be all noise. So an eigenvalue e of their Gram matrix is inverted as
    e / (e^2 + least^2), which is 1 / e for a large one and falls to 0 for a small one.
    """
    inner = gram(terms)
    floor = _LEAST_EIGENVALUE**2 * xp.eye(len(inner), dtype=inner.dtype)
    factor = whitener(einsum("km,lm->kl", inner, inner) + floor)
    inverse = einsum("mk,ml->kl", factor, einsum("mk,kl->ml", factor, inner))
    return einsum("kl,ln->kn", inverse, terms)


def fitted(values: Array, duals: Array, functions: Array) -> Array:
    """Returns the fit to (t, n) values, given the (k, n) map to the functions' coefficients."""
    return einsum("tk,kn->tn", einsum("tn,kn->tk", values, duals), functions)
