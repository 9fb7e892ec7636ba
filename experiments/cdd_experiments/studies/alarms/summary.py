"""The report on `DriftDetector`'s alarms."""

from typing import Any

import pandas as pd

from cdd_experiments.experiment import Claim, Section, Stored, target
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.studies.alarms import measures
from cdd_experiments.studies.alarms.simulation import SCHEMES, STATIONARY

_MOST_ON_COVARIATE_DRIFT = 0.1
_LEAST_ON_REAL_DRIFT = 0.8
_MOST_REPEATED = 0.05


def report(stored: Stored) -> Section:
    config = stored.config
    intervals, detections = measures.intervals(stored.rows), measures.detections(stored.rows)
    titles = [SCHEMES[scheme] for scheme in config.schemes]
    stationary = markdown_table(
        ["Stream", "Interval asked for", "Rows", *titles],
        (
            [STATIONARY[stream], f"{asked:,}", f"{own['rows'].max():,}"]
            + [_interval(row) for row in own.itertuples()]
            for (stream, asked), own in intervals.groupby(["stream", "interval"], sort=False)
        ),
    )
    changes = markdown_table(
        ["Change", "p(y|x) changes", *titles],
        (
            [stream, "yes" if real else "no", *(_detection(row) for row in own.itertuples())]
            for (stream, real), own in detections.groupby(["stream", "real"], sort=False)
        ),
    )
    text = (
        "Rows per false alarm on stationary streams, with 95% Poisson intervals. A real stream's "
        "rows are drawn with replacement from before its first drift. The paper's scheme has "
        f"windows of {config.window} rows, and all else is at its default.\n\n{stationary}\n\n"
        f"Generated streams with one change after {config.rows_per_concept} rows, at an interval "
        f"of {config.change_interval:,}: how many of {config.runs} runs alarm within "
        f"{config.rows_per_concept} more rows, and their median delay. The defaults were chosen on "
        f"other draws of these streams. Of all {detections['runs'].sum():,} runs, "
        f"{detections['early'].sum()} alarmed before the change.\n\n{changes}"
    )
    if "kind" in stored.rows:
        text += f"\n\n{_descriptions(stored.rows.dropna(subset='kind'))}"
    return Section([_interval_claim(intervals), *_change_claims(detections)], text)


def _descriptions(rows: pd.DataFrame) -> str:
    table = markdown_table(
        ["Change", "Scheme", "Start", "Kind", "First column", "Size"],
        (
            [stream, SCHEMES[str(scheme)], *_description(own)]
            for stream, runs in rows.groupby("stream", sort=False)
            for scheme, own in runs.groupby("scheme", sort=False)
        ),
    )
    return (
        "What the first alarm after each change says of it. The table gives the median distance in "
        "rows from its `start` to the true one, its commonest `kind`, the column that it most "
        "often names first, and the median and quartiles of its `size` among alarms of that kind. "
        "The true sizes are 1.5 for the offset, 2 for the slope, which is that of column 0, and 2 "
        "for the noise. The boundary turns from column 0 towards column 1. The descriptions were "
        f"designed on other draws of these streams.\n\n{table}"
    )


def _description(runs: pd.DataFrame) -> list[str]:
    columns = runs["first_column"].map("{:.0f}".format).where(runs["first_column"].notna(), "none")
    kinds, firsts = runs["kind"].value_counts(), columns.value_counts()
    low, size, high = runs["size"][runs["kind"] == kinds.index[0]].quantile([0.25, 0.5, 0.75])
    return [
        f"{runs['start_error'].abs().median():.0f}",
        *(f"{counts.index[0]}, in {counts.iloc[0]} of {len(runs)}" for counts in (kinds, firsts)),
        f"{size:.2f} [{low:.2f}, {high:.2f}]",
    ]


def _interval(row: Any) -> str:
    if not row.false_alarms:
        return f"no alarm [over {row.low:,.0f}]"
    return f"{row.measured:,.0f} [{row.low:,.0f}, {row.high:,.0f}]"


def _detection(row: Any) -> str:
    return f"{row.found}, after {row.delay:.0f} rows" if row.found else "0"


def _interval_claim(intervals: pd.DataFrame) -> Claim:
    ratios = intervals["measured"] / intervals["interval"]
    held, certain = ratios >= 0.5, intervals["low"] >= intervals["interval"] / 2
    return target(
        "false alarms are at least half of `false_alarm_interval` apart",
        f"{held.sum()} of {len(held)} cases"
        + (f"; the least ratio is {ratios.min():.2f}" if intervals["false_alarms"].any() else ""),
        held.all(),
        f"In {certain.sum()} cases, so is the lower end of the measurement's interval.",
    )


def _change_claims(detections: pd.DataFrame) -> list[Claim]:
    found, repeated = detections["found"].sum(), detections["repeated"].sum()
    claims = [
        target(
            "one change gives one alarm",
            f"{repeated} of the {found} runs that alarmed did so again",
            repeated <= _MOST_REPEATED * found,
            f"We allow {_MOST_REPEATED:.0%}, since a false alarm may follow a true one.",
        )
    ]
    own = detections[detections["scheme"] == "conditional"].set_index("stream")
    shares = own["found"] / own["runs"]
    if len(quiet := shares[~own["real"]]):
        claims.append(
            target(
                "`conditional=True` ignores a change in p(x) alone",
                f"it alarms in {own['found'][quiet.index].sum()} of "
                f"{own['runs'][quiet.index].sum()} runs",
                quiet.max() <= _MOST_ON_COVARIATE_DRIFT,
                f"We allow {_MOST_ON_COVARIATE_DRIFT:.0%} of the runs of each change.",
            )
        )
    if len(real := shares[own["real"]]):
        missed = real.index[real < _LEAST_ON_REAL_DRIFT]
        claims.append(
            target(
                "`conditional=True` finds each change in p(y|x)",
                f"{len(real) - len(missed)} of {len(real)} changes"
                + "".join(f"; {name} in {real[name]:.0%} of runs" for name in missed),
                missed.empty,
                f"We ask for {_LEAST_ON_REAL_DRIFT:.0%} of runs. It can compare p(y|x) only where "
                "both concepts have rows.",
            )
        )
    return claims
