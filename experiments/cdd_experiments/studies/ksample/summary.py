"""The tables and the figure of the study of many samples."""

import pandas as pd
from matplotlib.figure import Figure

from cdd_experiments.experiment import Section, Stored
from cdd_experiments.reporting.comparisons import add_legend, dot_plot, mark_level, rate_table
from cdd_experiments.reporting.presentation import (
    COLUMN,
    PAGE,
    duration,
    in_a_column,
    markdown_table,
)
from cdd_experiments.reporting.rates import shares
from cdd_experiments.studies.benchmark import ratios
from cdd_experiments.studies.ksample.simulation import OURS, PAIRS

_NAMES = {OURS: f"{OURS} (ours)", PAIRS: "Bonferroni over pairs"}
_UNDER_A_NULL = {"rejected": "Rejects", "named_another": "Names a sample"}
_WITH_ONE_ODD = {
    "rejected": "Rejects",
    "named_odd": "Names the odd one",
    "named_another": "Names another",
}
_CAPTION = (
    "In the first panel all samples share one law, so the rate should be near the grey line. In "
    "the others one sample is odd, and a good method rejects, names that sample and names no other."
)


def _parts(stored: Stored) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns the runs under the nulls, and those with an odd sample."""
    rows = stored.rows.assign(
        name=stored.rows["method"].map(_NAMES),
        count=stored.rows["samples"].map("{} samples".format),
    )
    return rows[rows["part"] == "level"], rows[rows["part"] == "odd"]


def _rates(rows: pd.DataFrame, by: list[str], outcomes: dict[str, str]) -> pd.DataFrame:
    long = rows.rename(columns=outcomes).melt(by, list(outcomes.values()), "outcome")
    return shares(long, [*by, "outcome"], "value")


def report(stored: Stored) -> Section:
    config, (nulls, odd) = stored.config, _parts(stored)
    text = [
        f"Each entry is a share of the runs at level {config.level:g}, with its 95% Wilson "
        f"interval and its number of runs. `{OURS}` takes {config.permutations} draws from the "
        "null. The samples are of uneven size, and each has its own p(x).",
        "### False alarms",
        "All the samples share one p(y|x). The first table pools the laws, and the second pools "
        "the numbers of samples.",
        *(
            rate_table(_rates(nulls, [label], _UNDER_A_NULL), {label: heading}, "outcome", 3)
            for label, heading in [("count", "Samples"), ("case", "Law")]
        ),
        f"### One odd sample in {config.odd.samples}",
        f"The rival runs `conditional_test` on every pair, with {config.pair_permutations:,} draws "
        "from the null so that it can reach Bonferroni's level. It rejects if any pair differs, "
        "and names each sample that differs from at least two others.",
        rate_table(
            _rates(odd, ["case", "name"], _WITH_ONE_ODD),
            {"case": "Change", "name": "Method"},
            "outcome",
        ),
        "### Time",
        "These are the median processor times of direct calls, made in turns on the same samples. "
        "A ratio under 1 is in our favour, and its brackets hold a 95% bootstrap interval.",
        _times(odd),
    ]
    power = odd.groupby("method")["rejected"].mean()
    finding = (
        f"With one odd sample in {config.odd.samples}, our test rejects in {power[OURS]:.0%} of "
        f"runs, and testing every pair rejects in {power[PAIRS]:.0%}; with none, ours rejects in "
        f"{nulls['rejected'].mean():.1%} at level {100 * config.level:g}%."
    )
    return Section([], "\n\n".join(text), finding=finding, captions={"ksample": _CAPTION})


def _times(odd: pd.DataFrame) -> str:
    seconds = odd.pivot_table("seconds", ["case", "run"], "method").dropna()
    ratio = ratios.ratio(seconds[OURS], seconds[PAIRS], paired=True)
    return markdown_table(
        ["Runs", *_NAMES.values(), "Ours over pairs"],
        [[len(seconds), *(duration(seconds[method].median()) for method in _NAMES), ratio]],
    )


def plot(stored: Stored) -> dict[str, Figure]:
    (nulls, odd), level, names = _parts(stored), stored.config.level, list(_NAMES.values())
    figure = Figure(figsize=(COLUMN, 3.8) if in_a_column() else (PAGE, 2.2))
    first, *others = figure.subplots(*((2, 2) if in_a_column() else (1, 4))).flat
    alarms = shares(nulls, ["count", "name"], "rejected")
    dot_plot(first, alarms, "count", "name", names)
    first.set_title("No odd sample:\nrejects")
    mark_level(first, level)
    for axes, (outcome, words) in zip(others, _WITH_ONE_ODD.items(), strict=True):
        dot_plot(axes, shares(odd, ["case", "name"], outcome), "case", "name", names)
        axes.set_title(f"One odd sample in {stored.config.odd.samples}:\n{words.lower()}")
    figure.supxlabel(f"Share of the runs at level {level:g}, with its 95% interval")
    add_legend(figure)
    return {"ksample": figure}
