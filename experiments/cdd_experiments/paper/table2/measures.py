"""From the stored events to each method's mean scores, with intervals."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from cdd_experiments.paper.table2.published import MEASURES
from cdd_experiments.reporting import drift_scores

ENTRY = ["stream", "method", "setting"]


def runs(events: pd.DataFrame) -> Iterator[tuple[dict[str, Any], list[int], list[int]]]:
    """Yields each run's last row, its drifts and its alarms."""
    for _, own in events.groupby([*ENTRY, "run"], sort=False):
        drifts, alarms = (own["row"][own["event"] == kind].tolist() for kind in ("drift", "alarm"))
        yield own.iloc[-1].to_dict(), drifts, alarms


def by_run(events: pd.DataFrame, tolerance: int) -> pd.DataFrame:
    scored = pd.DataFrame(
        end | drift_scores.scores(drifts, alarms, tolerance)._asdict()
        for end, drifts, alarms in runs(events)
    )
    return scored.assign(accuracy=100 * scored["accuracy"]).set_index(ENTRY)[MEASURES]


def means(scored: pd.DataFrame) -> pd.DataFrame:
    """Leaves out the runs in which a measure is undefined."""
    return scored.groupby(ENTRY, sort=False).mean()


def interval(values: pd.Series) -> tuple[float, float]:
    """Returns a 95% bootstrap interval for the mean; a t interval could leave the range."""
    values = values.dropna()
    if values.nunique() < 2:
        return values.mean(), values.mean()
    result = stats.bootstrap(
        [values], np.mean, method="percentile", n_resamples=2000, rng=np.random.default_rng(0)
    )
    return result.confidence_interval
