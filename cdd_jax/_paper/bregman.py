"""The von Neumann and LogDet divergences between two matrices (Eqs. 2 and 3)."""

import numpy as np
from jax import Array

from cdd_jax._arrays.cholesky import regularized
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import nan_unless
from cdd_jax._arrays.running import run
from cdd_jax._inputs.options import Divergence
from cdd_jax._inputs.precision import check_range, is_concrete_nan, working_dtype
from cdd_jax._inputs.reading import AnyArray, Table, numeric_array
from cdd_jax._inputs.values import check_finite
from cdd_jax._paper.fast.regressions import both_ways
from cdd_jax._paper.fast.work import factorization_work


def von_neumann_divergence(a: Table, b: Table) -> Array:
    """Returns tr(a log a - a log b - a + b), the von Neumann divergence (Eq. 2).

    It is differentiable at repeated eigenvalues too. A matrix that is singular to rounding error
    first gets a ridge of 100 machine epsilons times the mean diagonal, so the result is finite.

    Args:
        a: a symmetric positive semidefinite (d, d) matrix.
        b: another of the same size.

    Example:
        >>> import cdd_jax
        >>> print(f"{cdd_jax.von_neumann_divergence([[2.0]], [[1.0]]):.4f}")  # 2 log 2 - 1
        0.3863
    """
    return _checked_divergence(a, b, "von_neumann")


def logdet_divergence(a: Table, b: Table) -> Array:
    """Returns tr(b^-1 a) + log(|b| / |a|) - d, the LogDet divergence (Eq. 3).

    The logarithm is natural, where the paper prints log2, so this is twice the KL divergence
    between zero-mean Gaussians. Singular matrices get the ridge of `von_neumann_divergence`.

    Args:
        a: a symmetric positive semidefinite (d, d) matrix.
        b: another of the same size.
    """
    return _checked_divergence(a, b, "logdet")


def _divergence(a: Array, b: Array, divergence: Divergence) -> Array:
    pair = xp.stack([a, b])
    matrices = regularized((pair + pair.mT) / 2, ridge=None)
    return nan_unless(xp.isfinite(pair).all(), both_ways(matrices, len(a), divergence)[0, 0])


def _checked_divergence(a: Table, b: Table, divergence: Divergence) -> Array:
    matrices = [_checked("a", a), _checked("b", b)]
    if matrices[0].shape != matrices[1].shape:
        raise ValueError(
            f"a has shape {matrices[0].shape} and b has {matrices[1].shape}; they must be equal."
        )
    dtype = working_dtype(matrices)
    for name, matrix in zip("ab", matrices, strict=True):
        if isinstance(matrix, np.ndarray):
            check_range(name, np.abs(matrix.astype(float)).max(), dtype)
    pair = [matrix.astype(dtype) for matrix in matrices]
    work = factorization_work(2, len(pair[0]), divergence)
    value = run(_divergence, *pair, work=work, divergence=divergence)
    if is_concrete_nan(value):
        spectra = np.linalg.eigvalsh(np.asarray(pair, float))
        worst = np.argmin(spectra[:, 0] / np.maximum(np.abs(spectra).max(axis=1), 1e-300))
        raise ValueError(
            f"{'ab'[worst]} has the eigenvalue {spectra[worst, 0]:.3g}; it must be positive "
            "semidefinite. If rounding is the cause, add a little to both diagonals."
        )
    return value


def _checked(name: str, value: Table) -> AnyArray:
    matrix = numeric_array(name, value)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.size == 0:
        raise ValueError(
            f"{name} has shape {matrix.shape}; it must be one square matrix. "
            "Use jax.vmap for several."
        )
    check_finite(name, matrix)
    # Loose enough for rounding and for finite-difference steps.
    if isinstance(matrix, np.ndarray) and not np.allclose(
        matrix, matrix.T, rtol=0, atol=1e-3 * np.abs(matrix).max()
    ):
        raise ValueError(f"{name} is not symmetric; pass a covariance or correntropy matrix.")
    return matrix
