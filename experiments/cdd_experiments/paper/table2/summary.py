"""The report on Table 2."""

from typing import Any

import pandas as pd

from cdd_experiments.experiment import Section, Stored
from cdd_experiments.methods import VARIANTS
from cdd_experiments.paper.table2 import measures
from cdd_experiments.paper.table2.claims import LEAST_RECALL, claims
from cdd_experiments.paper.table2.config import (
    ERROR_BASED,
    OURS,
    RIVALS,
    STREAMS,
    USUAL,
    Config,
    title,
)
from cdd_experiments.paper.table2.published import MEASURES, PAPER
from cdd_experiments.reporting.presentation import markdown_table, span

_DIGITS = {"precision": 2, "recall": 2, "delay": 0, "accuracy": 1}
_HEADER = ["Method", "Precision", "Recall", "Delay (rows)", "Accuracy (%)"]
_CAPTION = (
    "Each mark is one alarm of one run, and each black line is a true drift. A good detector has "
    "hits just after every line, and no other marks."
)


def report(stored: Stored) -> Section:
    config = stored.config
    scored = measures.by_run(stored.rows, config.tolerance)
    means, protocol = measures.means(scored), [_protocol(config), _methods(config, stored.rows)]
    entries = []
    for stream, own in scored.groupby("stream", sort=False):
        rows = (_line(entry, runs) for entry, runs in own.groupby(measures.ENTRY, sort=False))
        entries += [f"### {STREAMS[stream]}", markdown_table(_HEADER, rows)]
    text = [
        *protocol,
        "[The full table](table2.md) has every method's precision, recall, delay and accuracy "
        "beside the paper's. [Another table](tolerances.md) varies how late a hit may come.",
        *_our_detector(means.reset_index()),
    ]
    if "overlap" in stored.rows:
        text.append(_hindsight(stored.rows.dropna(subset="overlap")))
    key = (
        f"Each entry is a mean over {config.runs} runs. Brackets hold its 95% bootstrap interval "
        "where runs differ, and parentheses the paper's number. [The page](report.md) has the "
        "method."
    )
    return Section(
        claims(config, scored),
        "\n\n".join(text),
        {"table2.md": "\n\n".join([key, *entries]) + "\n", "tolerances.md": _tolerances(stored)},
        finding=_finding(config, means.reset_index()),
        captions={"timeline": _CAPTION},
    )


def _finding(config: Config, means: pd.DataFrame) -> str:
    variants = means[means["method"].isin(list(VARIANTS))]
    if variants.empty:
        return f"The detectors find {span(means['recall'], '.0%')} of the drifts."
    parts = []
    for name, own in variants.groupby("setting", sort=False):
        worst = own.groupby("method")["recall"].min()
        failing = (worst < LEAST_RECALL).sum()
        outcome = (
            f"{failing} of {len(worst)} miss most of some stream's drifts"
            if failing
            else f"each finds at least {worst.min():.0%} of every stream's drifts"
        )
        scaling = "standardised" if config.reading[name].standardize else "raw"
        parts.append(f"{outcome} on {scaling} columns")
    return f"Among the paper's drift detectors, {', and '.join(parts)}."


def _our_detector(means: pd.DataFrame) -> list[str]:
    """Sets our detector beside the quickest rival and the quickest variant on each stream."""
    ours = means[means["method"].isin(OURS) & (means["setting"] == USUAL)]
    if ours.empty:
        return []
    reliable = means[means["recall"] >= LEAST_RECALL].sort_values("delay", kind="stable")
    quickest = [
        reliable[reliable["method"].isin(methods)].drop_duplicates("stream")
        for methods in (RIVALS, list(VARIANTS))
    ]
    lines = (
        [STREAMS[stream], title(row["method"], row["setting"])]
        + [_number(row[measure], measure) for measure in MEASURES]
        for stream, own in pd.concat([ours, *quickest]).groupby("stream", sort=False)
        for _, row in own.iterrows()
    )
    return [
        "### Our detector beside the quickest others",
        "The defaults of `DriftDetector` were set on generated streams only. Beside it stand the "
        "rival and the variant with the shortest delay on each stream, in any setting, among those "
        f"with a recall of {LEAST_RECALL} or more.",
        markdown_table(["Stream", *_HEADER], lines),
    ]


def _protocol(config: Config) -> str:
    return (
        f"The numbers are means over {config.runs} runs. Each run reshuffles the rows between one "
        "drift and the next, and all methods see the same runs. The first alarm within "
        f"{config.tolerance} rows of a drift is a hit, and every other alarm is false. Recall is "
        "the share of drifts that are hit, and precision the share of alarms that hit. Precision "
        "leaves out runs with no alarm, and delay those with no hit. The classifier is a linear "
        f"SVM, trained on the first {config.training_rows} rows and again on as many after each "
        "alarm; the old model predicts meanwhile. All of this is our choice."
    )


def _methods(config: Config, events: pd.DataFrame) -> str:
    windows = config.windows
    readings = "; ".join(
        f"`{name}` has {'standardised' if reading.standardize else 'raw'} columns and "
        f"{'one-hot labels' if reading.target == 'categorical' else 'the label as a number'}"
        for name in config.readings
        for reading in [config.reading[name]]
    )
    chosen = events.groupby("method", sort=False)["threshold"].first().dropna()
    tuned = ", ".join(f"{ERROR_BASED[method]} {value:g}" for method, value in chosen.items())
    return (
        f"PERM and the variants compare two windows of {windows.window} rows every "
        f"{windows.stride} rows, with {windows.permutations} permutations at level "
        f"{windows.level:g}: one false alarm in {windows.false_alarm_interval:,.0f} rows. "
        "`DriftDetector` has all its defaults, so it alarms on a change in p(x) too; with "
        "`conditional` it alarms on p(y|x) only. Where it is `matched`, it has their interval. "
        f"Of the variants' readings, {readings}. Only LogDet(Σ) ignores the columns' units, so the "
        "others depend on that choice. The error-based detectors are river's, with its defaults"
        + (f" or with the threshold of best F1 on generated streams ({tuned})." if tuned else ".")
    )


def _hindsight(drifts: pd.DataFrame) -> str:
    tests = "; ".join(
        f"p = {row.pvalue:.2g} with an overlap of {row.overlap:.2f} at row {row.row} of "
        f"{STREAMS[str(row.stream)]}"
        for row in drifts.drop_duplicates(["stream", "row"]).itertuples()
    )
    return (
        "The conditional scheme can see a change in p(y|x) only at inputs that both concepts "
        "share, and it is meant to ignore rows that merely move. Given every row on both sides of "
        f"each drift, `conditional_test` finds {tests}. An overlap of 0 means that x alone tells "
        "the two concepts apart."
    )


def _line(entry: Any, runs: pd.DataFrame) -> list[str]:
    stream, method, setting = entry
    line = [title(method, setting)]
    for measure in MEASURES:
        low, high = (_number(end, measure) for end in measures.interval(runs[measure]))
        ours = _number(runs[measure].mean(), measure) + (f" [{low}, {high}]" if low != high else "")
        printed = PAPER[measure].get((stream, method))
        line.append(ours if printed is None or setting == "tuned" else f"{ours} ({printed:g})")
    return line


def _tolerances(stored: Stored) -> str:
    tolerances = sorted({stored.config.tolerance, *stored.config.other_tolerances})
    tables = [measures.means(measures.by_run(stored.rows, rows)) for rows in tolerances]
    lines = (
        [
            STREAMS[stream],
            title(method, setting),
            *(_detection_scores(table.loc[stream, method, setting]) for table in tables),
        ]
        for stream, method, setting in tables[0].index
    )
    table = markdown_table(["Stream", "Method", *(f"{rows} rows" for rows in tolerances)], lines)
    return f"Precision / recall / delay, by tolerance.\n\n{table}\n"


def _detection_scores(means: pd.Series) -> str:
    return " / ".join(_number(means[name], name) for name in ("precision", "recall", "delay"))


def _number(value: float, measure: str) -> str:
    return "none" if pd.isna(value) else f"{value:.{_DIGITS[measure]}f}"
