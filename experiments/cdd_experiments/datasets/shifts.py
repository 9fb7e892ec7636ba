"""Generated pairs of samples in which p(x), p(y|x), both or neither change.

The first sample's x is N(0, I). Sizes are our choice: each change in p(x) touches every column,
and is large without keeping the samples apart.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy import special, stats

from cdd_experiments.datasets import power_models

# Draws x, given the numbers of rows and columns.
Inputs = Callable[[np.random.Generator, int, int], np.ndarray]
# Draws y given x, so it is one p(y|x).
Law = Callable[[np.random.Generator, np.ndarray], np.ndarray]


def _normal(rng: np.random.Generator, rows: int, p: int) -> np.ndarray:
    return rng.normal(size=(rows, p))


def _correlated(rng: np.random.Generator, rows: int, p: int) -> np.ndarray:
    return np.sqrt(0.7) * _normal(rng, rows, p) + np.sqrt(0.3) * _normal(rng, rows, 1)


def _one_pair(rng: np.random.Generator, rows: int, p: int) -> np.ndarray:
    x = _normal(rng, rows, p)
    x[:, 1] = 0.7 * x[:, 0] + np.sqrt(1 - 0.7**2) * x[:, 1]
    return x


def _skewed(rng: np.random.Generator, rows: int, p: int) -> np.ndarray:
    shape = 1 + p / 3
    return (rng.gamma(shape, size=(rows, p)) - shape) / np.sqrt(shape)


def _mixture(rng: np.random.Generator, rows: int, p: int) -> np.ndarray:
    return _normal(rng, rows, p) + rng.choice([-1, 2], (rows, 1), p=[0.6, 0.4]) / np.sqrt(p)


INPUTS: dict[str, Inputs] = {
    "unchanged": _normal,
    "shifted": lambda rng, rows, p: _normal(rng, rows, p) + 1 / np.sqrt(p),
    "rescaled": lambda rng, rows, p: _normal(rng, rows, p) * 1.5 ** np.sqrt(3 / p),
    "correlated": _correlated,
    "one_pair": _one_pair,
    "skewed": _skewed,
    "mixture": _mixture,
}


def log_density(inputs: str, x: np.ndarray) -> np.ndarray:
    """Returns the log density of each row under one of the `INPUTS`."""
    p = x.shape[1]

    def normal(mean: float = 0, covariance: np.ndarray | float = 1) -> np.ndarray:
        return stats.multivariate_normal(np.full(p, mean), covariance).logpdf(x)

    pair, shape = np.eye(p), 1 + p / 3
    pair[0, 1] = pair[1, 0] = 0.7
    densities = {
        "unchanged": normal,
        "shifted": lambda: normal(1 / np.sqrt(p)),
        "rescaled": lambda: normal(0, 1.5 ** (2 * np.sqrt(3 / p))),
        "correlated": lambda: normal(0, 0.7 * np.eye(p) + 0.3),
        "one_pair": lambda: normal(0, pair),
        "skewed": lambda: stats.gamma(shape, -(shape**0.5), shape**-0.5).logpdf(x).sum(axis=1),
        "mixture": lambda: np.logaddexp(
            np.log(0.6) + normal(-1 / np.sqrt(p)), np.log(0.4) + normal(2 / np.sqrt(p))
        ),
    }
    return densities[inputs]()  # type: ignore[operator]


def _noisy(mean: Callable[[np.ndarray], np.ndarray]) -> Law:
    return lambda rng, x: mean(x) + rng.normal(size=len(x))


def scaled_sum(x: np.ndarray) -> np.ndarray:
    return x.sum(axis=1) / np.sqrt(x.shape[1])


# The mean of y given x, under each law.
MEANS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "linear": lambda x: 1 + x.sum(axis=1),
    "quadratic": lambda x: np.sum(x**2, axis=1),
    "logarithmic": lambda x: np.log(np.abs(x)).sum(axis=1),
    "interacting": lambda x: x.sum(axis=1) + 2 * x[:, 0] * x[:, 1],
    "heteroscedastic": lambda x: x.sum(axis=1),
    "class": lambda x: special.expit(2 * scaled_sum(x)),
}
LAWS: dict[str, Law] = {
    **{name: _noisy(MEANS[name]) for name in ["linear", "quadratic", "logarithmic", "interacting"]},
    "heteroscedastic": lambda rng, x: (
        MEANS["heteroscedastic"](x) + np.exp(scaled_sum(x) / 2) * rng.normal(size=len(x))
    ),
    "class": lambda rng, x: rng.random(len(x)) < MEANS["class"](x),
}


def _linear_plus(term: Callable[[np.ndarray], np.ndarray]) -> Law:
    return lambda rng, x: LAWS["linear"](rng, x) + term(x[:, 0])


def _linear_with(noise: Callable[[np.random.Generator, int], np.ndarray]) -> Law:
    return lambda rng, x: 1 + x.sum(axis=1) + noise(rng, len(x))


def _model(name: str) -> Law:
    return lambda rng, x: power_models.response(rng, name, x)


# The law of the first sample, and of the second.
CHANGES: dict[str, tuple[Law, Law]] = {
    **{f"{a}-{b}": (_model(a), _model(b)) for a, b in combinations(power_models.MODELS, 2)},
    "offset": (LAWS["linear"], _linear_plus(lambda x: np.full_like(x, 0.3))),
    "slope": (LAWS["linear"], _linear_plus(lambda x: 0.3 * x)),
    "square": (LAWS["linear"], _linear_plus(lambda x: 0.3 * (x**2 - 1))),
    "region": (LAWS["linear"], _linear_plus(lambda x: 1.0 * (x > 1))),
    "skewness": (LAWS["linear"], _linear_with(lambda rng, n: rng.exponential(size=n) - 1)),
    "tails": (LAWS["linear"], _linear_with(lambda rng, n: rng.laplace(0, 0.5**0.5, n))),
    "flipped": (LAWS["class"], lambda rng, x: LAWS["class"](rng, x) ^ (rng.random(len(x)) < 0.2)),
}
