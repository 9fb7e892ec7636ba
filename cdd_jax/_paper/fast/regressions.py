"""The LogDet and von Neumann divergences, as sums of differences between regressions.

By the chain rule, LogDet is a sum over columns. Let u be the combination of columns that leaves one
column's residual on those before it, and s that residual's variance. The column then adds

    r - 1 - log r + v' A v / s_B,    where r = s_A / s_B and v = u_A - u_B.

Keeping only the columns of y gives Eq. 10 with no large terms to subtract. Integrating over a shift
of the diagonal gives von Neumann with no eigenvectors, whose derivatives do not exist at repeated
eigenvalues.
"""

from typing import Any, NamedTuple

import jax
from jax import Array

from cdd_jax._arrays.cholesky import whitener
from cdd_jax._arrays.control import stop_gradient
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import diagonal, exp_remainder
from cdd_jax._arrays.products import einsum
from cdd_jax._inputs.options import Divergence
from cdd_jax._paper.fast.quadrature import Quadrature, quadrature


class Regressions(NamedTuple):
    """In each of m matrices, the regression of its last q columns on those before, at s shifts.

    Attributes:
        matrices: (m, d, d) the matrices before any shift.
        residuals: (m, s, q, d) the combination of columns that leaves each residual.
        variances: (m, s, q) the variance of each residual.
    """

    matrices: Array
    residuals: Array
    variances: Array

    def take(self, index: Any) -> "Regressions":
        return jax.tree.map(lambda part: part[index], self)


def regressions(matrices: Array, shifts: Array, outputs: int) -> Regressions:
    identity = xp.eye(matrices.shape[-1], dtype=matrices.dtype)
    shifted = matrices[:, None] + (shifts[:, None, None] * identity[None])[None]
    rows = whitener(shifted)[:, :, -outputs:]
    precisions = diagonal(rows[..., -outputs:])
    return Regressions(matrices, rows / precisions[..., None], precisions**-2)


def directed(a: Regressions, b: Regressions, rule: Quadrature) -> Array:
    """Returns Eq. 10 from each matrix of a, or from its only one, to each of the m in b."""
    gaps = a.residuals - b.residuals
    if len(a.matrices) == 1:
        transformed = einsum("msqi,ij->msqj", gaps, a.matrices[0])
    else:
        transformed = einsum("msqi,mij->msqj", gaps, a.matrices)
    misfits = xp.sum(gaps * (transformed + rule.shifts[None, :, None, None] * gaps), axis=-1)
    terms = exp_remainder(xp.log(a.variances / b.variances)) + misfits / b.variances
    totals = xp.sum(rule.weights[None, :, None] * terms, axis=(1, 2))
    # Rounding can make D(A, A) slightly non-zero. Removing that as a constant keeps the gradient.
    equal = xp.all(a.matrices == b.matrices, axis=(1, 2))
    return totals - xp.where(equal, stop_gradient(totals), 0)


def both_ways(matrices: Array, outputs: int, divergence: Divergence) -> Array:
    """Returns Eq. 10 for (2 b, d, d) positive definite matrices, as (2, b) values.

    The first row runs from each of the first b matrices to its partner, b places on, and the
    second row runs back. Their mean is Eq. 11.
    """
    rule = quadrature(diagonal(matrices).T, divergence)
    fits = regressions(matrices, rule.shifts, outputs)
    partners = jax.tree.map(lambda part: xp.roll(part, len(part) // 2, axis=0), fits)
    return directed(fits, partners, rule).reshape(2, -1)
