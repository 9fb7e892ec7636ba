import numpy as np
import pandas as pd
import pytest

from cdd_experiments.experiment import Stored
from cdd_experiments.paper import table1
from cdd_experiments.paper.table1.published import beside_paper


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
