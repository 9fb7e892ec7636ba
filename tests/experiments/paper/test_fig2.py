import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from cdd_experiments.datasets import landmine
from cdd_experiments.datasets.files import data_folder
from cdd_experiments.experiment import Cell, Stored
from cdd_experiments.paper import fig2


def test_fig_2_has_the_scale_and_auc_of_an_independent_prototype(configure):
    if not (data_folder() / landmine.FILE.name).exists():
        pytest.skip("the data is not here")
    job, _ = configure("experiment=fig2")
    rows = fig2.run(job.experiment, Cell({"scaling": "raw", "method": "vn_correntropy"}, 0)).rows
    values = [row["dissimilarity"] for row in rows]
    assert max(values) == pytest.approx(9.85e-4, rel=2e-3)
    different = [not row["same_ground"] for row in rows]
    assert roc_auc_score(different, values) == pytest.approx(0.979, abs=1e-3)


def test_the_control_keeps_the_inputs_and_removes_the_difference_between_laws(configure):
    fields = landmine.stand_in(np.random.default_rng(0))
    (redrawn,) = landmine.with_one_law([np.random.default_rng(1)], fields.tasks)
    assert all(new[0] is old[0] for new, old in zip(redrawn, fields.tasks, strict=True))
    config = configure("experiment=fig2", "profile=quick", "experiment.control_draws=8")[0]
    labels = {"scaling": "standardised", "method": "adjusted"}
    real = pd.DataFrame(fig2.run(config.experiment, Cell(labels, 0)).rows)
    control = fig2.run(config.experiment, Cell({**labels, "labels": "redrawn"}, 0)).rows
    assert roc_auc_score(~real["same_ground"], real["dissimilarity"]) == 1
    assert real["overlap"].min() > 0.8
    assert len({row["auc"] for row in control}) > 1
    assert np.mean([row["auc"] for row in control]) == pytest.approx(0.5, abs=0.12)


def test_a_run_stored_before_the_additions_is_still_drawn(configure):
    settings = configure("experiment=fig2", "profile=quick")[0].experiment.model_dump()
    del settings["control_draws"]
    config = fig2.Config(**settings)
    cells = [Cell(labels, 0) for labels in fig2.cells(config) if labels["method"] != "adjusted"]
    pairs = {"first": [1, 1, 2], "second": [2, 3, 3], "same_ground": [True, False, False]}
    rows = pd.concat(pd.DataFrame({**c.labels, **pairs, "dissimilarity": [1, 2, 3]}) for c in cells)
    arrays = {"foliated": np.array([True, True, False])} | {cell.name: np.eye(3) for cell in cells}
    stored = Stored(config, rows, arrays)
    assert list(fig2.plot(stored)) == ["fig2", "fig2_standardised"]
    assert "| Raw data, fitted width 10 | vN(C) | 1.000 | 3 | none |" in fig2.report(stored).text


@pytest.mark.parametrize(
    ("clear", "verdict"),
    [
        ("method > 'v'", "reproduced"),
        ("method > 'v' and scaling == 'raw'", "partly"),
        ("method == 'vn_covariance'", "partly"),
        ("method == 'mtrl'", "not reproduced"),
    ],
)
def test_fig_2_verdicts_follow_the_rows(configure, clear, verdict):
    config = configure("experiment=fig2", "experiment.control_draws=0")[0].experiment
    pairs = {"first": [1, 1, 2], "second": [2, 3, 3], "same_ground": [True, False, False]}
    cells = pd.DataFrame(fig2.cells(config)).query("method != 'adjusted'")
    rows = cells.merge(pd.DataFrame(pairs), how="cross")
    rows["dissimilarity"] = (rows.eval(clear) & ~rows["same_ground"]).astype(float)
    claims = fig2.report(Stored(config, rows, {})).claims
    assert [claim.verdict for claim in claims] == [verdict] * 2
