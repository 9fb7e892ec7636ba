import functools
import itertools

import jax
import numpy as np
import pytest
from scipy import stats

import cdd_jax
import reference
from cdd_jax._arrays.namespace import using_numpy
from cdd_jax._paper.fast.splits import split_masks
from helpers import (
    VARIANTS,
    assert_level_holds,
    close,
    each_divergence,
    each_variant,
    jitted,
    two_samples,
)


def drawn_masks(key, permutations, rows, size):
    words, splits = np.asarray(jax.random.key_data(key)), np.arange(1, permutations + 1)
    with using_numpy():
        return split_masks(words, splits, np.arange(rows), size, rows).T


@each_variant
@pytest.mark.parametrize("given", [0, 2, 3], ids=["marginal", "vector y", "scalar y"])
def test_every_null_value_is_its_split_evaluated_directly(variant, given, tolerance, key):
    x1, y1, x2, y2 = two_samples(rows=(12, 17))
    z1, z2 = np.c_[x1, y1], np.c_[x2, y2]
    if given:
        data = z1[:, :given], z1[:, given:], z2[:, :given], z2[:, given:]
        result = cdd_jax.permutation_test(key, *data, **variant, permutations=20)
    else:
        result = cdd_jax.marginal_test(key, z1, z2, **variant, permutations=20)

    def direct(a, b):
        matrices = reference.matrices(a, b, variant["matrix"])
        return reference.between(*matrices, given, variant["divergence"])

    pooled = np.vstack([z1, z2])[jax.random.permutation(jax.random.fold_in(key, 0), 29)]
    null = np.array([direct(pooled[m], pooled[~m]) for m in drawn_masks(key, 20, 29, 12)])
    np.testing.assert_allclose(result.null_distribution, null, rtol=tolerance)
    assert result.statistic == close(direct(z1, z2), tolerance)
    assert result.pvalue == close((1 + np.sum(null >= direct(z1, z2))) / 21, 1e-6)


@each_variant
def test_thirty_columns(variant, tolerance, key):
    data = two_samples(rows=(150, 150), columns=30)
    result = cdd_jax.permutation_test(key, *data, **variant, permutations=3)
    assert result.statistic == close(reference.conditional(*data, **variant), tolerance)


def test_forty_columns_compiled_in_float64(key, float64):
    """Past 32 columns, compiled code factorises in another order."""
    data = two_samples(rows=(150, 150), columns=40)
    result = jax.jit(functools.partial(cdd_jax.permutation_test, permutations=3))(key, *data)
    assert result.statistic == close(reference.conditional(*data), 1e-8)


def test_the_pvalue_agrees_with_scipys_exact_enumeration(key):
    x1, y1, x2, y2 = two_samples(rows=(5, 5), columns=1, noise=3)
    x, y = np.vstack([x1, x2]), np.concatenate([y1, y2])
    exact = stats.permutation_test(
        (np.arange(5), np.arange(5, 10)),
        lambda a, b: round(reference.conditional(x[a], y[a], x[b], y[b]), 10),
        alternative="greater",
    )
    ours = cdd_jax.permutation_test(key, x1, y1, x2, y2, permutations=100_000)
    assert ours.pvalue == pytest.approx(exact.pvalue, abs=0.005)


def test_all_splits_are_equally_likely(key):
    masks = drawn_masks(key, 35_000, rows=7, size=3)
    splits, counts = np.unique(masks, axis=0, return_counts=True)
    assert len(splits) == len(list(itertools.combinations(range(7), 3)))
    assert stats.chisquare(counts).pvalue > 0.001


def test_long_masks_have_the_right_size_and_favour_no_row(key):
    masks = drawn_masks(key, 400, rows=5001, size=1000)
    assert (masks.sum(axis=1) == 1000).all()
    assert np.abs(masks.mean(axis=0) - 0.2).max() < 5 * np.sqrt(0.2 * 0.8 / 400)


def test_consecutive_splits_overlap_as_independent_ones_do(key):
    masks = drawn_masks(key, 5000, rows=70, size=30)
    counts = np.bincount(np.sum(masks[1:] & masks[:-1], axis=1).clip(8, 18) - 8)
    chances = np.diff(np.r_[0, stats.hypergeom(70, 30, 30).cdf(np.arange(8, 18)), 1])
    assert stats.chisquare(counts, counts.sum() * chances).pvalue > 0.001


def test_batch_size_changes_nothing(key):
    results = [cdd_jax.permutation_test(key, *two_samples(), batch_size=n) for n in (1, 64, 500)]
    for result in results[1:]:
        assert result.pvalue == results[0].pvalue
        np.testing.assert_allclose(result.null_distribution, results[0].null_distribution, 1e-3)


def null_pvalues(data, seeds=range(600), permutations=99, **options):
    tests = (
        cdd_jax.permutation_test(
            jax.random.key(seed), *data(seed), permutations=permutations, **options
        )
        for seed in seeds
    )
    return np.array([test.pvalue for test in tests])


@each_variant
def test_pvalues_are_uniform_under_the_null(variant):
    pvalues = null_pvalues(lambda seed: two_samples(seed, (40, 60)), **variant)
    counts = np.bincount((np.round(100 * pvalues).astype(int) - 1) // 10, minlength=10)
    assert stats.chisquare(counts).pvalue > 0.001


SINGULAR = {
    "constant column": lambda x, y: (np.c_[x[:, :-1], np.full(len(x), 0.3)], y),
    "duplicated column": lambda x, y: (np.c_[x[:, :-1], x[:, 0]], y),
    "y linear in x": lambda x, y: (x, 1 + x.sum(axis=1)),
    "an outlier at 1e9": lambda x, y: (x, np.where(x[:, 0] == x[:, 0].max(), 1e9, y)),
    "constant y": lambda x, y: (x, np.full(len(y), 2.0)),
    "a column that one row sets": lambda x, y: (np.c_[x[:, :-1], y == y.max()], y),
}


@pytest.mark.parametrize("name", [*SINGULAR, "p > n"])
def test_singular_data_is_finite_and_holds_the_level(name):
    def data(seed):
        if name == "p > n":
            return two_samples(seed, (8, 10), columns=19)
        x, y = SINGULAR[name](*two_samples(seed, (100, 2))[:2])
        return x[:40], y[:40], x[40:], y[40:]

    seeds = np.arange(1600).reshape(4, -1).tolist()
    pvalues = [null_pvalues(data, own, 9, **v) for own, v in zip(seeds, VARIANTS, strict=True)]
    assert_level_holds(np.concatenate(pvalues))
    assert np.mean(np.array(pvalues) <= 0.1, axis=1).max() <= 0.15


@each_variant
def test_singular_data_keeps_its_power(variant, key):
    x1, y1, x2, y2 = two_samples(rows=(40, 60), columns=2, noise=5)
    data = np.c_[x1, x1[:, 0]], y1, np.c_[x2, x2[:, 0]], y2
    assert cdd_jax.permutation_test(key, *data, **variant, permutations=99).pvalue < 0.05


@pytest.mark.parametrize("shape", ["spherical", "rank 2", "constant"])
def test_marginal_von_neumann_survives_lanczos_breakdown(shape, key):
    rng = np.random.default_rng(0)
    corners = np.vstack([np.eye(20), -np.eye(20)])
    x1, x2 = {
        "spherical": (corners, 2 * corners),
        "rank 2": rng.normal(size=(2, 40, 2)) @ rng.normal(size=(2, 20)),
        "constant": np.pad(rng.normal(size=(2, 40, 3)), [(0, 0), (0, 0), (8, 9)]),
    }[shape]
    options = {"matrix": "covariance", "standardize": False}
    expected = reference.marginal(x1, x2, **options, ridge=1e-10)
    result = cdd_jax.marginal_test(key, x1, x2, **options, permutations=50)
    assert result.statistic == close(expected, 1e-3)
    assert np.isfinite(result.null_distribution).all()


@pytest.mark.parametrize("given", [0, 25, 30], ids=["marginal", "wide y", "narrow y"])
@pytest.mark.parametrize("dependence", ["copied columns", "p > n"])
def test_von_neumann_is_right_on_every_split_of_dependent_columns(
    dependence, given, tolerance, way, key
):
    """The ridge is then an eigenvalue many times over, which strains Lanczos's basis."""
    z = np.random.default_rng(0).normal(size=(40, 32))
    if dependence == "copied columns":
        z[:, :30] = np.repeat(z[:, :6], 5, axis=1)
    options = {"matrix": "covariance", "ridge": 0.01}
    if given:
        test = way(cdd_jax.permutation_test, **options, permutations=40)
        result = test(key, *np.hsplit(z[:20], [given]), *np.hsplit(z[20:], [given]))
    else:
        result = way(cdd_jax.marginal_test, **options, permutations=40)(key, z[:20], z[20:])

    def direct(a, b):
        return reference.between(*reference.matrices(a, b, **options), given)

    pooled = z[jax.random.permutation(jax.random.fold_in(key, 0), 40)]
    null = [direct(pooled[m], pooled[~m]) for m in drawn_masks(key, 40, 40, 20)]
    np.testing.assert_allclose(result.null_distribution, null, rtol=tolerance)
    assert result.statistic == close(direct(z[:20], z[20:]), tolerance)


@pytest.mark.parametrize("outputs", [2, 6])
@pytest.mark.parametrize("x_scale", [1e-3, 1e4])
def test_von_neumann_is_right_when_raw_x_and_y_differ_in_scale(x_scale, outputs, way, key):
    z = np.random.default_rng(0).normal(size=(200, 3 + outputs))
    z[100:, 3:] += z[100:, :1]
    z[:, :3] *= x_scale
    options = {"matrix": "covariance", "standardize": False, "ridge": 0}
    data = (*np.hsplit(z[:100], [3]), *np.hsplit(z[100:], [3]))
    test = way(cdd_jax.permutation_test, **options, permutations=20)
    result = test(key, *(part.astype(np.float32) for part in data))
    expected = reference.between(*reference.matrices(z[:100], z[100:], **options), 3)
    assert result.statistic == close(expected, 1e-3)


def test_von_neumann_is_right_for_a_wide_y_when_only_x_changes(way, key):
    """The divergence of x is then thousands of times the conditional one."""
    z = np.random.default_rng(0).normal(size=(40_000, 10))
    z[20_000:, :5] *= 0.1
    data = (*np.hsplit(z[:20_000], [5]), *np.hsplit(z[20_000:], [5]))
    test = way(cdd_jax.permutation_test, matrix="covariance", permutations=20)
    result = test(key, *(part.astype(np.float32) for part in data))
    expected = reference.between(*reference.matrices(*np.vsplit(z, 2), matrix="covariance"), 5)
    assert result.statistic == close(expected, 1e-3)


def test_von_neumann_is_right_for_a_wide_y_when_little_changes(way, key):
    """The traces shrink with the square of the change, and their rounding errors do not."""
    test = way(cdd_jax.permutation_test, matrix="covariance", permutations=20)
    for first in np.random.default_rng(0).normal(size=(5, 1000, 10)):
        second = first * np.repeat([1.005, 1.001], 5)
        data = (*np.hsplit(first, [5]), *np.hsplit(second, [5]))
        result = test(key, *(part.astype(np.float32) for part in data))
        expected = reference.between(*reference.matrices(first, second, matrix="covariance"), 5)
        assert result.statistic == close(expected, 1e-3)


@each_variant
def test_a_copy_gives_zero_and_pvalue_one(variant, way, key):
    x, y, *_ = two_samples()
    result = way(cdd_jax.permutation_test, **variant)(key, x, y, x, y)
    assert (result.statistic, result.pvalue) == (0, 1)
    assert way(cdd_jax.conditional_divergence, **variant)(x, y, x, y) == 0


@each_variant
def test_so_does_a_copy_of_three_rows(variant, key):
    x, y, *_ = two_samples(rows=(3, 2))
    result = cdd_jax.permutation_test(key, x, y, x, y, **variant)
    assert (result.statistic, result.pvalue) == (0, 1)
    assert cdd_jax.conditional_divergence(x, y, x, y, **variant) == 0


@each_divergence
def test_ten_rows_against_ten_thousand_in_either_order(divergence, key):
    x1, y1, x2, y2 = two_samples(rows=(10, 1000))
    pooled = np.c_[np.r_[x1, np.tile(x2, (10, 1))], np.r_[y1, np.tile(y2, 10)]]
    z = (pooled - pooled.mean(axis=0)) / pooled.std(axis=0)
    # Ten copies of 1,000 rows have the matrix of those rows, which Eq. 9 can afford.
    matrices = (
        reference.correntropy(part, reference.silverman(z)) for part in (z[:10], z[10:1010])
    )
    expected = reference.between(*matrices, 3, divergence)
    small, large = (x1, y1), (pooled[10:, :3], pooled[10:, 3])
    options = {"divergence": divergence, "permutations": 50}
    forward = cdd_jax.permutation_test(key, *small, *large, **options)
    backward = cdd_jax.permutation_test(key, *large, *small, **options)
    assert forward.statistic == close(expected, 1e-3)
    assert backward.statistic == close(forward.statistic, 1e-5)
    assert backward.pvalue == forward.pvalue


@pytest.mark.parametrize("name", ["cauchy", "outlier", "narrow", "wide"])
def test_extreme_values_and_widths_stay_exact(name, way, key):
    x1, y1, x2, y2 = two_samples()
    width = {"narrow": 1e-3, "wide": 1e3}.get(name, 1.0)
    if name == "cauchy":
        x1, x2 = np.random.default_rng(0).standard_cauchy((2, 500, 3))
    if name == "outlier":
        y1[7] = 1e9
    options = {"width": width, "standardize": False}
    expected = reference.conditional(x1, y1, x2, y2, **options)
    test = way(cdd_jax.permutation_test, standardize=False, permutations=9)
    assert test(key, x1, y1, x2, y2, width=width).statistic == close(expected, 1e-3)
    divergence = way(cdd_jax.conditional_divergence, standardize=False)
    assert divergence(x1, y1, x2, y2, width=width) == close(expected, 1e-3)


@each_variant
def test_a_group_far_narrower_than_the_pool_stays_exact(variant, way, key):
    x1, y1, x2, y2 = two_samples()
    with_outlier = x1.copy()
    with_outlier[7, 1] = 1e4
    for data in (
        (x1, 1e-3 * y1, x2, y2),
        (with_outlier, y1, x2, y2),
        (x1, y1, x2, np.r_[1e5, y2[1:]]),
    ):
        result = way(cdd_jax.permutation_test, **variant)(key, *data)
        assert result.statistic == close(reference.conditional(*data, **variant), 1e-3)


def test_a_hundred_thousand_rows_need_little_memory(key):
    x, y = jax.ShapeDtypeStruct((50_000, 30), "float32"), jax.ShapeDtypeStruct((50_000,), "float32")
    compiled = jax.jit(cdd_jax.permutation_test).lower(key, x, y, x, y).compile()
    assert compiled.memory_analysis().temp_size_in_bytes < 2**29


@each_divergence
@pytest.mark.parametrize("scale", [1e-50, 1e-20, 1e-12, 1e12, 1e20, 1e50])
def test_raw_covariances_at_any_scale_give_the_pvalue_at_scale_one_or_an_error(
    divergence, scale, key
):
    x1, y1, x2, y2 = two_samples()
    data = [scale * part for part in (x1, y1, x2, -y2)]
    options = {"divergence": divergence, "matrix": "covariance", "standardize": False}
    if 1e-15 < scale < 1e15:
        assert cdd_jax.permutation_test(key, *data, **options).pvalue == close(1 / 501, 1e-6)
        return
    for call in [
        lambda: cdd_jax.permutation_test(key, *data, **options),
        lambda: cdd_jax.conditional_divergence(*data, **options),
        lambda: cdd_jax.pairwise_divergence([data[:2], data[2:]], **options),
        lambda: cdd_jax.select_features(*data[:2], 2, **options),
    ]:
        with pytest.raises(ValueError, match=r"column 0 .*float32.*rescale it"):
            call()


def test_a_column_that_vanishes_beside_the_width_is_refused_or_gives_nan(key):
    x1, y1, x2, y2 = map(np.float32, two_samples())
    data, options = (x1, 1e-20 * y1, x2, -1e-20 * y2), {"standardize": False, "permutations": 9}
    with pytest.raises(ValueError, match=r"column 3 .* kernel widths"):
        cdd_jax.permutation_test(key, *data, width=1.0, **options)
    assert np.isnan(jitted(cdd_jax.permutation_test, **options)(key, *data, width=1.0).pvalue)


@each_variant
@pytest.mark.parametrize("rows", [100, 500, 2000])
@pytest.mark.filterwarnings("ignore:y has one value")
def test_a_class_that_fills_one_sample_gives_a_finite_statistic(variant, rows, key):
    x1, y1, x2, _ = two_samples(rows=(rows, rows))
    labels = np.digitize(y1, [1]), np.full(rows, 2)
    options = {**variant, "target": "categorical", "permutations": 19}
    result = cdd_jax.permutation_test(key, x1, labels[0], x2, labels[1], **options)
    assert np.isfinite(result.null_distribution).all()
    assert result.pvalue == close(0.05, 1e-6)
