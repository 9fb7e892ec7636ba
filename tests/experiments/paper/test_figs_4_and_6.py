import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

import reference
from cdd_experiments.baselines import eigendecomposition, information
from cdd_experiments.datasets import classification
from cdd_experiments.datasets.files import data_folder
from cdd_experiments.experiment import Cell, Stored
from cdd_experiments.paper import fig4, fig6
from cdd_experiments.paper.selection.ranks import average_ranks
from helpers import positive_definite


@pytest.mark.parametrize(
    ("beta", "gamma", "expected"),
    [
        (0.7, 0, [28, 24, 22, 20, 29]),  # As in the README of Brown et al.'s FEAST.
        (0, 0, [28, 8, 23, 21, 3]),
        (1, 0, [28, 24, 20, 22, 15]),
        (1, 1, [28, 21, 10, 30, 20]),
    ],
)
def test_mutual_information_picks_the_known_columns_of_breast(beta, gamma, expected):
    x, y = classification.LOADERS["breast"]()
    assert [1 + j for j in information.select(x, y, 5, beta, gamma, bins=5)] == expected


def test_the_benchmarks_baseline_is_equation_11():
    a, b = (positive_definite(np.random.default_rng(seed), 5) for seed in range(2))
    assert eigendecomposition.von_neumann(a, b) == pytest.approx(reference.between(a, b))


def test_test_rows_do_not_affect_the_choice(configure, monkeypatch):
    config = configure("experiment=fig4", "profile=quick")[0].experiment
    cell = Cell({"data": "wine", "fold": 0}, 0)
    clean = fig4.run(config, cell)
    x, y = classification.LOADERS["wine"]()
    seed = cell.without("fold").rng().integers(2**32)
    _, test = next(StratifiedKFold(2, shuffle=True, random_state=seed).split(x, y))
    x[test] = 5 * x[test[::-1]]
    monkeypatch.setitem(classification.LOADERS, "wine", lambda: (x, y))
    spoilt = fig4.run(config, cell)
    np.testing.assert_array_equal(spoilt.arrays["wine 0"], clean.arrays["wine 0"])
    assert max(r["accuracy"] for r in spoilt.rows) < 0.7 < max(r["accuracy"] for r in clean.rows)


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
    return Stored(config, rows, arrays or {})


@pytest.mark.parametrize(
    ("leaders", "verdicts"),
    [
        (
            ["vn_correntropy/raw", "logdet_correntropy/raw", "selector"],
            ["reproduced"] * 2 + ["missed", "missed", "met"],
        ),
        (["selector"], ["reproduced", "not reproduced"] + ["met"] * 3),
        (["vn_correntropy/one-hot", "MIM"], ["partly", "not reproduced"] + ["missed"] * 3),
    ],
)
def test_figure_4_verdicts_follow_the_rows(configure, leaders, verdicts):
    config = configure("experiment=fig4")[0].experiment
    claims = fig4.report(stored(config, fig4, leaders)).claims
    assert [claim.verdict for claim in claims[1:]] == verdicts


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


@pytest.mark.parametrize(
    ("name", "file", "shape", "classes"),
    [
        ("waveform", classification.WAVEFORM, (5000, 40), 3),
        ("orl", classification.ORL, (400, 1024), 40),
    ],
)
def test_the_real_data_loads(name, file, shape, classes):
    if not (data_folder() / file.name).exists():
        pytest.skip("the data is not here")
    x, y = classification.LOADERS[name]()
    assert (x.shape, len(set(y))) == (shape, classes)
