"""The calibration's report."""

from collections.abc import Mapping

import pandas as pd

from cdd_experiments.baselines import causal_learn, gcm
from cdd_experiments.datasets import r_tables
from cdd_experiments.experiment import Section, Stored
from cdd_experiments.methods import OURS
from cdd_experiments.reporting.comparisons import rate_table
from cdd_experiments.reporting.presentation import picture, span
from cdd_experiments.reporting.rates import rejection_rates
from cdd_experiments.studies.calibration.cases import TITLES, of_family
from cdd_experiments.studies.calibration.config import Cases, Config
from cdd_experiments.studies.calibration.losses import losses
from cdd_experiments.studies.calibration.outcomes import GRID, NAMES, outcomes

_TUNED_ON = {
    GRID: "yes",
    "tuned": "yes",
    "held_out": "no",
    "real": "on other changes to `diamonds`",
    "public": "on one of its cases",
}
_INTRODUCTIONS = {
    "tuned": f"`{OURS}` was designed with these cases in view, and the rivals were not.",
    "held_out": "These are of the same kinds as the tuned cases, and p(x) moves in each.",
    "real": "Each table is split at random with chances that depend on one input, which moves "
    "p(x) and leaves p(y|x) as it is.",
    "public": "A case is named by its scenario, the form of its inputs and the rows of each "
    "sample. The tuned cases include `1 unbounded 200`.",
}
_NULL_KEY = "The change `none` is the case's null, so its rates are false alarms."
_CAPTIONS = {
    "held_out": "Each band is one generator that our test was not tuned on. On the left only p(x) "
    "moves, so a valid test stays near the grey line. On the right p(y|x) changes too, so further "
    "right is better.",
    "level": "In every band of this figure p(y|x) is the same in both samples, so a valid test "
    "stays near the grey line.",
}


def report(stored: Stored) -> Section:
    config, rows = stored.config, outcomes(stored)
    grid = rows[rows["family"] == GRID]
    nulls, changes = grid[grid["null"]], grid[~grid["null"]]
    key, by_setting = _key(config, set(rows["method"])), {"setting": "Setting"}
    held_out = (rows["family"] == "held_out").any()
    lead = "held_out" if held_out else "level"
    text = [
        key,
        *_overview(rows, config.level),
        "### Where we lose",
        *losses(rows, config.level),
        "### False alarms on the grid",
        "The grid crosses sizes of samples with shifts of x and laws of y. A *null* is a case in "
        "which p(y|x) does not change. Each entry pools the runs of all the nulls of a setting, "
        "and [another table](nulls.md) has every null.",
        picture("level", _CAPTIONS["level"]) if held_out else "",
        _table(nulls, by_setting, config.level, digits=3),
        "### Power on the grid",
        "Each entry pools the runs of all the changes. Power under a shift of x means little for a "
        "method that also raises false alarms there. [Another table](changes.md) has every change.",
        picture("power", ""),
        _table(changes, by_setting | {"inputs": "x"}, config.level),
    ]
    by_cell = by_setting | {"inputs": "x", "law": "y"}
    tables = {
        name: f"{key}\n\n{_table(part, by_cell, config.level, digits=3)}\n"
        for name, part in [("nulls.md", nulls), ("changes.md", changes)]
    }
    if config.cases:
        cases = [key]
        for family in config.cases.families:
            own = rows[rows["family"] == family]
            text += _family(own, family, config.cases)
            if len(own):
                text.append(picture(family, "") if family != lead else "")
                labels = {"case": "Case", "change": "Change"}
                cases += [f"### {TITLES[family]}", _NULL_KEY, _table(own, labels, config.level)]
        tables["cases.md"] = "\n\n".join(cases) + "\n"
    return Section(
        [],
        "\n\n".join(filter(None, text)),
        tables,
        finding=_finding(rows, "held_out" if held_out else GRID, config.level),
        captions={lead: _CAPTIONS[lead]},
    )


def _finding(rows: pd.DataFrame, family: str, level: float) -> str:
    whole = _on_whole_families(rows[rows["family"] == family])
    rates = rejection_rates(whole, ["method", "null"], level)
    rates = rates.pivot(index="method", columns="null", values="rate").dropna()
    if OURS not in rates.index:
        return ""
    alarms, power, rivals = rates[True], rates[False], rates.index.drop(OURS)
    others = {
        name: f" (other tests, {span(values[rivals], form)})" if len(rivals) else ""
        for name, values, form in [("alarms", alarms, ".1%"), ("power", power, ".0%")]
    }
    return (
        f"On cases that it was {'' if family == GRID else 'not '}tuned on, `{OURS}` at level "
        f"{100 * level:g}% has {alarms[OURS]:.1%} false alarms{others['alarms']} and finds "
        f"{power[OURS]:.0%} of the changes{others['power']}."
    )


def _on_whole_families(rows: pd.DataFrame) -> pd.DataFrame:
    """Keeps a method's runs in a family only if it ran on all of the family's cases."""
    cases = rows.groupby(["family", "method"])["case"].transform("nunique")
    return rows[cases == rows.groupby("family")["case"].transform("nunique")]


def _key(config: Config, ran: set[str]) -> str:
    sentences = [
        f"Each entry is a rejection rate at level {config.level:g}, with its 95% Wilson interval "
        "and its number of runs. The methods see the same samples, and one with fewer runs sees "
        f"the first of them. Our test and Algorithm 1 take {config.permutations} draws from the "
        "null, and are otherwise at their defaults, as are causal-learn's tests."
    ]
    if "rcot" in ran:
        sentences.append("By our choice, RCoT gets at most one feature of x for every four rows.")
    if "gcm" in ran:
        sentences.append(
            "GCM is the generalised covariance measure. Its settings are our choice: each fit is a "
            f"ridge regression followed by up to {gcm.TREES['max_iter']} boosted trees of depth "
            f"{gcm.TREES['max_depth']}, cross-fitted on {gcm.FOLDS} folds."
        )
    sentences += [
        f"Outside the grid, {NAMES[method]} runs only on cases of at most {most:,} rows in all."
        for method, most in (config.cases.most_rows if config.cases else {}).items()
        if method in ran
    ]
    if (peers := set(causal_learn.METHODS) & set(config.methods)) and not peers & ran:
        sentences.append(f"{causal_learn.ADVICE} This run left them out.")
    return " ".join(sentences)


def _overview(rows: pd.DataFrame, level: float) -> list[str]:
    whole = _on_whole_families(rows)
    whole = whole.assign(tuned=whole["family"].map(_TUNED_ON))
    labels = {"family": "Family", "tuned": "Our test was tuned on it"}
    return [
        "### All the families",
        "No rival was tuned on any of these. Each entry pools a family's runs, and a method has an "
        "entry only if it ran on all of the family's cases. These are the false alarms.",
        _table(whole[whole["null"]], labels, level, digits=3),
        "This is the power.",
        _table(whole[~whole["null"]], labels, level),
    ]


def _family(rows: pd.DataFrame, family: str, settings: Cases) -> list[str]:
    cases, sentences = of_family(family, settings.public_rows), [_INTRODUCTIONS[family]]
    ran = set(rows["case"]) if len(rows) else set()
    tables = {case.table for name, case in cases.items() if case.table and name in ran}
    sentences += [f"`{table}` holds {r_tables.SOURCES[table].credit}." for table in sorted(tables)]
    if not tables and any(case.table for case in cases.values()):
        sentences.append(f"The cases on real tables did not run. {r_tables.ADVICE}")
    if len(rows):
        sentences += _warnings(rows[rows["method"] == OURS])
        sentences.append("[The table of cases](cases.md) has every rate.")
    return [f"### {TITLES[family]}", " ".join(sentences)]


def _warnings(ours: pd.DataFrame) -> list[str]:
    counts = ours.groupby("case", sort=False)["warned"].agg(["sum", "size"])
    found = [f"{n:.0f} of {runs} runs of `{case}`" for case, n, runs in counts.itertuples() if n]
    where = ", ".join(found) or "no run"
    return [f"Our test warned of poor overlap in {where}."] if len(ours) else []


def _table(rows: pd.DataFrame, labels: Mapping[str, str], level: float, digits: int = 2) -> str:
    return rate_table(rejection_rates(rows, [*labels, "name"], level), labels, "name", digits)
