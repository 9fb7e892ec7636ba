"""The test's statistic, direct and jitted, beside the paper's equations in float64 NumPy."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import pandas as pd

from cdd_experiments.baselines import direct_correntropy, eigendecomposition
from cdd_experiments.experiment import Cell, Section
from cdd_experiments.methods import TITLES, VARIANTS
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.subjects import Samples, draw, joints_and_width, prepared
from cdd_experiments.studies.benchmark.timing import Row


def measure(config: Config, cell: Cell) -> list[Row]:
    draws = [draw(cell, repeat) for repeat in range(config.accuracy_draws)]
    exact = [exact_statistics(samples, config.variants) for samples in draws]
    rows = []
    for method in config.variants:
        test, _ = prepared(method, cell, draws[0])
        functions: dict[str, Callable[..., Any]] = {"direct": test, "jitted": jax.jit(test)}
        for way, function in functions.items():
            for repeat, samples in enumerate(draws):
                statistic = float(function(cell.key(repeat), *samples).statistic)
                error = abs(statistic / exact[repeat][method] - 1)
                rows.append({"method": method, "way": way, "repeat": repeat, "error": error})
    return rows


def exact_statistics(samples: Samples, variants: list[str]) -> dict[str, float]:
    """Returns Eq. 11 for each variant."""
    joints, width = joints_and_width(samples)
    pairs = {
        "correntropy": [direct_correntropy.in_numpy(z, width) for z in joints],
        "covariance": [np.cov(z.T, bias=True) for z in joints],
    }

    def conditional(divergence: str, matrix: str) -> float:
        (a, b), between = pairs[matrix], getattr(eigendecomposition, divergence)
        return float(between(a, b) - between(a[:-1, :-1], b[:-1, :-1]))

    return {method: conditional(**VARIANTS[method]) for method in variants}


def report(config: Config, rows: pd.DataFrame) -> Section:
    # A maximum would pass over a NaN.
    errors = rows.fillna({"error": np.inf})
    worst = errors.pivot_table("error", ["p", "way"], "method", "max", sort=False)
    table = markdown_table(
        ["p", "Call", *(TITLES[method] for method in worst)],
        ([*labels, *map("{:.1e}".format, own)] for labels, own in worst.iterrows()),
    )
    text = (
        "### Accuracy\n\nEach entry is the largest relative error of the test's statistic over "
        f"{config.accuracy_draws} draws, against Eqs. 2, 3, 9 and 11 as written, in float64 NumPy."
        f"\n\n{table}"
    )
    return Section([], text)
