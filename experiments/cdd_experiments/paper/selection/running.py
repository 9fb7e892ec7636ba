"""One fold of one data set: every method selects on its training rows, and an SVM is tested."""

import functools

import numpy as np
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import cdd_jax
from cdd_experiments.baselines import information, knn_kl
from cdd_experiments.datasets import classification
from cdd_experiments.experiment import Cell, Labels, Output, UsageError
from cdd_experiments.methods import VARIANTS
from cdd_experiments.paper.selection.config import KL, RANDOM, SELECTOR, Config
from cdd_jax.sklearn import DivergenceSelector


def cells(config: Config) -> list[Labels]:
    return [{"data": name, "fold": fold} for name in config.data for fold in range(config.folds)]


def run(config: Config, cell: Cell) -> Output:
    """The array "DATA FOLD" holds each method's columns, in order of choice."""
    x, y = classification.LOADERS[cell["data"]]()
    if max(config.counts) > x.shape[1]:
        raise UsageError(
            f"counts goes up to {max(config.counts)}, but {cell['data']} has {x.shape[1]} columns."
        )
    seed = cell.without("fold").rng().integers(2**32)
    folds = StratifiedKFold(config.folds, shuffle=True, random_state=seed).split(x, y)
    training, test = list(folds)[cell["fold"]]
    scaled = StandardScaler().fit(x[training]).transform(x)

    @functools.cache
    def accuracy(columns: tuple[int, ...]) -> float:
        model = SVC(kernel="linear").fit(scaled[np.ix_(training, columns)], y[training])
        return round(model.score(scaled[np.ix_(test, columns)], y[test]), 6)

    orders = np.array([choose(config, cell, m, x[training], y[training]) for m in config.methods])
    rows = [
        {"method": method, "count": count, "accuracy": accuracy(tuple(sorted(order[:count])))}
        for method, order in zip(config.methods, orders, strict=True)
        for count in config.counts
    ]
    arrays = {f"{cell['data']} {cell['fold']}": orders, f"{cell['data']} shape": np.array(x.shape)}
    return Output(rows, arrays)


def choose(config: Config, cell: Cell, method: str, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    k = max(config.counts)
    if method == SELECTOR:
        return DivergenceSelector(k, target="categorical").fit(x, y).indices_
    if method == RANDOM:
        return cell.rng().permutation(x.shape[1])[:k]
    if method == KL:
        kept = cell.rng().permutation(len(x))[: config.kl_rows]
        return _by_kl(cell.rng(1), StandardScaler().fit_transform(x[kept]), y[kept], k)
    if method in config.criterion:
        return np.array(information.select(x, y, k, **config.criterion[method].model_dump()))
    variant, reading = method.split("/")
    options = VARIANTS[variant] | config.reading[reading].model_dump()
    key = cell.key() if options.pop("shuffle") else None
    return np.asarray(cdd_jax.select_features(x, y, k, key=key, **options).indices)


def _by_kl(rng: np.random.Generator, x: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """Greedy selection by Eq. 14, without its term for x alone, since shuffling keeps p(x)."""
    shuffled = rng.permutation(x)
    chosen: list[int] = []

    def score(candidate: int) -> float:
        a, b = (np.column_stack([table[:, [*chosen, candidate]], y]) for table in (x, shuffled))
        return knn_kl.kl(a, b) + knn_kl.kl(b, a)

    for _ in range(k):
        chosen.append(max((j for j in range(x.shape[1]) if j not in chosen), key=score))
    return np.array(chosen)
