"""The simulation behind each point of Fig. 5."""

import copy
from typing import Any

import numpy as np

import cdd_jax
from cdd_experiments.baselines import mmd
from cdd_experiments.datasets import elliptical
from cdd_experiments.datasets.scaling import same_scale
from cdd_experiments.experiment import (
    Cell,
    Columns,
    Count,
    Labels,
    Level,
    Output,
    Positive,
    Rows,
    Settings,
    Several,
)
from cdd_experiments.methods import for_a_loop
from cdd_experiments.reporting.rates import rounded

# The first sample's variance or degrees of freedom.
FIRST = {"gaussian": 1.0, "student": 3.0}
FAMILIES = {"gaussian": "Gaussian", "student": "Student t"}
METHODS = {
    "vn_correntropy": "vN(C), Silverman's width",
    "mmd": "MMD, median width",
    "vn_ladder": "vN(C), ladder (ours)",
    "mmd_several": "MMD, several widths",
}
_SAMPLERS = {"gaussian": elliptical.gaussian, "student": elliptical.student}


class Config(Settings):
    dimensions: Several[Columns]
    variances: Several[Positive]
    degrees: Several[Positive]
    standardize: bool
    mmd_ratios: Several[Positive]
    rows: Rows
    runs: Count
    runs_by_dimension: dict[int, Count]
    permutations: Count
    level: Level


def cells(config: Config) -> list[Labels]:
    """Each family's first cell is the null case."""
    return [
        {"dimension": dimension, "family": family, "second": second}
        for dimension in config.dimensions
        for family, values in [("gaussian", config.variances), ("student", config.degrees)]
        for second in dict.fromkeys([FIRST[family], *values])
    ]


def run(config: Config, cell: Cell) -> Output:
    runs = min(config.runs, config.runs_by_dimension.get(cell["dimension"], config.runs))
    return Output([row for index in range(runs) for row in _replicate(config, cell, index)])


def _replicate(config: Config, cell: Cell, index: int) -> list[dict[str, Any]]:
    """Returns a row for each method, all on one sample."""
    rng, family = cell.rng(index), cell["family"]
    x1, x2 = (
        _SAMPLERS[family](rng, config.rows, cell["dimension"], value)
        for value in (FIRST[family], cell["second"])
    )
    if config.standardize:
        x1, x2 = same_scale([x1, x2])
    test = for_a_loop(
        cdd_jax.marginal_test,
        config.runs,
        width="ladder",
        standardize=False,
        permutations=config.permutations,
    )
    ladder = test(cell.key(index), x1, x2)
    pvalues = {
        # The ladder's first width is Silverman's.
        "vn_correntropy": np.asarray(ladder.width_pvalue)[0],
        # Copying the generator gives both MMD tests the same splits.
        "mmd": mmd.permutation_test(copy.deepcopy(rng), x1, x2, config.permutations),
        "vn_ladder": float(ladder.pvalue),
        "mmd_several": mmd.permutation_test(rng, x1, x2, config.permutations, config.mmd_ratios),
    }
    return [
        {"run": index, "method": method, "pvalue": rounded(pvalue)}
        for method, pvalue in pvalues.items()
    ]
