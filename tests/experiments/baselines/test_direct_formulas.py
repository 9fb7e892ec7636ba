"""The baselines that compute the paper's equations as they are written."""

import numpy as np
import pytest

import reference
from cdd_experiments.baselines import direct_correntropy, eigendecomposition
from helpers import positive_definite, two_samples


@pytest.mark.parametrize(
    "form",
    [direct_correntropy.broadcast, direct_correntropy.by_column, direct_correntropy.in_numpy],
)
def test_the_benchmarks_yardstick_is_eq_9(form):
    z = two_samples(rows=(50, 2))[0]
    np.testing.assert_allclose(form(z, 0.7), reference.correntropy(z, 0.7), atol=1e-5)


def test_the_benchmarks_baseline_is_equation_11():
    a, b = (positive_definite(np.random.default_rng(seed), 5) for seed in range(2))
    assert eigendecomposition.von_neumann(a, b) == pytest.approx(reference.between(a, b))
