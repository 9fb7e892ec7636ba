"""The simulation behind each cell of the calibration. Every method sees the same samples.

A cell's draws follow from its labels, so the grid's labels must stay as they are for its runs to be
compared between releases.
"""

import itertools
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

import cdd_jax
from cdd_experiments.baselines import causal_learn, gcm
from cdd_experiments.datasets import r_tables
from cdd_experiments.datasets.shifts import CHANGES, INPUTS, LAWS
from cdd_experiments.experiment import Cell, Labels, Output
from cdd_experiments.methods import OURS, for_a_loop, whatever_the_overlap
from cdd_experiments.studies.calibration.cases import NULL, Case, of_family
from cdd_experiments.studies.calibration.config import Cases, Config
from cdd_experiments.studies.effect.scenarios import Samples


def cells(config: Config) -> list[Labels]:
    """Returns all of one method's cells before the next method's."""
    cases = _available(config.cases) if config.cases else {}
    return [
        {**labels, "method": method}
        for method in causal_learn.available(config.methods)
        for labels in [*_grid_cells(config, method), *_case_cells(config, method, cases)]
    ]


def _available(settings: Cases) -> dict[tuple[str, str], Case]:
    cases = {
        (family, name): case
        for family in settings.families
        for name, case in of_family(family, settings.public_rows).items()
    }
    tables = r_tables.available({case.table for case in cases.values() if case.table})
    return {name: case for name, case in cases.items() if case.table in [None, *tables]}


def _grid_cells(config: Config, method: str) -> list[Labels]:
    pairs = [
        *itertools.product(config.null_inputs, config.laws),
        *itertools.product(config.change_inputs, config.changes),
    ]
    return [
        {"p": p, "n1": n1, "n2": n2, "inputs": inputs, "law": law}
        for p, (n1, n2), (inputs, law) in itertools.product(config.dimensions, config.sizes, pairs)
    ]


def _case_cells(config: Config, method: str, cases: dict[tuple[str, str], Case]) -> list[Labels]:
    return [
        {"family": family, "case": name, "change": change}
        for (family, name), case in cases.items()
        if config.cases and config.cases.takes(method, family, case)
        for change in [NULL, *case.changes]
    ]


def run(config: Config, cell: Cell) -> Output:
    if config.cases and "family" in cell.labels:
        return Output(list(_case_runs(config, config.cases, cell)))
    return Output(list(_grid_runs(config, cell)))


def _grid_runs(config: Config, cell: Cell) -> Iterator[dict[str, Any]]:
    name = cell["law"]
    runs = (config.null_runs if name in LAWS else config.change_runs)[cell["method"]]
    first_law, second_law = CHANGES[name] if name in CHANGES else (LAWS[name], LAWS[name])
    for index in range(runs):
        rng = cell.without("method").rng(index)
        x1 = INPUTS["unchanged"](rng, cell["n1"], cell["p"])
        x2 = INPUTS[cell["inputs"]](rng, cell["n2"], cell["p"])
        samples = Samples(x1, first_law(rng, x1), x2, second_law(rng, x2))
        with whatever_the_overlap():
            pvalue = _pvalue(config, cell, index, rng, samples, calls=runs)
        yield {"run": index, "pvalue": pvalue}


def _case_runs(config: Config, settings: Cases, cell: Cell) -> Iterator[dict[str, Any]]:
    case = of_family(cell["family"], settings.public_rows)[cell["case"]]
    for index in range(settings.runs[cell["family"]][cell["method"]]):
        rng = cell.without("method").rng(index)
        samples = case.draw(rng, cell["change"])
        # Few cases share a shape, so compiling would not pay, and only a direct call can warn.
        with warnings.catch_warnings(record=True, action="always") as caught:
            pvalue = _pvalue(config, cell, index, rng, samples, calls=1)
        warned = any("overlap" in str(warning.message) for warning in caught or [])
        yield {"run": index, "pvalue": pvalue, "warned": int(warned)}


def _pvalue(
    config: Config, cell: Cell, index: int, rng: np.random.Generator, samples: Samples, calls: int
) -> float:
    """Runs the cell's method, compiled if it will be called often enough on this shape."""
    method, seed = cell["method"], int(rng.integers(2**32))
    key = cell.without("method").key(index)
    if config.is_own(method):
        return round(config.outcome(method, key, samples, config.permutations)[1], 6)
    if method in causal_learn.METHODS:
        return round(causal_learn.pvalue(method, seed, *samples), 6)
    if method == "gcm":
        return round(gcm.pvalue(seed, *samples), 6)
    test = for_a_loop(
        cdd_jax.conditional_test if method == OURS else cdd_jax.permutation_test,
        calls,
        target="categorical" if samples.y1.dtype == bool else "continuous",
        permutations=config.permutations,
    )
    return round(float(test(key, *samples).pvalue), 6)
