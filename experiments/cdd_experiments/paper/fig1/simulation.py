"""The simulation behind each curve of Fig. 1."""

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
from cdd_experiments.methods import VARIANTS, for_a_loop
from cdd_experiments.paper.table1.simulation import Reading
from cdd_experiments.reporting.rates import rounded

# The two models of section 4.1 that each case compares.
CASES = {"linear": "ab", "nonlinear": "cd"}
# The labels that identify one curve.
CURVE = ["reading", "p", "case", "method"]
# The `ratio` of the test that uses several widths at once. Earlier releases left it empty.
LADDER = "ladder"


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
    return [dict(zip(CURVE, values, strict=True)) for values in grid]


def run(config: Config, cell: Cell) -> Output:
    return Output([row for index in range(config.runs) for row in _replicate(config, cell, index)])


def _replicate(config: Config, cell: Cell, index: int) -> list[dict[str, Any]]:
    """Returns a row for each ratio, and one for the ladder, all on one sample."""
    reading, draws = config.data[cell["reading"]], cell.without("method")
    rng = draws.rng(index)
    first, second = (
        power_models.sample(rng, model, config.rows, cell["p"], reading.mean, reading.spread)
        for model in CASES[cell["case"]]
    )
    arguments = draws.key(index), *first, *second
    options = VARIANTS[cell["method"]] | {
        "standardize": reading.standardize,
        "permutations": config.permutations,
    }
    ladder = for_a_loop(cdd_jax.permutation_test, config.runs, width="ladder", **options)(
        *arguments
    )
    # The ladder's first width is Silverman's. The widths that it has tested are not tested again.
    widths = np.asarray(ladder.width)
    silverman = widths[0]
    pvalues = dict(zip((widths / silverman).tolist(), ladder.width_pvalue.tolist(), strict=True))
    if others := [ratio for ratio in config.ratios if ratio not in pvalues]:
        test = for_a_loop(cdd_jax.permutation_test, config.runs, **options)
        result = test(*arguments, width=silverman * np.array(others))
        pvalues |= zip(others, result.width_pvalue.tolist(), strict=True)
    pvalues[LADDER] = float(ladder.pvalue)
    return [
        {"run": index, "ratio": ratio, "pvalue": rounded(pvalues[ratio])}
        for ratio in [*config.ratios, LADDER]
    ]
