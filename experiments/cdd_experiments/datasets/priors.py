"""Priors on the plane. Each has mean 0 and the identity for its covariance."""

import math
from typing import Literal

import numpy as np
from scipy import stats

Prior = Literal["gaussian", "laplace", "ring"]
TITLES = {"gaussian": "Gaussian", "laplace": "Laplace", "ring": "Ring"}

_LAPLACE = stats.laplace(scale=math.sqrt(0.5))
_MODE_SPREAD = 0.12
_ANGLES = 2 * np.pi * np.arange(10) / 10
_MODES = math.sqrt(2 * (1 - _MODE_SPREAD**2)) * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def sample(prior: Prior, rng: np.random.Generator, count: int) -> np.ndarray:
    """Returns (count, 2) draws."""
    if prior == "laplace":
        return _LAPLACE.rvs((count, 2), rng)
    noise = rng.normal(size=(count, 2))
    return noise if prior == "gaussian" else rng.choice(_MODES, count) + _MODE_SPREAD * noise


def density(prior: Prior, points: np.ndarray) -> np.ndarray:
    """Returns the density at (..., 2) points."""
    if prior == "ring":
        return stats.norm.pdf(points[..., None, :], _MODES, _MODE_SPREAD).prod(-1).mean(-1)
    return (_LAPLACE if prior == "laplace" else stats.norm).pdf(points).prod(-1)
