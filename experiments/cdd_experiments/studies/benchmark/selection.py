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
from cdd_experiments.experiment import Cell, Section, UsageError, target
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.timing import TOGETHER, Row, seconds, timings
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
_TARGET_LEAD = 200
_TARGET_BYTES = 2e9


def measure(config: Config, cell: Cell) -> list[Row]:
    k = cell["k"]
    if cell["data"] == "wide":
        x = cell.rng().normal(size=(cell["rows"], cell["p"]))
        y = x[:, :k].sum(axis=1) + cell.rng(1).normal(size=len(x))
        return timings("wide", lambda: cdd_jax.select_features(x, y, k), 1)
    x, y = classification.LOADERS[cell["data"]]()
    if k > x.shape[1]:
        raise UsageError(f"selections asks for {k} columns of {cell['data']}'s {x.shape[1]}.")
    x, repeats = scale(x), config.scaling_repeats
    rows = timings("number", lambda: cdd_jax.select_features(x, y, k, key=cell.key()), repeats)
    selector = DivergenceSelector(k, target="categorical")
    rows += timings("selector", lambda: selector.fit(x, y), repeats)
    few = x[:, :_SAMPLED_CANDIDATES]
    first_step = SequentialFeatureSelector(SVC(kernel="linear"), n_features_to_select=1)
    scored = np.sum(x.shape[1] - np.arange(k))
    others = {
        "number eigh": _by_eigendecomposition(cell, x, y[:, None], k),
        "selector eigh": _by_eigendecomposition(cell, x, y[:, None] == np.unique(y), k),
        "mutual_info": seconds(lambda: mutual_info_classif(x, y, random_state=0)),
        "sequential": seconds(lambda: first_step.fit(few, y)) * scored / few.shape[1],
    }
    return rows + [{"method": method, "seconds": float(time)} for method, time in others.items()]


def _by_eigendecomposition(cell: Cell, x: np.ndarray, y: np.ndarray, k: int) -> float:
    """Times a few candidates at a few steps. Forming their matrices is not charged."""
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
        return min(seconds(call) for _ in range(3)) / _SAMPLED_CANDIDATES

    steps, sampled = np.arange(k), np.linspace(0, k - 1, _SAMPLED_STEPS).astype(int)
    costs = np.interp(steps, sampled, [per_candidate(step) for step in sampled])
    return np.sum(costs * (x.shape[1] - steps))


def report(config: Config, rows: pd.DataFrame) -> Section:
    claims, lines = [], []
    for (data, k), own in rows.groupby(["data", "k"], sort=False):
        medians = own.groupby("method")[["seconds", "compile_seconds", "peak_bytes"]].median()
        times, first = medians["seconds"], own.iloc[0]
        problem = classification.TITLES.get(data) or f"{first['p']:,} at {first['rows']:,} rows"
        lines += [
            [f"{k:.0f} of {problem}", name, duration(times[method]), _optional(compiling)]
            for method, name in _NAMES.items()
            if method in times
            for compiling in [medians["compile_seconds"][method]]
        ]
        if (data, k) == ("orl", 200):
            leads = [times[f"{name} eigh"] / times[name] for name in ("number", "selector")]
            claims.append(
                target(
                    f"200 of ORL's pixels by vN(C), {_TARGET_LEAD} times faster than "
                    "by eigendecomposing each candidate",
                    "{:,.0f} times with the label as a number; {:,.0f} one-hot".format(*leads),
                    min(leads) >= _TARGET_LEAD,
                    TOGETHER,
                )
            )
        if (data, k, first["p"], first["rows"]) == ("wide", 20, 20_000, 1000):
            peak = medians["peak_bytes"]["wide"]
            claims.append(
                target(
                    "20 of 20,000 columns at 1,000 rows in 2 GB",
                    f"{peak / 1e9:.2f} GB ({duration(times['wide'])})",
                    peak <= _TARGET_BYTES,
                    "Only the chosen columns of the matrix are formed.",
                )
            )
    text = (
        f"Feature selection. The eigendecompositions are NumPy's, timed on {_SAMPLED_CANDIDATES} "
        f"candidates at {_SAMPLED_STEPS} steps, with nothing charged for the matrices. The "
        "sequential selector is extrapolated from its first step, with five folds.\n\n"
    )
    return Section(
        claims, text + markdown_table(["Columns", "Method", "Time", "Compilation"], lines)
    )


def _optional(time: float) -> str:
    return "" if pd.isna(time) else duration(time)
