from types import SimpleNamespace

import pytest

import cdd_jax
from cdd_experiments.datasets import power_models
from cdd_experiments.experiment import Cell
from cdd_experiments.paper.table1.simulation import Reading, replicate


def test_a_loop_gives_the_direct_calls_numbers_and_compiles_once_for_all_widths(compilations):
    draws = Cell({"p": 3, "first": "c", "second": "c"}, 0)

    sizes = SimpleNamespace(rows=100, runs=100, permutations=49)

    def looped(index, width):
        reading = Reading(fitted=True, mean=1, spread=0.3, standardize=False, width=width)
        return replicate(reading, draws, index, "logdet_correntropy", sizes)

    row = looped(0, width=1)
    assert len(compilations) == 1
    compilations.clear()
    looped(1, width=3)
    assert compilations == []

    rng = draws.rng(0)
    first, second = (power_models.sample(rng, "c", 100, 3, 1, 0.3) for _ in range(2))
    options = {"divergence": "logdet", "standardize": False, "width": 1, "permutations": 49}
    direct = cdd_jax.permutation_test(draws.key(0), *first, *second, **options)
    expected = float(direct.statistic), float(direct.pvalue)
    assert (row["statistic"], row["pvalue"]) == pytest.approx(expected, rel=1e-3)
