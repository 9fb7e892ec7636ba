import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

from cdd_experiments.datasets import classification
from cdd_experiments.experiment import Cell, Stored, UsageError
from cdd_experiments.paper import fig4, fig6
from cdd_experiments.paper.selection import running
from cdd_experiments.paper.selection.ranks import average_ranks


def test_test_rows_do_not_affect_the_choice(configure, monkeypatch):
    config = configure("experiment=fig4", "profile=quick")[0].experiment
    cell = Cell({"data": "wine", "fold": 0}, 0)
    clean = fig4.run(config, cell)
    x, y = classification.LOADERS["wine"]()
    seed = cell.without("fold").rng().integers(2**32)
    _, test = next(StratifiedKFold(2, shuffle=True, random_state=seed).split(x, y))
    x[test] = 5 * x[test[::-1]]
    monkeypatch.setitem(classification.LOADERS, "wine", lambda: (x, y))
    choose, seen = running.choose, []

    def watched(config, cell, method, rows, labels):
        seen.append(set(map(tuple, rows)))
        return choose(config, cell, method, rows, labels)

    monkeypatch.setattr(running, "choose", watched)
    spoilt = fig4.run(config, cell)
    assert len(seen) > len(config.methods), "the tuned methods' candidates should be among them"
    assert set.union(*seen).isdisjoint(map(tuple, x[test]))
    np.testing.assert_array_equal(spoilt.arrays["wine 0"], clean.arrays["wine 0"])
    assert max(r["accuracy"] for r in spoilt.rows) < 0.7 < max(r["accuracy"] for r in clean.rows)


def test_tuning_finds_the_setting_that_skips_near_copies(configure):
    config = configure("experiment=fig4", "profile=quick")[0].experiment
    candidates = ["MIM", "logdet_covariance/one-hot", "random"]
    copies = classification.LOADERS["copies"]()
    assert running.best_candidate(config, Cell({}, 0), candidates, *copies) == candidates[1]


def test_a_tuned_method_cannot_be_a_candidate(configure):
    with pytest.raises(UsageError, match=r"tuned\.selector_in_fold names 'selector_in_fold'"):
        configure("experiment=fig4", "experiment.tuned.selector_in_fold=[selector_in_fold]")


def test_tied_methods_share_their_ranks():
    table = pd.DataFrame({"a": [90, 95], "b": [90, 80], "c": [70, 99]})
    assert average_ranks(table).tolist() == [1.75, 2.25, 2]


def stored(config, module, leaders, arrays=None):
    rows = pd.DataFrame(
        cell | {"method": method, "count": count, "accuracy": 0.97 if method in leaders else 0.5}
        for cell in module.cells(config)
        for method in config.methods
        for count in config.counts
    )
    return Stored(config, rows.assign(setting="MIM"), arrays or {})


@pytest.mark.parametrize(
    ("leaders", "verdicts"),
    [
        (
            ["vn_correntropy/raw", "logdet_correntropy/raw", "selector"],
            ["reproduced"] * 2,
        ),
        (["selector"], ["reproduced", "not reproduced"]),
        (["vn_correntropy/one-hot", "MIM"], ["partly", "not reproduced"]),
    ],
)
def test_figure_4_verdicts_follow_the_rows(configure, leaders, verdicts):
    config = configure("experiment=fig4")[0].experiment
    claims = fig4.report(stored(config, fig4, leaders)).claims
    assert [claim.verdict for claim in claims[1:]] == verdicts


def test_our_selectors_are_set_beside_the_best_rival(configure):
    config = configure("experiment=fig4")[0].experiment
    text = fig4.report(stored(config, fig4, ["selector_in_fold", "FOU"])).text
    assert "apart from ours is 1.5, for FOU." in text
    assert "Selector (ours) ranks 12.0, and its accuracy differs from that method's by -47" in text


@pytest.mark.parametrize(
    ("first", "verdict"), [(824, "reproduced"), (500, "partly"), (0, "not reproduced")]
)
def test_the_claim_about_edges_follows_the_pixels(configure, first, verdict):
    config = configure("experiment=fig6")[0].experiment
    orders = np.tile(first + np.arange(200), (len(config.methods), 1))
    arrays = {f"orl {fold}": orders for fold in range(10)}
    arrays["edges"] = np.arange(1024).reshape(32, 32)
    claims = fig6.report(stored(config, fig6, [], arrays)).claims
    assert [claim.verdict for claim in claims if "edges" in claim.stated] == [verdict]
