"""What the benchmark times. Each cell gets a new process, for a true first call and peak memory."""

import concurrent.futures
import functools
import multiprocessing
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import cdd_jax
from cdd_experiments.baselines import causal_learn, direct_correntropy
from cdd_experiments.benchmark import drift, selection, tasks, training
from cdd_experiments.benchmark.config import Config
from cdd_experiments.benchmark.timing import Row, timings
from cdd_experiments.datasets import power_models
from cdd_experiments.datasets.scaling import same_scale
from cdd_experiments.experiment import Cell, Output
from cdd_experiments.methods import OURS, VARIANTS

Samples = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
DEFAULT = "vn_correntropy"
# Each of these studies has its own `measure` and `report`.
APPLICATIONS = {"tasks": tasks, "drift": drift, "selection": selection, "training": training}
DIRECT = {
    "eq9_broadcast": direct_correntropy.broadcast,
    "eq9_by_column": direct_correntropy.by_column,
}


def run(config: Config, cell: Cell) -> Output:
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, config, cell, jax.config.values["jax_enable_x64"]).result()


def _measure(config: Config, cell: Cell, x64: bool) -> Output:
    jax.config.update("jax_enable_x64", x64)
    jax.config.update("jax_enable_compilation_cache", False)
    if application := APPLICATIONS.get(cell["study"]):
        return Output(application.measure(config, cell))
    rng, key = cell.rng(), cell.key()
    (x1, y1), (x2, y2) = (power_models.sample(rng, m, cell["rows"], cell["p"]) for m in "ab")
    samples = x1, y1, x2, y2
    conditional = cell["study"].startswith("conditional")
    function = cdd_jax.conditional_test if conditional else cdd_jax.permutation_test
    test = functools.partial(function, key, *samples, permutations=cell["permutations"])
    if cell["study"] == "speed":
        return Output(_beside_eq9(config, cell, test, samples))
    if cell["study"] == "conditional":
        return Output(_beside_peers(config, test, samples))
    return Output(timings(OURS if conditional else DEFAULT, test, config.scaling_repeats))


def _beside_peers(config: Config, test: Callable[..., Any], samples: Samples) -> list[Row]:
    rows = timings(OURS, test, config.repeats)
    for method in causal_learn.available(config.peers):
        call = functools.partial(causal_learn.pvalue, method, 0, *samples)
        rows += timings(method, call, config.repeats)
    return rows


def _beside_eq9(
    config: Config, cell: Cell, test: Callable[..., Any], samples: Samples
) -> list[Row]:
    rows = []
    for method, options in VARIANTS.items():
        rows += timings(method, functools.partial(test, **options), config.repeats)
    joints = same_scale([np.column_stack(samples[:2]), np.column_stack(samples[2:])])
    width = cdd_jax.silverman_width(np.vstack(joints))
    for method, matrix in DIRECT.items():
        # One matrix is timed; a test needs two for each split, and the divergences come free.
        call = functools.partial(jax.jit(matrix), jnp.asarray(joints[0]), width)
        rows += timings(method, call, config.repeats, calls=2 * (cell["permutations"] + 1))
    return rows
