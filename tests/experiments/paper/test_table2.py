import numpy as np
import pandas as pd
import pytest

from cdd_experiments.baselines import perm
from cdd_experiments.datasets import streams
from cdd_experiments.datasets.files import data_folder
from cdd_experiments.datasets.generated_streams import CHANGES
from cdd_experiments.datasets.streams import Stream
from cdd_experiments.experiment import Stored
from cdd_experiments.paper import table2
from cdd_experiments.paper.table2.classifying import accuracy_after, error_watcher
from cdd_experiments.paper.table2.published import PAPER
from cdd_experiments.reporting import drift_scores
from cdd_experiments.studies import alarms


@pytest.fixture
def flipped():
    change = CHANGES["labels flipped"]
    return Stream.generated(np.random.default_rng(0), [change.before, change.after], 400)


def test_scores_match_a_case_worked_by_hand():
    assert drift_scores.scores([100, 300], [50, 110, 120, 390], 50) == (0.25, 0.5, 10)
    assert drift_scores.hits([100, 120], [130], 50) == {120: 130}
    np.testing.assert_equal(tuple(drift_scores.scores([100], [], 50)), (np.nan, 0, np.nan))


@pytest.mark.parametrize(
    ("method", "row"), [("ddm", 1045), ("eddm", 1255), ("hddm_a", 1021), ("hddm_w", 1065)]
)
def test_rivers_detectors_alarm_when_errors_rise(method, row):
    rows = np.arange(2000)
    assert error_watcher(method)(7, np.where(rows < 1000, rows % 10 == 9, rows % 2 == 1)) == 7 + row


def test_perm_alarms_once_within_a_window_of_a_change(flipped):
    rng, x, y = np.random.default_rng(0), flipped.x[350:450], flipped.y[350:450]
    assert perm.rejects(rng, x, y, 19, 0.05)
    assert not perm.rejects(rng, x, np.zeros(100, int), 19, 0.5)
    windows = {"window": 50, "stride": 25, "permutations": 199, "false_alarm_interval": 5000}
    (row,) = np.flatnonzero(perm.scan(rng, flipped.x, flipped.y, **windows))
    assert 400 <= row < 450


def test_the_old_model_predicts_until_the_new_one_is_trained(flipped):
    exact = Stream(flipped.x, (flipped.x[:, 0] > 0) ^ (np.arange(800) >= 400), (400,))
    assert accuracy_after(exact, 100, []) == pytest.approx(3 / 7, abs=0.03)
    assert accuracy_after(exact, 100, [400]) == pytest.approx(6 / 7, abs=0.05)
    assert accuracy_after(exact, 100, [400, 450]) == pytest.approx(5.5 / 7, abs=0.05)


def test_reshuffling_keeps_each_row_in_its_concept(flipped):
    shuffled = flipped.reshuffled(np.random.default_rng(1))
    assert (shuffled.x != flipped.x).any()
    for concept in slice(400), slice(400, None):
        before, after = (sorted(np.c_[s.x, s.y][concept].tolist()) for s in (flipped, shuffled))
        assert before == after


@pytest.mark.parametrize(("name", "shape"), [("digits08", (1499, 16)), ("insects", (5325, 49))])
def test_the_real_streams_load(name, shape):
    if not (data_folder() / streams.FILES[name].name).exists():
        pytest.skip("the data is not here")
    stream = Stream.real(name)
    assert stream.x.shape == shape
    assert np.isfinite(stream.x).all()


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


@pytest.mark.parametrize(("good", "verdict"), [(True, "met"), (False, "missed")])
def test_alarm_verdicts_follow_the_rows(configure, good, verdict):
    config = configure("experiment=alarms")[0].experiment
    rows = []
    for cell in alarms.cells(config):
        row = cell | {"run": 0, "rows": 4 * cell["interval"], "false_alarms": 8 if good else 9}
        if cell["study"] == "change":
            found = CHANGES[cell["stream"]].real == good
            row |= {"later_alarms": found * (2 - good), "delay": 20 if found else np.nan}
        rows.append(row)
    section = alarms.report(Stored(config, pd.DataFrame(rows), {}))
    assert [claim.verdict for claim in section.claims] == [verdict] * 4
    # The exact Poisson interval for a count of 8 is 3.454 to 15.763.
    assert ("25,000 [12,688, 57,907]" in section.text) == good
