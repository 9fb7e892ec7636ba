"""How well each matrix of Fig. 2 tells the two grounds apart, from the stored rows."""

import pandas as pd
from sklearn.metrics import roc_auc_score

from cdd_experiments.experiment import Stored
from cdd_experiments.paper.fig2.measuring import Config

_SETTING = ["scaling", "method"]


def described(config: Config, scaling: str) -> str:
    if scaling == "raw":
        return f"Raw data, fitted width {config.raw_width:g}"
    return "Standardised data, Silverman's width"


def real_pairs(stored: Stored) -> pd.DataFrame:
    """Returns a row for each method and pair of tasks, on the real labels."""
    pairs = stored.rows.dropna(subset="dissimilarity")
    return pairs.astype({"first": int, "second": int, "same_ground": bool})


def auc(pairs: pd.DataFrame, column: str = "dissimilarity") -> float:
    return roc_auc_score(~pairs["same_ground"], pairs[column])


def scores(stored: Stored) -> pd.DataFrame:
    """Returns the `auc`, `largest` entry and `misplaced` tasks, by scaling and method."""

    def score(pairs: pd.DataFrame) -> pd.Series:
        by_task = pairs.melt(
            ["same_ground", "dissimilarity"], ["first", "second"], value_name="task"
        )
        means = by_task.pivot_table("dissimilarity", "task", "same_ground")
        misplaced = means.index[means[True] > means[False]]
        return pd.Series(
            {
                "auc": auc(pairs),
                "largest": pairs["dissimilarity"].max(),
                "misplaced": ", ".join(map(str, misplaced)) or "none",
            }
        )

    return real_pairs(stored).groupby(_SETTING, sort=False).apply(score, include_groups=False)


def control_scores(stored: Stored) -> pd.DataFrame:
    """Returns the `mean`, `min` and `max` of the AUC over the control's draws, likewise."""
    draws = stored.rows.dropna(subset="auc")
    return draws.groupby(_SETTING, sort=False)["auc"].agg(["mean", "min", "max"])
