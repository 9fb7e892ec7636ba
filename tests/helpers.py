import functools
import itertools

import jax
import numpy as np
import pytest
from hypothesis import settings

VARIANTS = [
    {"divergence": divergence, "matrix": matrix}
    for divergence, matrix in itertools.product(
        ["von_neumann", "logdet"], ["correntropy", "covariance"]
    )
]
each_variant = pytest.mark.parametrize("variant", VARIANTS, ids=lambda v: "-".join(v.values()))
each_divergence = pytest.mark.parametrize("divergence", ["von_neumann", "logdet"])
seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None)
# Older releases of XLA can generate CPU code in a second way, which is quicker to compile.
HAS_OLD_EMITTERS = jax.__version_info__ < (0, 11)
XLA_DEFAULTS = {
    "xla_backend_optimization_level": 3,
    "xla_llvm_disable_expensive_passes": False,
    **({"xla_cpu_use_fusion_emitters": True} if HAS_OLD_EMITTERS else {}),
}


@functools.cache
def jitted(function, **options):
    """Compiles as fully as users do. Tests of one function and options share its programs."""
    return jax.jit(functools.partial(function, **options), compiler_options=XLA_DEFAULTS)


def assert_level_holds(pvalues):
    """At level 0.1, false alarms stay within 0.03 of it. That is 2 s.e. of 400 runs."""
    assert len(pvalues) >= 400
    assert np.isfinite(pvalues).all()
    assert np.mean(np.asarray(pvalues) <= 0.1) <= 0.13


def assert_trees_close(actual, expected, relative=1e-3):
    """Compares each array of two results on the scale of its largest finite value."""
    for found, wanted in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        assert found.dtype == wanted.dtype
        wanted = np.asarray(wanted)
        scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
        np.testing.assert_allclose(found, wanted, rtol=0, atol=relative * scale, equal_nan=False)


def linear_sample(rng, rows=500, columns=3, noise=1.0):
    x = rng.normal(size=(rows, columns))
    return x, 1 + x.sum(axis=1) + noise * rng.normal(size=rows)


def two_samples(seed=0, rows=(500, 500), columns=3, noise=1.0):
    """Returns x1, y1, x2, y2; the second sample's noise has s.d. `noise`."""
    rng = np.random.default_rng(seed)
    return (*linear_sample(rng, rows[0], columns), *linear_sample(rng, rows[1], columns, noise))


def positive_definite(rng, size):
    factor = rng.normal(size=(size, 2 * size))
    return factor @ factor.T / (2 * size)


def close(expected, relative):
    return pytest.approx(float(expected), rel=relative, abs=0)


def assert_matrix_close(actual, expected, relative):
    """Compares each entry on the scale of its own row and column."""
    scale = np.sqrt(np.outer(np.diag(expected), np.diag(expected)))
    np.testing.assert_allclose(np.asarray(actual) / scale, expected / scale, rtol=0, atol=relative)
