import pandas as pd
import pytest

from cdd_experiments.experiment import Stored
from cdd_experiments.paper import table1
from cdd_experiments.paper.table1.published import beside_paper

YES, PARTLY, NO = "reproduced", "partly", "not reproduced"


@pytest.mark.parametrize(
    ("reading", "power", "verdicts"),
    [
        ("literal", "paper", [YES, YES]),
        ("narrow", "paper", [PARTLY, PARTLY]),
        # Only the diagonal keeps the mean gap under 0.05.
        ("literal", "paper - 0.06 * (first != second)", [NO, YES]),
        ("literal", "paper * (method != 'logdet_correntropy')", [NO, PARTLY]),
        ("narrow", "paper * (method != 'logdet_correntropy')", [NO, NO]),
        # A lead of 0.02 is within sampling error.
        ("literal", "0.5 + 0.02 * (method != 'conditional_kl')", [NO, NO]),
    ],
)
def test_table_1_verdicts_follow_the_rows(configure, with_power, reading, power, verdicts):
    config = configure(f"experiment.readings=[{reading}]")[0].experiment
    entries = beside_paper(pd.DataFrame(table1.cells(config)).assign(rate=0))
    # Our own test always rejects, which must not count against the paper.
    rates = entries.eval(power, engine="python").mask(entries["method"] == "conditional_test", 1)
    rows = with_power(entries.assign(rate=rates), lambda rows: rows["rate"])
    section = table1.report(Stored(config, rows, {}))
    assert [claim.verdict for claim in section.claims] == verdicts
    assert ("with fitted settings" in section.finding) == (reading == "narrow")
    assert ("prints in 24 of 24 entries" in section.text) == (reading == "literal")
    for table in section.tables.values():
        assert ("fitted to the printed table" in table) == (reading == "narrow")
        assert "(0.67)" in table
