"""The data, and the calls on it, that several studies time."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np

import cdd_jax
from cdd_experiments.baselines import causal_learn, direct_correntropy, gcm
from cdd_experiments.datasets import power_models
from cdd_experiments.datasets.scaling import same_scale
from cdd_experiments.experiment import Cell
from cdd_experiments.methods import OURS, TITLES, VARIANTS
from cdd_experiments.studies.benchmark.config import BINNED
from cdd_experiments.studies.benchmark.timing import compiled

Samples = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
# The variant that `permutation_test` runs when it is given no options.
DEFAULT = "vn_correntropy"
EQ9_JITTED = {
    "eq9_broadcast": direct_correntropy.broadcast,
    "eq9_by_column": direct_correntropy.by_column,
}
EXTRAPOLATED = {
    "eq9_broadcast": "Eq. 9 jitted, one expression",
    "eq9_by_column": "Eq. 9 jitted, by column",
    "eq9_numpy": "Eq. 9 in NumPy",
    "pywhy": "pywhy-stats",
    "floor": "The floor of vN(C)",
}
NAMES = TITLES | {method: f"{words} (extrapolated)" for method, words in EXTRAPOLATED.items()}


class Workload(NamedTuple):
    """A call to time. One test takes `per_test` such calls."""

    call: Callable[[], Any]
    per_test: float = 1
    compile_seconds: float | None = None


def name(method: str, way: str) -> str:
    """Returns a method's title, with the way in which it was called if it is one of ours."""
    return f"{NAMES[method]}, {way}" if way else NAMES[method]


def title(function: str, bins: int) -> str:
    return f"`permutation_test(bins={bins})`" if function == BINNED else f"`{function}`"


def draw(cell: Cell, replicate: int = 0) -> Samples:
    """Returns samples of Table 1's models (a) and (b)."""
    return samples_of(cell.rng(replicate), cell["rows"], cell["rows"], cell["p"])


def samples_of(rng: np.random.Generator, rows: int, second_rows: int, p: int) -> Samples:
    return *power_models.sample(rng, "a", rows, p), *power_models.sample(rng, "b", second_rows, p)


def joints_and_width(samples: Samples) -> tuple[list[np.ndarray], float]:
    """Returns both samples as the kernel sees them, and its width."""
    joints = same_scale([np.column_stack(samples[:2]), np.column_stack(samples[2:])])
    return joints, float(cdd_jax.silverman_width(np.vstack(joints)))


def prepared(
    method: str, cell: Cell, samples: Samples, replicate: int = 0
) -> tuple[Callable[..., Any], tuple[Any, ...]]:
    """Returns the function of a peer, a variant or a subject, and its arguments. Both pickle."""
    x1, y1, x2, y2 = samples
    if method in causal_learn.METHODS:
        return functools.partial(causal_learn.pvalue, method, cell.seed + replicate), samples
    if method == "gcm":
        return functools.partial(gcm.pvalue, cell.seed + replicate), samples
    if method == BINNED:
        test, arguments = prepared(DEFAULT, cell, samples, replicate)
        return functools.partial(test, bins=cell["bins"]), arguments
    if method == "conditional_effect":
        return cdd_jax.conditional_effect, (cell.key(replicate), *samples)
    if method == "select_features":
        select = functools.partial(cdd_jax.select_features, k=math.ceil(x1.shape[1] / 2))
        return select, (np.vstack([x1, x2]), np.concatenate([y1, y2]))
    function = getattr(cdd_jax, "permutation_test" if method in VARIANTS else method)
    data = (x1, x2) if method.startswith("marginal") else samples
    if method.endswith("divergence"):
        return function, data
    options = {"permutations": cell["permutations"], **VARIANTS.get(method, {})}
    return functools.partial(function, **options), (cell.key(replicate), *data)


def direct_call(method: str, cell: Cell, samples: Samples, replicate: int = 0) -> Callable[[], Any]:
    function, arguments = prepared(method, cell, samples, replicate)
    return functools.partial(function, *arguments)


def workload(method: str, cell: Cell, samples: Samples) -> Workload:
    """Returns one of our tests or a form of Eq. 9, under `jax.jit` unless it is NumPy's."""
    function: Callable[..., Any]
    if method in [*VARIANTS, OURS]:
        (function, arguments), per_test = prepared(method, cell, samples), 1
    else:
        (z, _), width = joints_and_width(samples)
        # A test needs two matrices for each split, and the divergences come free.
        per_test = 2 * (cell["permutations"] + 1)
        if method == "eq9_numpy":
            call = functools.partial(direct_correntropy.in_numpy, z, width)
            return Workload(call, per_test)
        function, arguments = EQ9_JITTED[method], (jax.device_put(z), width)
    program, compiling = compiled(function, *arguments)
    return Workload(functools.partial(program, *arguments), per_test, compiling)
