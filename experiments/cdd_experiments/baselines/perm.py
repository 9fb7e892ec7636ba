"""PERM, from Harel, Mannor, El-Yaniv and Crammer, "Concept drift detection through resampling".

This is its form with two adjacent windows, in which any rise in loss counts.
"""

import math

import numpy as np

from cdd_experiments.baselines import linear_svm


def scan(
    rng: np.random.Generator,
    x: np.ndarray,
    y: np.ndarray,
    *,
    window: int,
    stride: int,
    permutations: int,
    false_alarm_interval: float,
) -> np.ndarray:
    """Returns whether each row raises an alarm, on the schedule of `DriftDetector(window=...)`."""
    alarms, start = np.zeros(len(y), bool), 0
    for end in range(1, len(y) + 1):
        if end - start >= 2 * window and (end - start) % stride == 0:
            rows = slice(end - 2 * window, end)
            if rejects(rng, x[rows], y[rows], permutations, stride / false_alarm_interval):
                alarms[end - 1], start = True, end
    return alarms


def rejects(
    rng: np.random.Generator, x: np.ndarray, y: np.ndarray, permutations: int, level: float
) -> bool:
    """Tests whether the older half predicts the newer one worse than random halves would.

    It stops as soon as the p-value cannot reach the level.
    """

    def errors(order: np.ndarray) -> int:
        training, test = np.split(order, 2)
        return np.sum(linear_svm.fit(x[training], y[training])(x[test]) != y[test])

    observed = errors(np.arange(len(y)))
    # The test rejects if at most this many random splits have as many errors as the observed one.
    exceedances_left = math.floor(level * (permutations + 1) + 1e-9) - 1
    for _ in range(permutations):
        exceedances_left -= errors(rng.permutation(len(y))) >= observed
        if exceedances_left < 0:
            return False
    return True
