"""Fig. 2: how related are the 29 landmine fields? (section 5.1)"""

import itertools
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pydantic import Field
from sklearn.metrics import roc_auc_score

import cdd_jax
from cdd_experiments.baselines import knn_kl, mtrl
from cdd_experiments.datasets import landmine
from cdd_experiments.datasets.scaling import same_scale
from cdd_experiments.experiment import (
    Cell,
    Claim,
    Labels,
    Output,
    Positive,
    Section,
    Settings,
    Several,
    Stored,
    Verdict,
    verdict,
)
from cdd_experiments.methods import TITLES, VARIANTS
from cdd_experiments.reporting.presentation import PAGE, markdown_table

TITLE = "Fig. 2: task relatedness on the landmine data"
_BASELINES = ["conditional_kl", "mtrl"]
_METHODS = [*VARIANTS, *_BASELINES]
_PANELS = [
    *("vn_correntropy", "vn_covariance", "conditional_kl"),
    *("logdet_correntropy", "logdet_covariance", "mtrl"),
]
_SCALINGS = ["raw", "standardised"]
# The AUC from which a matrix counts as "clearly" showing the two clusters.
_CLEAR_AUC = 0.9


class Data(Settings):
    name: Literal["landmine", "generated_fields"]


class Config(Settings):
    data: Data
    raw_width: Positive
    mtrl_penalties: Several[Positive]
    mtrl_folds: Annotated[int, Field(ge=2, le=100)]


def cells(config: Config) -> list[Labels]:
    return [{"scaling": s, "method": m} for s, m in itertools.product(_SCALINGS, _METHODS)]


def run(config: Config, cell: Cell) -> Output:
    real = config.data.name == "landmine"
    fields = landmine.load() if real else landmine.stand_in(Cell({}, cell.seed).rng())
    matrix, tuned = _dissimilarity(config, cell, fields.tasks)
    rows = [
        {
            "first": i + 1,
            "second": j + 1,
            "same_ground": bool(fields.foliated[i] == fields.foliated[j]),
            "dissimilarity": float(matrix[i, j]),
        }
        for i, j in itertools.combinations(range(len(matrix)), 2)
    ]
    return Output(rows, {cell.name: matrix, "foliated": fields.foliated, **tuned})


def _dissimilarity(
    config: Config, cell: Cell, tasks: mtrl.Tasks
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Returns the (T, T) matrix, and any hyper-parameters that were tuned for it."""
    standardize = cell["scaling"] == "standardised"
    if cell["method"] in VARIANTS:
        width = None if standardize else config.raw_width
        options = {"width": width, "standardize": standardize, **VARIANTS[cell["method"]]}
        return np.asarray(cdd_jax.pairwise_divergence(tasks, **options)), {}

    xs, ys = [x for x, _ in tasks], [y for _, y in tasks]
    if standardize:
        xs = same_scale(xs)
    if cell["method"] == "mtrl":
        signed = [(x, 2 * y - 1) for x, y in zip(xs, ys, strict=True)]
        best = mtrl.cross_validate(cell.rng(), signed, config.mtrl_penalties, config.mtrl_folds)
        return mtrl.fit(signed, *best).dissimilarity(), {f"{cell.name},penalties": np.array(best)}

    if standardize:
        ys = same_scale(ys)
    matrix = np.zeros((len(tasks), len(tasks)))
    for i, j in itertools.combinations(range(len(tasks)), 2):
        matrix[i, j] = matrix[j, i] = knn_kl.conditional_kl(xs[i], ys[i], xs[j], ys[j])
    return matrix, {}


def plot(stored: Stored) -> dict[str, Figure]:
    return {"fig2": _panels(stored, "raw"), "fig2_standardised": _panels(stored, "standardised")}


def _panels(stored: Stored, scaling: str) -> Figure:
    scores, foliated = _scores(stored), stored.arrays["foliated"]
    figure = Figure(figsize=(PAGE, 4.2))
    figure.suptitle(_describe(stored.config, scaling))
    edge = len(foliated) + 0.5
    for axes, method in zip(figure.subplots(2, 3).flat, _PANELS, strict=True):
        matrix = stored.arrays[f"scaling={scaling},method={method}"]
        image = axes.imshow(matrix, extent=(0.5, edge, edge, 0.5))
        for line in axes.axhline, axes.axvline:
            line(foliated.sum() + 0.5, color="white", linewidth=0.6)
        ticks = [1, foliated.sum(), len(foliated)]
        title = f"{TITLES[method]}: AUC {scores['auc'][scaling, method]:.3f}"
        axes.set(title=title, xticks=ticks, yticks=ticks, xlabel="Task", ylabel="Task")
        figure.colorbar(image, shrink=0.8)
    return figure


def report(stored: Stored) -> Section:
    scores, config = _scores(stored), stored.config
    auc = scores["auc"]
    von_neumann = ["vn_correntropy", "vn_covariance"]

    def listed(scaling: str, methods: list[str]) -> str:
        return ", ".join(f"{TITLES[method]} {auc[scaling, method]:.3f}" for method in methods)

    def judged(checks: list[bool]) -> Verdict:
        return verdict(all(checks), any(checks))

    best_baseline = max(auc[scaling, method] for scaling in _SCALINGS for method in _BASELINES)
    claims = [
        Claim(
            "vN(C) and vN(Σ) clearly show two clusters of tasks",
            f"AUC on raw data: {listed('raw', von_neumann)}",
            judged([auc["raw", method] >= _CLEAR_AUC for method in von_neumann]),
            f"We call an AUC of {_CLEAR_AUC} clear. The raw width is our choice (10 fits the "
            "authors' figure); standardised, with Silverman's width as the paper states, the AUCs "
            f"are {listed('standardised', von_neumann)}.",
        ),
        Claim(
            "MTRL and conditional KL show misleading relations where those two do not",
            "; ".join(f"AUC, {scaling}: {listed(scaling, _BASELINES)}" for scaling in _SCALINGS),
            judged([auc["raw", method] > best_baseline for method in von_neumann]),
            "Each of the two must beat both baselines, each baseline at its better scaling.",
        ),
    ]
    table = markdown_table(
        ["Setting", "Method", "AUC", "Largest entry", "Tasks nearer the other ground"],
        (
            [_describe(config, s), TITLES[m], f"{row.auc:.3f}", f"{row.largest:.3g}", row.misplaced]
            for (s, m), row in scores.iterrows()
        ),
    )
    text = (
        "The AUC is the chance that two tasks on different ground are more dissimilar than two on "
        "the same ground. The label enters as a number, 0 or 1. MTRL's dissimilarity is 1 less the "
        "correlation in its task covariance, with both penalties cross-validated. All three are "
        "our choices. Only LogDet(Σ) ignores a change in p(x), so a high AUC need not come from "
        f"p(y|x).\n\n{table}"
    )
    return Section(claims, text)


def _describe(config: Config, scaling: str) -> str:
    if scaling == "raw":
        return f"Raw data, width {config.raw_width:g}"
    return "Standardised data, Silverman's width"


def _scores(stored: Stored) -> pd.DataFrame:
    def score(pairs: pd.DataFrame) -> pd.Series:
        by_task = pairs.melt(
            ["same_ground", "dissimilarity"], ["first", "second"], value_name="task"
        )
        means = by_task.pivot_table("dissimilarity", "task", "same_ground")
        misplaced = means.index[means[True] > means[False]]
        return pd.Series(
            {
                "auc": roc_auc_score(~pairs["same_ground"], pairs["dissimilarity"]),
                "largest": pairs["dissimilarity"].max(),
                "misplaced": ", ".join(map(str, misplaced)) or "none",
            }
        )

    return stored.rows.groupby(["scaling", "method"], sort=False).apply(score, include_groups=False)
