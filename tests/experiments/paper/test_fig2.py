import pytest
from sklearn.metrics import roc_auc_score

from cdd_experiments.datasets import landmine
from cdd_experiments.datasets.files import data_folder
from cdd_experiments.experiment import Cell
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
