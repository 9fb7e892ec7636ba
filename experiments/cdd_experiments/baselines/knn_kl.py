"""Conditional KL divergence (Eq. 14) by the adaptive nearest-neighbour estimator.

Wang, Kulkarni and Verdu, IEEE Transactions on Information Theory 55(5), 2009. Each point looks out
to the distance at which it has met both samples, so there is nothing to tune.
"""

import numpy as np
from scipy.spatial import distance
from scipy.special import digamma

# Once fewer than this share of runs are unbroken, indexing them beats a pass over every split.
_SPARSE_SHARE = 0.02


def kl(a: np.ndarray, b: np.ndarray) -> float:
    """Estimates KL(p || q) from rows a ~ p and b ~ q. It can be negative."""
    within = distance.cdist(a, a)
    np.fill_diagonal(within, np.inf)
    across = distance.cdist(a, b)
    nearest = [
        np.where(distances > 0, distances, np.inf).min(axis=1) for distances in (within, across)
    ]
    radius = np.maximum(*nearest)[:, None]
    if np.isinf(radius).any():
        raise ValueError("a sample holds copies of one row only; the estimator needs two distinct.")

    def log_sparsity(distances: np.ndarray) -> np.ndarray:
        inside = distances <= radius
        farthest = np.where(inside, distances, 0).max(axis=1)
        return a.shape[1] * np.log(farthest) - digamma(inside.sum(axis=1))

    return float(
        np.mean(log_sparsity(across) - log_sparsity(within)) + np.log(len(b) / (len(a) - 1))
    )


def conditional_kl(x1: np.ndarray, y1: np.ndarray, x2: np.ndarray, y2: np.ndarray) -> float:
    """Returns the mean of the two directions, as in Eq. 11."""
    joints = np.column_stack([x1, y1]), np.column_stack([x2, y2])
    return _symmetric_kl(*joints) - _symmetric_kl(x1, x2)


def permutation_test(
    rng: np.random.Generator,
    x1: np.ndarray,
    y1: np.ndarray,
    x2: np.ndarray,
    y2: np.ndarray,
    permutations: int,
) -> tuple[float, float]:
    """Returns the statistic and p-value of Algorithm 1 on `conditional_kl`."""
    x, y = np.vstack([x1, x2]), np.concatenate([y1, y2])
    given = np.arange(len(x)) < len(x1)
    splits = np.vstack([given, rng.permuted(np.tile(given, (permutations, 1)), axis=1)])
    values = split_kls(np.column_stack([x, y]), splits) - split_kls(x, splits)
    return float(values[0]), float(np.mean(values >= values[0] - 1e-12))


def split_kls(z: np.ndarray, splits: np.ndarray) -> np.ndarray:
    """Returns the symmetric KL in each row of (splits, n) booleans, sorting neighbours once.

    Without ties a point's term depends only on how many of its nearest neighbours share a label.
    """
    distances = distance.squareform(distance.pdist(z))
    np.fill_diagonal(distances, np.inf)
    neighbours = _nearest_first(distances)[:, :-1]
    labels = np.ascontiguousarray(splits.T)
    runs = _run_lengths(labels, neighbours)
    radii = np.take_along_axis(distances, neighbours[:, : runs.max() + 2], axis=1)
    if (np.diff(radii, prepend=0) <= 0).any():
        return np.array([_symmetric_kl(z[split], z[~split]) for split in splits])

    lengths = np.arange(1, radii.shape[1])
    by_length = z.shape[1] * np.diff(np.log(radii)) + digamma(lengths) - digamma(1)
    terms = np.take_along_axis(by_length, runs - 1, axis=1)
    terms *= np.where(labels[neighbours[:, 0]] == labels, 1, -1)
    first = splits.sum(axis=1)
    second = len(z) - first
    in_first = np.einsum("ns,ns->s", terms, labels)
    means = in_first / first + (terms.sum(axis=0) - in_first) / second
    return (means + np.log(second / (first - 1)) + np.log(first / (second - 1))) / 2


def _symmetric_kl(a: np.ndarray, b: np.ndarray) -> float:
    return (kl(a, b) + kl(b, a)) / 2


def _nearest_first(distances: np.ndarray) -> np.ndarray:
    """Returns the argsort of each row, several times faster than `np.argsort`.

    Each index is written into the lowest bits of its distance, and the results are sorted as
    integers. Distances that differ only in those bits may swap, and then count as a tie.
    """
    index_bits = 2 ** len(distances).bit_length() - 1
    keys = distances.view(np.int64) & ~index_bits
    keys |= np.arange(len(distances))[None]
    keys.sort(axis=1)
    return np.bitwise_and(keys, index_bits, out=keys)


def _run_lengths(labels: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Returns, for each point and split, how many nearest neighbours in a row share one label."""
    nearest_labels = labels[neighbours[:, 0]]
    runs = np.ones(labels.shape, np.int32)
    unbroken = np.ones(labels.shape, bool)
    rank = 1
    while unbroken.mean() > _SPARSE_SHARE:
        unbroken &= labels[neighbours[:, rank]] == nearest_labels
        runs += unbroken
        rank += 1
    points, splits = np.nonzero(unbroken)
    while len(points):
        same = labels[neighbours[points, rank], splits] == nearest_labels[points, splits]
        points, splits = points[same], splits[same]
        runs[points, splits] += 1
        rank += 1
    return runs
