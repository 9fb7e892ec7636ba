import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer

import cdd_jax
import reference
from helpers import close, each_divergence, each_variant, positive_definite, seeded, two_samples

GAUSSIAN = {"divergence": "logdet", "matrix": "covariance"}


@each_variant
@pytest.mark.parametrize("symmetric", [True, False])
def test_eqs_10_and_11(variant, symmetric, tolerance):
    data = two_samples(rows=(150, 150), columns=30 if symmetric else 3)
    expected = reference.conditional(*data, **variant, symmetric=symmetric)
    actual = cdd_jax.conditional_divergence(*data, **variant, symmetric=symmetric)
    assert actual == close(expected, tolerance)


@each_variant
def test_marginal_and_vector_y_on_raw_unequal_samples(variant, tolerance):
    x1, y1, x2, y2 = two_samples(rows=(80, 130), columns=4)
    options = {**variant, "width": 1.5, "standardize": False, "symmetric": False}
    expected = reference.marginal(x1, x2, **options)
    assert cdd_jax.marginal_divergence(x1, x2, **options) == close(expected, tolerance)
    data = x1[:, :2], np.c_[x1[:, 2:], y1], x2[:, :2], np.c_[x2[:, 2:], y2]
    expected = reference.conditional(*data, **options)
    assert cdd_jax.conditional_divergence(*data, **options) == close(expected, tolerance)


@each_divergence
def test_an_explicit_ridge_is_added_to_both_diagonals(divergence):
    data = two_samples(rows=(8, 8), columns=12)
    options = {"divergence": divergence, "ridge": 0.05}
    expected = reference.conditional(*data, **options)
    assert cdd_jax.conditional_divergence(*data, **options) == close(expected, 1e-3)


@each_divergence
@pytest.mark.parametrize("standardize", [True, False])
def test_nearly_collinear_real_data(divergence, standardize, key):
    x, y = load_breast_cancer(return_X_y=True)
    data = x[::2], y[::2], x[1::2], y[1::2]
    options = {"divergence": divergence, "matrix": "covariance", "standardize": standardize}
    expected = reference.conditional(*data, **options)
    assert cdd_jax.conditional_divergence(*data, **options) == close(expected, 1e-2)
    test = cdd_jax.permutation_test(key, *data, **options, permutations=9)
    assert test.statistic == close(expected, 1e-2)


def test_columns_of_wildly_different_scales_without_standardising(key):
    x1, y1, x2, y2 = two_samples(columns=8)
    scales = np.geomspace(1e-3, 1e3, 8)
    data, options = (x1 * scales, y1, x2 * scales, y2), {"standardize": False}
    with jax.enable_x64(True):
        # Eigenvalues this far apart are beyond the NumPy reference.
        expected = cdd_jax.conditional_divergence(*data, matrix="covariance", **options)
    test = cdd_jax.permutation_test(key, *data, matrix="covariance", **options, permutations=9)
    assert test.statistic == close(expected, 1e-3)


@seeded
@given(st.integers(0, 2**31), st.floats(0.1, 10))
def test_property_4_1_it_is_twice_a_conditional_kl_and_so_not_negative(seed, noise):
    x1, y1, x2, y2 = two_samples(seed, rows=(40, 40), noise=noise)
    x1, y1, x2, y2 = (part - part.mean(axis=0) for part in (x1, y1, 2 * x2, y2))
    slopes1, slopes2 = np.linalg.lstsq(x1, y1)[0], np.linalg.lstsq(x2, y2)[0]
    noise1, noise2 = np.var(y1 - x1 @ slopes1), np.var(y2 - x2 @ slopes2)
    misfit = np.mean((x1 @ (slopes1 - slopes2)) ** 2)
    kl = (np.log(noise2 / noise1) + (noise1 + misfit) / noise2 - 1) / 2
    value = cdd_jax.conditional_divergence(x1, y1, x2, y2, **GAUSSIAN, symmetric=False)
    assert value >= 0
    assert value == close(2 * kl, 1e-3)


@seeded
@given(st.integers(0, 2**31))
def test_property_4_2_a_shared_linear_system_gives_zero(seed):
    rng = np.random.default_rng(seed)
    weights = rng.normal(size=(3, 2))
    x1, x2 = (rng.multivariate_normal([1, 2, 3], positive_definite(rng, 3), 50) for _ in range(2))
    # The joint matrices are singular, so the property holds as the ridge vanishes.
    with jax.enable_x64(True):
        options = {**GAUSSIAN, "ridge": 1e-9}
        shared = cdd_jax.conditional_divergence(x1, x1 @ weights, x2, x2 @ weights, **options)
        other = cdd_jax.conditional_divergence(x1, x1 @ weights, x2, -x2 @ weights, **options)
    assert float(shared) < 1e-4 < 1 < float(other)


def test_property_4_2_fails_for_von_neumann():
    x, y, *_ = two_samples()
    noise = y - np.c_[x, np.ones(500)] @ np.linalg.lstsq(np.c_[x, np.ones(500)], y)[0]
    data = x, x.sum(axis=1) + noise, 3 * x, 3 * x.sum(axis=1) + noise
    assert cdd_jax.conditional_divergence(*data, **GAUSSIAN) < 1e-6
    assert cdd_jax.conditional_divergence(*data, matrix="covariance") > 0.1


@each_variant
def test_pairwise_holds_each_pair_of_unequal_tasks(variant):
    tasks = [two_samples(seed, rows=(20 + 13 * seed, 2))[:2] for seed in range(4)]
    joints = [np.column_stack(task) for task in tasks]
    pooled = np.vstack(joints)
    joints = [(z - pooled.mean(axis=0)) / pooled.std(axis=0) for z in joints]
    width = reference.silverman(np.vstack(joints))
    options = {**variant, "width": width, "standardize": False}
    expected = [
        [reference.conditional(a[:, :3], a[:, 3], b[:, :3], b[:, 3], **options) for b in joints]
        for a in joints
    ]
    actual = cdd_jax.pairwise_divergence(tasks, **variant)
    np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=1e-12)
    assert (actual == actual.T).all()


@each_divergence
def test_pairwise_is_finite_for_tiny_constant_and_huge_tasks(divergence):
    tasks = [two_samples(seed, rows=(3 + seed, 2), columns=8)[:2] for seed in range(40)]
    tasks[0] = np.ones((3, 8)), np.ones(3)
    tasks[1] = 1e3 * tasks[1][0], tasks[1][1]
    distances = cdd_jax.pairwise_divergence(tasks, divergence=divergence, matrix="covariance")
    assert np.isfinite(distances).all()
    assert (distances >= 0).all()


def test_many_heavy_tailed_rows_agree_with_float64():
    x1, x2 = np.random.default_rng(0).standard_cauchy((2, 2000, 8))
    options = {"standardize": False, "width": 1.0}
    with jax.enable_x64(True):
        expected = cdd_jax.marginal_divergence(x1, x2, **options)
    assert cdd_jax.marginal_divergence(x1, x2, **options) == close(expected, 2e-4)
