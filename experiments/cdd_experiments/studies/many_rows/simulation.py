"""The runs behind each cell: two long samples that share a curved p(y|x) and differ in p(x)."""

import itertools
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

import cdd_jax
from cdd_experiments.baselines import causal_learn, gcm
from cdd_experiments.datasets import shifts
from cdd_experiments.experiment import (
    Cell,
    Columns,
    Count,
    Labels,
    Level,
    Output,
    Rows,
    Settings,
    Several,
    one_of,
)
from cdd_experiments.methods import whatever_the_overlap
from cdd_experiments.reporting.rates import rounded

# The mean of y. No finite sum of curves in one column and products of two fits the last four.
MEANS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "quadratic": shifts.MEANS["quadratic"],
    "logarithmic": shifts.MEANS["logarithmic"],
    "wave": lambda x: np.sin(2 * shifts.scaled_sum(x)),
    "exponential": lambda x: np.exp(shifts.scaled_sum(x)),
    "maximum": lambda x: x.max(axis=1),
    "triple": lambda x: x[:, :3].prod(axis=1),
}


class Config(Settings):
    level: Level
    permutations: Count
    rows: Rows
    columns: Annotated[Columns, Field(ge=3)]
    laws: Several[Annotated[str, one_of(MEANS)]]
    inputs: Several[Annotated[str, one_of(shifts.INPUTS)]]
    runs: Annotated[dict[Literal["conditional_test", "rcot", "gcm"], Count], Field(min_length=1)]


def cells(config: Config) -> list[Labels]:
    methods = causal_learn.available(config.runs)
    return [
        {"law": law, "inputs": inputs, "method": method}
        for law, inputs, method in itertools.product(config.laws, config.inputs, methods)
    ]


def run(config: Config, cell: Cell) -> Output:
    with whatever_the_overlap():
        pvalues = [_pvalue(config, cell, index) for index in range(config.runs[cell["method"]])]
    return Output([{"run": index, "pvalue": rounded(p)} for index, p in enumerate(pvalues)])


def _pvalue(config: Config, cell: Cell, index: int) -> float:
    """All the methods see the same samples."""
    rng, mean = cell.without("method").rng(index), MEANS[cell["law"]]
    x1, x2 = (
        shifts.INPUTS[inputs](rng, config.rows, config.columns)
        for inputs in ("unchanged", cell["inputs"])
    )
    samples = x1, rng.normal(mean(x1)), x2, rng.normal(mean(x2))
    if cell["method"] == "gcm":
        return gcm.pvalue(cell.seed + index, *samples)
    if cell["method"] == "rcot":
        return causal_learn.pvalue("rcot", cell.seed + index, *samples)
    result = cdd_jax.conditional_test(cell.key(index), *samples, permutations=config.permutations)
    return float(result.pvalue)
