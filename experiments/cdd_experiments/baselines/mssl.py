"""Multi-task sparse structure learning: Goncalves, Von Zuben and Banerjee, JMLR 17, 2016.

It minimises, over (T, p) weights W and a precision matrix Omega between tasks,

    sum_t mean((y_t - X_t w_t)^2) + coupling [tr(W' Omega W) - p log|Omega| + p sparsity |Omega|_1].

The coupling weighs the whole bracket: on the trace alone it would only rescale Omega, and so repeat
the sparsity. The weights have no penalty of their own. The problem is convex in each block only.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from cdd_experiments.baselines.moments import Moments, products


class Precision(NamedTuple):
    """A point in the search for a sparse precision matrix.

    Attributes:
        matrix: the inverse of the scatter plus the slack.
        slack: the dual variable, with no entry larger than the sparsity.
        rate: the length of the next step.
    """

    matrix: np.ndarray
    slack: np.ndarray
    rate: float


def fit(
    moments: Moments, coupling: float, sparsity: float, tolerance: float, rounds: int, steps: int
) -> np.ndarray:
    """Alternates between the blocks from Omega = I, until the fitted values settle.

    Each round takes up to `steps` steps in each block, from where the last round ended.
    """
    tasks, columns = moments.crosses.shape
    weights, precision = moments.ridge(coupling), None
    for _ in range(rounds):
        scatter = weights @ weights.T / columns
        precision = graphical_lasso(scatter, sparsity, steps, precision)
        move = _weight_step(moments, coupling * precision.matrix, weights, steps)
        weights = weights + move
        if np.vdot(move, products(moments.grams, move)) < tolerance**2 * tasks:
            break
    return weights


def graphical_lasso(
    scatter: np.ndarray, sparsity: float, steps: int, start: Precision | None = None
) -> Precision:
    """Minimises tr(scatter Omega) - log|Omega| + sparsity |Omega|_1, diagonal included.

    The dual maximises log|scatter + slack| in a box. Projected gradient steps of Barzilai and
    Borwein's length cost one Cholesky factor each, where ADMM's cost an eigendecomposition.
    """
    diagonal = sparsity * np.eye(len(scatter))
    slack, rate = (diagonal, sparsity**2) if start is None else (start.slack, start.rate)
    # The scatter plus the last slack may not be positive definite; plus the diagonal, it always is.
    while (factor := _cholesky(scatter + slack)) is None:
        slack = (slack + diagonal) / 2
    initial_objective, matrix = _log_determinant(factor), _inverse(factor)
    for _ in range(steps):
        proposal = np.clip(slack + rate * matrix, -sparsity, sparsity)
        factor = _cholesky(scatter + proposal)
        # The line search is non-monotone: a step need only beat the objective at the start.
        if factor is None or _log_determinant(factor) < initial_objective:
            rate /= 4
            continue
        previous, move = matrix, proposal - slack
        slack, matrix = proposal, _inverse(factor)
        if (curvature := np.vdot(move, previous - matrix)) <= 0:
            break
        rate = np.vdot(move, move) / curvature
    return Precision(matrix, slack, rate)


def _weight_step(
    moments: Moments, penalty: np.ndarray, weights: np.ndarray, steps: int
) -> np.ndarray:
    """Returns a move by conjugate gradients, preconditioned by each task's own block."""
    inverses = moments.inverses(penalty.diagonal())
    residual = moments.crosses - products(moments.grams, weights) - penalty @ weights
    move, direction, squared_norm = np.zeros_like(weights), np.zeros_like(weights), 1.0
    for _ in range(steps):
        preconditioned = products(inverses, residual)
        previous, squared_norm = squared_norm, np.vdot(residual, preconditioned)
        if squared_norm <= 0:
            break
        direction = preconditioned + squared_norm / previous * direction
        hessian_product = products(moments.grams, direction) + penalty @ direction
        step_size = squared_norm / np.vdot(direction, hessian_product)
        move += step_size * direction
        residual -= step_size * hessian_product
    return move


# At this size, the checks in `scipy.linalg` would take longer than LAPACK does.
def _cholesky(matrix: np.ndarray) -> np.ndarray | None:
    factor, failure = lapack.dpotrf(matrix)
    return None if failure else factor


def _inverse(factor: np.ndarray) -> np.ndarray:
    root, _ = lapack.dtrtri(factor)
    return root @ root.T


def _log_determinant(factor: np.ndarray) -> float:
    return 2 * np.log(factor.diagonal()).sum()
