"""What the benchmark times. Each cell gets a new process, for a true first call and peak memory."""

import concurrent.futures
import functools
import multiprocessing
import sys
import time
from collections.abc import Callable
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np

import cdd_jax
from cdd_experiments.baselines import causal_learn, direct_correntropy
from cdd_experiments.datasets import power_models
from cdd_experiments.datasets.scaling import same_scale
from cdd_experiments.experiment import Cell, Columns, Count, Labels, Output, Rows, Settings, Several
from cdd_experiments.methods import OURS, VARIANTS

Row = dict[str, Any]
Samples = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
DEFAULT = "vn_correntropy"
DIRECT = {
    "eq9_broadcast": direct_correntropy.broadcast,
    "eq9_by_column": direct_correntropy.by_column,
}


class Config(Settings):
    rows: Rows
    permutations: Count
    dimensions: Several[Columns]
    scaling_dimension: Columns
    scaling_rows: Several[Rows]
    scaling_permutations: Several[Count]
    repeats: Count
    scaling_repeats: Count
    peers: list[Literal["rcit", "kci"]]


def cells(config: Config) -> list[Labels]:
    usual = {
        "p": config.scaling_dimension,
        "rows": config.rows,
        "permutations": config.permutations,
    }
    return [
        *({"study": "speed", **usual, "p": p} for p in config.dimensions),
        *({"study": "rows", **usual, "rows": rows} for rows in config.scaling_rows),
        *(
            {"study": "permutations", **usual, "permutations": n}
            for n in config.scaling_permutations
        ),
        *({"study": "conditional", **usual, "p": p} for p in config.dimensions),
        *({"study": "conditional rows", **usual, "rows": rows} for rows in config.scaling_rows),
    ]


def run(config: Config, cell: Cell) -> Output:
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, config, cell, jax.config.values["jax_enable_x64"]).result()


def _measure(config: Config, cell: Cell, x64: bool) -> Output:
    jax.config.update("jax_enable_x64", x64)
    jax.config.update("jax_enable_compilation_cache", False)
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
    return Output(_timings(OURS if conditional else DEFAULT, test, config.scaling_repeats))


def _beside_peers(config: Config, test: Callable[..., Any], samples: Samples) -> list[Row]:
    rows = _timings(OURS, test, config.repeats)
    for method in causal_learn.available(config.peers):
        call = functools.partial(causal_learn.pvalue, method, 0, *samples)
        rows += _timings(method, call, config.repeats)
    return rows


def _beside_eq9(
    config: Config, cell: Cell, test: Callable[..., Any], samples: Samples
) -> list[Row]:
    rows = []
    for method, options in VARIANTS.items():
        rows += _timings(method, functools.partial(test, **options), config.repeats)
    joints = same_scale([np.column_stack(samples[:2]), np.column_stack(samples[2:])])
    width = cdd_jax.silverman_width(np.vstack(joints))
    for method, matrix in DIRECT.items():
        # One matrix is timed; a test needs two for each split, and the divergences come free.
        call = functools.partial(jax.jit(matrix), jnp.asarray(joints[0]), width)
        rows += _timings(method, call, config.repeats, calls=2 * (cell["permutations"] + 1))
    return rows


def _timings(method: str, call: Callable[[], Any], repeats: int, calls: int = 1) -> list[Row]:
    def seconds() -> float:
        start = time.perf_counter()
        jax.block_until_ready(call())
        return time.perf_counter() - start

    first, *later = (seconds() for _ in range(1 + repeats))
    shared = {
        "method": method,
        "compile_seconds": max(first - float(np.median(later)), 0),
        "peak_bytes": _peak_bytes(),
    }
    return [{**shared, "repeat": i, "seconds": calls * value} for i, value in enumerate(later)]


def _peak_bytes() -> int:
    import resource  # Windows lacks it, and only the benchmark needs it.

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak
