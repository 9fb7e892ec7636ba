"""Multi-task relationship learning: Zhang and Yeung, UAI 2010.

It minimises, over weights W (a column per task) and a task covariance Omega of trace 1,

    sum_t mean((y_t - X_t w_t - b_t)^2) + (ridge / 2) |W|^2 + (coupling / 2) tr(W Omega^-1 W').
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg

from cdd_experiments.baselines.moments import Moments, Tasks, products

_MOST_STEPS = 5000


class Fit(NamedTuple):
    weights: np.ndarray
    intercepts: np.ndarray
    task_covariance: np.ndarray

    def dissimilarity(self) -> np.ndarray:
        """Returns 1 less the correlation between tasks; the paper does not say what it plots."""
        spread = np.sqrt(np.diag(self.task_covariance))
        return 1 - self.task_covariance / np.outer(spread, spread)


def fit(tasks: Tasks, ridge: float, coupling: float, rounds: int = 500) -> Fit:
    """Alternates the exact minimisers in W and in Omega, until Omega settles."""
    centred = [(x - x.mean(axis=0), y - y.mean()) for x, y in tasks]
    hessian = linalg.block_diag(*(2 * x.T @ x / len(x) for x, _ in centred))
    linear_term = np.concatenate([2 * x.T @ y / len(x) for x, y in centred])
    identity = np.eye(len(tasks))
    covariance, precision = identity / len(tasks), len(tasks) * identity
    for _ in range(rounds):
        penalty = np.kron(ridge * identity + coupling * precision, np.eye(tasks[0][0].shape[1]))
        weights = np.linalg.solve(hessian + penalty, linear_term).reshape(len(tasks), -1)
        values, vectors = np.linalg.eigh(weights @ weights.T)
        roots = np.sqrt(np.maximum(values, 0) + 1e-8)
        precision = vectors * (roots.sum() / roots) @ vectors.T
        previous, covariance = covariance, vectors * (roots / roots.sum()) @ vectors.T
        if np.linalg.norm(covariance - previous) < 1e-6:
            break
    intercepts = [y.mean() - x.mean(axis=0) @ w for (x, y), w in zip(tasks, weights, strict=True)]
    return Fit(weights, np.array(intercepts), covariance)


def minimiser(moments: Moments, ridge: float, coupling: float, tolerance: float) -> np.ndarray:
    """Returns the weights that minimise the objective, given the tasks' means.

    It fits no intercepts: centre each task to leave them free, or add a constant column.

    At the best Omega the last term is (coupling / 2) times the squared nuclear norm of W, which
    ADMM splits from the rest. The authors' alternation in `fit` crawls where Omega is singular, as
    it is with more tasks than columns.
    """
    tasks, columns = moments.crosses.shape
    curvature = np.einsum("tii->", moments.grams) / (tasks * columns) + ridge / 2
    damping = np.sqrt(coupling * curvature)
    inverses = moments.inverses(damping + ridge / 2)
    weights, scaled_dual = np.zeros((2, tasks, columns))
    for _ in range(_MOST_STEPS):
        fitted = products(inverses, moments.crosses + damping * (weights - scaled_dual))
        previous, weights = weights, _shrunk(fitted + scaled_dual, coupling / (2 * damping))
        scaled_dual += fitted - weights
        progress = np.sum((fitted - weights) ** 2 + (weights - previous) ** 2)
        if curvature * progress < tolerance**2 * tasks:
            break
    return weights


def _shrunk(matrix: np.ndarray, strength: float) -> np.ndarray:
    """The proximal map of strength / 2 times the squared nuclear norm."""
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    threshold = np.max(values.cumsum() / (1 / strength + np.arange(1, len(values) + 1)))
    return left * np.maximum(values - threshold, 0) @ right


def cross_validate(
    rng: np.random.Generator, tasks: Tasks, penalties: Sequence[float], folds: int
) -> tuple[float, float]:
    """Returns the ridge and coupling, each one of `penalties`, with the least held-out error."""
    assignments = [rng.permutation(len(y)) % folds for _, y in tasks]

    def held_out_error(candidate: tuple[float, float]) -> float:
        total = 0.0
        for fold in range(folds):
            parts = [(x, y, rows == fold) for (x, y), rows in zip(tasks, assignments, strict=True)]
            model = fit([(x[~held], y[~held]) for x, y, held in parts], *candidate)
            for (x, y, held), w, b in zip(parts, model.weights, model.intercepts, strict=True):
                total += np.sum((y[held] - x[held] @ w - b) ** 2)
        return total

    return min(itertools.product(penalties, penalties), key=held_out_error)
