"""The report on the relatedness study."""

import pandas as pd

from cdd_experiments.datasets import crossed_tasks, r_tables
from cdd_experiments.experiment import Section, Stored
from cdd_experiments.methods import ADJUSTED, TITLES
from cdd_experiments.reporting.presentation import duration, markdown_table, span
from cdd_experiments.studies.relatedness.intervals import AUCS, intervals, margin, part

_HEADINGS = {
    "laws_auc": "Telling that two tasks have different laws, where 1 is best:",
    "inputs_auc": "Telling that they have different inputs. A measure of the law alone scores a "
    "little under 0.5, because pairs with the same inputs more often differ in law:",
    "inputs_within_law_auc": "The same among pairs that share a law, where 0.5 is best:",
}
_CAPTION = (
    "Each panel is one set of tasks. A measure of p(y|x) alone has its circle near 1, since it "
    "tells different laws apart, and its square near 0.5, since it ignores different inputs."
)


def report(stored: Stored) -> Section:
    config, rankings = stored.config, part(stored, "ranking")
    text, tables = [], {"nulls.md": _every_null(stored)}
    if len(rankings):
        text.append(_introduction(stored, rankings))
        for auc in AUCS:
            text += [_HEADINGS[auc], _aucs(stored, auc)]
        tables["settings.md"], note = _settings(stored, rankings)
        text.append(note)
    if missing := [name for name in config.sets if name not in set(rankings.get("set", []))]:
        text.append(f"This run left out {', '.join(missing)}. {r_tables.ADVICE}")
    timing, sizes = part(stored, "timing").iloc[0], config.timing
    text += [
        "### The mean when only p(x) differs",
        _nulls(stored),
        "### Speed",
        f"One direct call on {sizes.tasks} tasks of {sizes.rows} rows and {sizes.columns} columns "
        f"took {duration(timing['seconds'])}, and used {duration(timing['cpu_seconds'])} of "
        "processor time.",
    ]
    finding = _finding(stored) if len(rankings) and ADJUSTED in config.methods else ""
    return Section(
        [], "\n\n".join(text), tables, finding=finding, captions={"relatedness": _CAPTION}
    )


def _finding(stored: Stored) -> str:
    aucs = intervals(stored, "laws_auc")["mean"].unstack()
    finding = (
        "`adjusted_divergence` tells tasks with different laws apart with an AUC of "
        f"{span(aucs[ADJUSTED], '.3f')}"
    )
    rivals = aucs.drop(columns=ADJUSTED)
    if rivals.empty:
        return f"{finding}."
    return f"{finding}; the best rival on each set of tasks has {span(rivals.max(axis=1), '.3f')}."


def _introduction(stored: Stored, rankings: pd.DataFrame) -> str:
    config = stored.config
    tasks = crossed_tasks.LAWS * crossed_tasks.INPUTS * config.copies
    others = "one other draw" if config.tuning_draws == 1 else f"{config.tuning_draws} other draws"
    sentences = [
        f"Each set has {tasks} tasks of {config.rows} rows, in which three laws are crossed with "
        "four kinds of inputs. An AUC is the chance that a pair of tasks that differs is further "
        "apart than a pair that does not. The tables give its mean and 95% interval over "
        f"{config.repeats} draws. For each set, each rival that has settings takes those that best "
        f"tell laws apart on {others}. The adjusted divergence has no "
        "settings. The form of its estimator was first tried on tasks like those of `means` and "
        "`curves`, and its constants were chosen on none of these sets."
    ]
    if ADJUSTED in config.methods:
        sentences.append(f"The least overlap of any pair is {rankings['least_overlap'].min():.2f}.")
    for name in rankings["set"].unique():
        if name in r_tables.SOURCES:
            sentences.append(f"`{name}` holds {r_tables.SOURCES[name].credit}.")
    return " ".join(sentences)


def _aucs(stored: Stored, auc: str) -> str:
    cells = intervals(stored, auc).apply(
        lambda row: "{mean:.3f} [{low:.2f}, {high:.2f}]".format(**row), axis=1
    )
    sets = cells.index.unique("set")
    return markdown_table(
        ["Method", *sets],
        ([TITLES[m], *(cells[name, m] for name in sets)] for m in stored.config.methods),
    )


def _settings(stored: Stored, rankings: pd.DataFrame) -> tuple[str, str]:
    """Returns the page of the rivals' settings, and a sentence on it for the report."""
    rows = []
    for row in rankings.drop_duplicates(["set", "method"]).to_dict("records"):
        chosen = [
            f"{name} {row[name]:g}{' (edge)' * (row[name] in (values[0], values[-1]))}"
            for name, values in stored.config.grids.of(row["method"]).items()
        ]
        if chosen:
            rows.append([row["set"], TITLES[row["method"]], ", ".join(chosen)])
    table = markdown_table(["Set", "Method", "Chosen"], rows)
    at_edges = sum("(edge)" in chosen for *_, chosen in rows)
    note = (
        f"In {at_edges} of {len(rows)} searches a rival chose a setting at the edge of its grid, "
        "where a wider grid might raise its score."
    )
    page = f"The rivals' settings, and which lie at an edge of their grid.\n\n{table}\n"
    return page, note if at_edges else "No rival chose a setting at the edge of its grid."


def _null_rows(stored: Stored) -> pd.DataFrame:
    nulls = part(stored, "nulls")
    sizes = [f"{row.n1:.0f} + {row.n2:.0f}" for row in nulls.itertuples()]
    return nulls.assign(sizes=sizes, margin=margin(nulls["sd"], stored.config.nulls.runs))


def _nulls(stored: Stored) -> str:
    nulls, settings = _null_rows(stored), stored.config.nulls
    rows = []
    for (sizes, law), own in nulls.groupby(["sizes", "law"], sort=False):
        worst = own.loc[own["mean"].abs().idxmax()]
        half = (own["margin"] ** 2).sum() ** 0.5 / len(own)
        mean, furthest = f"{own['mean'].mean():+.4f} ± {half:.4f}", f"{worst['mean']:+.4f}"
        rows.append(
            [sizes, law, mean, f"{furthest} ({worst['inputs']})", f"{own['sd'].mean():.3f}"]
        )
    header = ["Rows", "Law", "Mean over the shifts", "Furthest from 0", "S.d. of one value"]
    return (
        f"The adjusted divergence between two samples with one law, at p = {settings.columns}, "
        f"over {settings.runs} runs for each shift of x. These are the calibration's generators, "
        "on which its constants were chosen with other seeds. For scale, an offset of half the "
        "noise's s.d. gives 0.25, and a change of 0.1 in a class's chance gives 0.01. "
        f"Of the {len(nulls)} means, "
        f"{(nulls['mean'].abs() > nulls['margin']).sum()} have a 95% interval that excludes zero, "
        f"where chance alone would give {0.05 * len(nulls):.1f}.\n\n{markdown_table(header, rows)}"
    )


def _every_null(stored: Stored) -> str:
    rows = (
        [row.sizes, row.law, row.inputs, f"{row.mean:+.4f} ± {row.margin:.4f}", f"{row.sd:.3f}"]
        for row in _null_rows(stored).itertuples()
    )
    table = markdown_table(["Rows", "Law", "Inputs", "Mean, with its 95% interval", "S.d."], rows)
    return f"The adjusted divergence between two samples with one law.\n\n{table}\n"
