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


@pytest.fixture
def stored(configure):
    """A run in which no model's codes are near a prior, and the adversary has a fifth more."""
    config = configure("experiment=fig8", "experiment.priors=[gaussian,laplace]")[0].experiment
    references = [{"method": "reference", "prior": prior} for prior in ["none", *config.priors]]
    rows = pd.DataFrame(fig8.running.USUAL | row for row in references + fig8.cells(config)[1:])
    rows[["accuracy", "confidence", "coverage", "rarest", "step_seconds", "error"]] = 1.0
    rows["parameters"] = np.where(rows["method"] == "adversarial", 120, 100)
    for prior in config.priors:
        rows[[f"to {prior}", f"centred to {prior}"]] = 0.2
        rows[[f"{method} {prior}" for method in fig8.running.PENALTIES]] = 0.5
    return Stored(config, rows, {})


@pytest.mark.parametrize(
    ("reading", "score", "by_seed", "verdict"),
    [
        ("sum", "to", [0.05, 0.05, 0.05], "reproduced"),
        ("mean", "to", [0.05, 0.05, 0.05], "partly"),
        ("sum", "centred to", [0.05, 0.05, 0.05], "partly"),
        ("sum", "to", [0.05, 0.5, 0.5], "not reproduced"),
    ],
)
def test_only_the_papers_own_objective_can_reproduce_it(stored, reading, score, by_seed, verdict):
    rows = stored.rows
    for prior in stored.config.priors:
        own = rows.query("method == 'vn_correntropy' and reading == @reading and prior == @prior")
        rows.loc[own.index, f"{score} {prior}"] = by_seed
    assert fig8.report(stored).claims[0].verdict == verdict


@pytest.mark.parametrize(
    ("count", "verdict"), [(250, "reproduced"), (125, "partly"), (105, "not reproduced")]
)
def test_the_claim_about_parameters_follows_the_counts(stored, count, verdict):
    stored.rows.loc[stored.rows["method"] == "adversarial", "parameters"] = count
    assert fig8.report(stored).claims[1].verdict == verdict


def test_models_are_compared_seed_by_seed(stored):
    own = stored.rows.query("method == 'prior_loss' and prior == 'laplace'")
    stored.rows.loc[own.index, "to laplace"] = 0.1, 0.2, 0.3
    stored.rows.loc[own.index, "centred to laplace"] = 0.1
    text = fig8.report(stored).text
    assert "| Laplace | -0.100, +0.000, +0.100 |" in text
    assert "| prior_loss (ours) | -0.100, -0.100, -0.100 |" in text
    assert "| 0.200 ± 0.100 |" in text
