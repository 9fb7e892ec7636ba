"""The few numbers by which the runs of each experiment are compared, with their intervals."""

import dataclasses
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from cdd_experiments.experiment import Stored
from cdd_experiments.reporting.rates import rejects, rounded
from cdd_experiments.runner.config import Job

COLUMNS = ["measure", "group", "series", "mean", "low", "high", "count"]
# A column with one of these names numbers the replicates.
_REPLICATES = "run", "repeat", "replicate", "fold", "split", "draw"


@dataclasses.dataclass(frozen=True)
class Measure:
    """The mean of a column, or for `pvalue` the share that rejects.

    Attributes:
        groups: the columns whose values each get a panel.
        series: the columns whose values each get a colour.
        select: keeps the rows that count, and adds any column that is derived from others.
        share: whether the column is 1 for a success and 0 for a failure.
    """

    title: str
    column: str
    groups: tuple[str, ...] = ()
    series: tuple[str, ...] = ("method",)
    select: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows
    share: bool = False


def _where(column: str, value: str) -> Callable[[pd.DataFrame], pd.DataFrame]:
    return lambda rows: rows[rows[column] == value]


def _tests(
    is_null: Callable[[pd.DataFrame], pd.Series], groups: tuple[str, ...], **options: Any
) -> list[Measure]:
    return [
        Measure("Power", "pvalue", groups, select=lambda rows: rows[~is_null(rows)], **options),
        Measure("False alarms", "pvalue", groups, select=lambda r: r[is_null(r)], **options),
    ]


def _calibration_null(rows: pd.DataFrame) -> pd.Series:
    from cdd_experiments.datasets.shifts import LAWS

    return rows["law"].isin(list(LAWS)) | (rows.get("change") == "none")


def _fig5_null(rows: pd.DataFrame) -> pd.Series:
    from cdd_experiments.paper.fig5.simulation import FIRST

    return rows["second"] == rows["family"].map(FIRST)


def _at_ratio(ratio: float | str) -> Callable[[pd.DataFrame], pd.DataFrame]:
    return lambda rows: rows[rows["ratio"].astype(str).isin([str(ratio), f"{ratio}.0"])]


def _tuned(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("validation").drop_duplicates(["problem", "method", "run"]).sort_index()


def _coverage(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(coverage=rows["covered"] / rows["runs"])


def _alarm_rate(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[rows["study"] == "stationary"]
    return rows.assign(rate=rows["false_alarms"] * rows["interval"] / rows["rows"])


_CURVE = "reading", "p", "case"
_SELECTION = [Measure("Accuracy, over all counts", "accuracy", ("data",))]
_MEASURES = {
    "table1": _tests(lambda rows: rows["first"] == rows["second"], ("reading", "p")),
    "table1_search": [Measure("Power, over all settings", "pvalue", ("p",))],
    "table2": [Measure("Accuracy", "accuracy", ("stream",), ("method", "setting"))],
    "fig1": [
        Measure("Power of the ladder", "pvalue", _CURVE, select=_at_ratio("ladder")),
        Measure("Power at Silverman's width", "pvalue", _CURVE, select=_at_ratio(1)),
    ],
    "fig2": [
        Measure("Dissimilarity", "dissimilarity", ("scaling", "method"), ("same_ground",)),
        Measure("AUC with one law", "auc", ("scaling",)),
    ],
    "fig3": [Measure("RMSE", "rmse", ("reading", "share"))],
    "fig4": _SELECTION,
    "fig5": _tests(_fig5_null, ("family", "dimension")),
    "fig6": _SELECTION,
    "selector_search": _SELECTION,
    "fig7": [],
    "fig8": [
        Measure("Reconstruction error", "error", ("prior",), ("method", "reading")),
        Measure("Coverage of the digits", "coverage", ("prior",), ("method", "reading")),
    ],
    "fig8_search": [
        Measure("Reconstruction error", "error", ("prior",)),
        Measure("Distance to the prior", "distance", ("prior",)),
    ],
    "calibration": _tests(_calibration_null, ("p", "family")),
    "many_rows": [Measure("False alarms", "pvalue", ("law",))],
    "groups": [
        Measure(title, "counted", ("groups",), select=_where("measure", name), share=True)
        for name, title in [("level", "False alarms"), ("power", "Power"), ("coverage", "Coverage")]
    ],
    "ksample": [
        Measure(title, "rejected", ("samples",), select=_where("part", name), share=True)
        for name, title in [("level", "False alarms"), ("odd", "Power")]
    ],
    "effect": [Measure("Coverage", "coverage", ("change",), ("quantity",), _coverage)],
    "relatedness": [
        Measure("AUC for laws", "laws_auc", ("set",)),
        Measure("AUC for inputs, within one law", "inputs_within_law_auc", ("set",)),
    ],
    "adaptation": [Measure("Test error, once tuned", "test", ("problem",), select=_tuned)],
    "alarms": [
        Measure("False alarms per interval", "rate", ("interval",), ("scheme",), _alarm_rate),
        Measure("Delay, where found", "delay", ("stream",), ("scheme",)),
    ],
    "monitoring": [Measure("Delay, where found", "delay", ("part",), ("method", "entrant"))],
    "benchmark": [
        Measure("Seconds", "seconds", ("p",), ("method", "way"), _where("study", "speed"))
    ],
    "compare": [
        Measure("p-value", "p", (), ("change",), lambda rows: rows.assign(p=rows["pvalue"])),
        Measure("Evidence", "evidence", (), ("change",)),
    ],
}


def summary(job: Job, stored: Stored) -> pd.DataFrame:
    """Returns a row for each measure, group and series, with the `COLUMNS`."""
    level = getattr(stored.config, "level", None)
    # In a user's experiment, a key of that name may be something else.
    level = level if isinstance(level, float) and 0 < level < 1 else None
    chosen = _MEASURES[job.name] if job.name in _MEASURES else _every_number(job, stored, level)
    lines = [line for measure in chosen for line in _lines(measure, stored.rows, level)]
    return pd.DataFrame(lines, columns=COLUMNS)


def inert(text: str) -> str:
    """Returns text that a spreadsheet will not take for a formula."""
    is_number = re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) and not is_number else text


def _every_number(job: Job, stored: Stored, level: float | None) -> list[Measure]:
    """Returns the measures of a user's experiment: each column of numbers that is no label."""
    labels = list(dict.fromkeys(name for cell in job.module.cells(job.experiment) for name in cell))
    labels = [name for name in labels if name not in _REPLICATES]
    return [
        Measure(
            "Rejection rate" if column == "pvalue" and level else column,
            column,
            tuple(labels[:-1]),
            tuple(labels[-1:]),
            share=stored.rows[column].dtype == bool,
        )
        for column in stored.rows.select_dtypes(["number", "bool"])
        if column not in [*labels, *_REPLICATES]
    ]


def _lines(measure: Measure, rows: pd.DataFrame, level: float | None) -> Iterator[list[Any]]:
    rows = measure.select(rows)
    # A run may leave out the part of its experiment that has a column.
    if measure.column not in rows:
        return
    rows, share = rows[np.isfinite(rows[measure.column])], measure.share
    values = rows[measure.column]
    if measure.column == "pvalue" and level:
        values, share = rejects(values, level), True
    replicate = next((name for name in _REPLICATES if name in rows), None)
    names = [_named(rows, columns) for columns in (measure.groups, measure.series)]
    for (group, series), own in values.groupby(names, sort=False):
        if not share and replicate and rows.loc[own.index, replicate].notna().all():
            own = own.groupby(rows[replicate]).mean()
        numbers = own.mean(), *(_wilson(own) if share else _student(own))
        yield [*map(inert, [measure.title, group, series]), *map(rounded, numbers), len(own)]


def _named(rows: pd.DataFrame, columns: tuple[str, ...]) -> pd.Series:
    """Returns a name for each row, from those of the columns in which it has a value."""

    def text(column: str, value: Any) -> str:
        if isinstance(value, str):
            return f"{value}, "
        return f"{column} = {value if isinstance(value, bool) else format(value, '.10g')}, "

    names = pd.Series("", rows.index, object)
    for column in (column for column in columns if column in rows):
        texts = {value: text(column, value) for value in rows[column].dropna().unique().tolist()}
        names += rows[column].map(texts).astype(object).fillna("")
    return names.map(lambda name: name.removesuffix(", ") or "all")


def _wilson(outcomes: pd.Series) -> tuple[float, float]:
    return stats.binomtest(int(outcomes.sum()), len(outcomes)).proportion_ci(method="wilson")


def _student(values: pd.Series) -> tuple[float, float]:
    half = stats.t.ppf(0.975, len(values) - 1) * values.sem() if len(values) > 1 else np.nan
    return values.mean() - half, values.mean() + half
