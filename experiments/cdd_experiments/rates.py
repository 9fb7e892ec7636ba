"""Rejection rates, with intervals."""

import pandas as pd
from scipy import stats


def rejection_rates(rows: pd.DataFrame, by: list[str], level: float) -> pd.DataFrame:
    """Returns each group's `runs`, `rate`, and 95% Wilson interval from `low` to `high`."""

    def summary(pvalues: pd.Series) -> pd.Series:
        # A float32 p-value that equals the level may be stored just above it.
        test = stats.binomtest(int((pvalues <= level * (1 + 1e-6)).sum()), len(pvalues))
        low, high = test.proportion_ci(method="wilson")
        return pd.Series({"runs": test.n, "rate": test.statistic, "low": low, "high": high})

    if rows["pvalue"].isna().any():
        raise ValueError("a stored p-value is NaN, so no rejection rate can be given.")
    groups = rows.groupby(by, sort=False)["pvalue"]
    return pd.DataFrame([{**dict(zip(by, key, strict=True)), **summary(p)} for key, p in groups])
