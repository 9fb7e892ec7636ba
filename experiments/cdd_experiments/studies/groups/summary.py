"""The tables and the figure of the study of grouped rows."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cdd_experiments.datasets import grouped, r_tables
from cdd_experiments.experiment import Section, Stored
from cdd_experiments.reporting.comparisons import add_legend, dot_plot, mark, mark_level, rate_table
from cdd_experiments.reporting.presentation import COLUMN, PAGE, in_a_column, markdown_table, span
from cdd_experiments.reporting.rates import shares

_MEASURES = {"level": "False alarms", "power": "Power", "coverage": "Coverage"}
_METHODS = {"grouped": "with groups", "ungrouped": "without groups"}
_CAPTION = (
    "Each band is one table whose rows depend on each other. With `groups=` the test is told which "
    "rows belong together. The grey lines mark the level of the test and the confidence of the "
    "interval."
)


def _named(rows: pd.DataFrame) -> pd.DataFrame:
    counts, names = rows["groups"].astype(str) + " groups", rows["method"].map(_METHODS)
    return rows.assign(
        name=names,
        count=counts,
        case=rows["data"].where(rows["groups"] == 0, rows["data"] + ", " + counts),
        column=rows["measure"].map(_MEASURES) + " " + names,
    )


def report(stored: Stored) -> Section:
    config, rows = stored.config, _named(stored.rows)
    real, generated = rows[rows["groups"] == 0], rows[rows["groups"] > 0]
    text = [
        f"False alarms and power are those of `conditional_test` at level {config.level:g}, with "
        f"{config.permutations} draws from the null. Coverage is the share of the "
        f"{1 - config.level:.0%} intervals for `conditional_effect`'s shift that hold the planted "
        "offset. Each entry has its 95% Wilson interval and its number of runs. The handling of "
        "groups was designed on these tables and designs, with other seeds."
        f"{_without_estimate(rows)}"
    ]
    if not real.empty:
        tables = {name: grouped.TABLES[name] for name in real["data"].unique()}
        credits = " ".join(
            f"`{name}` holds {table.credit}, and its planted offset is {table.offset:g}."
            for name, table in tables.items()
        )
        text += [
            "### Real tables",
            f"Whole units are split at random, and each sample has {config.real.rows:,} rows. "
            f"{credits}",
            _table(real, "data", "Table"),
        ]
    if set(config.real.tables) - set(real["data"]):
        text.append(f"{r_tables.ADVICE} This run left those from R out.")
    if not generated.empty:
        text += [
            "### Generated tables",
            f"The two samples have {config.generated.rows:,} rows in all. The planted offset is "
            f"{config.generated.offset:g} s.d. of the noise over the root of the number of groups. "
            "The manual's page on calibration describes each design.",
            _table(generated, "case", "Design"),
            "These are the same runs, pooled by design and then by the number of groups.",
            _table(generated, "data", "Design"),
            _table(generated, "count", "Groups"),
        ]
    if "length" in rows:
        text += [
            "### The intervals' lengths",
            "Each entry is a median length, divided by the planted offset.",
            _lengths(rows),
        ]
    finding = _finding(real if len(real) else generated, config.level)
    return Section([], "\n\n".join(text), finding=finding, captions={"groups": _CAPTION})


def _finding(rows: pd.DataFrame, level: float) -> str:
    nulls = rows[rows["measure"] == "level"]
    if nulls.empty:
        return ""
    rates = shares(nulls, ["name", "case"], "counted").groupby("name", sort=False)["rate"]
    data = "generated" if rows["groups"].any() else "real"
    each = " and ".join(f"{span(own, '.1%')} {name}" for name, own in rates)
    return (
        f"On {data} tables of dependent rows, which it was designed on, our test at level "
        f"{100 * level:g}% has false alarms of {each}."
    )


def _without_estimate(rows: pd.DataFrame) -> str:
    if "length" not in rows:
        return ""
    runs = rows[rows["measure"] == "coverage"]
    missing = (~np.isfinite(runs["length"])).groupby([runs["case"], runs["name"]]).mean()
    cases = [
        f"{share:.0%} of the runs {name} on *{case}*"
        for (case, name), share in missing[missing > 0].to_dict().items()
    ]
    if not cases:
        return ""
    return f" A run that gives no estimate counts as a miss. That is {'; '.join(cases)}."


def _lengths(rows: pd.DataFrame) -> str:
    medians = rows.pivot_table("length", "case", "name", aggfunc="median", sort=False)
    texts = medians.map("{:.2f}".format).where(np.isfinite(medians), "no estimate")
    return markdown_table(["Data", *medians], texts.itertuples())


def _table(rows: pd.DataFrame, label: str, heading: str) -> str:
    return rate_table(shares(rows, [label, "column"], "counted"), {label: heading}, "column", 3)


def plot(stored: Stored) -> dict[str, Figure]:
    rates = shares(_named(stored.rows), ["measure", "case", "name"], "counted")
    measures, level = rates.groupby("measure", sort=False), stored.config.level
    cases = measures["case"].nunique()
    if in_a_column():
        figure = Figure(figsize=(COLUMN, 0.6 + (0.45 + 0.12 * cases).sum()))
        panels = figure.subplots(len(cases), squeeze=False, height_ratios=cases.to_list())
    else:
        figure = Figure(figsize=(PAGE, 1.2 + 0.2 * cases.max()))
        panels = figure.subplots(1, len(cases), sharey=cases.nunique() == 1, squeeze=False)
    for axes, (measure, part) in zip(panels.flat, measures, strict=True):
        dot_plot(axes, part, "case", "name", list(_METHODS.values()))
        axes.set_title(_MEASURES[measure])
        if measure == "level":
            mark_level(axes, level)
        elif measure == "coverage":
            mark(axes, 1 - level)
    figure.supxlabel("Share of the runs, with its 95% interval")
    add_legend(figure)
    return {"groups": figure}
