import itertools

import numpy as np
import pytest

from cdd_experiments.baselines import mmd


def splits(rows, size):
    chosen = itertools.combinations(range(rows), size)
    return np.array([np.isin(range(rows), first) for first in chosen])


def test_mmd_has_its_check_value_and_mean_zero_over_splits():
    (values,) = mmd.squared_mmd(np.array([[0.0], [1], [2], [4]]), splits(4, 2), [1])
    assert values[0] == pytest.approx(0.5145199059, abs=1e-10)
    unequal = mmd.squared_mmd(np.random.default_rng(0).normal(size=(7, 3)), splits(7, 3), [0.5, 2])
    np.testing.assert_allclose(unequal.mean(axis=1), 0, atol=1e-12)


def test_mmd_takes_the_positive_distances_if_the_median_is_zero():
    rows = np.array([[0.0]] * 7 + [[3.0]] * 2)
    (value,) = mmd.squared_mmd(rows, np.arange(9)[None] < 7, [1])
    assert value == pytest.approx(2 - 2 * np.exp(-1 / 2))
    assert mmd.permutation_test(np.random.default_rng(0), rows[:3], rows[3:7], 19) == 1


def test_mmds_pvalue_agrees_with_enumeration():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(8, 2)) * np.repeat([1, 3], 4)[:, None]
    values = mmd.squared_mmd(rows, splits(8, 4), [0.25, 2])
    least = (values[:, None, :] >= values[:, :, None] - 1e-9).mean(axis=2).min(axis=0)
    sampled = mmd.permutation_test(rng, rows[:4], rows[4:], 50_000, [0.25, 2])
    assert sampled == pytest.approx(np.mean(least <= least[0]), abs=0.03)


def test_mmd_holds_its_level_and_has_power():
    rng = np.random.default_rng(0)

    def rejections(scale, runs):
        samples = rng.normal(size=(runs, 2, 20, 2))
        return sum(mmd.permutation_test(rng, a, scale * b, 99, [0.5, 1]) <= 0.1 for a, b in samples)

    assert rejections(1, 2000) / 2000 == pytest.approx(0.1, abs=0.02)  # three standard errors
    assert rejections(4, 20) >= 18
