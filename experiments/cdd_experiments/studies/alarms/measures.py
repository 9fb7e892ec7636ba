"""From the stored counts to intervals between false alarms, and to shares of changes found."""

import pandas as pd
from scipy import stats

from cdd_experiments.datasets.generated_streams import CHANGES


def intervals(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds the `measured` rows per false alarm, and its 95% Poisson bounds `low` and `high`."""
    table = rows[rows["study"] == "stationary"]
    length, count = table["rows"], table["false_alarms"]
    return table.assign(
        measured=length / count,
        low=length / stats.gamma.ppf(0.975, count + 1),
        high=(length / stats.gamma.ppf(0.025, count)).fillna(float("inf")),
    )


def detections(rows: pd.DataFrame) -> pd.DataFrame:
    """Returns counts of runs and the median delay, for each scheme and change."""
    table = rows[rows["study"] == "change"]
    table = table.assign(repeated=table["later_alarms"] > 1, early=table["false_alarms"] > 0)
    counts = table.groupby(["scheme", "stream"], sort=False, as_index=False).agg(
        runs=("run", "size"),
        found=("delay", "count"),
        delay=("delay", "median"),
        repeated=("repeated", "sum"),
        early=("early", "sum"),
    )
    return counts.assign(real=[CHANGES[name].real for name in counts["stream"]])
