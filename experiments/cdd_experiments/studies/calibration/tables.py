"""The calibration's tables, and what they say about our targets."""

import pandas as pd

from cdd_experiments.baselines import causal_learn
from cdd_experiments.experiment import Claim, Section, Stored, target
from cdd_experiments.methods import OURS, TITLES
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.reporting.rates import with_interval
from cdd_experiments.studies.calibration.simulation import rates

NAMES = {**TITLES, "vn_correntropy": "Algorithm 1"}
TARGET_LEVEL = 0.075
_TARGET_OFFSET_POWER = 0.95
_CASE = ["setting", "inputs", "law"]


def report(stored: Stored) -> Section:
    config, table = stored.config, rates(stored)
    nulls, changes = table[table["null"]], table[~table["null"]]
    key = (
        f"Rejection rates at level {config.level:g}, with 95% Wilson intervals. Every method runs "
        f"at its defaults on the same samples, ours and Algorithm 1 with {config.permutations} "
        f"draws from the null. `{OURS}` was developed on these generators, and the peers "
        "were not."
    )
    if set(config.methods) - set(table["method"]):
        key += f" {causal_learn.ADVICE} This run left them out."
    text = [
        key,
        "### False alarms",
        "Means over the nulls of each setting, and in parentheses how many of them have an "
        "interval wholly above the level.",
        _false_alarms(nulls, config.level),
        "### Power",
        "With x unchanged, as means over the changes. Power under a shift means nothing for a "
        "method that also raises false alarms there; the full tables have both.",
        _mean_power(changes),
        "### Where we lose",
        _losses(changes, nulls, config.level),
    ]
    tables = {
        "nulls.md": f"{key}\n\n{_cells(nulls)}\n",
        "changes.md": f"{key}\n\n{_cells(changes)}\n",
    }
    claims = _level_claim(nulls) + _offset_claim(changes) if config.level == 0.05 else []
    return Section(claims, "\n\n".join(text), tables)


def _level_claim(nulls: pd.DataFrame) -> list[Claim]:
    ours = nulls[nulls["method"] == OURS]
    if ours.empty:
        return []
    worst, held = ours.loc[ours["rate"].idxmax()], ours["rate"] <= TARGET_LEVEL
    return [
        target(
            f"`{OURS}` rejects at most {TARGET_LEVEL} of runs under every null",
            f"{held.sum()} of {len(ours)} nulls, {worst['runs']:.0f} runs each; "
            f"mean {ours['rate'].mean():.3f}",
            held.all(),
            f"The highest is {with_interval(worst, 4)}: {worst['setting']}, x {worst['inputs']}, "
            f"y {worst['law']}.",
        )
    ]


def _offset_claim(changes: pd.DataFrame) -> list[Claim]:
    ours = changes[changes["method"] == OURS]
    ours = ours.query("law == 'offset' and inputs == 'unchanged' and n1 == 500 and n2 == 500")
    if ours.empty:
        return []
    return [
        target(
            f"power {_TARGET_OFFSET_POWER} against an offset of 0.3 noise s.d., at 500 + 500 rows",
            "; ".join(f"{with_interval(row)} at p = {row.p}" for row in ours.itertuples()),
            (ours["rate"] >= _TARGET_OFFSET_POWER).all(),
            f"Over {ours['runs'].min():.0f} runs, with x unchanged.",
        )
    ]


def _false_alarms(nulls: pd.DataFrame, level: float) -> str:
    def summary(cells: pd.DataFrame) -> str:
        return f"{cells['rate'].mean():.3f} ({(cells['low'] > level).sum()} of {len(cells)})"

    summaries = nulls.groupby(["setting", "method"], sort=False)[["rate", "low"]].apply(summary)
    return _by_method(nulls, summaries)


def _mean_power(changes: pd.DataFrame) -> str:
    unshifted = changes[changes["inputs"] == "unchanged"]
    means = unshifted.groupby(["setting", "method"], sort=False)["rate"].mean()
    return _by_method(unshifted, means.map("{:.2f}".format))


def _cells(cells: pd.DataFrame) -> str:
    texts = cells.assign(text=[with_interval(row, 3) for row in cells.itertuples()])
    return _by_method(cells, texts.set_index([*_CASE, "method"])["text"])


def _by_method(cells: pd.DataFrame, entries: pd.Series) -> str:
    """Lays out entries, whose last index level is the method, with a column for each method."""
    runs = cells.groupby("method", sort=False)["runs"].min()
    labels = [{"inputs": "x", "law": "y"}.get(n, "Setting") for n in entries.index.names[:-1]]
    cases = dict.fromkeys(index[:-1] for index in entries.index)
    return markdown_table(
        [*labels, *(f"{NAMES[method]}, {count:.0f} runs" for method, count in runs.items())],
        ([*case, *(entries[*case, method] for method in runs.index)] for case in cases),
    )


def _losses(changes: pd.DataFrame, nulls: pd.DataFrame, level: float) -> str:
    ours = changes.loc[changes["method"] == OURS, [*_CASE, "rate", "high"]]
    pairs = changes.merge(ours, on=_CASE, suffixes=("", "_ours"))
    losses = pairs[pairs["low"] > pairs["high_ours"]]
    if losses.empty:
        return "No peer's interval lies above ours."
    alarms = nulls.groupby(["method", "setting", "inputs"])["rate"].mean().map("{:.2f}".format)
    body = markdown_table(
        ["Setting", "x", "Change", "Ours", "Peer", "Its power", "Its false alarms"],
        (
            [
                *(row.setting, row.inputs, row.law, f"{row.rate_ours:.2f}", NAMES[row.method]),
                with_interval(row),
                alarms.get((row.method, row.setting, row.inputs), ""),
            ]
            for row in losses.itertuples()
        ),
    )
    return (
        "Every case in which a peer's interval lies above ours. The last column is that peer's "
        f"mean over the nulls with the same x: far above {level:g}, it voids the win.\n\n{body}"
    )
