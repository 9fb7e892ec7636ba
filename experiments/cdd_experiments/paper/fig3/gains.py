"""Paired comparisons between methods, which share every split."""

from typing import NamedTuple

import pandas as pd
from scipy import stats


class Interval(NamedTuple):
    """A mean over splits, in per cent, with its 95% t interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:+z.1f}% ({self.low:+.1f} to {self.high:+.1f})"


def gains(rows: pd.DataFrame, method: str, over: str) -> pd.DataFrame:
    """Returns how much lower a method's RMSE is, by split and share, in one reading's rows.

    The unit is one per cent of the other method's mean RMSE at that share.
    """
    ours, theirs = (
        rows[rows["method"] == name].pivot(index="split", columns="share", values="rmse")
        for name in (method, over)
    )
    return 100 * (theirs - ours) / theirs.mean()


def interval(by_split: pd.Series) -> Interval:
    mean, margin = by_split.mean(), by_split.sem() * stats.t.ppf(0.975, len(by_split) - 1)
    return Interval(mean, mean - margin, mean + margin)


def mean_gain(rows: pd.DataFrame, method: str, over: str) -> Interval:
    """Averages over shares first: a split's shares are nested, so only splits are independent."""
    return interval(gains(rows, method, over).mean(axis=1))
