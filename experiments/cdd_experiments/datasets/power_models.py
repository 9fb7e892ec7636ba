"""The four regression models of section 4.1."""

import numpy as np

MODELS = "abcd"


def sample(
    rng: np.random.Generator, model: str, rows: int, p: int, mean: float = 0, spread: float = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Returns (x, y), with x ~ N(mean, spread^2 I).

    y is 1 plus the sum of x (a, b) or of log|x| (c, d), plus normal (a, c) or logistic (b, d)
    noise. The absolute value is our choice: the paper takes the logarithm of a Gaussian.
    """
    x = rng.normal(mean, spread, (rows, p))
    terms = x if model in "ab" else np.log(np.abs(x))
    noise = rng.normal(size=rows) if model in "ac" else rng.logistic(size=rows)
    return x, 1 + terms.sum(axis=1) + noise
