"""Divergences between two samples."""

import functools

import jax
import jax.numpy as jnp
from jax import Array

from cdd_jax._arrays.cholesky import regularized
from cdd_jax._arrays.moments import standardized
from cdd_jax._inputs.options import (
    Divergence,
    Matrix,
    Options,
    Scalar,
    Target,
    check_choice,
    checked_options,
)
from cdd_jax._inputs.tables import Pool, Table, conditional_pool, marginal_pool
from cdd_jax._paper.bregman import pair_divergence
from cdd_jax._paper.matrices import sample_matrix, silverman


def conditional_divergence(
    x1: Table,
    y1: Table,
    x2: Table,
    y2: Table,
    *,
    divergence: Divergence = "von_neumann",
    matrix: Matrix = "correntropy",
    width: Scalar | None = None,
    standardize: bool = True,
    ridge: Scalar | None = None,
    target: Target = "continuous",
    symmetric: bool = True,
) -> Array:
    """Returns the divergence between p1(y|x) and p2(y|x) (Eqs. 10 and 11).

    It is the divergence between the matrices of (x, y), less that between the matrices of x. It
    works under `jit`, `vmap` and `grad`. It ignores a shift of y that is common to all columns,
    and only LogDet on covariances is unmoved by a change in p(x) alone.

    Args:
        x1: (n1, p) or (n1,) inputs of the first sample.
        y1: (n1,) or (n1, q) outputs of the first sample.
        x2: (n2, p) or (n2,) inputs of the second sample.
        y2: (n2,) or (n2, q) outputs of the second sample.
        divergence: "von_neumann" (Eq. 2) or "logdet" (Eq. 3).
        matrix: "correntropy" (Eq. 9) or "covariance" (Eq. 12).
        width: the kernel width, in the units left by `standardize`; it may be traced. None takes
            Silverman's rule on the pooled rows. Covariances ignore it.
        standardize: whether to bring each pooled column to mean 0 and s.d. 1. The kernel compares
            y with x directly, so without this the result depends on their units.
        ridge: a number to add to the diagonal of both matrices. None adds a tiny one, and only
            to a matrix that is singular to rounding error.
        target: "categorical" one-hot encodes y, which may then hold text.
        symmetric: the mean of the two directions (Eq. 11), or first to second (Eq. 10).

    Returns:
        A non-negative scalar; NaN if a traced input is not finite.

    Raises:
        ValueError: for a bad shape, option or concrete value.

    Example:
        >>> import cdd_jax, jax
        >>> x, noise = jax.random.normal(jax.random.key(0), (2, 500))
        >>> print(cdd_jax.conditional_divergence(x, x + noise, x, x + noise))
        0.0
        >>> print(cdd_jax.conditional_divergence(x, x + noise, x, noise) > 0.01)
        True
    """
    options = checked_options(divergence, matrix, width, standardize, ridge)
    check_choice("symmetric", symmetric, (True, False))
    pool = conditional_pool({"x1": x1, "x2": x2}, {"y1": y1, "y2": y2}, target, options.invariance)
    return _divergence(pool, options, bool(symmetric))


def marginal_divergence(
    x1: Table,
    x2: Table,
    *,
    divergence: Divergence = "von_neumann",
    matrix: Matrix = "correntropy",
    width: Scalar | None = None,
    standardize: bool = True,
    ridge: Scalar | None = None,
    symmetric: bool = True,
) -> Array:
    """Returns the divergence between p1(x) and p2(x) (Eqs. 18 to 21).

    The symmetric form is the mean of the two directions, as in Eq. 11; Eqs. 20 and 21 take their
    sum. The arguments are those of `conditional_divergence`.
    """
    options = checked_options(divergence, matrix, width, standardize, ridge)
    check_choice("symmetric", symmetric, (True, False))
    pool = marginal_pool({"x1": x1, "x2": x2}, options.invariance)
    return _divergence(pool, options, bool(symmetric))


def rows_and_width(
    rows: Array, columns: Array | int, options: Options
) -> tuple[Array, Array | None]:
    """Returns the pooled rows as the kernel sees them, and its width; None for covariances."""
    if options.standardize:
        rows = standardized(rows)
    if options.matrix == "covariance":
        return rows, None
    if options.width is None:
        return rows, silverman(rows, columns)
    return rows, jnp.asarray(options.width, rows.dtype)


@functools.partial(jax.jit, static_argnames="symmetric")
def _divergence(pool: Pool, options: Options, symmetric: bool) -> Array:
    rows, width = rows_and_width(jnp.asarray(pool.rows), pool.columns, options)
    pair = jnp.stack([sample_matrix(group, width) for group in jnp.split(rows, pool.sizes[:1])])
    pair = regularized(pair, options.ridge)
    return pair_divergence(pair, pool.targets, options.divergence, symmetric)
