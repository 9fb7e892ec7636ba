"""The tuned path's statistic beside the paper's equations in float64 NumPy, on this device."""

import numpy as np
import pandas as pd

import cdd_jax
from cdd_experiments.baselines import direct_correntropy, eigendecomposition
from cdd_experiments.experiment import Cell, Section, target
from cdd_experiments.methods import TITLES, VARIANTS
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.subjects import Samples, draw, joints_and_width
from cdd_experiments.studies.benchmark.timing import Row

_TOLERANCE = 1e-3


def measure(config: Config, cell: Cell) -> list[Row]:
    rows = []
    for repeat in range(config.accuracy_draws):
        samples = draw(cell, repeat)
        exact = exact_statistics(samples, config.variants)
        for method in config.variants:
            result = cdd_jax.permutation_test(
                cell.key(repeat), *samples, permutations=cell["permutations"], **VARIANTS[method]
            )
            error = abs(float(result.statistic) / exact[method] - 1)
            rows.append({"method": method, "repeat": repeat, "error": error})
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
    # A NaN must fail the check, and a maximum would pass over it.
    worst = rows.fillna({"error": np.inf}).pivot_table("error", "p", "method", "max", sort=False)
    table = markdown_table(
        ["p", *(TITLES[method] for method in worst)],
        ([p, *map("{:.1e}".format, errors)] for p, errors in worst.iterrows()),
    )
    claim = target(
        "every statistic within 0.001, relative, of the equations in float64",
        f"{worst.max(axis=None):.1e} at worst",
        worst.max(axis=None) <= _TOLERANCE,
        "The features reproduce the kernel to rounding error.",
    )
    text = (
        f"The largest relative error of the test's statistic over {config.accuracy_draws} draws, "
        f"against Eqs. 2, 3, 9 and 11 as written, in float64 NumPy.\n\n{table}"
    )
    return Section([claim], text)
