"""The report: each method's test error, and its paired difference from `alignment_loss`."""

import pandas as pd

from cdd_experiments.datasets import r_tables
from cdd_experiments.datasets.domains import PROBLEMS
from cdd_experiments.experiment import Section, Stored
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.studies.adaptation import measures
from cdd_experiments.studies.adaptation.config import OURS, Config
from cdd_experiments.studies.adaptation.measures import ENTRIES, UNTUNED, Difference

_NO_RIVAL_PENALTY = UNTUNED, OURS, "none", "labels", "labels_and_alignment"
_CAPTION = (
    "Each row is one problem. The left panel shows every method's error in the new domain, so "
    "further left is better. The right panel shows how that error depends on the penalty's weight."
)


def report(stored: Stored) -> Section:
    problems = stored.rows.groupby("problem", sort=False)
    parts = [_protocol(stored.config), *(_problem(name, rows) for name, rows in problems)]
    if set(stored.config.problems) - set(stored.rows["problem"]):
        parts.append(f"{r_tables.ADVICE} This run left them out.")
    finding = _finding([rows for _, rows in problems])
    return Section([], "\n\n".join(parts), finding=finding, captions={"adaptation": _CAPTION})


def _finding(problems: list[pd.DataFrame]) -> str:
    differences = [
        (entry, measures.paired_difference(own["test"], chosen[UNTUNED]["test"]))
        for chosen in map(measures.chosen, problems)
        for entry, own in chosen.items()
    ]
    penalties = [difference for entry, difference in differences if entry not in _NO_RIVAL_PENALTY]
    if not penalties:
        return ""
    wins, losses = sum(each.low > 0 for each in penalties), sum(each.high < 0 for each in penalties)
    finding = (
        f"In a new domain, untuned `alignment_loss` wins {wins} and loses {losses} of "
        f"{len(penalties)} comparisons with tuned rival penalties, by unadjusted 95% intervals"
    )
    if labels := [difference.high < 0 for entry, difference in differences if entry == "labels"]:
        count = f"{sum(labels)} of {len(labels)} problems"
        finding += f"; training on that domain's labels beats it on {count}"
    return f"{finding}."


def _protocol(config: Config) -> str:
    rows = config.rows
    return (
        f"A network learns from {rows.source:,} labelled rows of a source domain, and is tested on "
        f"{rows.test:,} rows of a target domain. The target has {rows.labelled:,} labelled rows, "
        "which enter only through the penalty, except in the methods that train on the labels. "
        f"MMD and CORAL use {rows.unlabelled:,} unlabelled rows instead. Each of {config.seeds} "
        "seeds draws its own rows, network and batches, which all methods share, and picks each "
        f"method's setting on {rows.validation:,} more labelled rows of the target. Every method "
        f"tries the same {len(config.weights)} weights, from {min(config.weights):.2g} to "
        f"{max(config.weights):g}, and rivals that have a kernel width, bins or a ridge also try "
        "several values of them. Differences are paired by seed and have 95% Student intervals, "
        "which are not adjusted for making several comparisons. A positive one favours "
        "`alignment_loss`."
    )


def _problem(name: str, rows: pd.DataFrame) -> str:
    problem, chosen = PROBLEMS[name], measures.chosen(rows)
    rivals = [entry for entry in chosen if entry not in (UNTUNED, OURS)]
    differences = {
        ours: {
            entry: measures.paired_difference(chosen[entry]["test"], chosen[ours]["test"])
            for entry in rivals
        }
        for ours in (UNTUNED, OURS)
    }
    table = markdown_table(
        [
            "Method",
            problem.error,
            "Less ours at weight 1",
            "Less ours tuned",
            "Weights",
            "Settings",
        ],
        (
            [
                ENTRIES[entry],
                f"{own['test'].mean(skipna=False):.3f}",
                *(_interval(each[entry]) if entry in each else "" for each in differences.values()),
                _range(own["weight"]),
                1 if entry == UNTUNED else (rows["method"] == entry).sum() // len(own),
            ]
            for entry, own in chosen.items()
        ),
    )
    notes = [
        '"Weights" is the range of those chosen, and "Settings" is how many were tried.',
        _standing("At weight 1", differences[UNTUNED]),
        _standing("Tuned", differences[OURS]),
        _diverged(rows),
    ]
    heading = f"### {problem.title}\n\n{problem.description}"
    return "\n\n".join([heading, table, " ".join(filter(None, notes))])


def _interval(difference: Difference) -> str:
    return "{:+.4f} [{:+.4f}, {:+.4f}]".format(*difference)


def _range(weights: pd.Series) -> str:
    low, high = weights.min(), weights.max()
    return "" if high == 0 else f"{low:.2g}" if low == high else f"{low:.2g} to {high:.2g}"


def _standing(opening: str, differences: dict[str, Difference]) -> str:
    """Says on which side of zero the intervals lie."""
    ahead = [entry for entry, difference in differences.items() if difference.low > 0]
    behind = [entry for entry, difference in differences.items() if difference.high < 0]
    unclear = [entry for entry in differences if entry not in ahead + behind]
    clauses = [
        f"{relation} {', '.join(f'*{ENTRIES[entry]}*' for entry in entries)}"
        for relation, entries in [("cannot be told from", unclear), ("is behind", behind)]
        if entries
    ]
    lead = f"is ahead of {len(ahead)} of the {len(differences)} other methods"
    return f"{opening}, `alignment_loss` {'; it '.join([lead, *clauses])}."


def _diverged(rows: pd.DataFrame) -> str:
    counts = rows[rows["validation"].isna()].groupby("method", sort=False).size()
    listed = ", ".join(f"{count} of {ENTRIES[method]}" for method, count in counts.items())
    return f"Some trainings diverged: {listed}." if listed else ""
