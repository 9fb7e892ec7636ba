"""Dividing each patient's rows, and scaling them by the training rows alone."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import StandardScaler

from cdd_experiments.baselines.moments import Moments, Tasks


class Split(NamedTuple):
    training: Tasks
    held_out: Tasks


def split(rng: np.random.Generator, tasks: Tasks, share: float) -> Split:
    """Shuffles each task and trains on its first rows, so that one seed gives nested splits."""
    shuffled = [(x[order], y[order]) for x, y in tasks for order in [rng.permutation(len(y))]]
    return _held_out(shuffled, [np.arange(len(y)) >= round(share * len(y)) for _, y in tasks])


def folds(tasks: Tasks, count: int) -> Iterator[Split]:
    """Yields folds of one size from shuffled tasks. Rows left over are never held out."""
    for fold in range(count):
        yield _held_out(tasks, [np.arange(len(y)) // (len(y) // count) == fold for _, y in tasks])


def _held_out(tasks: Tasks, masks: list[np.ndarray]) -> Split:
    parts = list(zip(tasks, masks, strict=True))
    return Split([(x[~m], y[~m]) for (x, y), m in parts], [(x[m], y[m]) for (x, y), m in parts])


@dataclasses.dataclass(frozen=True)
class Design:
    """A split as the solvers see it: a linear model without an intercept."""

    training: Tasks
    held_out: Tasks

    @functools.cached_property
    def sums(self) -> Moments:
        return Moments.sums(self.training)

    @functools.cached_property
    def means(self) -> Moments:
        return Moments.means(self.training)

    @property
    def rows_per_task(self) -> float:
        return float(np.mean([len(y) for _, y in self.training]))

    def varying(self) -> Tasks:
        """Returns the training rows without the columns, such as age, that vary in no task."""
        varies = _varies(self.training)
        return [(x[:, varies], y) for x, y in self.training]

    def squared_error(self, weights: np.ndarray) -> float:
        """Returns the mean over all held-out rows."""
        errors = [y - x @ w for (x, y), w in zip(self.held_out, weights, strict=True)]
        return float(np.mean(np.concatenate(errors) ** 2))


def designs(rows: Split) -> dict[str, Design]:
    """Returns the design for each way to fit an intercept: a constant column, or centring."""
    scaler = StandardScaler().fit(np.vstack([x for x, _ in rows.training]))
    scaled = Split(*([((x - scaler.mean_) / scaler.scale_, y) for x, y in part] for part in rows))
    padded = [[(np.c_[x, np.ones(len(x))], y) for x, y in part] for part in scaled]
    centres = [(x.mean(axis=0), y.mean()) for x, y in scaled.training]
    varies = _varies(rows.training)
    centred = [
        [
            ((x - x_mean)[:, varies], y - y_mean)
            for (x, y), (x_mean, y_mean) in zip(part, centres, strict=True)
        ]
        for part in scaled
    ]
    return {"penalised": Design(*padded), "free": Design(*centred)}


def _varies(tasks: Tasks) -> np.ndarray:
    return np.any([np.ptp(x, axis=0) > 0 for x, _ in tasks], axis=0)
