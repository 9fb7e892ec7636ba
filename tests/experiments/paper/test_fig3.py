import numpy as np
import pandas as pd
import pytest

from cdd_experiments.experiment import Cell, Stored, UsageError
from cdd_experiments.methods import VARIANTS
from cdd_experiments.paper import fig3
from cdd_experiments.paper.fig3 import design, fitting
from cdd_experiments.paper.fig3.claims import claims
from cdd_experiments.paper.fig3.gains import mean_gain

CELL = Cell({"reading": "plain", "share": 0.5, "split": 0}, 0)


@pytest.fixture
def quick(configure):
    return configure("experiment=fig3", "profile=quick")[0].experiment


def test_the_graph_recovers_known_clusters(quick):
    rows = pd.DataFrame(fig3.run(quick, CELL).rows).set_index("method")
    assert rows["cluster_gap"]["vn_correntropy"] == rows["cluster_gap"]["adjusted"] == 0
    assert rows["cluster_gap"]["random_graph"] > 0.6
    # The noise has s.d. 1, and y has s.d. √5.
    assert rows["rmse"]["vn_correntropy"] == pytest.approx(1, abs=0.06)
    assert rows["rmse"]["mean"] == pytest.approx(5**0.5, abs=0.15)


def test_test_rows_affect_nothing_but_the_test_error(quick, monkeypatch):
    def spoilt(*arguments):
        training, held_out = design.split(*arguments)
        return design.Split(training, [(3 * x + 1, -y) for x, y in held_out])

    clean = pd.DataFrame(fig3.run(quick, CELL).rows)
    monkeypatch.setattr(fitting, "split", spoilt)
    other = pd.DataFrame(fig3.run(quick, CELL).rows)
    assert (other.pop("rmse") != clean.pop("rmse")).all()
    pd.testing.assert_frame_equal(other, clean)


def test_the_adjusted_graph_sees_levels_only_where_intercepts_are_penalised():
    rng = np.random.default_rng(0)
    tasks = []
    for age, (level, centre) in enumerate([(0, 0), (3, 0), (0, 0), (0, 20)]):
        x = rng.normal(centre, size=200)
        tasks.append((np.c_[x, np.full(200, age)], level + x + rng.normal(size=200)))
    both = design.designs(design.Split(tasks, tasks))
    penalised, notes = fitting._adjusted_distances(both["penalised"])
    # An offset of 3 s.d. gives 9. Only the last task lies apart, although ages mark every task.
    assert penalised[0, 1] == pytest.approx(9, rel=0.25)
    assert abs(penalised[0, 2]) < 0.15
    assert notes["poor_pairs"] == 0.5
    assert penalised[3, :3].min() > penalised[:3, :3].max()
    assert abs(fitting._adjusted_distances(both["free"])[0]).max() < 0.15


def test_folds_hold_each_row_out_at_most_once():
    folds = list(design.folds([(np.zeros((10, 1)), np.arange(10))], 3))
    assert np.concatenate([fold.held_out[0][1] for fold in folds]).tolist() == list(range(9))
    for fold in folds:
        assert sorted([*fold.training[0][1], *fold.held_out[0][1]]) == list(range(10))


def test_too_small_a_share_is_named(quick):
    with pytest.raises(UsageError, match=r"a share of 0\.01"):
        fig3.run(quick, Cell({**CELL.labels, "share": 0.01}, 0))


def test_gains_are_paired_by_split():
    errors = {"old": [10, 20, 30], "new": [9, 18, 27]}
    rows = pd.DataFrame(
        {"method": method, "split": index, "share": 0.5, "rmse": rmse}
        for method, values in errors.items()
        for index, rmse in enumerate(values)
    )
    # Gains of 5, 10 and 15%, and Student's t of 4.303 at two degrees of freedom.
    assert mean_gain(rows, "new", "old") == pytest.approx((10, -2.42, 22.42), abs=0.01)


@pytest.mark.parametrize(
    ("gains", "verdict"),
    [
        ((0.2, 0, 0), "reproduced"),
        ((0.02, 0, 0), "partly"),
        ((0, 0, 0.2), "partly"),
        ((0, 0, 0.02), "not reproduced"),
        ((-0.1, -0.1, -0.1), "not reproduced"),
    ],
)
def test_the_large_margin_follows_the_rows(configure, gains, verdict):
    config = configure("experiment=fig3")[0].experiment
    rows = pd.DataFrame(fig3.cells(config)).merge(
        pd.DataFrame({"method": config.methods}), how="cross"
    )
    gain = rows["reading"].map(dict(zip(config.readings, gains, strict=True)))
    rows = rows.assign(rmse=1 - gain * rows["method"].isin(list(VARIANTS)))
    rows[["penalty", "coupling", "sparsity", "ridge", "overlap", "poor_pairs"]] = 1
    assert fig3.report(Stored(config, rows, {})).claims[0].verdict == verdict


@pytest.mark.parametrize(("equal", "verdict"), [(True, "reproduced"), (False, "not reproduced")])
def test_mtrl_is_judged_on_equal_terms_only(configure, equal, verdict):
    overrides = "readings=[plain,centred]", f"reading.plain.equal_terms={equal}"
    config = configure("experiment=fig3", *(f"experiment.{o}" for o in overrides))[0].experiment
    assert config.reading["plain"].intercept_of("mtrl") == ("penalised" if equal else "free")
    rows = pd.DataFrame(fig3.cells(config)).merge(
        pd.DataFrame({"method": config.methods}), how="cross"
    )
    rows["rmse"] = 1 + ((rows["method"] == "mtrl") & (rows["reading"] == "plain"))
    assert claims(Stored(config, rows, {}))[-1].verdict == verdict
