import numpy as np
import pytest

import cdd_jax
import reference
from cdd_jax import _relatedness
from helpers import each_variant, linear_sample


def awkward_tasks():
    """Two ordinary tasks, two short ones, and ones with a constant input, output, and both."""
    rng = np.random.default_rng(0)
    tasks = [linear_sample(rng, rows, columns=6) for rows in (40, 50, 2, 5, 30, 30, 30)]
    tasks[4][0][:, 1] = tasks[5][1][:] = tasks[6][0][:] = tasks[6][1][:] = 3
    return tasks


@each_variant
def test_short_and_constant_tasks_are_finite_and_disturb_no_other(variant, way):
    tasks, options = awkward_tasks(), {**variant, "width": 2.0, "standardize": False}
    distances = np.asarray(way(cdd_jax.pairwise_divergence, **options)(tasks))
    assert np.isfinite(distances).all()
    assert (distances >= 0).all()
    assert distances[0, 5] > 10 * distances[0, 1]
    expected = reference.conditional(*tasks[0], *tasks[1], **options)
    assert distances[0, 1] == pytest.approx(expected, rel=1e-3)

    for x, _ in tasks:
        x[:, 0] = 7
    assert np.isfinite(way(cdd_jax.pairwise_divergence, **options)(tasks)).all()


@pytest.mark.parametrize(
    "sizes",
    [[10**6, *range(2, 1001)], [2**power for power in range(1, 24)] * 40, range(20, 1020)],
    ids=["one long task", "every scale", "similar"],
)
def test_padding_costs_a_few_times_the_rows_in_a_few_lengths(sizes):
    sizes = np.array(sizes)
    groups = _relatedness._by_length(sizes)
    assert sorted(np.concatenate(list(groups.values()))) == list(range(len(sizes)))
    assert all(sizes[tasks].max() <= length for length, tasks in groups.items())
    assert sum(length * len(tasks) for length, tasks in groups.items()) < 2 * sizes.sum()
    assert len(groups) <= 8


def test_tasks_padded_to_several_lengths_keep_their_places(way):
    rng = np.random.default_rng(0)
    sizes = [*range(10, 40), 5000, *range(40, 70)]
    tasks = [linear_sample(rng, rows, columns=2, noise=1 + rows % 3) for rows in sizes]
    assert len(_relatedness._by_length(sizes)) == 2
    options = {"matrix": "covariance", "standardize": False}
    distances = np.asarray(way(cdd_jax.pairwise_divergence, **options)(tasks))
    expected = [reference.conditional(*tasks[0], *task, **options) for task in tasks[1:]]
    np.testing.assert_allclose(distances[0, 1:], expected, rtol=1e-3)
