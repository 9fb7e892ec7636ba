import importlib.util

import numpy as np
import pandas as pd
import pytest

from cdd_experiments.experiment import Stored, UsageError
from cdd_experiments.studies import calibration


def report(config, rate_of):
    cells = pd.DataFrame(calibration.cells(config)).query("p == 3 and n1 == 500")
    rows = cells.assign(rate=cells.apply(rate_of, axis=1)).merge(
        pd.DataFrame({"run": range(200)}), how="cross"
    )
    rows["pvalue"] = np.where(rows["run"] < (200 * rows["rate"]).round(), 0.05, 0.5)
    return calibration.report(Stored(config, rows, {}))


@pytest.mark.parametrize(
    ("alarms", "power", "verdict"), [(0.075, 0.95, "met"), (0.08, 0.5, "missed")]
)
def test_verdicts_and_losses_follow_the_rows(configure, alarms, power, verdict):
    methods = "experiment.methods=[conditional_test,vn_correntropy]"
    config = configure("experiment=calibration", methods)[0].experiment

    def rate_of(cell):
        if cell["law"] == "offset" and cell["inputs"] == "unchanged":
            return power if cell["method"] == "conditional_test" else 0.9
        return alarms if (cell["inputs"], cell["law"]) == ("one_pair", "interacting") else 0

    section = report(config, rate_of)
    assert [claim.verdict for claim in section.claims] == [verdict] * 2
    assert "x one_pair, y interacting" in section.claims[0].reason
    assert ("| offset | 0.50 | Algorithm 1 | 0.90" in section.text) == (verdict == "missed")


def test_without_causal_learn_the_run_and_its_report_say_so(configure, monkeypatch, capsys):
    config = configure("experiment=calibration")[0].experiment
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    text = report(config, lambda cell: 0).text
    assert "cdd-jax[peers]" in capsys.readouterr().out
    assert "This run left them out" in text
    assert "KCI, " not in text


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["experiment.laws=[cubic]"], "one of linear, quadratic"),
        (["~experiment.null_runs.kci"], "need a count for kci"),
    ],
)
def test_a_bad_setting_is_named(configure, overrides, message):
    with pytest.raises(UsageError, match=message):
        configure("experiment=calibration", *overrides)
