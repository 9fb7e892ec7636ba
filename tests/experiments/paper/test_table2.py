import numpy as np
import pandas as pd
import pytest

from cdd_experiments.datasets.streams import Stream
from cdd_experiments.experiment import Stored
from cdd_experiments.paper import table2
from cdd_experiments.paper.table2.classifying import accuracy_after, error_watcher
from cdd_experiments.paper.table2.published import PAPER


@pytest.mark.parametrize(
    ("method", "row"), [("ddm", 1045), ("eddm", 1255), ("hddm_a", 1021), ("hddm_w", 1065)]
)
def test_rivers_detectors_alarm_when_errors_rise(method, row):
    rows = np.arange(2000)
    assert error_watcher(method)(7, np.where(rows < 1000, rows % 10 == 9, rows % 2 == 1)) == 7 + row


def test_the_old_model_predicts_until_the_new_one_is_trained(flipped):
    exact = Stream(flipped.x, (flipped.x[:, 0] > 0) ^ (np.arange(800) >= 400), (400,))
    assert accuracy_after(exact, 100, []) == pytest.approx(3 / 7, abs=0.03)
    assert accuracy_after(exact, 100, [400]) == pytest.approx(6 / 7, abs=0.05)
    assert accuracy_after(exact, 100, [400, 450]) == pytest.approx(5.5 / 7, abs=0.05)


@pytest.mark.parametrize(
    ("delay", "verdicts"), [(10, ("reproduced", "met")), (300, ("not reproduced", "missed"))]
)
def test_table_2_verdicts_follow_the_rows(configure, delay, verdicts):
    config = configure("experiment=table2", "experiment.runs=2")[0].experiment
    rivals = {"ddm", "eddm", "hddm_a", "hddm_w", "perm"}
    rows = pd.DataFrame(
        cell | {"run": run, "event": event, "row": row, "accuracy": 0.5, "threshold": None}
        for cell in table2.cells(config)
        for run in range(2)
        for event, row in [
            ("drift", 500),
            ("alarm", 500 + (50 if cell["method"] in rivals else delay)),
            ("end", 1000),
        ]
    )
    section = table2.report(Stored(config, rows, {}))
    recall, delays, entries, *targets = (claim.verdict for claim in section.claims)
    assert (recall, delays, targets) == (verdicts[0], verdicts[0], [verdicts[1]] * 2)
    assert entries == "not reproduced"
    assert f"50.0 ({PAPER['accuracy']['digits08', 'perm']})" in section.text
