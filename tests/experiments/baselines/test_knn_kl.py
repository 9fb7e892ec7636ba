import numpy as np
import pytest

from cdd_experiments.baselines import knn_kl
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
    tests = (knn_kl.permutation_test(rng, *two_samples(s, (20, 30)), 19) for s in range(2000))
    false_alarms = np.mean([pvalue <= 0.1 for _, pvalue in tests])
    assert false_alarms == pytest.approx(0.1, abs=0.02)  # three standard errors
    data = two_samples(rows=(200, 200), noise=5)
    assert knn_kl.permutation_test(rng, *data, 99) == pytest.approx(
        (knn_kl.conditional_kl(*data), 0.01)
    )
