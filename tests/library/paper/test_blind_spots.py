"""What docs/departures.md says that Algorithm 1 cannot do."""

import jax
import numpy as np

import cdd_jax
from helpers import two_samples


def rejection_rate(change, **options):
    tests = (
        cdd_jax.permutation_test(jax.random.key(seed), *change(*two_samples(seed)), **options)
        for seed in range(20)
    )
    return np.mean([test.pvalue <= 0.05 for test in tests])


def test_it_rejects_when_only_the_inputs_change():
    assert rejection_rate(lambda x1, y1, x2, y2: (x1, y1, 2 * x2, y2 + x2.sum(1))) == 1


def test_it_misses_offsets():
    assert rejection_rate(lambda x1, y1, x2, y2: (x1, y1, x2, y2 + 0.3)) < 0.3
    x, y, *_ = two_samples()
    assert cdd_jax.conditional_divergence(x, y, 3 - x, 3 - y, standardize=False) < 1e-9


def test_a_narrow_kernel_misses_negative_dependence():
    def weakening(transform):
        """y and x[:, 0] have unit variance, and their correlation falls from 0.95 to 0.8."""

        def change(x1, _y1, x2, _y2):
            y1, y2 = x1 @ [0.95, np.sqrt(1 - 0.95**2), 0], x2 @ [0.8, 0.6, 0]
            return *transform(x1[:, 0], y1), *transform(x2[:, 0], y2)

        return change

    assert rejection_rate(weakening(lambda x, y: (x, y))) == 1
    assert rejection_rate(weakening(lambda x, y: (x, -y))) < 0.3
    assert rejection_rate(weakening(lambda x, y: (x, -y)), matrix="covariance") == 1
    assert rejection_rate(weakening(lambda x, y: (np.c_[x, -x], np.c_[-y, y]))) == 1
