"""The stored runs of the grid and of the cases, under one set of names."""

import pandas as pd

from cdd_experiments.datasets.shifts import LAWS
from cdd_experiments.experiment import Stored
from cdd_experiments.methods import TITLES, Titles
from cdd_experiments.studies.calibration.cases import NULL

GRID = "grid"
NAMES = Titles(TITLES, vn_correntropy="Algorithm 1")


def outcomes(stored: Stored) -> pd.DataFrame:
    """Returns the runs, each with its `family`, `case`, `change`, `name` and whether it is `null`.

    A case of the grid is a `setting` with one shift of x, and each of its laws counts as a change.
    """
    rows = stored.rows.assign(name=stored.rows["method"].map(NAMES))
    grid = rows[rows["law"].notna()]
    p, n1, n2 = (grid[label].astype(int).astype(str) for label in ("p", "n1", "n2"))
    setting = "p = " + p + ", " + n1 + " + " + n2 + " rows"
    grid = grid.assign(
        family=GRID, setting=setting, case=setting + ", x " + grid["inputs"], change=grid["law"]
    )
    rows = pd.concat([grid, rows[rows["law"].isna()]])
    return rows.assign(null=rows["change"].isin([NULL, *LAWS]))
