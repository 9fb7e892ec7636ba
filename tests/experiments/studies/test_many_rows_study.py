import types

import numpy as np
import pandas as pd
import pytest

from cdd_experiments.experiment import Cell, Stored
from cdd_experiments.studies import many_rows
from cdd_experiments.studies.many_rows import simulation


@pytest.fixture
def config(configure):
    settings = configure("experiment=many_rows")[0].experiment
    return settings.model_copy(update={"rows": 4000, "runs": dict.fromkeys(settings.runs, 1)})


@pytest.mark.parametrize("law", simulation.MEANS)
def test_every_method_sees_the_same_null_with_moved_inputs(config, monkeypatch, law):
    seen = []

    def rival(*arguments):
        seen.append(arguments[-4:])
        return 0.5

    def ours(*arguments, permutations):
        return types.SimpleNamespace(pvalue=rival(*arguments))

    monkeypatch.setattr("cdd_jax.conditional_test", ours)
    monkeypatch.setattr(simulation.gcm, "pvalue", rival)
    monkeypatch.setattr(simulation.causal_learn, "pvalue", rival)
    for method in config.runs:
        many_rows.run(config, Cell({"law": law, "inputs": "shifted", "method": method}, 0))
    np.testing.assert_equal(seen[1:], seen[:1] * 2)
    x1, y1, x2, y2 = seen[0]
    assert x2.mean() - x1.mean() > 0.4
    for x, y in (x1, y1), (x2, y2):
        noise = y - simulation.MEANS[law](x)
        assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=0.06)


def test_the_report_follows_the_rows_and_names_what_it_lacks(config, with_power):
    points = pd.DataFrame({"method": "conditional_test", "inputs": "mixture", "law": ["a", "b"]})
    rows = with_power(points, lambda rows: rows["law"].map({"a": 0.04, "b": 0.5}))
    text = many_rows.report(Stored(config, rows, {})).text
    assert "| mixture | 0.270 [" in text
    assert "| mixture | b | 0.50 [" in text
    assert "leaves out RCoT, GCM" in text
