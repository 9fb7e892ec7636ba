"""The LogDet and von Neumann divergences, as sums of differences between regressions.

By the chain rule, LogDet is a sum over columns: how differently do the two matrices regress this
column on those before it? Keeping only the columns of y gives Eq. 10 with no large terms to
subtract. Integrating over a shift of the diagonal gives von Neumann with no eigenvectors, whose
derivatives do not exist at repeated eigenvalues.
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cdd_jax._arrays.cholesky import regularized, whitener
from cdd_jax._arrays.numerics import diagonal, einsum
from cdd_jax._inputs.options import Divergence
from cdd_jax._inputs.tables import AnyArray, Table, check_finite, numeric_array, working_dtype
from cdd_jax._paper.fast.quadrature import integration_rule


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


class Regressions(NamedTuple):
    """The regression of each target column on the columns before it, at each of s shifts.

    Attributes:
        matrix: (d, d) the matrix before any shift.
        residuals: (s, q, d) the combination of columns that leaves each residual.
        variances: (s, q) the variance of each residual.
    """

    matrix: Array
    residuals: Array
    variances: Array


def regressions(matrix: Array, shifts: Array, targets: int) -> Regressions:
    identity = jnp.eye(len(matrix), dtype=matrix.dtype)
    rows = jax.vmap(lambda shift: whitener(matrix + shift * identity)[-targets:])(shifts)
    precisions = diagonal(rows[..., -targets:])
    return Regressions(matrix, rows / precisions[..., None], precisions**-2)


def directed(a: Regressions, b: Regressions, shifts: Array, weights: Array) -> Array:
    """Returns the divergence from a to b in the target columns, given the others (Eq. 10)."""
    gap = a.residuals - b.residuals
    misfit = jnp.sum(gap * (einsum("sqi,ij->sqj", gap, a.matrix) + shifts[:, None, None] * gap), -1)
    log_ratio = jnp.log(a.variances / b.variances)
    terms = jnp.expm1(log_ratio) - log_ratio + misfit / b.variances
    total = jnp.sum(weights[:, None] * terms)
    # Fused arithmetic leaves a speck between equal matrices; removing it keeps the derivatives.
    return total - jnp.where(jnp.all(a.matrix == b.matrix), lax.stop_gradient(total), 0)


def pair_divergence(pair: Array, targets: int, divergence: Divergence, symmetric: bool) -> Array:
    """Returns Eq. 10 or 11 for a stack of two positive definite matrices."""
    shifts, weights = integration_rule(diagonal(pair), divergence)
    both = jax.vmap(lambda matrix: regressions(matrix, shifts, targets))(pair)
    a, b = (Regressions(*(part[index] for part in both)) for index in range(2))
    forward = directed(a, b, shifts, weights)
    return (forward + directed(b, a, shifts, weights)) / 2 if symmetric else forward


@functools.partial(jax.jit, static_argnames="divergence")
def _matrix_divergence(pair: Array, divergence: Divergence) -> Array:
    pair = regularized((pair + pair.mT) / 2, ridge=None)
    return pair_divergence(pair, pair.shape[-1], divergence, symmetric=False)


def _checked_divergence(a: Table, b: Table, divergence: Divergence) -> Array:
    matrices = [_checked("a", a), _checked("b", b)]
    if matrices[0].shape != matrices[1].shape:
        raise ValueError(
            f"a has shape {matrices[0].shape} and b has {matrices[1].shape}; they must be equal."
        )
    pair = jnp.stack([jnp.asarray(matrix, working_dtype(matrices)) for matrix in matrices])
    value = _matrix_divergence(pair, divergence)
    if not isinstance(value, jax.core.Tracer) and np.isnan(value):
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
