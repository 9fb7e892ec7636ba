"""The benchmark of a process's first call, beside KCI's."""

import functools
from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import numpy as np
import pandas as pd

from cdd_experiments.baselines import causal_learn
from cdd_experiments.experiment import Cell, Section
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark import fresh
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.ratios import ratio
from cdd_experiments.studies.benchmark.subjects import direct_call, draw, prepared
from cdd_experiments.studies.benchmark.timing import Row

INPUTS = {"numpy": "NumPy arrays", "pandas": "pandas frames", "jax": "JAX arrays"}
_WITHOUT_KCI = "**This run leaves out KCI**, so there is no ratio to its time."


def measure(config: Config, cell: Cell) -> list[Row]:
    """KCI, which takes only NumPy arrays, has a turn before each kind of input."""
    assert config.first_calls
    samples, rows = draw(cell), []
    peers = causal_learn.available({"kci"} & set(config.peers))
    for repeat in range(config.first_calls.processes):
        for inputs in config.first_calls.inputs:
            turns = [(peer, "numpy", direct_call(peer, cell, samples)) for peer in peers]
            turns += [
                (subject, inputs, _call_on(inputs, *prepared(subject, cell, samples)))
                for subject in config.subjects
            ]
            for method, given, call in turns:
                (row,) = fresh.timings(method, [call])
                rows.append(row | {"inputs": given, "repeat": repeat})
    return rows


def _call_on(
    inputs: str, function: Callable[..., Any], arguments: tuple[Any, ...]
) -> Callable[[], Any]:
    def converted(array: np.ndarray) -> Any:
        if inputs == "pandas":
            return pd.Series(array) if array.ndim == 1 else pd.DataFrame(array).add_prefix("x")
        return jnp.asarray(array) if inputs == "jax" else array

    given = (converted(value) if isinstance(value, np.ndarray) else value for value in arguments)
    return functools.partial(function, *given)


def report(config: Config, rows: pd.DataFrame) -> Section:
    settings = config.first_calls
    assert settings
    is_kci = rows["method"] == "kci"
    kci, ours = rows.loc[is_kci, "seconds"], rows[~is_kci]
    times = ours.groupby(["method", "inputs"])["seconds"]
    compilations = ours.groupby("method")["compilations"].max()

    def entry(own: pd.Series) -> str:
        return duration(own.median()) + (f"; {ratio(own, kci)}" if len(kci) else "")

    table = markdown_table(
        ["Function", *(INPUTS[inputs] for inputs in settings.inputs), "Most programs compiled"],
        (
            [
                f"`{subject}`",
                *(entry(times.get_group((subject, inputs))) for inputs in settings.inputs),
                f"{compilations[subject]:.0f}",
            ]
            for subject in config.subjects
        ),
    )
    beside_kci = (
        f"The first call of causal-learn's KCI takes {duration(kci.median())}, the median of "
        f"{len(kci)} processes that took turns with ours. Each entry gives our time, and then our "
        "time as a share of KCI's."
    )
    text = (
        f"### A process's first call\n\nEach function is called directly, once, in a new process "
        f"on the CPU with nothing compiled beforehand. The samples have {settings.rows:,} + "
        f"{settings.rows:,} rows and {settings.columns} columns, and the tests draw "
        f"{config.permutations} permutations. `select_features` chooses half of the columns, "
        "rounded up, from the rows of both samples. The package is imported and the data are made "
        f"before the clock starts. Each time is the median of {settings.processes} processes. "
        f"{beside_kci if len(kci) else _WITHOUT_KCI}\n\n{table}"
    )
    return Section([], text)
