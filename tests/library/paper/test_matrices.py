import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import cdd_jax
import reference
from helpers import assert_matrix_close, close, seeded, two_samples


def joint():
    return np.column_stack(two_samples()[:2])


def with_outliers(*values):
    z = joint()
    z[: len(values), 1] = values
    return z


HARD = {
    "gaussian": (joint(), 0.5),
    "cauchy": (np.random.default_rng(0).standard_cauchy((500, 4)), 0.5),
    "outlier": (with_outliers(1e9), 0.5),
    "outliers": (with_outliers(1e9, -1e6, 1e3), 0.5),
    "narrow kernel": (joint(), 1e-3),
    "wide kernel": (joint(), 1e3),
    "narrow columns": (joint() * [3e-3, 3e-2, 1, 50], 2.0),
    "common offset": (joint() + 1e9, 0.5),
}


@pytest.mark.parametrize("name", HARD)
def test_correntropy_is_eq_9(name, tolerance):
    z, width = HARD[name]
    expected = reference.correntropy(z, width)
    assert_matrix_close(cdd_jax.correntropy_matrix(z, width), expected, tolerance / 10)


def test_rows_beyond_one_chunk_all_count():
    # Repeating every row leaves Eq. 9 unchanged.
    many = np.repeat(joint()[:499], 101, axis=0)
    expected = reference.correntropy(joint()[:499], 0.5)
    assert_matrix_close(cdd_jax.correntropy_matrix(many, 0.5), expected, 1e-4)


def test_covariance_and_width(tolerance):
    z = joint() * [1e-3, 1, 1, 1e3] + [0, 1e6, 0, 0]
    assert_matrix_close(cdd_jax.covariance_matrix(z), reference.covariance(z), tolerance / 10)
    assert cdd_jax.silverman_width(z) == close(reference.silverman(z), tolerance / 10)


def test_a_constant_column_has_exactly_no_correntropy():
    z = joint()
    z[:, 2] = 0.1
    assert not cdd_jax.correntropy_matrix(z, 0.5)[2].any()
    assert cdd_jax.silverman_width(np.full((500, 4), 0.1)) == 1


@seeded
@given(arrays(np.float32, (12, 5), elements=st.floats(-64, 64, width=32)), st.floats(0.05, 50))
def test_property_2_1_correntropy_is_positive_semidefinite(z, width):
    matrix = np.asarray(cdd_jax.correntropy_matrix(z, width), float)
    np.testing.assert_allclose(matrix, reference.correntropy(z, width), atol=1e-4)
    assert np.linalg.eigvalsh(matrix)[0] >= -1e-6 * np.trace(matrix)


def test_millions_of_rows_lose_no_digits():
    z = np.float32(np.random.default_rng(0).normal(size=(4_000_000, 2)) > 0.5)
    assert cdd_jax.silverman_width(z) == close(reference.silverman(z.astype(float)), 1e-5)
