"""The symmetric divergences as Eqs. 2 and 3 write them, with matrix logarithms and inverses."""

import numpy as np


def von_neumann(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Returns the mean of the two directions, for stacks of positive definite matrices."""
    return np.sum((a - b) * (_logarithm(a) - _logarithm(b)), axis=(-2, -1)) / 2


def logdet(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The same for LogDet, whose determinants cancel."""
    return np.sum((a - b) * (np.linalg.inv(b) - np.linalg.inv(a)), axis=(-2, -1)) / 2


def _logarithm(matrices: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrices)
    return vectors * np.log(values)[..., None, :] @ vectors.mT
