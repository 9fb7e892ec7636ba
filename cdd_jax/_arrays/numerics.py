"""Elementary functions and diagonals."""

import math
import statistics
from typing import Any, TypeVar

import jax
import numpy as np
from jax import Array, lax

from cdd_jax._arrays.namespace import on_numpy, xp

Tree = TypeVar("Tree")

# Python computes this many normal quantiles in the time that importing SciPy's function takes.
_FEWEST_WORTH_SCIPY = 100_000


def epsilon(array: Array) -> float:
    """Returns the machine epsilon of an array's dtype."""
    return float(np.finfo(array.dtype).eps)


def nan_unless(valid: Any, results: Tree) -> Tree:
    """Returns the results, or NaN in their place and in their gradients.

    A NaN in the input cannot be trusted to reach the output: on a CPU, XLA's `max` drops it from
    4,096 values up. So each kernel checks its input, and ends with this.
    """
    factor = xp.where(valid, 1, xp.nan)
    return jax.tree.map(lambda values: values * factor.astype(values.dtype), results)


def diagonal(matrices: Array) -> Array:
    """Returns the (..., d) diagonals of (..., d, d) matrices."""
    return xp.diagonal(matrices, axis1=-2, axis2=-1)


def leading_diagonal(matrices: Array) -> Array:
    """Returns the (d, ...) diagonals of (d, d, ...) matrices."""
    return matrices.reshape(-1, *matrices.shape[2:])[:: len(matrices) + 1]


def sin_pi(turns: Array) -> Array:
    """Returns sin(pi t). XLA vectorises the Taylor series on a CPU, and may not its own sine."""
    if on_numpy():
        # Whole periods are removed first, which is exact, so that large arguments lose nothing.
        angles: Any = np.asarray(turns / 2)
        np.rint(angles, out=angles)
        angles *= -2
        angles += turns
        angles *= np.pi
        return np.sin(angles, out=angles)
    nearest = xp.round(turns)
    angle = xp.pi * (turns - nearest)
    orders = range(7 if turns.dtype == xp.float32 else 11)
    series = _polynomial([(-1) ** k / math.factorial(2 * k + 1) for k in orders], angle**2)
    return xp.where(2 * xp.round(nearest / 2) == nearest, angle, -angle) * series


def exp_remainder(x: Array) -> Array:
    """Returns exp(x) - 1 - x.

    Near zero the subtraction would magnify any error in `expm1`, which on a TPU can be thousands
    of units in the last place. The Taylor series is used there.
    """
    small = xp.abs(x) < 1
    near = xp.where(small, x, 0)
    orders = range(2, 12 if x.dtype == xp.float32 else 20)
    series = near**2 * _polynomial([1 / math.factorial(k) for k in orders], near)
    return xp.where(small, series, xp.expm1(x) - x)


def log_sum_exp(values: Array, axis: int) -> Array:
    """Returns log(sum(exp(values))) without overflow. A sum of nothing but -inf is -inf."""
    top = xp.maximum(values.max(axis=axis, keepdims=True), xp.finfo(values.dtype).min)
    return xp.log(xp.exp(values - top).sum(axis=axis)) + top.squeeze(axis)


def central_normal_quantile(positions: Array) -> Array:
    """Returns the standard normal quantiles at probabilities (1 + positions) / 2."""
    if not on_numpy():
        return math.sqrt(2) * lax.erf_inv(positions)
    if positions.size > _FEWEST_WORTH_SCIPY:
        from scipy.special import erfinv

        return math.sqrt(2) * erfinv(positions)
    quantiles: Any = np.frompyfunc(statistics.NormalDist().inv_cdf, 1, 1)
    return quantiles((1 + positions.astype(float)) / 2).astype(positions.dtype)


def _polynomial(coefficients: list[float], x: Array) -> Array:
    total = xp.zeros_like(x)
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total
