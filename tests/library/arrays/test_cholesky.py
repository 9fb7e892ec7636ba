import numpy as np
import pytest

from cdd_jax._arrays.cholesky import whitener
from helpers import jitted, positive_definite


@pytest.mark.parametrize("size", [70, 80], ids=["last panel overlaps", "whole panels"])
def test_large_compiled_whiteners_are_those_of_lapack_or_nan(size, float64):
    matrix = positive_definite(np.random.default_rng(0), size)
    found, indefinite = jitted(whitener)(np.stack([matrix, matrix - np.eye(size) / 2]))
    np.testing.assert_allclose(found, np.linalg.inv(np.linalg.cholesky(matrix)), atol=1e-10)
    assert np.isnan(indefinite[-1, -1])
