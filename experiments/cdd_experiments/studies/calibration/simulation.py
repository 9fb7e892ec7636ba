"""The simulation behind each cell of the calibration. Every method sees the same samples."""

import itertools
import warnings
from typing import Annotated, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

import cdd_jax
from cdd_experiments.baselines import causal_learn
from cdd_experiments.datasets.shifts import CHANGES, INPUTS, LAWS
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
    Stored,
    one_of,
)
from cdd_experiments.methods import OURS, for_a_loop
from cdd_experiments.reporting.rates import rejection_rates

Method = Literal["conditional_test", "vn_correntropy", "rcit", "kci"]
Inputs = Annotated[str, one_of(INPUTS)]


class Config(Settings):
    dimensions: Several[Annotated[Columns, Field(ge=2, le=512)]]
    sizes: Several[tuple[Rows, Rows]]
    methods: Several[Method]
    null_inputs: Several[Inputs]
    laws: Several[Annotated[str, one_of(LAWS)]]
    null_runs: dict[Method, Count]
    change_inputs: Several[Inputs]
    changes: Several[Annotated[str, one_of(CHANGES)]]
    change_runs: dict[Method, Count]
    permutations: Count
    level: Level

    @model_validator(mode="after")
    def _runs_are_given(self) -> Self:
        if missing := set(self.methods) - (self.null_runs.keys() & self.change_runs.keys()):
            raise ValueError(f"null_runs and change_runs each need a count for {min(missing)}")
        return self


def cells(config: Config) -> list[Labels]:
    cases = [
        *itertools.product(config.null_inputs, config.laws),
        *itertools.product(config.change_inputs, config.changes),
    ]
    grid = itertools.product(
        causal_learn.available(config.methods), config.dimensions, config.sizes
    )
    return [
        {"p": p, "n1": n1, "n2": n2, "inputs": inputs, "law": law, "method": method}
        for method, p, (n1, n2) in grid
        for inputs, law in cases
    ]


def run(config: Config, cell: Cell) -> Output:
    runs = (config.null_runs if cell["law"] in LAWS else config.change_runs)[cell["method"]]
    draws = cell.without("method")
    return Output(
        [
            {"run": index, "pvalue": round(_pvalue(config, cell["method"], draws, index, runs), 6)}
            for index in range(runs)
        ]
    )


def rates(stored: Stored) -> pd.DataFrame:
    """Returns each cell's rejection rate, its `setting` in words, and whether it is a `null`."""
    by = ["method", "p", "n1", "n2", "inputs", "law"]
    table = rejection_rates(stored.rows, by, stored.config.level)
    settings = [f"p = {row.p}, {row.n1} + {row.n2} rows" for row in table.itertuples()]
    return table.assign(setting=settings, null=table["law"].isin(list(LAWS)))


def _pvalue(config: Config, method: str, draws: Cell, index: int, runs: int) -> float:
    rng, name = draws.rng(index), draws["law"]
    first_law, second_law = CHANGES[name] if name in CHANGES else (LAWS[name], LAWS[name])
    x1 = INPUTS["unchanged"](rng, draws["n1"], draws["p"])
    x2 = INPUTS[draws["inputs"]](rng, draws["n2"], draws["p"])
    y1, y2 = first_law(rng, x1), second_law(rng, x2)
    if method in causal_learn.METHODS:
        return causal_learn.pvalue(method, int(rng.integers(2**32)), x1, y1, x2, y2)
    test = for_a_loop(
        cdd_jax.conditional_test if method == OURS else cdd_jax.permutation_test,
        runs,
        target="categorical" if y1.dtype == bool else "continuous",
        permutations=config.permutations,
    )
    with warnings.catch_warnings():
        # A run with poor overlap counts like any other.
        warnings.filterwarnings("ignore", "the samples overlap poorly")
        result = test(draws.key(index), x1, y1, x2, y2)
    return float(result.pvalue)
