"""`where=` and `weights=`, against calls on rows that were really dropped or repeated."""

import dataclasses
import functools

import jax
import numpy as np
import pandas as pd
import pytest

import cdd_jax
import reference
from helpers import (
    assert_matrix_close,
    assert_trees_close,
    close,
    each_variant,
    jitted,
    two_samples,
)

ROWS = 500
FILLINGS = [np.nan, np.inf, -1e30, 0]


def masks(seed, counts):
    rng = np.random.default_rng(seed)
    return tuple(rng.permutation(ROWS) < count for count in counts)


def filled(data, used, filling):
    """Returns x1, y1, x2, y2 with the filling in every row that is not used."""
    return [np.where(used[i // 2], part.T, filling).T for i, part in enumerate(data)]


def repeated(data, counts):
    return [np.repeat(part, counts[i // 2], axis=0) for i, part in enumerate(data)]


def marginal_test(key, x1, _y1, x2, _y2, **options):
    return cdd_jax.marginal_test(key, x1, x2, width="ladder", **options)


@pytest.mark.parametrize(
    ("test", "target"),
    [
        (cdd_jax.conditional_test, "continuous"),
        (cdd_jax.conditional_test, "categorical"),
        (cdd_jax.permutation_test, "continuous"),
        (cdd_jax.permutation_test, "categorical"),
        (marginal_test, None),
    ],
)
@pytest.mark.parametrize("traced", [False, True], ids=["direct", "jit"])
def test_a_mask_gives_the_whole_result_of_the_rows_that_it_keeps(test, target, traced, key):
    options = {"permutations": 99} | ({"target": target} if target else {})
    x1, y1, x2, y2 = map(np.float32, two_samples(noise=1.1))
    if target == "categorical":
        y1, y2 = np.float32(y1 > 1), np.float32(y2 > 1)
    call = functools.partial(test, **options)
    if traced:
        # Masks take one path into every kernel, so two are compiled in full.
        call = jitted(test, **options) if target == "continuous" else jax.jit(call)
    sizes = (300, 450), (500, 120), (40, 35), (499, 499)
    for seed, (counts, filling) in enumerate(zip(sizes, FILLINGS, strict=True)):
        where = masks(seed, counts)
        expected = test(key, *repeated((x1, y1, x2, y2), where), **options)
        result = call(key, *filled((x1, y1, x2, y2), where, filling), where=where)
        if test is cdd_jax.conditional_test:
            used = np.concatenate(where)
            chances, residuals = np.asarray(result.propensities), np.asarray(result.residuals)
            assert np.isnan(chances[~used]).all()
            assert np.isnan(residuals[~used]).all()
            residuals = residuals[used, : expected.residuals.shape[1]]
            result = dataclasses.replace(result, propensities=chances[used], residuals=residuals)
        assert_trees_close(result, expected)


@pytest.mark.parametrize("test", [cdd_jax.conditional_test, cdd_jax.permutation_test])
def test_a_traced_mask_that_leaves_too_few_rows_gives_nan(test, key):
    compiled = jitted(test, permutations=99, target="continuous")
    data = list(map(np.float32, two_samples()))
    for counts in (1, 400), (400, 0), (0, 0):
        assert np.isnan(compiled(key, *data, where=masks(0, counts)).pvalue)
    data[1][masks(0, (9, 9))[0].argmax()] = np.nan
    assert np.isnan(compiled(key, *data, where=masks(0, (9, 9))).pvalue)


def test_propensities_belong_to_the_given_rows(key):
    data, where = two_samples(), masks(0, (300, 450))
    used = np.concatenate(where)
    chances = np.where(used, np.linspace(0.4, 0.7, 2 * ROWS), np.nan)
    expected = cdd_jax.conditional_test(key, *repeated(data, where), propensities=chances[used])
    result = cdd_jax.conditional_test(key, *data, where=where, propensities=chances)
    assert result.statistic == expected.statistic
    chances[np.flatnonzero(used)[400]] = 1
    with pytest.raises(ValueError, match=f"1.0 at row {np.flatnonzero(used)[400]}"):
        cdd_jax.conditional_test(key, *data, where=where, propensities=chances)


def whole_weights(seed=0, rows=60):
    return tuple(np.random.default_rng(seed).integers(0, 4, (2, rows)))


@each_variant
def test_weights_repeat_rows_in_the_divergences(variant, tolerance):
    data, weights = two_samples(rows=(60, 60), noise=2), whole_weights()
    x1, y1, x2, y2 = filled(data, [w > 0 for w in weights], np.nan)
    plain, options = repeated(data, weights), {**variant, "weights": weights}
    expected = close(reference.conditional(*plain, **variant), tolerance)
    assert cdd_jax.conditional_divergence(x1, y1, x2, y2, **options) == expected
    assert cdd_jax.pairwise_divergence([(x1, y1), (x2, y2)], **options)[0, 1] == expected
    expected = close(reference.marginal(plain[0], plain[2], **variant), tolerance)
    assert cdd_jax.marginal_divergence(x1, x2, **options) == expected


def everything_weighted(x1, y1, x2, y2, weights):
    return (
        cdd_jax.conditional_divergence(x1, y1, x2, y2, weights=weights),
        cdd_jax.pairwise_divergence([(x1, y1), (x2, y2)], matrix="covariance", weights=weights),
        cdd_jax.correntropy_matrix(x1, 0.7, weights=weights[0]),
        cdd_jax.covariance_matrix(x1, weights=weights[0]),
        cdd_jax.silverman_width(x1, weights=weights[0]),
    )


@pytest.mark.parametrize("filling", FILLINGS)
def test_weights_repeat_rows_in_each_way_whatever_the_padding_holds(filling, way):
    data, weights = two_samples(noise=2), whole_weights(rows=ROWS)
    padded, plain = filled(data, [w > 0 for w in weights], filling), repeated(data, weights)
    found = way(everything_weighted)(*padded, np.float32(weights))
    assert_trees_close(found, everything_weighted(*plain, weights=(None, None)))
    assert_matrix_close(found[2], reference.correntropy(plain[0], 0.7), 1e-4)
    assert_matrix_close(found[3], reference.covariance(plain[0]), 1e-4)
    assert found[4] == close(reference.silverman(plain[0]), 1e-4)


@pytest.mark.parametrize("first", [[-1, 1, 1], [np.nan, 1, 1], [np.inf, 1, 1], [5, 0, 0]])
def test_bad_traced_weights_give_nan(first):
    weights = np.float32([np.pad(first, (0, ROWS - 3)), np.ones(ROWS)])
    found = jitted(everything_weighted)(*two_samples(), weights)
    assert all(np.isnan(values).all() for values in found)


def test_padding_has_no_gradient_and_disturbs_no_other():
    data, weights = two_samples(rows=(60, 60)), np.float32(whole_weights())

    @jax.jit
    @functools.partial(jax.grad, argnums=(0, 1))
    def gradients(data, weights):
        return cdd_jax.conditional_divergence(*data, weights=weights)

    of_data, of_weights = found = gradients(filled(data, weights > 0, np.nan), weights)
    assert_trees_close(found, gradients(list(data), weights), 1e-6)
    assert np.array_equal(np.asarray(of_weights) != 0, weights > 0)
    assert np.array_equal(np.asarray(of_data[1]) != 0, weights[0] > 0)


def test_concrete_timestamps_and_text_labels_survive_a_traced_mask():
    data, used = two_samples(noise=2), masks(0, (100, 200))
    x1, _, x2, _ = filled([part + 1e9 for part in data], used, 0)
    y1, y2 = (
        np.where(m, np.where(y > 1, "high", "low"), None)
        for y, m in zip(data[1::2], used, strict=True)
    )
    y1[~used[0]] = "only in the padding"

    def divergence(weights):
        return cdd_jax.conditional_divergence(x1, y1, x2, y2, target="categorical", weights=weights)

    assert jax.jit(divergence)(used) == close(divergence(used), 1e-3)


def test_concrete_data_that_float32_loses_gives_nan_beside_a_traced_mask():
    x1, *_ = two_samples()
    assert np.isnan(
        jax.jit(lambda w: cdd_jax.silverman_width(1e-60 * x1, weights=w))(np.ones(ROWS))
    )


def test_concrete_labels_keep_their_checks_and_limits_beside_traced_weights(key):
    x1, _, x2, _ = two_samples()
    labels, ones = np.arange(ROWS) % 40, np.ones((2, ROWS), bool)

    def test(y1, where):
        return cdd_jax.conditional_test(key, x1, y1, x2, labels, target="categorical", where=where)

    assert jax.eval_shape(functools.partial(test, labels), ones).residuals.shape == (1000, 40)
    with pytest.raises(ValueError, match="mix text"):
        jax.eval_shape(functools.partial(test, labels.astype(str)), ones)


def test_a_mask_may_be_a_series_or_none(key):
    x1, _, x2, _ = two_samples()
    frame = pd.DataFrame(x1)
    result = cdd_jax.marginal_test(key, frame, x2, where=(frame[0] > 0, None))
    assert result.statistic == cdd_jax.marginal_test(key, x1[x1[:, 0] > 0], x2).statistic
    with pytest.warns(UserWarning, match=r"indexes of x1 and where\[0\] hold the same labels"):
        cdd_jax.marginal_test(key, frame, x2, where=((frame[0] > 0)[::-1], None))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"weights": np.ones(ROWS)}, r"weights must hold one array for each of the 2 samples"),
        ({"weights": (None, np.ones(9))}, r"weights\[1\] has shape \(9,\); it must be \(500,\)"),
        ({"weights": (1 - np.arange(ROWS), None)}, r"weights\[0\] has -1 at row 2; .* at least 0"),
        ({"weights": (np.full(ROWS, np.nan), None)}, r"weights\[0\] has nan at row 0"),
        ({"weights": (None, np.arange(ROWS) == 3)}, r"weights\[1\] leaves 1 of the rows of x2"),
        ({"weights": (None, np.full(ROWS, 1e-50) * (np.arange(ROWS) > 20))}, "sample 1's weights"),
        ({"where": (np.arange(ROWS), None)}, r"where\[0\] has 2 at row 2; .* True or False"),
        ({"where": (np.zeros(ROWS, bool), None)}, r"where\[0\] leaves 0 of the rows of x1"),
        ({"where": (None, np.arange(ROWS) > 10)}, "x2 has nan at row 20, column 1"),
    ],
)
def test_bad_masks_and_weights_are_named(given, message, key):
    x1, _, x2, _ = two_samples()
    x2[[5, 20], 1] = np.nan
    call = (
        functools.partial(cdd_jax.marginal_test, key)
        if "where" in given
        else cdd_jax.marginal_divergence
    )
    with pytest.raises(ValueError, match=message):
        call(x1, x2, **given)
