"""The benchmark of feature selection, beside eigendecompositions and scikit-learn."""

import functools

import numpy as np
import pandas as pd
from sklearn.feature_selection import SequentialFeatureSelector, mutual_info_classif
from sklearn.preprocessing import scale
from sklearn.svm import SVC

import cdd_jax
from cdd_experiments.baselines import eigendecomposition
from cdd_experiments.datasets import classification
from cdd_experiments.experiment import Cell, Section, UsageError
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark import turns
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.timing import Row, seconds, timing
from cdd_jax.sklearn import DivergenceSelector

_NAMES = {
    "number": "vN(C), label as a number, with the shuffle",
    "number eigh": "The same by eigendecompositions, extrapolated",
    "selector": "`DivergenceSelector`: vN(C), one-hot labels",
    "selector eigh": "The same by eigendecompositions, extrapolated",
    "mutual_info": "`mutual_info_classif`, which scores each column alone",
    "sequential": "`SequentialFeatureSelector` with a linear SVM, extrapolated",
    "wide": "vN(C), continuous y",
}
_SAMPLED_STEPS = 9
_SAMPLED_CANDIDATES = 16


def measure(config: Config, cell: Cell) -> list[Row]:
    k = cell["k"]
    if cell["data"] == "wide":
        x = cell.rng().normal(size=(cell["rows"], cell["p"]))
        y = x[:, :k].sum(axis=1) + cell.rng(1).normal(size=len(x))
        return [timing("wide", lambda: cdd_jax.select_features(x, y, k))]
    x, y = classification.LOADERS[cell["data"]]()
    if k > x.shape[1]:
        raise UsageError(f"selections asks for {k} columns of {cell['data']}'s {x.shape[1]}.")
    x, selector = scale(x), DivergenceSelector(k, target="categorical")
    ours = {
        "number": lambda: cdd_jax.select_features(x, y, k, key=cell.key()),
        "selector": lambda: selector.fit(x, y),
    }
    firsts = {method: timing(method, call) for method, call in ours.items()}
    labels = {"number": y[:, None], "selector": y[:, None] == np.unique(y)}
    rows = []
    for turn in range(config.scaling_repeats):
        for method, call in ours.items():
            rows.append(firsts[method] | {"turn": turn, "seconds": turns.seconds_in_turn(call)})
            extrapolated = _by_eigendecomposition(cell, x, labels[method], k)
            rows.append({"method": f"{method} eigh", "turn": turn, "seconds": extrapolated})
    few = x[:, :_SAMPLED_CANDIDATES]
    first_step = SequentialFeatureSelector(SVC(kernel="linear"), n_features_to_select=1)
    scored = np.sum(x.shape[1] - np.arange(k))
    others = {
        "mutual_info": seconds(lambda: mutual_info_classif(x, y, random_state=0)),
        "sequential": seconds(lambda: first_step.fit(few, y)) * scored / few.shape[1],
    }
    return rows + [{"method": method, "seconds": float(time)} for method, time in others.items()]


def _by_eigendecomposition(cell: Cell, x: np.ndarray, y: np.ndarray, k: int) -> float:
    """Extrapolates from a few candidates at a few steps. Their matrices come free."""
    outputs, y = y.shape[1], scale(y)
    a, b = (
        np.asarray(cdd_jax.correntropy_matrix(np.hstack([y, rows[:, :k]]), 1.0))
        + 1e-3 * np.eye(outputs + k, dtype=np.float32)
        for rows in (x, cell.rng().permutation(x))
    )

    def per_candidate(step: int) -> float:
        size = outputs + step + 1
        stacks = (np.tile(m[:size, :size], (_SAMPLED_CANDIDATES, 1, 1)) for m in (a, b))
        call = functools.partial(eigendecomposition.von_neumann, *stacks)
        return min(seconds(call) for _ in range(2)) / _SAMPLED_CANDIDATES

    steps, sampled = np.arange(k), np.linspace(0, k - 1, _SAMPLED_STEPS).astype(int)
    costs = np.interp(steps, sampled, list(map(per_candidate, sampled)))
    return float(np.sum(costs * (x.shape[1] - steps)))


def report(config: Config, rows: pd.DataFrame) -> Section:
    lines = []
    for (data, k), own in rows.groupby(["data", "k"], sort=False):
        first, methods = own.iloc[0], dict(list(own.groupby("method")))
        problem = classification.TITLES.get(data) or f"{first['p']:,} at {first['rows']:,} rows"
        lines += [
            [f"{k:.0f} of {problem}", name, *_entries(method, methods)]
            for method, name in _NAMES.items()
            if method in methods
        ]
    header = ["Time", "Compilation", "Peak memory", "Lead over eigendecompositions, extrapolated"]
    text = (
        "### Feature selection\n\nOur selectors are called directly. Their times leave out any "
        "compilation, which only a first call pays, and the memory is the peak of the process so "
        f"far. The eigendecompositions are NumPy's, timed on {_SAMPLED_CANDIDATES} candidates at "
        f"{_SAMPLED_STEPS} steps, with nothing charged for the matrices. The sequential selector "
        "is extrapolated from its first step, with five folds."
        f"\n\n{markdown_table(['Columns', 'Method', *header], lines)}"
    )
    return Section([], text)


def _entries(method: str, methods: dict[str, pd.DataFrame]) -> list[str]:
    own, yardstick = methods[method], methods.get(f"{method} eigh")
    time, compiling, peak = own[["seconds", "compile_seconds", "peak_bytes"]].median()
    if pd.isna(peak):
        return [duration(time), "", "", ""]
    lead = "" if yardstick is None else str(turns.ratio_of(yardstick, own))
    return [duration(time), duration(compiling), f"{peak / 1e9:.2f} GB", lead]
