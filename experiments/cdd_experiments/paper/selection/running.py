"""One fold of one data set: every method selects on its training rows, and an SVM is tested."""

import functools

import numpy as np
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import cdd_jax
from cdd_experiments.baselines import information, knn_kl
from cdd_experiments.datasets import classification
from cdd_experiments.datasets.classification import Problem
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
    training, test = _folds(cell.without("fold").rng(), config.folds, y)[cell["fold"]]
    seen = x[training], y[training]
    settings = {
        method: best_candidate(config, cell, config.tuned[method], *seen)
        if method in config.tuned
        else method
        for method in config.methods
    }
    orders = np.array([choose(config, cell, setting, *seen) for setting in settings.values()])
    table = _accuracies(orders, config.counts, seen, (x[test], y[test]))
    rows = [
        {"method": method, "count": count, "accuracy": accuracy, "setting": setting}
        for (method, setting), curve in zip(settings.items(), table, strict=True)
        for count, accuracy in zip(config.counts, curve, strict=True)
    ]
    arrays = {f"{cell['data']} {cell['fold']}": orders, f"{cell['data']} shape": np.array(x.shape)}
    return Output(rows, arrays)


def best_candidate(
    config: Config, cell: Cell, candidates: list[str], x: np.ndarray, y: np.ndarray
) -> str:
    """Cross-validates within these rows, by the mean accuracy over counts. The first wins ties."""
    tables = []
    for training, held_out in _folds(cell.rng(2), config.inner_folds, y):
        seen = x[training], y[training]
        orders = np.array([choose(config, cell, method, *seen) for method in candidates])
        tables.append(_accuracies(orders, config.counts, seen, (x[held_out], y[held_out])))
    # Rounding keeps ties between candidates whose accuracies differ but sum alike.
    return candidates[np.mean(tables, axis=(0, 2)).round(6).argmax()]


def _folds(
    rng: np.random.Generator, count: int, y: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    return list(StratifiedKFold(count, shuffle=True, random_state=rng.integers(2**32)).split(y, y))


def _accuracies(
    orders: np.ndarray, counts: list[int], training: Problem, test: Problem
) -> list[list[float]]:
    """Returns an SVM's accuracy on the first columns of each order, for each count of them."""
    (x, y), (test_x, test_y) = training, test
    scaler = StandardScaler().fit(x)
    x, test_x = scaler.transform(x), scaler.transform(test_x)

    @functools.cache
    def accuracy(columns: tuple[int, ...]) -> float:
        model = SVC(kernel="linear").fit(x[:, columns], y)
        return round(model.score(test_x[:, columns], test_y), 6)

    return [[accuracy(tuple(sorted(order[:count]))) for count in counts] for order in orders]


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
