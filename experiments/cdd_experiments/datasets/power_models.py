"""The four regression models of section 4.1."""

import numpy as np

MODELS = "abcd"


def sample(
    rng: np.random.Generator, model: str, rows: int, p: int, mean: float = 0, spread: float = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Returns (x, y), with x ~ N(mean, spread^2 I)."""
    x = rng.normal(mean, spread, (rows, p))
    return x, response(rng, model, x)


def response(rng: np.random.Generator, model: str, x: np.ndarray) -> np.ndarray:
    """Returns 1 + the sum of x (a, b) or of log|x| (c, d) + normal (a, c) or logistic (b, d) noise.

    The absolute value is our choice: the paper takes the logarithm of a Gaussian.
    """
    terms = x if model in "ab" else np.log(np.abs(x))
    noise = rng.normal(size=len(x)) if model in "ac" else rng.logistic(size=len(x))
    return 1 + terms.sum(axis=1) + noise
