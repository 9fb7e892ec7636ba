import numpy as np
import pandas as pd
import pytest

from cdd_experiments.datasets.generated_streams import CHANGES
from cdd_experiments.experiment import Stored
from cdd_experiments.studies import alarms


@pytest.mark.parametrize(
    ("good", "totals"),
    [(True, "8 of 8 | 0 of 4 | 0 of 8 |"), (False, "0 of 8 | 4 of 4 | 4 of 4 |")],
)
def test_the_report_on_alarms_follows_the_rows(configure, good, totals):
    config = configure("experiment=alarms")[0].experiment
    rows = []
    for cell in alarms.cells(config):
        row = cell | {"run": 0, "rows": 4 * cell["interval"], "false_alarms": 8 if good else 9}
        if cell["study"] == "change":
            found = CHANGES[cell["stream"]].real == good
            row |= {"later_alarms": found * (2 - good), "delay": 20 if found else np.nan}
        rows.append(row)
    section = alarms.report(Stored(config, pd.DataFrame(rows), {}))
    assert f"| Conditional | {totals}" in section.text
    assert f"our conditional one finds {good:.0%}" in section.finding
    assert f"measured interval is {4 / (8 if good else 9):.2f} of the one asked" in section.text
    # The exact Poisson interval for a count of 8 is 3.454 to 15.763.
    assert ("25,000 [12,688, 57,907]" in section.text) == good
