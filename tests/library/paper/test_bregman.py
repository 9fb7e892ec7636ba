import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jax.test_util import check_grads
from scipy import stats

import cdd_jax
import reference
from helpers import close, each_divergence, positive_definite, seeded

OURS = {"von_neumann": cdd_jax.von_neumann_divergence, "logdet": cdd_jax.logdet_divergence}


@each_divergence
@pytest.mark.parametrize("size", [1, 31])
def test_eqs_2_and_3(divergence, size, tolerance):
    rng = np.random.default_rng(size)
    a, b = positive_definite(rng, size), positive_definite(rng, size)
    exact = getattr(reference, divergence)
    for scale_a, scale_b in [(1, 1), (1e-12, 1e-12), (1e12, 1e12), (1e-6, 1), (1, 1e-6)]:
        pair = scale_a * a, scale_b * b
        assert OURS[divergence](*pair) == close(exact(*pair), tolerance)


@seeded
@given(st.integers(0, 2**31))
def test_logdet_is_twice_the_gaussian_kl(seed):
    rng = np.random.default_rng(seed)
    a, b = positive_definite(rng, 3), positive_definite(rng, 3)
    p, q = stats.multivariate_normal(cov=a), stats.multivariate_normal(cov=b)
    # A log-density is quadratic, so these six points average it exactly under p.
    points = np.sqrt(3) * np.linalg.cholesky(a).T
    points = np.vstack([points, -points])
    kl = np.mean(p.logpdf(points) - q.logpdf(points))
    assert cdd_jax.logdet_divergence(a, b) == close(2 * kl, 1e-3)


@pytest.mark.parametrize("ratio", [1.001, 1.01, 0.9, 1.5, 3.0])
def test_close_matrices_stay_accurate_where_expm1_is_as_rough_as_on_a_tpu(ratio, monkeypatch):
    exact = np.expm1
    monkeypatch.setattr(np, "expm1", lambda x: exact(x) * (1 - 1772 * 2.0**-23))
    value = cdd_jax.logdet_divergence(ratio * np.eye(3), np.eye(3))
    assert value == close(reference.logdet(ratio * np.eye(3), np.eye(3)), 1e-3)


def test_a_singular_first_matrix_has_its_limiting_von_neumann_value():
    value = cdd_jax.von_neumann_divergence(np.diag([2.0, 0.0]), np.eye(2))
    assert value == close(2 * np.log(2), 1e-3)


@each_divergence
def test_equal_matrices_give_zero_even_if_singular(divergence, way):
    for matrix in np.eye(3), np.ones((3, 3)), np.zeros((3, 3)):
        assert way(OURS[divergence])(matrix, matrix) == 0


def test_gradient_at_repeated_eigenvalues():
    gradient = jax.grad(cdd_jax.von_neumann_divergence, 1)(jnp.diag(jnp.arange(1.0, 4)), jnp.eye(3))
    np.testing.assert_allclose(gradient, np.diag([0, -1, -2]), atol=1e-4)


@each_divergence
def test_gradient_is_zero_at_equal_identities(divergence):
    for gradient in jax.jit(jax.grad(OURS[divergence], (0, 1)))(jnp.eye(3), jnp.eye(3)):
        np.testing.assert_allclose(gradient, 0, atol=1e-6)


@each_divergence
def test_derivatives_match_finite_differences(divergence, float64):
    rng = np.random.default_rng(0)
    pair = positive_definite(rng, 3) + np.eye(3), positive_definite(rng, 3) + np.eye(3)
    check_grads(jax.jit(OURS[divergence]), pair, order=1, eps=1e-6)
    check_grads(jax.jit(jax.grad(OURS[divergence], (0, 1))), pair, 1, ["fwd"], eps=1e-6)


@pytest.mark.parametrize(
    ("a", "message"),
    [
        (np.ones((2, 3)), r"a has shape \(2, 3\)"),
        (np.eye(3), r"a has shape \(3, 3\) and b has \(2, 2\)"),
        (1e-60 * np.eye(2), "a reaches a size of 1e-60, which float32 cannot hold"),
        ([[1, 1], [0, 1]], "a is not symmetric"),
        ([[1, 2], [2, 1]], "a has the eigenvalue -1"),
        ([[1, 0], [0, -1e-4]], "a has the eigenvalue -0.0001"),
        ([[1, 0], [0, np.nan]], "a has nan at row 1, column 1"),
    ],
)
def test_bad_matrices_are_refused(a, message):
    with pytest.raises(ValueError, match=message):
        cdd_jax.von_neumann_divergence(a, np.eye(2))
