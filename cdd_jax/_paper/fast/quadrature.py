"""The rule that turns LogDet into von Neumann: D_vN(A, B) is the integral of D_LD(A + t, B + t)."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cdd_jax._arrays.cholesky import RIDGE
from cdd_jax._arrays.numerics import epsilon
from cdd_jax._inputs.options import Divergence


def integration_rule(diagonals: Array, divergence: Divergence) -> tuple[Array, Array]:
    """Returns the shifts of the diagonal at which to take LogDet, and their weights."""
    if divergence == "logdet":
        return jnp.zeros(1, diagonals.dtype), jnp.ones(1, diagonals.dtype)
    return rule_for_diagonals(diagonals)


def node_count(dtype: np.dtype) -> int:
    return 32 if dtype == jnp.float32 else 96


def rule_for_diagonals(diagonals: Array) -> tuple[Array, Array]:
    """Returns the nodes and weights, which need only the (..., d) positive diagonals.

    Gauss-Legendre nodes are spread evenly in log t across the eigenvalues, with tails to 0 and
    to infinity. The integral does not depend on them, so they carry no gradient.
    """
    diagonals = lax.stop_gradient(diagonals)
    low = RIDGE * epsilon(diagonals) * diagonals.min()
    high = 2 * diagonals.sum(axis=-1).max()
    span = jnp.log(high / low)

    nodes, weights = np.polynomial.legendre.leggauss(node_count(diagonals.dtype))
    above_low = span * jnp.asarray((1 + nodes) / 2, diagonals.dtype)
    below_high = span * jnp.asarray((1 - nodes) / 2, diagonals.dtype)
    shifts = -low * jnp.expm1(above_low) / jnp.expm1(-below_high)
    stretch = (shifts + low) * ((shifts + high) / (high - low))
    return shifts, span * jnp.asarray(weights / 2, diagonals.dtype) * stretch
