import numpy as np
import pandas as pd
import pytest

from cdd_experiments.experiment import Cell, Stored
from cdd_experiments.paper import table1
from cdd_experiments.paper.table1.published import beside_paper
from cdd_experiments.reporting.rates import rejection_rates


def test_rates_count_a_pvalue_at_the_level_and_have_wilson_intervals():
    rows = pd.DataFrame({"group": "a", "pvalue": [float(np.float32(0.1))] * 81 + [0.102] * 182})
    (rate,) = rejection_rates(rows, ["group"], level=0.1).itertuples()
    # Wilson's interval for 81 of 263, by hand.
    assert (rate.rate, rate.low, rate.high) == pytest.approx((81 / 263, 0.2553, 0.3662), abs=1e-4)


def test_a_nan_pvalue_is_not_counted_either_way():
    with pytest.raises(ValueError, match="NaN"):
        rejection_rates(pd.DataFrame({"group": "a", "pvalue": [0.5, np.nan]}), ["group"], 0.1)


def test_draws_depend_on_seed_cell_and_replicate():
    cells = [Cell({"p": p}, seed) for p in (3, 30) for seed in (0, 1)]
    draws = [cell.rng(index).random() for cell in cells for index in range(3)]
    assert len(set(draws)) == 12
    assert Cell({"p": 3, "method": "any"}, 0).without("method").rng().random() == draws[0]


@pytest.mark.parametrize(
    ("reading", "share", "verdict"),
    [("literal", 1, "reproduced"), ("narrow", 1, "partly"), ("literal", 0.5, "not reproduced")],
)
def test_table_1_verdicts_follow_the_rows(configure, reading, share, verdict):
    config = configure(f"experiment.readings=[{reading}]")[0].experiment
    entries = beside_paper(pd.DataFrame(table1.cells(config)).assign(rate=0))
    rows = entries.merge(pd.DataFrame({"run": range(100)}), how="cross")
    rows["pvalue"] = np.where(rows["run"] < (100 * share * rows["paper"]).round(), 0.01, 0.5)
    section = table1.report(Stored(config, rows, {}))
    assert section.claims[0].verdict == verdict
    ours = [
        claim.verdict for claim in section.claims if "conditional_test` matches" in claim.stated
    ]
    assert ours == ([] if reading == "narrow" else ["met" if share == 1 else "missed"])
    for table in section.tables.values():
        assert ("fitted to the printed table" in table) == (reading == "narrow")
        assert "(0.67)" in table
