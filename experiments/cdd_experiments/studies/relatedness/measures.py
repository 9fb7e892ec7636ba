"""Each method's distances between tasks, and how well they tell laws and inputs apart."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.spatial import distance
from sklearn.metrics import roc_auc_score

import cdd_jax
from cdd_experiments.baselines import conditional_kernels, knn_kl
from cdd_experiments.baselines.moments import Tasks
from cdd_experiments.datasets.crossed_tasks import Crossed
from cdd_experiments.methods import VARIANTS

Grid = Mapping[str, Sequence[float]]


def target_of(y: np.ndarray) -> dict[str, Any]:
    return {"target": "categorical" if y.dtype == bool else "continuous"}


def rivals_distances(method: str, tasks: Tasks, grid: Grid) -> np.ndarray:
    """Returns a (T, T) matrix for each setting, in the order of the grid's `itertools.product`."""
    if method in VARIANTS:
        options = {**VARIANTS[method], **target_of(tasks[0][1])}
        widths = grid.get("width", [None])
        return np.array([cdd_jax.pairwise_divergence(tasks, width=w, **options) for w in widths])
    tasks = _standardised(tasks)
    if method == "conditional_kl":
        return np.array([_conditional_kl(tasks, scale) for scale in grid["y_scale"]])
    x_widths = np.sqrt(tasks[0][0].shape[1]) * np.array(grid["x_width"])
    found = [
        conditional_kernels.conditional_mmd(tasks, width, grid["y_width"], grid["ridge"])
        if method == "conditional_mmd"
        else conditional_kernels.conditional_cauchy_schwarz(tasks, width, grid["y_width"])
        for width in x_widths
    ]
    return np.reshape(found, (-1, len(tasks), len(tasks)))


def both_ways(divergence: Callable[..., float], tasks: Tasks) -> np.ndarray:
    """Returns the (T, T) means of a divergence's two directions, as in the paper's Eq. 11."""
    pairs = itertools.combinations(tasks, 2)
    return distance.squareform([(divergence(*a, *b) + divergence(*b, *a)) / 2 for a, b in pairs])


def aucs(distances: np.ndarray, crossed: Crossed) -> dict[str, float]:
    """Returns the chances that a pair that differs is further apart than one that does not."""
    first, second = np.triu_indices(len(distances), 1)
    values = distances[first, second]
    laws, inputs = (kinds[first] != kinds[second] for kinds in (crossed.laws, crossed.inputs))
    return {
        "laws_auc": roc_auc_score(laws, values),
        "inputs_auc": roc_auc_score(inputs, values),
        "inputs_within_law_auc": roc_auc_score(inputs[~laws], values[~laws]),
    }


def _conditional_kl(tasks: Tasks, y_scale: float) -> np.ndarray:
    pairs = itertools.combinations([(x, y_scale * y) for x, y in tasks], 2)
    return distance.squareform([knn_kl.conditional_kl(*one, *other) for one, other in pairs])


def _standardised(tasks: Tasks) -> Tasks:
    """Gives each pooled column s.d. 1. A rare category may be absent, and so constant."""
    pooled = np.vstack([np.c_[x, y] for x, y in tasks]).astype(float)
    scales = np.where(np.ptp(pooled, axis=0) > 0, pooled.std(axis=0), 1)
    return [(x / scales[None, :-1], y / scales[-1]) for x, y in tasks]
