"""The benchmark's studies. Each cell gets a new process, for a true first call and peak memory."""

import jax
from joblib.externals.loky import ProcessPoolExecutor

from cdd_experiments.experiment import Cell, Output, Section, Stored
from cdd_experiments.studies.benchmark import (
    accuracy,
    drift,
    peers,
    scaling,
    selection,
    tasks,
    training,
)
from cdd_experiments.studies.benchmark.config import Config

# Each has its own `measure` and `report`.
_STUDIES = {
    "speed": peers,
    "accuracy": accuracy,
    "scaling": scaling,
    "tasks": tasks,
    "drift": drift,
    "selection": selection,
    "training": training,
}


def run(config: Config, cell: Cell) -> Output:
    # The standard library's pool cannot start inside a job of the joblib launcher.
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_measure, config, cell, jax.config.values["jax_enable_x64"]).result()


def _measure(config: Config, cell: Cell, x64: bool) -> Output:
    jax.config.update("jax_enable_x64", x64)
    jax.config.update("jax_enable_compilation_cache", False)
    # The yardsticks use one device, so the tests must not spread over more.
    with jax.default_device(jax.local_devices()[0]):
        return Output(_STUDIES[cell["study"]].measure(config, cell))


def report(stored: Stored) -> Section:
    sections = [
        _STUDIES[study].report(stored.config, rows)
        for study, rows in stored.rows.groupby("study", sort=False)
    ]
    claims = [claim for section in sections for claim in section.claims]
    return Section(claims, "\n\n".join(section.text for section in sections))
