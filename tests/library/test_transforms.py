"""Gradients, and calls inside a larger program. `test_every_way` has `jit` and `vmap`."""

import functools
import re
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import cdd_jax
import reference
from helpers import close, each_variant, two_samples


def slope(function, point, direction, step=1e-5):
    ahead, behind = (
        function(*(p + sign * step * d for p, d in zip(point, direction, strict=True)))
        for sign in (1, -1)
    )
    return (ahead - behind) / (2 * step)


def assert_gradient_matches(ours, exact, point, tolerance, step=1e-5):
    """Compares reverse mode with finite differences of the float64 reference, per argument."""
    gradients = jax.jit(jax.grad(ours, range(len(point))))(*map(jnp.asarray, point))
    for index, gradient in enumerate(gradients):
        noise = np.random.default_rng(index).normal(size=gradient.shape)
        direction = [np.zeros_like(part) for part in point]
        direction[index] = np.asarray(gradient, float) / np.abs(gradient).max() + noise / 10
        expected = slope(exact, point, direction, step)
        assert np.sum(gradient * direction[index]) == close(expected, max(tolerance, 1e-6))


@each_variant
def test_gradients_in_the_data(variant, tolerance):
    assert_gradient_matches(
        functools.partial(cdd_jax.conditional_divergence, **variant),
        functools.partial(reference.conditional, **variant),
        two_samples(rows=(30, 30), noise=2),
        tolerance,
    )


@pytest.mark.parametrize("outlier", [0.0, 1e9])
def test_gradients_in_the_width(outlier, tolerance):
    x1, _, x2, _ = two_samples(rows=(30, 30))
    x1[0, 0] = outlier
    options = {"standardize": False, "symmetric": False}
    assert_gradient_matches(
        lambda x2, width: cdd_jax.marginal_divergence(x1, x2, width=width, **options),
        lambda x2, width: reference.marginal(x1, x2, width=width, **options),
        (x2, np.array(0.8)),
        tolerance,
    )


def test_gradient_on_a_nearly_collapsed_sample():
    codes, _, prior, _ = two_samples(rows=(30, 30))
    options = {"width": 10.0, "standardize": False, "symmetric": False, "divergence": "logdet"}

    def exact(codes):
        # Eq. 9 cancels to nothing here even in float64; its limit is the scaled covariance.
        return reference.logdet(reference.covariance(codes) / 100, reference.correntropy(prior, 10))

    ours = functools.partial(cdd_jax.marginal_divergence, x2=prior, **options)
    assert_gradient_matches(ours, exact, (1e-5 * codes,), 1e-3, step=1e-10)


def test_gradients_are_finite_with_a_constant_column():
    x1, y1, x2, y2 = two_samples(rows=(30, 30))
    x1[:, 0] = x2[:, 0] = 2
    assert np.isfinite(jax.grad(cdd_jax.conditional_divergence)(x1, y1, x2, y2)).all()


@pytest.mark.parametrize("matrix", ["correntropy", "covariance"])
def test_gradients_in_the_weights(matrix, float64):
    x1, y1, x2, y2 = two_samples(rows=(30, 30), noise=2)
    first, second = np.random.default_rng(0).uniform(0.2, 3, (2, 30))

    def divergence(x1, first, second):
        options = {"matrix": matrix, "weights": (first, second)}
        return cdd_jax.conditional_divergence(x1, y1, x2, y2, **options)

    # Direct calls run on NumPy, where no derivative rule is involved.
    assert_gradient_matches(divergence, divergence, (x1, first, second), 1e-6)


def test_pairwise_under_jit_and_grad():
    def entry(x1, y1, x2, y2):
        return cdd_jax.pairwise_divergence([(x1, y1), (x2, y2)])[0, 1]

    data = two_samples(rows=(20, 31), noise=2)
    assert_gradient_matches(jax.jit(entry), reference.conditional, data, 1e-3)


def test_four_calls_in_one_jit_never_hang(key):
    @jax.jit
    def four(x1, y1, x2, y2):
        return (
            cdd_jax.permutation_test(key, x1, y1, x2, y2, permutations=99).statistic,
            cdd_jax.permutation_test(key, x1, y1, x2, y2, divergence="logdet").statistic,
            cdd_jax.marginal_test(key, x1, x2, permutations=99).statistic,
            cdd_jax.conditional_divergence(x1, y1, x2, y2),
        )

    data = two_samples(rows=(50, 50), columns=12)
    # The hang comes from LAPACK, so its absence is the guarantee; the repeats are a smoke test.
    assert not re.search("lapack", four.lower(*data).as_text())
    for _ in range(30):
        first, _, _, direct = four(*data)
        assert first == close(direct, 1e-3)


@pytest.mark.slow
def test_import_is_light_and_changes_no_setting():
    program = """
import sys, jax, jax.numpy, numpy
modules, settings = set(sys.modules), dict(jax.config.values)
import cdd_jax
assert dict(jax.config.values) == settings
added = {name.partition(".")[0] for name in set(sys.modules) - modules}
assert added - sys.stdlib_module_names <= {"cdd_jax", "jax", "numpy"}, added
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_jit_may_close_over_concrete_jax_arrays(key):
    x1, y1, x2, y2 = map(jnp.asarray, two_samples(rows=(20, 20)))
    numbers = {"width": jnp.array(1.0), "ridge": jnp.array(0.0)}
    widths, halves, matrix = jnp.array([1.0, 2.0]), jnp.full(40, 0.5), jnp.eye(2)
    labels = [(y > 1).astype(int) for y in (y1, y2)]
    calls = [
        lambda: cdd_jax.conditional_divergence(x1, y1, x2, y2, **numbers),
        lambda: cdd_jax.marginal_test(key, x1, x2, width=widths).pvalue,
        lambda: (
            cdd_jax.permutation_test(key, x1, labels[0], x2, labels[1], target="categorical").pvalue
        ),
        lambda: cdd_jax.conditional_test(key, x1, y1, x2, y2, propensities=halves).pvalue,
        lambda: cdd_jax.pairwise_divergence([(x1, y1), (x2, y2)], **numbers).sum(),
        lambda: cdd_jax.select_features(x1, y1, 2, **numbers).scores.sum(),
        lambda: cdd_jax.prior_loss(key, x1, x2),
        lambda: cdd_jax.von_neumann_divergence(matrix, matrix),
    ]
    assert [jax.eval_shape(call).shape for call in calls] == [()] * len(calls)
