"""The report on `DriftDetector`'s alarms."""

from typing import Any

import pandas as pd

from cdd_experiments.experiment import Section, Stored
from cdd_experiments.reporting.presentation import listed, markdown_table
from cdd_experiments.studies.alarms import measures
from cdd_experiments.studies.alarms.simulation import SCHEMES, STATIONARY

_PROSE = {
    "default": "our default detector finds",
    "conditional": "our conditional one finds",
    "paper": "the paper's finds",
}
_CAPTION = (
    "The first panel shows how many rows pass between false alarms, so a point above the black "
    "line means fewer alarms than were allowed. The second shows how soon each change is "
    "found."
)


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
    text = [
        "*Default* is `DriftDetector` with no arguments, which alarms on any change. *Conditional* "
        "has `conditional=True`, and is meant to alarm only on a change in p(y|x). The paper's "
        f"scheme has windows of {config.window} rows, and all else is at its default.",
        "### False alarms",
        "Each entry is the number of rows for each false alarm on a stream that never changes, "
        "with its 95% Poisson interval. A real stream's rows are drawn with replacement from "
        f"before its first drift. {_against_the_request(intervals)}",
        stationary,
        "### The changes that are found",
        f"Each generated stream has one change after {config.rows_per_concept} rows, and the "
        f"interval is {config.change_interval:,}. An entry says how many of {config.runs} runs "
        f"alarm within {config.rows_per_concept} more rows, and gives their median delay. The "
        "defaults were chosen on other draws of these streams. The conditional scheme can compare "
        "p(y|x) only at inputs that occur both before and after a change.",
        changes,
        _totals(detections),
    ]
    if "kind" in stored.rows:
        text += ["### What an alarm says", _descriptions(stored.rows.dropna(subset="kind"))]
    return Section(
        [], "\n\n".join(text), finding=_finding(detections), captions={"alarms": _CAPTION}
    )


def _finding(detections: pd.DataFrame) -> str:
    counts = detections.groupby(["real", "scheme"], sort=False)[["found", "runs"]].sum()
    shares, real = counts["found"] / counts["runs"], bool(detections["real"].any())
    found = listed(f"{_PROSE[name]} {share:.0%}" for name, share in shares.xs(real).items())
    finding = (
        f"Of changes in {'p(y|x)' if real else 'p(x) alone'} like those that we tuned on, {found}"
    )
    if real and not detections["real"].all():
        others = listed(f"{share:.0%}" for share in shares.xs(False))
        finding += f"; of changes in p(x) alone, they alarm on {others}"
    return f"{finding}."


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
        "The first alarm after each change describes it. The table gives the median distance in "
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


def _against_the_request(intervals: pd.DataFrame) -> str:
    """Says how often each scheme raised more false alarms than were asked for."""
    counts = intervals.assign(
        often=intervals["measured"] < intervals["interval"],
        surely=intervals["high"] < intervals["interval"],
    ).groupby("scheme", sort=False)
    each = (
        f"{own['often'].sum()} of {len(own)} cases for *{SCHEMES[scheme]}*"
        for scheme, own in counts
    )
    text = f"False alarms come more often than was asked for in {listed(each)}."
    if counts["often"].sum().any():
        least = (intervals["measured"] / intervals["interval"]).min()
        text += (
            f" The shortest measured interval is {least:.2f} of the one asked for, and the whole "
            f"95% interval falls short of it in {counts['surely'].sum().sum()} of those cases."
        )
    return text


def _totals(detections: pd.DataFrame) -> str:
    def share(part: pd.DataFrame, column: str, of: str = "runs") -> str:
        return f"{part[column].sum():,} of {part[of].sum():,}"

    header = [
        "Scheme",
        "Finds a change in p(y|x)",
        "Alarms when only p(x) changes",
        "Alarms again after finding a change",
        "Alarms before the change",
    ]
    lines = (
        [
            SCHEMES[scheme],
            share(own[own["real"]], "found"),
            share(own[~own["real"]], "found"),
            share(own, "repeated", of="found"),
            share(own, "early"),
        ]
        for scheme, own in detections.groupby("scheme", sort=False)
    )
    return f"These are the totals over all runs.\n\n{markdown_table(header, lines)}"
