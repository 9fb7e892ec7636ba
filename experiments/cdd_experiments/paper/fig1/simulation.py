"""The simulation behind each curve of Fig. 1."""

import functools
import itertools
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

import cdd_jax
from cdd_experiments.datasets import power_models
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
    check_readings,
)
from cdd_experiments.methods import VARIANTS
from cdd_experiments.paper.table1.simulation import Reading
from cdd_experiments.reporting.rates import rounded

CASES = {"linear": "ab", "nonlinear": "cd"}
PANEL = ["reading", "p", "case", "method"]


class Config(Settings):
    readings: Several[str]
    data: dict[str, Reading]
    dimensions: Several[Columns]
    methods: Several[Literal["vn_correntropy", "logdet_correntropy"]]
    ratios: Several[Positive]
    rows: Rows
    runs: Count
    permutations: Count
    level: Level

    @model_validator(mode="after")
    def _readings_are_defined(self) -> Self:
        check_readings(self.readings, self.data)
        return self


def cells(config: Config) -> list[Labels]:
    grid = itertools.product(config.readings, config.dimensions, CASES, config.methods)
    return [dict(zip(PANEL, values, strict=True)) for values in grid]


def run(config: Config, cell: Cell) -> Output:
    return Output([row for index in range(config.runs) for row in _replicate(config, cell, index)])


def _replicate(config: Config, cell: Cell, index: int) -> list[dict[str, Any]]:
    """Returns a row for each ratio, and one with no ratio for the ladder, all on one sample."""
    reading, draws = config.data[cell["reading"]], cell.without("method")
    rng = draws.rng(index)
    first, second = (
        power_models.sample(rng, model, config.rows, cell["p"], reading.mean, reading.spread)
        for model in CASES[cell["case"]]
    )
    test = functools.partial(
        cdd_jax.permutation_test,
        draws.key(index),
        *first,
        *second,
        standardize=reading.standardize,
        permutations=config.permutations,
        **VARIANTS[cell["method"]],
    )
    ladder = test(width="ladder")
    # The ladder starts at Silverman's width, and its rungs need not be tested again.
    rungs = np.asarray(ladder.width)
    pvalues = dict(zip((rungs / rungs[0]).tolist(), ladder.width_pvalue.tolist(), strict=True))
    if others := [ratio for ratio in config.ratios if ratio not in pvalues]:
        result = test(width=rungs[0] * np.array(others))
        pvalues |= zip(others, result.width_pvalue.tolist(), strict=True)
    pvalues[None] = float(ladder.pvalue)
    return [
        {"run": index, "ratio": ratio, "pvalue": rounded(pvalues[ratio])}
        for ratio in [*config.ratios, None]
    ]
