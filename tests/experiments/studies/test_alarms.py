import numpy as np
import pandas as pd
import pytest

from cdd_experiments.datasets.generated_streams import CHANGES
from cdd_experiments.experiment import Stored
from cdd_experiments.studies import alarms


@pytest.mark.parametrize(("good", "verdict"), [(True, "met"), (False, "missed")])
def test_alarm_verdicts_follow_the_rows(configure, good, verdict):
    config = configure("experiment=alarms")[0].experiment
    rows = []
    for cell in alarms.cells(config):
        row = cell | {"run": 0, "rows": 4 * cell["interval"], "false_alarms": 8 if good else 9}
        if cell["study"] == "change":
            found = CHANGES[cell["stream"]].real == good
            row |= {"later_alarms": found * (2 - good), "delay": 20 if found else np.nan}
        rows.append(row)
    section = alarms.report(Stored(config, pd.DataFrame(rows), {}))
    assert [claim.verdict for claim in section.claims] == [verdict] * 4
    # The exact Poisson interval for a count of 8 is 3.454 to 15.763.
    assert ("25,000 [12,688, 57,907]" in section.text) == good
