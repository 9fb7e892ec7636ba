"""Permuting bins of rows."""

import functools
import itertools

import jax
import numpy as np
import pytest
from scipy import stats

import cdd_jax
import reference
from helpers import assert_trees_close, close, each_variant, jitted, two_samples


def given_bins(key, rows, size):
    """Returns the smaller first sample's bins and the second's, then the rows left over in each."""
    order = np.asarray(jax.random.permutation(jax.random.fold_in(key, 0), sum(rows)))
    samples = order[order < rows[0]], order[order >= rows[0]]
    cut = [np.split(sample, range(size, len(sample) + 1, size)) for sample in samples]
    return [*cut[0][:-1], *cut[1][:-1]], [cut[0][-1], cut[1][-1]]


@each_variant
def test_the_null_values_are_those_of_every_deal_of_the_bins_equally_often(variant, tolerance, key):
    x1, y1, x2, y2 = two_samples(rows=(12, 17))
    result = cdd_jax.permutation_test(key, x1, y1, x2, y2, **variant, bins=6, permutations=300)
    assert result.statistic == close(reference.conditional(x1, y1, x2, y2, **variant), tolerance)

    x, y, (bins, left_over) = np.r_[x1, x2], np.r_[y1, y2], given_bins(key, (12, 17), size=5)
    masks = (
        np.isin(np.arange(29), np.concatenate([*pair, left_over[0]]))
        for pair in itertools.combinations(bins, 2)
    )
    direct = np.array([reference.conditional(x[m], y[m], x[~m], y[~m], **variant) for m in masks])
    errors = np.abs(np.asarray(result.null_distribution)[:, None] / direct[None] - 1)
    assert errors.min(axis=1).max() < tolerance
    assert stats.chisquare(np.bincount(errors.argmin(axis=1), minlength=10)).pvalue > 0.001


def test_pvalues_are_uniform_under_the_null_even_if_each_sample_is_sorted():
    def pvalue(seed):
        x1, _, x2, _ = two_samples(seed, (41, 60), columns=1)
        samples = np.sort(x1, axis=0), np.sort(x2, axis=0)
        options = {"matrix": "covariance", "divergence": "logdet", "bins": 16, "permutations": 9}
        return cdd_jax.marginal_test(jax.random.key(seed), *samples, **options).pvalue

    ranks = np.round(10 * np.array([pvalue(seed) for seed in range(400)])).astype(int)
    assert stats.chisquare(np.bincount(ranks - 1, minlength=10)).pvalue > 0.001


@pytest.mark.parametrize("bins", [4, 128, 700, 10**12])
def test_long_bins_and_many_bins_give_the_statistic_of_rows(bins, key):
    x, y, *_ = two_samples(rows=(200, 2), columns=30)
    # Copies of some rows have the matrix of those rows, which Eq. 9 can afford.
    copies = 15 if bins == 4 else 4
    data = [np.concatenate([part] * copies) for part in (x[:100], y[:100], x[100:], y[100:])]
    options = {"width": 2.0, "standardize": False}
    result = cdd_jax.permutation_test(key, *data, **options, bins=bins, permutations=3)
    expected = reference.conditional(x[:100], y[:100], x[100:], y[100:], **options)
    assert result.statistic == close(expected, 1e-3)


@each_variant
def test_narrow_groups_outliers_and_singular_matrices_give_what_rows_give(variant, key):
    x1, y1, x2, y2 = two_samples(rows=(100, 130))
    test = functools.partial(cdd_jax.permutation_test, key, **variant, permutations=19)
    for data in (x1, 1e-3 * y1, x2, y2), (x1, y1, x2, np.r_[1e5, y2[1:]]):
        expected = reference.conditional(*data, **variant)
        assert test(*data, bins=32).statistic == close(expected, 1e-3)
    assert test(x1, y1, x1, y1, bins=32).pvalue == 1
    duplicated = np.c_[x1, x1[:, 0]], y1, np.c_[x2, x2[:, 0]], -y2
    assert test(*duplicated, bins=32).pvalue == close(0.05, 1e-6)


def test_the_batch_size_and_the_order_of_the_samples_change_nothing(key):
    x1, _, x2, _ = two_samples(rows=(70, 130))
    test = functools.partial(cdd_jax.marginal_test, key, bins=16, permutations=30, width="ladder")
    assert_trees_close(test(x2, x1, batch_size=7), test(x1, x2))


def masked_test(key, x1, y1, x2, y2, first, second):
    options = {"bins": 32, "permutations": 49, "divergence": "logdet"}
    return cdd_jax.permutation_test(key, x1, y1, x2, y2, where=(first, second), **options)


def test_traced_masks_give_the_direct_result_or_nan_if_a_sample_fills_no_bin(key):
    x1, y1, x2, y2 = map(np.float32, two_samples(rows=(600, 500)))
    x1[1] = np.nan
    rows = np.arange(600)
    firsts = np.stack([rows != 1, rows % 3 == 0, rows > 590, rows >= 0])
    second = np.arange(500) % 7 > 0
    batched = jitted(jax.vmap(masked_test, (None,) * 5 + (0, None)))
    results = jax.device_get(batched(key, x1, y1, x2, y2, firsts, second))
    for index, first in enumerate(firsts[:2]):
        kept = x1[first], y1[first], x2[second], y2[second]
        own = jax.tree.map(lambda values, index=index: values[index], results)
        assert_trees_close(own, masked_test(key, *kept, None, None))
    assert np.isnan(results.pvalue[2:]).all()


@pytest.mark.parametrize(
    ("bins", "message"),
    [
        (0, "bins is 0; it must be a Python integer"),
        (2.5, "bins is 2.5"),
        (True, "bins is True"),
        (8, "bins is 8, so a bin has 13 rows, .* only 10; pass 100 bins, or None"),
    ],
)
def test_bad_bins_are_named(bins, message, key):
    with pytest.raises(ValueError, match=message):
        cdd_jax.permutation_test(key, *two_samples(rows=(90, 10)), bins=bins)
