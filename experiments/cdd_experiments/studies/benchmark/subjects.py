"""The data, and the ways to test it, that several studies time."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

import cdd_jax
from cdd_experiments.baselines import causal_learn, direct_correntropy
from cdd_experiments.datasets import power_models
from cdd_experiments.datasets.scaling import same_scale
from cdd_experiments.experiment import Cell
from cdd_experiments.methods import OURS, TITLES, VARIANTS

Samples = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
DEFAULT = "vn_correntropy"
JITTED = {
    "eq9_broadcast": direct_correntropy.broadcast,
    "eq9_by_column": direct_correntropy.by_column,
}
NAMES = TITLES | {
    "eq9_broadcast": "Eq. 9 jitted, one expression*",
    "eq9_by_column": "Eq. 9 jitted, by column*",
    "eq9_numpy": "Eq. 9 in NumPy*",
    "pywhy": "pywhy-stats*",
    "floor": "The floor of vN(C)",
}


def draw(cell: Cell, replicate: int = 0) -> Samples:
    """Returns samples of Table 1's models (a) and (b)."""
    rng = cell.rng(replicate)
    first, second = (power_models.sample(rng, m, cell["rows"], cell["p"]) for m in "ab")
    return *first, *second


def joints_and_width(samples: Samples) -> tuple[list[np.ndarray], float]:
    """Returns both samples as the kernel sees them, and its width."""
    joints = same_scale([np.column_stack(samples[:2]), np.column_stack(samples[2:])])
    return joints, float(cdd_jax.silverman_width(np.vstack(joints)))


def pvalue_function(method: str, cell: Cell, replicate: int = 0) -> Callable[..., Any]:
    """Returns a function from the four arrays to the method's p-value."""
    if method in causal_learn.METHODS:
        return functools.partial(causal_learn.pvalue, method, cell.seed + replicate)
    test: Any = cdd_jax.conditional_test if method == OURS else cdd_jax.permutation_test
    key, options = cell.key(replicate), VARIANTS.get(method, {})
    return lambda *samples: test(key, *samples, permutations=cell["permutations"], **options).pvalue


def workload(method: str, cell: Cell, samples: Samples) -> tuple[Callable[[], Any], int]:
    """Returns a call to time, and how many such calls make one test."""
    if not method.startswith("eq9"):
        return functools.partial(pvalue_function(method, cell), *samples), 1
    (z, _), width = joints_and_width(samples)
    if method in JITTED:
        call = functools.partial(jax.jit(JITTED[method]), jax.device_put(z), width)
    else:
        call = functools.partial(direct_correntropy.in_numpy, z, width)
    # A test needs two matrices for each split, and the divergences come free.
    return call, 2 * (cell["permutations"] + 1)
