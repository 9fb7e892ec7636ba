"""Convex clustering multi-task learning: He, Alesiani and Shaker, AAAI 2019.

It minimises Eq. 16 of Yu et al., over weights w_t for each task and on a given graph:

    (1 / 2) sum_t |X_t w_t - y_t|^2 + (penalty / 2) sum_{edges ij} |w_i - w_j|.

The problem is convex, so the solver is free to differ from the original's. Chambolle and Pock's
primal-dual method needs only p x p solves, where reweighting the edges needs Tp x Tp.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from cdd_experiments.baselines.moments import Moments, products

_MOST_STEPS = 2000
_STEPS_PER_CHECK = 10
# Over-relaxation lengthens each step; the method converges for any factor below 2.
_RELAXATION = 1.8
# The damping grows without bound as tasks fuse, so it is capped at this many times the loss's mean
# curvature.
_MOST_DAMPING = 8


def neighbour_graph(distances: np.ndarray, neighbours: int) -> np.ndarray:
    """Returns (edges, 2) pairs i < j, where either task is among the other's nearest."""
    others = np.where(np.eye(len(distances), dtype=bool), np.inf, distances)
    nearest = np.argsort(others, axis=1, kind="stable")[:, : min(neighbours, len(others) - 1)]
    joined = np.zeros(others.shape, bool)
    np.put_along_axis(joined, nearest, True, axis=1)
    return np.argwhere(np.triu(joined | joined.T))


def path(
    moments: Moments, edges: np.ndarray, penalties: Sequence[float], tolerance: float
) -> Iterator[np.ndarray]:
    """Yields the weights at each penalty, starting each search from the last one's end.

    Args:
        moments: the tasks' sums.
        edges: (edges, 2) pairs of tasks.
        penalties: fastest in ascending order.
        tolerance: stop when a step moves a weight of average curvature by about this much.
    """
    tasks, columns = moments.crosses.shape
    incidence = np.eye(tasks)[edges[:, 0]] - np.eye(tasks)[edges[:, 1]]
    laplacian_norm = np.linalg.eigvalsh(incidence.T @ incidence)[-1]
    curvature = np.einsum("tii->", moments.grams) / (tasks * columns)
    weights, duals = moments.ridge(1), np.zeros((len(edges), columns))

    for penalty in penalties:
        for _ in range(_MOST_STEPS // _STEPS_PER_CHECK):
            # The penalty's curvature across an edge of average length sets both step sizes.
            length = max(_lengths(incidence @ weights).mean(), 1e-12)
            damping = min(laplacian_norm * penalty / (4 * length), _MOST_DAMPING * curvature)
            dual_step = damping / laplacian_norm
            inverses, correction = _damped_inverse(moments, damping)
            for _ in range(_STEPS_PER_CHECK):
                descent = moments.crosses - products(moments.grams, weights) - incidence.T @ duals
                primal_move = products(inverses, descent)
                primal_move += inverses @ (correction @ primal_move.sum(axis=0))
                dual_move = incidence @ (dual_step * (weights + 2 * primal_move))
                dual_move += duals
                dual_move /= np.maximum(2 / penalty * _lengths(dual_move), 1)[:, None]
                dual_move -= duals
                weights = weights + _RELAXATION * primal_move
                duals += _RELAXATION * dual_move
            progress = (
                damping * np.vdot(primal_move, primal_move)
                + np.vdot(dual_move, dual_move) / dual_step
            )
            if progress < tolerance**2 * tasks * curvature:
                break
        yield weights


def _damped_inverse(moments: Moments, damping: float) -> tuple[np.ndarray, np.ndarray]:
    """Inverts the loss's Hessian plus a damping of each task's distance from the mean task.

    A move common to all tasks changes no edge, so it needs no damping, and with it fused tasks
    would crawl. Woodbury's identity gives (T, p, p) blocks and a (p, p) correction.
    """
    inverses = moments.inverses(damping)
    pooled = (inverses @ moments.grams).sum(axis=0)
    return inverses, damping * np.linalg.inv(pooled + 1e-9 * np.eye(len(pooled)))


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))
