import numpy as np
import pytest
from scipy import optimize
from sklearn import covariance, linear_model

from cdd_experiments.baselines import ccmtl, mssl, mtrl
from cdd_experiments.baselines.moments import Moments


def related_tasks(sizes=(2, 9, 14, 20, 30), columns=3):
    """Returns tasks in two clusters; the first has fewer rows than columns."""
    rng = np.random.default_rng(0)
    centres = 2 * rng.normal(size=(2, columns))
    xs = [rng.normal(size=(rows, columns)) * np.geomspace(0.3, 2, columns) for rows in sizes]
    return [(x, x @ centres[t % 2] + rng.normal(size=len(x))) for t, x in enumerate(xs)]


def squared_errors(tasks, weights):
    return [(y - x @ w) ** 2 for (x, y), w in zip(tasks, weights, strict=True)]


def test_separate_ridge_fits_are_scikit_learns():
    tasks = related_tasks()
    expected = [linear_model.Ridge(3, fit_intercept=False).fit(*task).coef_ for task in tasks]
    np.testing.assert_allclose(Moments.sums(tasks).ridge(3), expected)


def test_a_graph_joins_tasks_if_either_is_nearest_to_the_other():
    places = np.array([0, 0, 3, 10, 11])
    distances = np.abs(places[:, None] - places)
    assert ccmtl.neighbour_graph(distances, 1).tolist() == [[0, 1], [0, 2], [3, 4]]
    assert len(ccmtl.neighbour_graph(distances, 99)) == 10


def test_ccmtl_on_two_tasks_solved_by_hand():
    moments = Moments.sums([(np.ones((1, 1)), np.array([y])) for y in (0.0, 2.0)])
    apart, fused = ccmtl.path(moments, np.array([[0, 1]]), [1, 6], tolerance=1e-8)
    np.testing.assert_allclose(np.c_[apart, fused], [[0.5, 1], [1.5, 1]], atol=1e-6)


def test_ccmtl_minimises_eq_16_along_a_path():
    tasks, penalties = related_tasks(), [0.3, 3, 30]
    edges = np.array([[0, 1], [0, 2], [1, 3], [2, 3], [2, 4]])

    def smoothed(flat, penalty, floor):
        weights = flat.reshape(5, 3)
        gaps = np.sum((weights[edges[:, 0]] - weights[edges[:, 1]]) ** 2, axis=1)
        loss = sum(map(np.sum, squared_errors(tasks, weights)))
        return (loss + penalty * np.sqrt(gaps + floor**2).sum()) / 2

    fits = ccmtl.path(Moments.sums(tasks), edges, penalties, tolerance=1e-8)
    for penalty, weights in zip(penalties, fits, strict=True):
        best = np.zeros(15)
        for floor in 1e-2, 1e-4:
            best = optimize.minimize(smoothed, best, (penalty, floor)).x
        assert smoothed(weights, penalty, 0) <= smoothed(best, penalty, 0) + 1e-6
        np.testing.assert_allclose(weights.ravel(), best, atol=2e-3)
    np.testing.assert_allclose(weights[2], weights[4], atol=1e-6)


def test_a_huge_penalty_pools_each_connected_part():
    tasks = related_tasks()
    edges = np.array([[0, 2], [2, 4], [1, 3]])
    (weights,) = ccmtl.path(Moments.sums(tasks), edges, [1e6], tolerance=1e-8)
    for part in slice(0, None, 2), slice(1, None, 2):
        pooled = np.linalg.lstsq(*map(np.concatenate, zip(*tasks[part], strict=True)))[0]
        np.testing.assert_allclose(weights[part] - pooled, 0, atol=1e-5)


@pytest.mark.parametrize(
    ("sparsity", "diagonal", "other"), [(0.1, 1.047619, -0.380952), (0.6, 0.625, 0)]
)
def test_the_graphical_lasso_on_examples_solved_by_hand(sparsity, diagonal, other):
    found = mssl.graphical_lasso(np.array([[1, 0.5], [0.5, 1]]), sparsity, steps=100).matrix
    np.testing.assert_allclose(found, [[diagonal, other], [other, diagonal]], atol=1e-6)


def reference_precision(scatter, sparsity):
    # scikit-learn leaves the diagonal unpenalised; adding the penalty to it is the same thing.
    shifted = scatter + sparsity * np.eye(len(scatter))
    return covariance.graphical_lasso(shifted, sparsity, tol=1e-9, enet_tol=1e-11)[1]


def test_the_graphical_lasso_of_a_singular_scatter_is_scikit_learns():
    first, second = (w @ w.T / 3 for w in np.random.default_rng(0).normal(size=(2, 8, 3)))
    elsewhere = mssl.graphical_lasso(first, 0.1, steps=50)
    for start in None, elsewhere:
        found = mssl.graphical_lasso(second, 0.1, 500, start).matrix
        np.testing.assert_allclose(found, reference_precision(second, 0.1), atol=1e-5)


def test_mssl_ends_where_exact_alternation_does():
    tasks, coupling, sparsity = related_tasks(), 0.2, 0.1

    def objective(flat, precision):
        weights = flat.reshape(5, 3)
        loss = sum(map(np.mean, squared_errors(tasks, weights)))
        return loss + coupling * np.trace(weights.T @ precision @ weights)

    best, precision = np.zeros(15), np.eye(5)
    for _ in range(30):
        best = optimize.minimize(objective, best, (precision,)).x
        precision = reference_precision(best.reshape(5, 3) @ best.reshape(5, 3).T / 3, sparsity)
    for steps in 5, 60:
        found = mssl.fit(Moments.means(tasks), coupling, sparsity, 1e-9, rounds=1000, steps=steps)
        np.testing.assert_allclose(found.ravel(), best, atol=1e-3)


def test_mtrls_minimiser_on_its_authors_toy_problem():
    x = np.linspace(-5, 5, 5)
    moments = Moments.means([(x[:, None], slope * x) for slope in (3, -3, 0)])
    found = mtrl.minimiser(moments, ridge=0.01, coupling=0.005, tolerance=1e-8)
    np.testing.assert_allclose(found.ravel(), [2.99820, -2.99820, 0], atol=1e-5)


@pytest.mark.parametrize(("columns", "coupling"), [(3, 0.01), (3, 1), (7, 0.3)])
def test_mtrls_minimiser_agrees_with_a_search_over_factors(columns, coupling):
    tasks = related_tasks(columns=columns)

    def objective(flat):
        # The nuclear norm of W is the least (|A|^2 + |B|^2) / 2 for which W = A'B.
        first, second = np.split(flat.reshape(5, -1), [5], axis=1)
        weights = first.T @ second
        penalty = 0.1 * np.sum(weights**2) + coupling * (flat @ flat / 2) ** 2
        return sum(map(np.mean, squared_errors(tasks, weights))) + penalty / 2

    start = np.random.default_rng(0).normal(size=5 * (5 + columns))
    first, second = np.split(optimize.minimize(objective, start).x.reshape(5, -1), [5], axis=1)
    found = mtrl.minimiser(Moments.means(tasks), 0.1, coupling, tolerance=1e-8)
    np.testing.assert_allclose(found, first.T @ second, atol=1e-3)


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
