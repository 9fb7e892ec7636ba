"""Timing one test beside its peers and the paper's formula, and counting their false alarms."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from cdd_experiments.baselines import causal_learn, pywhy
from cdd_experiments.datasets import power_models, shifts
from cdd_experiments.experiment import Cell, Section
from cdd_experiments.methods import OURS
from cdd_experiments.studies.benchmark import floor, formula, fresh, rivals, ways
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.subjects import (
    DEFAULT,
    EQ9_JITTED,
    Samples,
    Workload,
    direct_call,
    draw,
    prepared,
    workload,
)
from cdd_experiments.studies.benchmark.timing import Row, compiled, seconds
from cdd_experiments.studies.benchmark.turns import seconds_in_turn, shuffled


def measure(config: Config, cell: Cell) -> list[Row]:
    samples, peers = draw(cell), causal_learn.available(config.peers)
    workloads: dict[tuple[str, str], Workload] = {}
    nulls = []
    for method in dict.fromkeys([*config.variants, OURS, *ways.subjects(config)]):
        function, arguments = prepared(method, cell, samples)
        program, compiling = compiled(function, *arguments)
        workloads[method, "jitted"] = Workload(functools.partial(program, *arguments), 1, compiling)
        if method in ways.subjects(config):
            workloads[method, "direct"] = Workload(functools.partial(function, *arguments))
        nulls += [row | {"way": "jitted"} for row in _null_pvalues(config, cell, method, program)]
    for peer in peers:
        workloads[peer, ""] = Workload(direct_call(peer, cell, samples))
        nulls += _null_pvalues(config, cell, peer)
    for method in [*EQ9_JITTED, "eq9_numpy"]:
        workloads[method, ""] = workload(method, cell, samples)
    workloads["floor", ""], operations = floor.workload(samples, cell["permutations"])
    times = [
        row | ({"operations": operations} if row["method"] == "floor" else {})
        for row in _in_turns(workloads, config.repeats)
    ]
    firsts = _first_calls(config, cell, samples, peers)
    return [*times, *firsts, *nulls, *_pywhy(config, cell, samples)]


def _in_turns(workloads: dict[tuple[str, str], Workload], turns: int) -> list[Row]:
    for call, _, _ in workloads.values():
        seconds(call)
    return [
        {"method": method, "way": way, "turn": turn, "seconds": per_test * seconds_in_turn(call)}
        | ({} if compiling is None else {"compile_seconds": compiling})
        for turn, ((method, way), (call, per_test, compiling)) in shuffled(workloads.items(), turns)
    ]


def _first_calls(config: Config, cell: Cell, samples: Samples, peers: list[str]) -> list[Row]:
    ours = {method: "direct" for method in (OURS, DEFAULT) if method in ways.subjects(config)}
    turns = config.first_calls.processes if config.first_calls else 0
    return [
        {"method": method, "way": way, "turn": turn, "first_seconds": row["seconds"]}
        for turn, (method, way) in shuffled((ours | dict.fromkeys(peers, "")).items(), turns)
        for row in fresh.timings(method, [direct_call(method, cell, samples)])
    ]


def _pywhy(config: Config, cell: Cell, samples: Samples) -> list[Row]:
    if config.pywhy is None:
        return []
    if not (python := Path(config.pywhy.python)).is_file():
        print(f"{pywhy.ADVICE} There is no {python}, so this run leaves it out.")
        return []
    few = config.pywhy.permutations
    each_split = pywhy.seconds(python, few, *samples) / (few + 1)
    return [{"method": "pywhy", "seconds": each_split * (cell["permutations"] + 1)}]


def _null_pvalues(
    config: Config, cell: Cell, method: str, program: Callable[..., Any] | None = None
) -> list[Row]:
    """Tests samples with one p(y|x). Our tests run as their compiled `program`."""

    def pvalue(inputs: str, replicate: int) -> float:
        rng = cell.rng(replicate)
        x1, x2 = (shifts.INPUTS[k](rng, cell["rows"], cell["p"]) for k in ("unchanged", inputs))
        y1, y2 = (power_models.response(rng, "a", x) for x in (x1, x2))
        function, arguments = prepared(method, cell, (x1, y1, x2, y2), replicate)
        return float(program(*arguments).pvalue if program else function(*arguments))

    return [
        {"method": method, "inputs": inputs, "pvalue": pvalue(inputs, 1 + run)}
        for inputs in rivals.NULLS
        for run in range(config.null_runs.get(method, 0))
    ]


def report(config: Config, rows: pd.DataFrame) -> Section:
    parts = [rivals.report(config, rows), ways.comparison(config, rows), formula.report(rows)]
    return Section([], "\n\n".join(filter(None, parts)))
