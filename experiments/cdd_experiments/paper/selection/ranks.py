"""Accuracy curves, and average ranks among them."""

import pandas as pd


def curves(rows: pd.DataFrame, data: str) -> pd.DataFrame:
    """Returns the accuracy in per cent over all folds, by count (index) and method (columns)."""
    own = rows[rows["data"] == data]
    table = own.pivot_table("accuracy", "count", "method", sort=False).sort_index()
    # Rounding keeps ties between methods whose folds differ but sum alike.
    return (100 * table).round(3)


def average_ranks(curves: pd.DataFrame) -> pd.Series:
    """Ranks the methods at each count, with 1 the best and ties shared."""
    return curves.rank(axis=1, ascending=False).mean()
