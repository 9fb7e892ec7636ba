"""The conditional and marginal divergences between two samples."""

from jax import Array

from cdd_jax._arrays.cholesky import regularized
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import nan_unless
from cdd_jax._arrays.running import run
from cdd_jax._inputs.options import (
    Divergence,
    Matrix,
    Options,
    Scalar,
    Target,
    check_choice,
    checked_options,
)
from cdd_jax._inputs.pool import Pool
from cdd_jax._inputs.reading import Table
from cdd_jax._inputs.tables import conditional_pool, marginal_pool
from cdd_jax._inputs.weights import PerSample
from cdd_jax._paper.blind_spot import warn_of_constant_offset
from cdd_jax._paper.fast.covariances import sample_matrix
from cdd_jax._paper.fast.regressions import both_ways
from cdd_jax._paper.fast.work import factorization_work, matrix_work
from cdd_jax._paper.scaling import explain_nan, scaled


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
    weights: PerSample | None = None,
) -> Array:
    """Returns the divergence between p1(y|x) and p2(y|x) (Eqs. 10 and 11).

        D(p1 || p2) = D(C1(x, y) || C2(x, y)) - D(C1(x) || C2(x))        (Eq. 10)
        D(p1 : p2) = (D(p1 || p2) + D(p2 || p1)) / 2                     (Eq. 11)

    Here C is a sample's correntropy or covariance matrix, and D is a Bregman divergence between
    matrices. The result does not see a constant added to y. It also grows when only p(x) changes,
    except for LogDet on covariances when y is linear in x with noise of constant variance.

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
        weights: a pair of (n1,) and (n2,) arrays that say how many times each row counts. A weight
            of 2 is a repeated row. A row of weight 0 is padding: it may hold any number, NaN
            included, and its weight has gradient 0. Silverman's rule takes their sum for n.

    Returns:
        A non-negative scalar; NaN if a traced value is bad.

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
    pool = conditional_pool(
        {"x1": x1, "x2": x2}, {"y1": y1, "y2": y2}, target, options.invariance, weights=weights
    )
    return _checked_divergence(pool, options, symmetric)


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
    weights: PerSample | None = None,
) -> Array:
    """Returns the divergence between p1(x) and p2(x) (Eqs. 18 to 21).

    It is D(C1(x) || C2(x)). The symmetric form is the mean of the two directions, as in Eq. 11;
    Eqs. 20 and 21 take their sum. The arguments are those of `conditional_divergence`.
    """
    options = checked_options(divergence, matrix, width, standardize, ridge)
    pool = marginal_pool({"x1": x1, "x2": x2}, options.invariance, weights=weights)
    return _checked_divergence(pool, options, symmetric)


def _checked_divergence(pool: Pool, options: Options, symmetric: bool) -> Array:
    check_choice("symmetric", symmetric, (True, False))
    warn_of_constant_offset(pool)
    rows, columns = pool.rows.shape
    work = matrix_work(rows, columns) + factorization_work(2, columns, options.divergence)
    value = run(_divergence, pool, options, work=work, symmetric=bool(symmetric))
    explain_nan(value, pool, options)
    return value


def _divergence(pool: Pool, options: Options, symmetric: bool) -> Array:
    rows, width, _, valid = scaled(pool.rows, pool.weights, pool.columns, options)
    samples = (pool.sample(rows, index, length) for index, length in enumerate(pool.sizes))
    pair = xp.stack([sample_matrix(z, width, weights) for z, weights in samples])
    directed = both_ways(regularized(pair, options.ridge), pool.outputs, options.divergence)
    return nan_unless(valid, directed.mean() if symmetric else directed[0, 0])
