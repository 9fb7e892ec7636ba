import types

import numpy as np
import pandas as pd
import pytest

from cdd_experiments.datasets.streams import Stream
from cdd_experiments.experiment import Stored
from cdd_experiments.methods import VARIANTS
from cdd_experiments.paper import table2
from cdd_experiments.paper.table2.claims import claims
from cdd_experiments.paper.table2.classifying import accuracy_after, error_watcher
from cdd_experiments.paper.table2.measures import ENTRY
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


def judged(change):
    """Returns the verdicts on runs that all give the printed numbers, but for one change."""
    runs = PAPER.reset_index().astype({"delay": float})
    runs["setting"] = np.where(runs["method"].isin(list(VARIANTS)), "raw", "usual")
    runs = change(runs).merge(pd.DataFrame({"run": [0, 1]}), how="cross")
    config = types.SimpleNamespace(readings=["raw", "standardized"])
    return [claim.verdict for claim in claims(config, runs.set_index(ENTRY))]


def setting(query, **values):
    return lambda runs: runs.assign(
        **{name: runs[name].mask(runs.eval(query), value) for name, value in values.items()}
    )


YES, PARTLY, NO = "reproduced", "partly", "not reproduced"
RAW = "setting == 'raw'"


@pytest.mark.parametrize(
    ("change", "verdicts"),
    [
        (lambda runs: runs, [YES, YES, YES]),
        # The rivals tie everywhere.
        (setting("setting == 'usual'", recall=1.0, delay=43.0), [PARTLY, PARTLY, PARTLY]),
        # One variant cannot speak for the other three.
        (setting(f"{RAW} and method != 'logdet_covariance'", recall=0.0), [PARTLY, NO, PARTLY]),
        # Nor can one variant on each stream.
        (
            setting(f"{RAW} and (stream == 'insects') == (method > 'v')", recall=0.0),
            [NO, NO, PARTLY],
        ),
        # The rivals' entries cannot make up for the variants'.
        (setting(RAW, recall=0.0, delay=900.0, precision=0.0), [NO, NO, NO]),
    ],
)
def test_table_2_verdicts_follow_the_scores(change, verdicts):
    assert judged(change) == verdicts


@pytest.mark.parametrize(
    ("delay", "verdicts", "words"),
    [(10, [PARTLY, YES, NO], "each finds at least 100%"), (300, [NO] * 3, "4 of 4 miss")],
)
def test_table_2_scores_follow_the_rows(configure, delay, verdicts, words):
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
    assert [claim.verdict for claim in section.claims] == verdicts
    assert words in section.finding
    assert f"50.0 ({PAPER['accuracy']['digits08', 'perm']})" in section.tables["table2.md"]
