"""The report on Table 2."""

from typing import Any

import pandas as pd

from cdd_experiments.experiment import Section, Stored
from cdd_experiments.paper.table2 import measures
from cdd_experiments.paper.table2.claims import claims
from cdd_experiments.paper.table2.config import ERROR_BASED, STREAMS, Config, title
from cdd_experiments.paper.table2.published import MEASURES, PAPER
from cdd_experiments.reporting.presentation import markdown_table

_DIGITS = {"precision": 2, "recall": 2, "delay": 0, "accuracy": 1}
_HEADER = ["Method", "Precision", "Recall", "Delay (rows)", "Accuracy (%)"]


def report(stored: Stored) -> Section:
    config = stored.config
    scored = measures.by_run(stored.rows, config.tolerance)
    text = [_protocol(config), _methods(config, stored.rows)]
    for stream, own in scored.groupby("stream", sort=False):
        rows = (_line(entry, runs) for entry, runs in own.groupby(measures.ENTRY, sort=False))
        text += [f"{STREAMS[stream]}:", markdown_table(_HEADER, rows)]
    if "overlap" in stored.rows:
        text.append(_hindsight(stored.rows.dropna(subset="overlap")))
    tables = {"table2.md": "\n\n".join(text) + "\n", "tolerances.md": _tolerances(stored)}
    return Section(claims(config, measures.means(scored)), "\n\n".join(text), tables)


def _protocol(config: Config) -> str:
    return (
        f"Means over {config.runs} runs, with 95% bootstrap intervals in brackets where runs "
        "differ, and the paper's numbers in parentheses. Each run reshuffles the rows within each "
        "concept, and all methods see the same runs. The first alarm within "
        f"{config.tolerance} rows of a drift is a hit, and every other alarm is false. Precision "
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
        "`conditional` it alarms on p(y|x) only. `matched` has that interval instead of its own. "
        f"Of the variants' readings, {readings}. The error-based detectors are river's, with its "
        "defaults"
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
