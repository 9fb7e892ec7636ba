"""All that a squared loss needs to know about several regression tasks."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Self

import numpy as np

Tasks = Sequence[tuple[np.ndarray, np.ndarray]]


@dataclasses.dataclass(frozen=True)
class Moments:
    """Each task's X'X, as (T, p, p), and X'y, as (T, p). Weights are (T, p) too."""

    grams: np.ndarray
    crosses: np.ndarray

    @classmethod
    def sums(cls, tasks: Tasks) -> Self:
        return cls(np.array([x.T @ x for x, _ in tasks]), np.array([x.T @ y for x, y in tasks]))

    @classmethod
    def means(cls, tasks: Tasks) -> Self:
        return cls.sums([(x / np.sqrt(len(y)), y / np.sqrt(len(y))) for x, y in tasks])

    def inverses(self, shifts: float | np.ndarray) -> np.ndarray:
        """Returns each (X'X + shift I)^-1, for one shift or one for each task."""
        values, vectors = self._spectra
        return vectors / (np.maximum(values, 0) + np.c_[shifts])[:, None] @ vectors.mT

    def ridge(self, penalty: float) -> np.ndarray:
        """Returns the weights of separate ridge regressions."""
        return products(self.inverses(penalty), self.crosses)

    @functools.cached_property
    def _spectra(self) -> tuple[np.ndarray, np.ndarray]:
        return np.linalg.eigh(self.grams)


def products(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Multiplies each task's vector by its matrix."""
    return (matrices @ vectors[..., None])[..., 0]
