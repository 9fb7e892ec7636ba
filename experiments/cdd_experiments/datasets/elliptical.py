"""The two families of distributions in appendix A.2."""

import numpy as np


def gaussian(rng: np.random.Generator, rows: int, dimension: int, variance: float) -> np.ndarray:
    return rng.normal(0, np.sqrt(variance), (rows, dimension))


def student(rng: np.random.Generator, rows: int, dimension: int, degrees: float) -> np.ndarray:
    """Returns multivariate t rows with identity shape: each row's columns share one scale."""
    return rng.normal(size=(rows, dimension)) / np.sqrt(rng.chisquare(degrees, (rows, 1)) / degrees)
