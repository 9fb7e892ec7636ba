"""The benchmark's studies. Each is timed in new processes, so that none gains from another."""

import traceback

import jax
from joblib.externals.loky import ProcessPoolExecutor

from cdd_experiments.experiment import Cell, Output, Section, Stored, UsageError
from cdd_experiments.studies.benchmark import (
    accuracy,
    command,
    drift,
    figure,
    first_call,
    large,
    loops,
    peers,
    ratios,
    rivals,
    scaling,
    selection,
    shapes,
    streaming,
    tasks,
    training,
    ways,
)
from cdd_experiments.studies.benchmark.config import Config

# In the order of the report. Each has its own `measure` and `report`.
_STUDIES = {
    "speed": peers,
    "first_call": first_call,
    "shapes": shapes,
    "command": command,
    "large": large,
    "scaling": scaling,
    "loops": loops,
    "accuracy": accuracy,
    "tasks": tasks,
    "drift": drift,
    "streaming": streaming,
    "selection": selection,
    "training": training,
}
_START_THEIR_OWN_PROCESSES = {first_call, shapes, command, large}


def run(config: Config, cell: Cell) -> Output:
    if _STUDIES[cell["study"]] in _START_THEIR_OWN_PROCESSES:
        return measure(config, cell)
    # The standard library's pool cannot start inside a job of the joblib launcher.
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_in_worker, config, cell, jax.config.values["jax_enable_x64"]).result()


def measure(config: Config, cell: Cell) -> Output:
    """Measures a cell in this process. A size that the library refuses is the user's to fix."""
    try:
        return Output(_STUDIES[cell["study"]].measure(config, cell))
    except ValueError as error:
        if _raised_by_the_library(error):
            raise UsageError(f"the {cell['study']} study cannot run: {error}") from None
        raise


def _in_worker(config: Config, cell: Cell, x64: bool) -> Output:
    jax.config.update("jax_enable_x64", x64)
    jax.config.update("jax_enable_compilation_cache", False)
    # The yardsticks use one device, so the tests must not spread over more.
    with jax.default_device(jax.local_devices()[0]):
        return measure(config, cell)


def _raised_by_the_library(error: Exception) -> bool:
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return frame.f_globals["__name__"].startswith("cdd_jax.")


def report(stored: Stored) -> Section:
    rows = dict(list(ways.labelled_rows(stored).groupby("study")))
    sections = [
        study.report(stored.config, rows[name]) for name, study in _STUDIES.items() if name in rows
    ]
    claims = [claim for section in sections for claim in section.claims]
    text = "\n\n".join([ratios.EXPLANATION, *(section.text for section in sections)])
    finding = rivals.finding(rows["speed"]) if "speed" in rows else ""
    return Section(claims, text, finding=finding, captions=figure.CAPTIONS)
