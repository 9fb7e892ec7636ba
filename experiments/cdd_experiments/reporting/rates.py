"""Rejection rates, with intervals."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats


def rounded(value: float) -> float:
    """Keeps the seven digits that float32 holds, so that stored rows stay small."""
    return float(f"{value:.7g}")


def rejects(pvalues: pd.Series | pd.DataFrame | np.ndarray | float, level: float) -> Any:
    # A float32 p-value that equals the level may be stored just above it.
    return pvalues <= level * (1 + 1e-6)


def with_interval(row: Any, digits: int = 2) -> str:
    """Formats one row of `rejection_rates` as "rate [low, high]"."""
    return f"{row.rate:.{digits}f} [{row.low:.{digits}f}, {row.high:.{digits}f}]"


def shares(rows: pd.DataFrame, by: list[str], column: str) -> pd.DataFrame:
    """Returns each group's `runs`, the `rate` at which a column is true, and its interval.

    The interval is Wilson's at 95%, from `low` to `high`.
    """

    def summary(outcomes: pd.Series) -> pd.Series:
        test = stats.binomtest(int(outcomes.sum()), len(outcomes))
        low, high = test.proportion_ci(method="wilson")
        return pd.Series({"runs": test.n, "rate": test.statistic, "low": low, "high": high})

    groups = rows.groupby(by, sort=False)[column]
    return pd.DataFrame([{**dict(zip(by, key, strict=True)), **summary(p)} for key, p in groups])


def rejection_rates(rows: pd.DataFrame, by: list[str], level: float) -> pd.DataFrame:
    """Returns the `shares` of the runs whose `pvalue` rejects."""
    if rows["pvalue"].isna().any():
        raise ValueError("a stored p-value is NaN, so no rejection rate can be given.")
    return shares(rows.assign(rejected=rejects(rows["pvalue"], level)), by, "rejected")
