"""The centred correntropy matrix and the covariance matrix of one sample."""

from collections.abc import Callable
from typing import Any

from jax import Array

from cdd_jax._arrays.moments import standardized
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import nan_unless
from cdd_jax._arrays.running import run
from cdd_jax._inputs.options import Scalar, checked_number
from cdd_jax._inputs.pool import Pool
from cdd_jax._inputs.precision import check_computed
from cdd_jax._inputs.reading import Table
from cdd_jax._inputs.tables import single_pool
from cdd_jax._paper.fast.covariances import sample_matrix
from cdd_jax._paper.fast.work import matrix_work
from cdd_jax._paper.scaling import silverman


def correntropy_matrix(z: Table, width: Scalar, *, weights: Table | None = None) -> Array:
    """Returns the centred correntropy of every pair of columns (Eq. 9).

        C[i, j] = mean over rows r of k(z[r, i], z[r, j])
                - mean over rows r and s of k(z[r, i], z[s, j])

    The kernel is k(a, b) = exp(-(a - b)^2 / (2 width^2)), without the constant of Eq. 5. The result
    equals the double sum to rounding error, at a cost linear in the number of rows.

    Args:
        z: (n, d) observations, or (n,) for one column.
        width: the kernel width, positive; it may be traced.
        weights: (n,) how many times each row counts. A row of weight 0 may hold anything.

    Returns:
        A positive semidefinite (d, d) matrix.

    Example:
        >>> import cdd_jax
        >>> print(f"{cdd_jax.correntropy_matrix([0.0, 100.0], width=1.0)[0, 0]:.3f}")
        0.500
    """
    width = checked_number("width", width)
    pool = single_pool(z, "common shift", weights)
    return _computed(_matrix, pool, width, work=matrix_work(*pool.rows.shape))


def covariance_matrix(z: Table, *, weights: Table | None = None) -> Array:
    """Returns the covariance of every pair of columns, dividing by n as Eq. 9 does.

    Args:
        z: (n, d) observations, or (n,) for one column.
        weights: (n,) how many times each row counts. A row of weight 0 may hold anything.

    Returns:
        A positive semidefinite (d, d) matrix.
    """
    pool = single_pool(z, "column shifts", weights)
    return _computed(_matrix, pool, None, work=pool.rows.size * pool.outputs)


def silverman_width(z: Table, *, weights: Table | None = None) -> Array:
    """Returns the mean column s.d. times (4 / ((d + 2) n))^(1 / (d + 4)): Silverman's rule.

    A table of constants gets width 1, since every width gives it the same matrix.

    Args:
        z: (n, d) observations, or (n,) for one column.
        weights: (n,) how many times each row counts. Their sum takes the place of n.
    """
    pool = single_pool(z, "column shifts", weights)
    return _computed(_silverman, pool, work=pool.rows.size)


def _computed(kernel: Callable[..., Array], *arrays: Any, work: float) -> Array:
    value = run(kernel, *arrays, work=work)
    check_computed(value)
    return value


def _matrix(pool: Pool, width: Scalar | None) -> Array:
    valid = xp.isfinite(pool.rows).all()
    if width is not None:
        width = xp.asarray(width, pool.rows.dtype)
        valid = valid & (width > 0) & xp.isfinite(width)
    return nan_unless(valid, sample_matrix(pool.rows, width, pool.weights))


def _silverman(pool: Pool) -> Array:
    count = len(pool.rows) if pool.weights is None else pool.weights.sum()
    width = silverman(standardized(pool.rows, pool.weights)[1], count, pool.columns)
    return nan_unless(xp.isfinite(pool.rows).all(), width)
