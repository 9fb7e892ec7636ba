"""The tables of the monitoring study."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from cdd_experiments.datasets import grouped, r_tables
from cdd_experiments.experiment import Section, Stored
from cdd_experiments.reporting.presentation import markdown_table, span
from cdd_experiments.studies.benchmark.ratios import ratio
from cdd_experiments.studies.monitoring import race, scenarios
from cdd_experiments.studies.monitoring.config import Config
from cdd_experiments.studies.monitoring.scenarios import DESIGN_ROWS, ROWS_AFTER, ROWS_BEFORE

_CAPTIONS = {
    "streams": "The top panel shows the conditional scheme finding a rise that we planted in real "
    "wages. The others show a year of real demand for electricity, and every alarm that each "
    "scheme raises on it.",
    "delays": "Each mark is one run's delay after a planted change, and the count on the right "
    "says how many runs found it.",
}


def report(stored: Stored) -> Section:
    config, rows = stored.config, stored.rows
    text = [
        "`conditional` is `DriftDetector(conditional=True)`, `lags=2` is the same with two lags, "
        f"and `default` has no arguments. The interval is {config.interval:,} unless a table gives "
        f"another. Unless a part says otherwise, a change comes after {ROWS_BEFORE:,} rows, and is "
        f"found if an alarm follows within {ROWS_AFTER:,} more. Delays are medians, in rows."
    ]
    for parts, section in _SECTIONS.items():
        if len(own := rows[rows["part"].isin(parts)]):
            text += section(config, own)
    if config.electricity.methods and not (rows["part"] == "electricity").any():
        text.append(f"{r_tables.ADVICE} This run left them out.")
    return Section([], "\n\n".join(text), finding=_finding(rows), captions=_CAPTIONS)


def _finding(rows: pd.DataFrame) -> str:
    entrants = rows[rows["part"] == "race"]
    if entrants.empty:
        planted = rows[rows["part"].str.endswith("change")]
        if planted.empty:
            return ""
        found = planted["delay"].count()
        return f"`DriftDetector` finds the planted change in {found} of {len(planted)} runs."
    delays = entrants.assign(delay=entrants["delay"].fillna(ROWS_AFTER))
    means = delays.pivot_table("delay", "interval", "entrant")
    ratios = means[race.OURS] / means.drop(columns=race.OURS).min(axis=1)
    return (
        "To find a rise in wages that it was designed on, our conditional detector takes "
        f"{span(ratios)} times as many rows as the quickest rival with no more false alarms."
    )


def _found(runs: pd.DataFrame) -> str:
    found = f"{runs['delay'].count()} of {len(runs)}"
    return f"{found}, after {runs['delay'].median():.0f}" if runs["delay"].count() else found


def _early(runs: pd.DataFrame) -> str:
    early = (runs["false_alarms"] > 0).sum()
    return f"Of these {len(runs):,} runs, {early} alarmed before the change."


def _crossed(
    rows: pd.DataFrame, across: str, heading: str, entry: Callable[[pd.DataFrame], str]
) -> str:
    return markdown_table(
        [heading, *rows[across].unique()],
        (
            [case, *(entry(runs) for _, runs in own.groupby(across, sort=False))]
            for case, own in rows.groupby("case", sort=False)
        ),
    )


def _race(config: Config, rows: pd.DataFrame) -> list[str]:
    lines = []
    for interval, entrants in rows.groupby("interval"):
        delays = entrants.pivot(index="run", columns="entrant", values="delay").fillna(ROWS_AFTER)
        for name, runs in entrants.groupby("entrant", sort=False):
            first, lead = (
                runs.iloc[0],
                ratio(delays[name], delays[race.OURS], summary=np.mean, paired=True),
            )
            lines.append(
                [
                    f"{interval:,}",
                    f"{name} ({first['setting']})" if pd.notna(first["setting"]) else name,
                    f"{first['false_alarms']:.0f} in {first['rows']:,.0f} rows",
                    _found(runs),
                    f"{delays[name].mean():.0f}",
                    "" if name == race.OURS else lead,
                ]
            )
    header = ["Our interval", "Detector", "False alarms", "Found", "Mean delay", "Ratio to ours"]
    return [
        "### A rise in wages, beside ADWIN and Page-Hinkley",
        f"The stream is a shuffle of {r_tables.SOURCES['wages'].credit}. x is education, "
        "experience, city and part-time work, and wages rise by 30%. Our detector reads raw wages. "
        "river's detectors read the log residuals of a boosted model, which is fitted to the first "
        f"{config.race.training_rows:,} rows with settings chosen by cross-validation. Each is "
        "made as sensitive as it can be without raising more false alarms than ours does on the "
        "same stationary streams, which resample the table. A tuned one also has its other setting "
        "chosen on other shuffles with this very change. Our scheme was designed with this table "
        f"and this change in view too. A miss counts as {ROWS_AFTER:,} rows in the mean, and the "
        "brackets hold a 95% bootstrap interval over the runs, which all detectors share.",
        markdown_table(header, lines),
    ]


def _changes(config: Config, rows: pd.DataFrame) -> list[str]:
    return [
        "### Small and gradual changes",
        f"A gradual change grows steadily over {scenarios.RAMP_ROWS:,} rows, and must be found "
        "within them. The generated streams are the regression of the alarms study, whose noise "
        f"has s.d. 1. {_early(rows)}",
        _crossed(rows, "method", "Change", _found),
    ]


def _moves(config: Config, rows: pd.DataFrame) -> list[str]:
    alone = rows[rows["part"] == "move"]
    expected = len(alone) * scenarios.ROWS_PER_SIDE / config.interval
    names = {
        "move": "Alarms after the move alone",
        "move and change": "With a change in p(y|x) too",
    }
    return [
        "### When p(x) moves",
        f"The conditional scheme reads {scenarios.ROWS_PER_SIDE:,} rows of the first sample of a "
        "case from the calibration study, and then as many of the second. It was not designed on "
        "these cases. The real tables are split along one input, and their change is an offset of "
        f"0.1 s.d. of y. After the move alone, {alone['delay'].count()} of {len(alone)} runs "
        f"alarmed, where the interval allows {expected:.1f} on average. {_early(rows)}",
        _crossed(rows.assign(part=rows["part"].map(names)), "part", "Case", _found),
    ]


def _series(config: Config, rows: pd.DataFrame) -> list[str]:
    def column(row: pd.Series) -> str:
        if row["part"] == "series change":
            return f"{row['method']} finds the change"
        return f"{row['method']}, interval {row['interval']:,}: alarms in {row['rows']:,.0f} rows"

    def entry(runs: pd.DataFrame) -> str:
        return (
            f"{runs['false_alarms'].sum():.0f}"
            if runs["part"].iloc[0] == "series"
            else _found(runs)
        )

    return [
        "### Generated time series",
        "The scheme was not designed on these series. The first columns count the alarms on a "
        "stationary one. If the rows were independent, their mean would be at most about the "
        f"number of rows over the interval. {_early(rows[rows['part'] == 'series change'])}",
        _crossed(rows.assign(column=rows.apply(column, axis=1)), "column", "Series", entry),
    ]


def _electricity(config: Config, rows: pd.DataFrame) -> list[str]:
    alarms = rows.reindex(columns=["method", "alarm"]).groupby("method", sort=False)["alarm"]
    later = rows["rows"].max() - DESIGN_ROWS
    return [
        "### Demand for electricity",
        f"The stream is a year of {grouped.TABLES['electricity'].credit}, in time order. x is the "
        "temperature and whether it is a working day. Nobody knows where its law truly changes. "
        f"The scheme was designed with the first {DESIGN_ROWS:,} rows in view, and not the rest.",
        markdown_table(
            ["Detector", f"Alarms in the first {DESIGN_ROWS:,} rows", f"In the other {later:,.0f}"],
            ([name, (own < DESIGN_ROWS).sum(), (own >= DESIGN_ROWS).sum()] for name, own in alarms),
        ),
    ]


def _planted(config: Config, rows: pd.DataFrame) -> list[str]:
    return [
        "These changes are planted in random stretches of the later rows, which overlap each "
        f"other. {_early(rows)}",
        _crossed(rows, "method", "Planted change", _found),
    ]


_SECTIONS = {
    ("race",): _race,
    ("change",): _changes,
    ("move", "move and change"): _moves,
    ("series", "series change"): _series,
    ("electricity",): _electricity,
    ("electricity change",): _planted,
}
