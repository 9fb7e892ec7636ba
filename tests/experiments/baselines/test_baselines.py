import numpy as np
import pytest
from scipy import optimize, stats

import reference
from cdd_experiments.baselines import direct_correntropy, knn_kl, mtrl
from helpers import two_samples


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [([0, 1, 3], [0.25, 0.5, 8], -0.5137634591), ([0, 0, 1, 3], [0, 2, 2], -0.4517132049)],
)
def test_kl_on_worked_examples(a, b, expected):
    assert knn_kl.kl(np.c_[a], np.c_[b]) == pytest.approx(expected, abs=1e-9)


def test_kl_approaches_the_gaussian_value():
    samples = np.random.default_rng(0).normal(size=(30, 2, 500, 1))
    assert np.mean([knn_kl.kl(a, b + 1) for a, b in samples]) == pytest.approx(0.5, abs=0.08)


def test_kl_needs_distinct_rows():
    with pytest.raises(ValueError, match="two distinct"):
        knn_kl.kl(np.zeros((3, 1)), np.ones((3, 1)))


@pytest.mark.parametrize("kind", ["mixed", "separated", "tied"])
def test_sorting_once_gives_the_direct_value_of_every_split(kind):
    rng = np.random.default_rng(0)
    given = np.arange(70) < 30
    z = rng.normal(size=(70, 2)) + 100 * (kind == "separated") * given[:, None]
    z = z.round(1) if kind == "tied" else z
    splits = np.array([given, *(rng.permutation(given) for _ in range(60))])
    expected = [(knn_kl.kl(z[s], z[~s]) + knn_kl.kl(z[~s], z[s])) / 2 for s in splits]
    np.testing.assert_allclose(knn_kl.split_kls(z, splits), expected, atol=1e-10)


def test_the_kl_test_has_its_level_and_some_power():
    rng = np.random.default_rng(0)
    null = [knn_kl.permutation_test(rng, *two_samples(s, (30, 40)), 199)[1] for s in range(200)]
    assert stats.kstest(null, "uniform").pvalue > 0.01
    data = two_samples(rows=(200, 200), noise=5)
    assert knn_kl.permutation_test(rng, *data, 99) == pytest.approx(
        (knn_kl.conditional_kl(*data), 0.01)
    )


def test_mtrl_on_its_authors_toy_problem():
    x = np.linspace(0, 10, 5)
    tasks = [(x[:, None], y) for y in (3 * x + 10, -3 * x - 5, np.ones(5))]
    fit = mtrl.fit(tasks, ridge=0.01, coupling=0.005)
    np.testing.assert_allclose(fit.weights.ravel(), [2.99820, -2.99820, 0], atol=1e-5)
    np.testing.assert_allclose(fit.task_covariance[:2, :2], [[0.5, -0.5], [-0.5, 0.5]], atol=1e-3)
    assert fit.dissimilarity()[0, 1] == pytest.approx(2, abs=1e-3)


def regression_tasks(signal):
    rng = np.random.default_rng(0)
    xs = rng.normal(size=(3, 40, 5))
    return [(x, signal * x @ rng.normal(size=5) + 2 + rng.normal(size=40)) for x in xs]


def test_mtrl_minimises_the_nuclear_norm_form_of_its_objective():
    tasks = regression_tasks(signal=1)

    def objective(flat):
        weights, intercepts = flat[:15].reshape(3, 5), flat[15:]
        errors = (y - x @ w - b for (x, y), w, b in zip(tasks, weights, intercepts, strict=True))
        penalty = 0.05 * np.sum(weights**2) + 0.1 * np.linalg.norm(weights, "nuc") ** 2
        return sum(np.mean(error**2) for error in errors) + penalty

    best = optimize.minimize(objective, np.random.default_rng(1).normal(size=18)).x
    fit = mtrl.fit(tasks, ridge=0.1, coupling=0.2)
    np.testing.assert_allclose(np.r_[fit.weights.ravel(), fit.intercepts], best, atol=1e-4)


def test_cross_validation_penalises_noise_and_spares_signal():
    def chosen(signal):
        return mtrl.cross_validate(
            np.random.default_rng(0), regression_tasks(signal), [1e-3, 10], 4
        )

    assert chosen(signal=5) == (1e-3, 1e-3)
    assert 10 in chosen(signal=0)


@pytest.mark.parametrize(
    "form",
    [direct_correntropy.broadcast, direct_correntropy.by_column, direct_correntropy.in_numpy],
)
def test_the_benchmarks_yardstick_is_eq_9(form):
    z = two_samples(rows=(50, 2))[0]
    np.testing.assert_allclose(form(z, 0.7), reference.correntropy(z, 0.7), atol=1e-5)
