import pytest

from cdd_experiments.baselines import information
from cdd_experiments.datasets import classification


@pytest.mark.parametrize(
    ("beta", "gamma", "expected"),
    [
        (0.7, 0, [28, 24, 22, 20, 29]),  # As in the README of Brown et al.'s FEAST.
        (0, 0, [28, 8, 23, 21, 3]),
        (1, 0, [28, 24, 20, 22, 15]),
        (1, 1, [28, 21, 10, 30, 20]),
    ],
)
def test_mutual_information_picks_the_known_columns_of_breast(beta, gamma, expected):
    x, y = classification.LOADERS["breast"]()
    assert [1 + j for j in information.select(x, y, 5, beta, gamma, bins=5)] == expected
