"""Several kernel widths in one test."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

import cdd_jax
import reference
from cdd_jax._arrays.pvalues import min_p
from cdd_jax._paper.fast.feature_maps import FourierFeatures
from helpers import assert_level_holds, close, two_samples

ROWS, WIDTHS, PERMUTATIONS = (40, 60), [0.3, 1.0, 3.0, 9.0], 99
combined = jax.jit(jax.vmap(min_p))


def run(key, data, width):
    return cdd_jax.permutation_test(key, *data, width=width, permutations=PERMUTATIONS)


def direct_min_p(values):
    least = (values[:, None, :] >= values[:, :, None]).mean(axis=2).min(axis=0)
    return np.mean(least <= least[0])


def test_each_width_gives_what_it_gives_alone_and_they_combine_by_min_p(key):
    data = two_samples(rows=ROWS, noise=1.3)
    result = run(key, data, WIDTHS)
    for index, width in enumerate(WIDTHS):
        alone = run(key, data, width)
        assert result.statistic[index] == close(reference.conditional(*data, width=width), 1e-3)
        np.testing.assert_allclose(result.null_distribution[index], alone.null_distribution, 1e-3)
        assert result.width_pvalue[index] == alone.width_pvalue == alone.pvalue
        assert result.width[index] == alone.width == np.float32(width)
    assert result.pvalue == close(
        direct_min_p(np.c_[result.statistic, result.null_distribution]), 1e-6
    )
    assert result.width_pvalue.min() < result.pvalue <= 4 * result.width_pvalue.min()


def test_repeating_a_width_changes_nothing(key):
    data = two_samples(rows=ROWS)
    assert run(key, data, [3.0] * 4).pvalue == run(key, data, 3.0).pvalue
    assert run(key, data, [1, 3, 3, 3]).pvalue == run(key, data, [3, 1, 1, 3]).pvalue


@pytest.mark.parametrize("distinct", [3, 1000], ids=["ties", "no ties"])
def test_the_level_is_exact_over_every_choice_of_the_given_split(distinct):
    rng = np.random.default_rng(0)
    values = rng.integers(1, distinct + 1, (3, 40)) * np.array([[1e-6], [1], [1e6]])
    orders = np.stack([np.roll(values, shift, axis=1) for shift in range(40)])
    # Rounding error must not break the ties.
    pvalues, _ = combined(orders * rng.normal(1, 1e-6, orders.shape))
    np.testing.assert_allclose(pvalues, [direct_min_p(order) for order in orders], 1e-6)
    counts = np.round(40 * pvalues)
    assert all(np.sum(counts <= count) <= count for count in range(1, 41))


def test_near_ties_never_make_the_combination_beat_its_best_width():
    chain = 1 - 1e-4 * np.arange(40)
    pvalues, separate = combined(np.broadcast_to(chain, (40, 3, 40)))
    assert pvalues[0] == separate[0, 0] == close(2 / 40, 1e-6)


def test_pvalues_are_uniform_under_the_null():
    tests = [run(jax.random.key(seed), two_samples(seed, ROWS), WIDTHS) for seed in range(400)]
    pvalues = np.array([test.pvalue for test in tests])
    assert_level_holds(pvalues)
    assert stats.chisquare(np.histogram(pvalues - 0.005, 5, (0, 1))[0]).pvalue > 0.001
    unadjusted = np.array([np.min(np.asarray(test.width_pvalue)) for test in tests])
    assert np.mean(unadjusted <= 0.1) > 0.15


def test_a_copy_gives_pvalue_one(key):
    x, y, *_ = two_samples(rows=(20, 2))
    # Two copies of the rows against three have equal matrices.
    data = np.tile(x, (2, 1)), np.tile(y, 2), np.tile(x, (3, 1)), np.tile(y, 3)
    assert run(key, data, WIDTHS).pvalue == 1


def test_any_sequence_gives_the_result_of_a_list(key):
    data, array = two_samples(rows=ROWS), jax.device_put(np.float32([1, 2, 3, 4]))
    expected = run(key, data, [1.0, 2.0, 3.0, 4.0])
    for width in (1, 2, 3, 4), range(1, 5), np.arange(1, 5), array:
        np.testing.assert_array_equal(run(key, data, width).statistic, expected.statistic)


def test_the_kernel_is_traced_once_however_many_widths(key):
    def loops(width):
        return str(jax.make_jaxpr(lambda: run(key, two_samples(rows=ROWS), width))()).count(
            "while["
        )

    assert loops([1.0] * 9) == loops(1.0) > 0


def test_traced_widths_under_vmap_in_batches_and_a_bad_one_gives_nan(key):
    data = two_samples(rows=ROWS)

    def test(width):
        options = {"width": width, "permutations": PERMUTATIONS, "batch_size": 32}
        return cdd_jax.permutation_test(key, *data, **options)

    widths = jnp.array([WIDTHS, [0.3, -1, 3, 9], [0.3, np.nan, 3, 9]])
    batched, expected = jax.jit(jax.vmap(test))(widths), run(key, data, WIDTHS)
    assert batched.pvalue[0] == expected.pvalue
    np.testing.assert_allclose(batched.null_distribution[0], expected.null_distribution, 1e-3)
    assert np.isnan(batched.pvalue[1:]).all()
    assert (np.isnan(batched.width_pvalue[1:]) == np.array([[0, 1, 0, 0]])).all()
    assert jax.eval_shape(lambda w: test([w, 2 * w, 3]), 1.0).statistic.shape == (3,)


def test_covariances_ignore_the_widths(key):
    x1, _, x2, _ = two_samples(rows=ROWS)
    result = jax.eval_shape(
        lambda: cdd_jax.marginal_test(key, x1, x2, matrix="covariance", width="ladder")
    )
    assert (result.width, result.statistic.shape) == (None, ())


@pytest.mark.parametrize(
    ("width", "message"),
    [
        ([], r"width is \[\]; .* one or more"),
        ("auto", "width is 'auto'; .* 'ladder'"),
        ([1, 0], r"width\[1\] is 0; .* above 0"),
        (np.array([np.inf, 1]), r"width\[0\] is .*inf"),
        ([1, None], r"width\[1\] is None"),
        ([[1, 2], [3]], r"width\[0\] is \[1, 2\]; it must be one finite number"),
    ],
)
def test_bad_widths_are_named(width, message, key):
    with pytest.raises(ValueError, match=message):
        run(key, two_samples(rows=ROWS), width)


@pytest.mark.parametrize("shape", [(0,), (2, 2)])
def test_traced_widths_of_a_bad_shape_are_refused(shape, key):
    with pytest.raises(ValueError, match="a flat sequence"):
        jax.eval_shape(lambda width: run(key, two_samples(rows=ROWS), width), np.ones(shape))


@pytest.mark.parametrize("dimension", [2, 30])
def test_the_ladder_is_exact_on_heavy_tails(dimension, key):
    rng = np.random.default_rng(0)
    x1, x2 = stats.multivariate_t(shape=np.eye(dimension), df=3).rvs((2, 100), rng)
    result = cdd_jax.marginal_test(key, x1, x2, width="ladder", standardize=False, permutations=99)
    widths = reference.silverman(np.r_[x1, x2]) * np.array([1, 4, 16, 64])
    np.testing.assert_allclose(result.width, widths, 1e-5)
    expected = [reference.marginal(x1, x2, width=width, standardize=False) for width in widths]
    np.testing.assert_allclose(result.statistic, expected, 1e-3)


@pytest.mark.parametrize("dimension", [2, 30, 100])
def test_heavy_tails_need_far_fewer_features_than_pairs_of_rows(dimension):
    z = stats.multivariate_t(shape=np.eye(dimension), df=3).rvs(2000, np.random.default_rng(0))
    features = jax.jit(FourierFeatures.of)(z, reference.silverman(z))
    # Eq. 9 pairs each value with all 2,000 of a column; a block holds 16 features.
    assert 16 * features.blocks < 2000 / 4
