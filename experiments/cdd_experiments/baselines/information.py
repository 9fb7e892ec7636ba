"""Greedy selection by mutual information between binned columns: MIM, MIFS and FOU.

Brown, Pocock, Zhao and Luján, "Conditional likelihood maximisation", JMLR 13, 2012, write them as

    I(X_k; Y) - beta sum_j I(X_k; X_j) + gamma sum_j I(X_k; X_j | Y),

summed over the columns j already chosen. MIM has beta = gamma = 0, MIFS gamma = 0, and FOU both 1.
"""

import numpy as np
from scipy import special


def select(x: np.ndarray, y: np.ndarray, k: int, beta: float, gamma: float, bins: int) -> list[int]:
    """Returns the columns in order of choice. Bins have equal widths."""
    spans = np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1)
    codes = np.minimum((bins * (x - x.min(axis=0)) / spans).astype(int), bins - 1)
    alone, given_y = _entropies(codes, np.zeros(len(x))), _entropies(codes, y)
    classes = np.unique(y, return_inverse=True)[1]
    scores, chosen = alone - given_y, []
    for _ in range(k):
        chosen.append(int(scores.argmax()))
        newest, scores[chosen[-1]] = codes[:, chosen[-1]], -np.inf
        if beta:
            scores -= beta * (alone - _entropies(codes, newest))
        if gamma:
            scores += gamma * (given_y - _entropies(codes, classes * bins + newest))
    return chosen


def _entropies(codes: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Returns the conditional entropy of each column of `codes`, given the variable `given`."""
    _, groups, sizes = np.unique(given, return_inverse=True, return_counts=True)
    rows, columns = codes.shape
    table_size = (codes.max() + 1) * len(sizes)
    places = codes * len(sizes) + groups[:, None] + table_size * np.arange(columns)
    counts = np.bincount(places.ravel(), minlength=table_size * columns).reshape(columns, -1)
    terms = special.entr(np.arange(rows + 1) / rows)
    return terms[counts].sum(axis=1) - terms[sizes].sum()
