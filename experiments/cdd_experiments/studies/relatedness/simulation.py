"""The three parts of the study: ranking pairs of tasks, the mean under nulls, and speed."""

import functools
import itertools
import math
import time
from typing import Any

import numpy as np
import pandas as pd

import cdd_jax
from cdd_experiments.datasets import crossed_tasks, shifts
from cdd_experiments.experiment import Cell, Labels, Output
from cdd_experiments.methods import ADJUSTED
from cdd_experiments.reporting.rates import rounded
from cdd_experiments.studies.relatedness.config import Config
from cdd_experiments.studies.relatedness.measures import (
    aucs,
    both_ways,
    rivals_distances,
    target_of,
)

_adjusted = functools.partial(cdd_jax.pairwise_divergence, adjusted=True, return_overlap=True)


def cells(config: Config) -> list[Labels]:
    rankings = itertools.product(filter(crossed_tasks.available, config.sets), config.methods)
    nulls = itertools.product(config.nulls.sizes, config.nulls.laws, config.nulls.inputs)
    return [
        *({"study": "ranking", "set": name, "method": method} for name, method in rankings),
        *(
            {"study": "nulls", "n1": n1, "n2": n2, "law": law, "inputs": inputs}
            for (n1, n2), law, inputs in nulls
        ),
        {"study": "timing"},
    ]


def run(config: Config, cell: Cell) -> Output:
    parts = {"ranking": _ranking, "nulls": _null, "timing": _timing}
    return Output(parts[cell["study"]](config, cell))


def _ranking(config: Config, cell: Cell) -> list[dict[str, Any]]:
    """Every method sees the same draws."""
    method, draws = cell["method"], cell.without("method")
    setting, rows = _tuned(config, cell), []
    for repeat in range(config.repeats):
        crossed = crossed_tasks.draw(draws.rng(repeat), cell["set"], config.rows, config.copies)
        notes = dict(setting)
        if method == ADJUSTED:
            found = _adjusted(crossed.tasks, **target_of(crossed.tasks[0][1]))
            distances, overlaps = map(np.asarray, found)
            notes["least_overlap"] = rounded(overlaps.min())
        elif config.is_own(method):
            divergence = config.divergence(method, **target_of(crossed.tasks[0][1]))
            distances = both_ways(divergence, crossed.tasks)
        else:
            grid = {name: [value] for name, value in setting.items()}
            (distances,) = rivals_distances(method, crossed.tasks, grid)
        scores = {name: rounded(value) for name, value in aucs(distances, crossed).items()}
        rows.append({"repeat": repeat, **scores, **notes})
    return rows


def _tuned(config: Config, cell: Cell) -> dict[str, float]:
    """Returns the setting that best tells laws apart, on draws that are not reported."""
    grid = config.grids.of(cell["method"])
    if not grid:
        return {}
    draws, scores = Cell({"study": "tuning", "set": cell["set"]}, cell.seed), []
    for index in range(config.tuning_draws):
        crossed = crossed_tasks.draw(draws.rng(index), cell["set"], config.rows, config.copies)
        matrices = rivals_distances(cell["method"], crossed.tasks, grid)
        scores.append(pd.DataFrame([aucs(matrix, crossed) for matrix in matrices]))
    means = pd.concat(scores).groupby(level=0).mean()
    best = means.sort_values(["laws_auc", "inputs_auc"], ascending=[False, True]).index[0]
    return dict(zip(grid, list(itertools.product(*grid.values()))[best], strict=True))


def _null(config: Config, cell: Cell) -> list[dict[str, Any]]:
    law, columns, values = shifts.LAWS[cell["law"]], config.nulls.columns, []
    for index in range(config.nulls.runs):
        rng = cell.rng(index)
        x1 = shifts.INPUTS["unchanged"](rng, cell["n1"], columns)
        x2 = shifts.INPUTS[cell["inputs"]](rng, cell["n2"], columns)
        y1, y2 = law(rng, x1), law(rng, x2)
        values.append(np.asarray(_adjusted([(x1, y1), (x2, y2)], **target_of(y1))[0])[0, 1])
    return [{"mean": rounded(float(np.mean(values))), "sd": rounded(float(np.std(values, ddof=1)))}]


def _timing(config: Config, cell: Cell) -> list[dict[str, Any]]:
    sizes = config.timing
    copies = math.ceil(sizes.tasks / (crossed_tasks.LAWS * crossed_tasks.INPUTS))
    tasks = crossed_tasks.draw(cell.rng(), "means", sizes.rows, copies, sizes.columns).tasks
    start, cpu_start = time.perf_counter(), time.process_time()
    _adjusted(tasks[: sizes.tasks])[0].block_until_ready()
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    return [{"seconds": round(seconds, 3), "cpu_seconds": round(cpu_seconds, 3)}]
