"""The unbiased MMD test with a Gaussian kernel.

Gretton, Borgwardt, Rasch, Schölkopf and Smola, "A kernel two-sample test", JMLR 13, 2012.
"""

from collections.abc import Sequence

import numpy as np
from scipy import stats
from scipy.spatial.distance import pdist, squareform


def squared_mmd(rows: np.ndarray, masks: np.ndarray, ratios: Sequence[float]) -> np.ndarray:
    """Returns (len(ratios), b) estimates, which may be negative.

    Args:
        rows: (n, d) both samples.
        masks: (b, n) booleans that mark the first sample of each split.
        ratios: the kernel widths, as multiples of the median distance between rows.
    """
    distances = pdist(rows)
    positive = distances[distances > 0]
    median = np.median(distances) or (np.median(positive) if len(positive) else 1)
    first, second = masks.astype(float), (~masks).astype(float)
    n, m = first.sum(axis=1), second.sum(axis=1)

    def estimate(ratio: float) -> np.ndarray:
        # `squareform` leaves the diagonal at zero, as the unbiased estimator needs.
        kernel = squareform(np.exp(-((distances / (ratio * median)) ** 2) / 2))
        to_first = first @ kernel
        to_second = kernel.sum(axis=0)[None] - to_first
        return (
            np.vecdot(to_first, first) / (n * (n - 1))
            + np.vecdot(to_second, second) / (m * (m - 1))
            - 2 * np.vecdot(to_first, second) / (n * m)
        )

    return np.array([estimate(ratio) for ratio in ratios])


def permutation_test(
    rng: np.random.Generator,
    x1: np.ndarray,
    x2: np.ndarray,
    permutations: int,
    ratios: Sequence[float] = (1,),
) -> float:
    """Returns the p-value. Several widths are combined by min-p, as in `cdd_jax.marginal_test`."""
    given = np.arange(len(x1) + len(x2)) < len(x1)
    masks = np.vstack([given, rng.permuted(np.tile(given, (permutations, 1)), axis=1)])
    # Rounding restores the ties between splits that are equal but summed in another order.
    values = squared_mmd(np.vstack([x1, x2]), masks, ratios).round(12)
    least = stats.rankdata(-values, "max", axis=1).min(axis=0)
    return float(np.mean(least <= least[0]))
