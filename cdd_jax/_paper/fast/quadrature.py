"""The rule that turns LogDet into von Neumann.

D_vN(A, B) = integral over t > 0 of D_LogDet(A + tI, B + tI) dt
"""

import functools
from typing import NamedTuple

import numpy as np
from jax import Array

from cdd_jax._arrays.cholesky import RIDGE_EPSILONS
from cdd_jax._arrays.control import stop_gradient
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import epsilon
from cdd_jax._inputs.options import Divergence

_gauss_legendre = functools.cache(np.polynomial.legendre.leggauss)


class Quadrature(NamedTuple):
    """The (s, ...) shifts t of the diagonal at which to take LogDet, and their weights."""

    shifts: Array
    weights: Array


def node_count(dtype: np.dtype, divergence: Divergence) -> int:
    """These keep the integral within the promised error: 1e-3 in float32 and 1e-8 in float64."""
    return 1 if divergence == "logdet" else 32 if dtype == np.float32 else 96


def quadrature(diagonals: Array, divergence: Divergence) -> Quadrature:
    """Returns the rule for comparing m matrices, from their (d, m, ...) positive diagonals.

    Gauss-Legendre nodes are spread evenly in log t across the eigenvalues, with tails to 0 and
    to infinity. The integral does not depend on them, so they carry no gradient.
    """
    dtype, batch = diagonals.dtype, diagonals.shape[2:]
    if divergence == "logdet":
        return Quadrature(xp.zeros((1, *batch), dtype), xp.ones((1, *batch), dtype))
    diagonals = stop_gradient(diagonals)
    low = RIDGE_EPSILONS * epsilon(diagonals) * diagonals.min(axis=(0, 1))[None]
    high = 2 * diagonals.sum(axis=0).max(axis=0)[None]
    span = xp.log(high / low)

    nodes, weights = _gauss_legendre(node_count(dtype, divergence))
    above_low, below_high, widths = (
        span * (part / 2).astype(dtype).reshape(-1, *[1] * len(batch))
        for part in (1 + nodes, 1 - nodes, weights)
    )
    shifts = -low * xp.expm1(above_low) / xp.expm1(-below_high)
    return Quadrature(shifts, widths * (shifts + low) * ((shifts + high) / (high - low)))
