"""Table 1 in Markdown and LaTeX, and what it says about the paper's claims."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd

from cdd_experiments.datasets.power_models import MODELS
from cdd_experiments.experiment import Claim, Section, Stored, target, verdict
from cdd_experiments.methods import OURS, TITLES
from cdd_experiments.paper.table1.published import beside_paper
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.reporting.rates import holds_level, rejection_rates

# Our table agrees with the printed one if their mean absolute difference is at most this.
_CLOSE = 0.05


def power(stored: Stored) -> pd.DataFrame:
    by = ["reading", "p", "method", "first", "second"]
    return beside_paper(rejection_rates(stored.rows, by, stored.config.level))


def report(stored: Stored) -> Section:
    config, rates = stored.config, power(stored)
    caption = (
        f"Rejection rates at level {config.level:g} over {config.runs} runs of {config.rows} + "
        f"{config.rows} rows with {config.permutations} permutations. Each entry is ours, its 95% "
        "Wilson interval, and in parentheses the paper's."
    )
    if OURS in config.methods:
        caption += f" {OURS} is not in the paper: beside it stands the best of the paper's methods."
    claims, markdown, latex = [], [caption], []
    for name, entries in rates.groupby("reading", sort=False):
        reading = config.data[name]
        origin = "fitted to the printed table" if reading.fitted else "not fitted"
        title = f"Reading {name} ({origin}): {reading}"
        markdown += [f"### {title}", _markdown(entries)]
        latex.append(_latex(entries, f"{title}. {caption}"))
        claims += _agreement(name, reading.fitted, entries) + _lead_over_kl(name, entries)
        claims += [] if reading.fitted else _our_power(name, entries)
    gaps = rates.pivot_table("gap", "reading", "method", sort=False)
    summary = markdown_table(
        ["Reading", "Settings", *(TITLES[method] for method in gaps.columns)],
        ([name, config.data[name], *map("{:.3f}".format, row)] for name, row in gaps.iterrows()),
    )
    text = [f"Mean absolute difference from the printed table:\n\n{summary}", *markdown]
    tables = {"table1.md": "\n\n".join(markdown) + "\n", "table1.tex": "\n".join(latex)}
    return Section(claims + _level(config.level, rates), "\n\n".join(text), tables)


def _agreement(name: str, fitted: bool, entries: pd.DataFrame) -> list[Claim]:
    entries = entries.dropna(subset="gap")
    if entries.empty:
        return []
    worst = entries.loc[entries["gap"].idxmax()]
    different = entries[entries["first"] != entries["second"]]
    close = entries["gap"].mean() <= _CLOSE
    reason = (
        f"The largest gap is {TITLES[worst['method']]}, p = {worst['p']}, ({worst['first']})-"
        f"({worst['second']}): ours {worst['rate']:.2f}, the paper's {worst['paper']:.2f}."
    )
    if fitted:
        reason += " These settings are fitted to the table, so agreement counts as partly at best."
    return [
        Claim(
            f"The printed table, under reading {name}",
            f"Mean absolute difference {entries['gap'].mean():.3f} over {len(entries)} entries; "
            f"{different['gap'].mean():.3f} off the diagonal",
            verdict(close and not fitted, close),
            f"We call {_CLOSE} close. {reason}",
        )
    ]


def _lead_over_kl(name: str, entries: pd.DataFrame) -> list[Claim]:
    hard = entries[entries["method"] != OURS].query("p == 30 and first != second")
    hard = hard.groupby("method")[["rate", "paper"]].mean()
    variants = hard.index.intersection(["vn_correntropy", "logdet_correntropy"])
    if "conditional_kl" not in hard.index or variants.empty:
        return []
    leads = hard.loc[variants] - hard.loc["conditional_kl"]
    ahead = leads["rate"] > 0
    clear = (leads["rate"] >= leads["paper"] / 2).all()

    def listed(column: str) -> str:
        return ", ".join(f"{TITLES[method]} {value:.2f}" for method, value in hard[column].items())

    return [
        Claim(
            f"More powerful than conditional KL at p = 30, under reading {name}",
            f"Mean power between different models: {listed('rate')}",
            verdict(clear, ahead.any()),
            f"The paper has {listed('paper')}; we ask for half its lead.",
        )
    ]


def _our_power(name: str, entries: pd.DataFrame) -> list[Claim]:
    ours = entries[entries["method"] == OURS].dropna(subset="paper")
    if ours.empty:
        return []
    margins = ours["rate"] - ours["paper"]
    closest, weakest = ours.loc[margins.idxmin()], ours.loc[ours["rate"].idxmin()]
    return [
        target(
            f"`{OURS}` matches the paper's best in every entry off the diagonal, "
            f"under reading {name}",
            f"{(margins >= 0).sum()} of {len(ours)} entries; the lowest is {weakest['rate']:.2f}, "
            f"where the paper's best is {weakest['paper']:.2f}",
            (margins >= 0).all(),
            f"The least margin is at p = {closest['p']}, ({closest['first']})-({closest['second']})"
            f": ours {closest['rate']:.2f}, the paper's {closest['paper']:.2f}.",
        )
    ]


def _level(level: float, rates: pd.DataFrame) -> list[Claim]:
    null = rates[rates["first"] == rates["second"]]
    means = null.groupby("method", sort=False)["rate"].mean()
    runs = null["runs"].sum() / len(means)
    held = holds_level(means, level, runs)
    return [
        Claim(
            f"Samples of one model are rejected at about the level, {level:g}",
            ", ".join(f"{TITLES[method]} {rate:.3f}" for method, rate in means.items()),
            verdict(held.all(), held.any()),
            f"Over {runs:,.0f} runs for each method; we allow three standard errors.",
        )
    ]


def _body(entries: pd.DataFrame, entry: Callable[[Any], str]) -> list[list[str]]:
    return [
        [str(p), TITLES[method], f"({first})", *map(entry, row.itertuples())]
        for (p, method, first), row in entries.groupby(["p", "method", "first"], sort=False)
    ]


def _remark(entry: Any) -> str:
    printed = "" if pd.isna(entry.paper) else f" ({entry.paper:.2f})"
    return f"[{entry.low:.2f}, {entry.high:.2f}]{printed}"


_HEADER = ["p", "Method", "Model", *(f"({model})" for model in MODELS)]


def _markdown(entries: pd.DataFrame) -> str:
    return markdown_table(_HEADER, _body(entries, lambda e: f"**{e.rate:.2f}** {_remark(e)}"))


def _latex(entries: pd.DataFrame, caption: str) -> str:
    escapes = {"~": r"$\sim$", "²": "$^2$", "^": r"\^{}", "\\": r"\textbackslash{}"}
    caption = re.sub(r"[~²^\\%_&#${}]", lambda m: escapes.get(m[0], f"\\{m[0]}"), caption)
    body = _body(entries, lambda e: rf"\textbf{{{e.rate:.2f}}} {_remark(e)}")
    header, *lines = (" & ".join(line) + r" \\" for line in [_HEADER, *body])
    blocks = ("\n".join(lines[i : i + len(MODELS)]) for i in range(0, len(lines), len(MODELS)))
    return "\n".join(
        [
            r"\begin{table*}\centering\scriptsize",
            rf"\caption{{{caption}}}",
            r"\begin{tabular}{rllcccc}",
            "\n\\hline\n".join([header, *blocks]),
            r"\end{tabular}",
            "\\end{table*}\n",
        ]
    )
