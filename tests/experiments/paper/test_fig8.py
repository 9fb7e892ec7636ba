import numpy as np
import pandas as pd
import pytest

from cdd_experiments.experiment import Stored, UsageError
from cdd_experiments.paper import fig8
from cdd_experiments.paper.fig8 import search as fig8_search


def test_the_search_prefers_the_nearest_adversary_that_still_reconstructs(configure):
    config = configure("experiment=fig8_search")[0].experiment
    rows = pd.DataFrame(fig8_search.cells(config)).assign(error=30.0, distance=0.3)
    rows.loc[rows["weight"] == 10, ["error", "distance"]] = 34, 0.1
    rows.loc[rows["weight"] == 20, ["error", "distance"]] = 32, 0.2
    assert 'error: "Adversarial, weight 20,' in fig8_search.report(Stored(config, rows, {})).text


def test_a_method_without_a_prior_is_refused(configure):
    with pytest.raises(UsageError, match="vn_correntropy has no prior"):
        configure("experiment=fig8", "experiment.priors=[ring]")


@pytest.mark.parametrize(
    ("own", "error", "verdicts"),
    [
        (0.05, 31, ["reproduced", "partly", "met", "met", "met"]),
        (0.5, 32, ["not reproduced", "partly", "missed", "missed", "missed"]),
    ],
)
def test_the_verdicts_follow_the_rows(configure, own, error, verdicts):
    config = configure("experiment=fig8", "experiment.priors=[gaussian,laplace]")[0].experiment
    references = [{"method": "reference", "prior": prior} for prior in ["none", *config.priors]]
    rows = pd.DataFrame(references + fig8.cells(config)[1:])
    rows[["accuracy", "confidence", "coverage", "rarest", "step_seconds"]] = 1.0
    rows["parameters"] = np.where(rows["method"] == "adversarial", 5, 4)
    changed = rows["method"].isin(fig8.running.PENALTIES)
    rows["error"] = np.where(changed, error, 30)
    for prior in config.priors:
        rows[f"to {prior}"] = np.where(changed & (rows["prior"] == prior), own, 0.2)
        rows[[f"{method} {prior}" for method in fig8.running.PENALTIES]] = 0.5
    claims = fig8.report(Stored(config, rows, {})).claims
    assert [claim.verdict for claim in claims] == verdicts
