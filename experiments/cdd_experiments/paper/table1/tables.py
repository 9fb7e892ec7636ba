"""The page of Table 1, and the table itself in Markdown and LaTeX."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd

from cdd_experiments.datasets.power_models import MODELS
from cdd_experiments.experiment import Section, Stored
from cdd_experiments.methods import OURS, TITLES
from cdd_experiments.paper.table1.claims import claims, false_alarms, finding
from cdd_experiments.paper.table1.published import beside_paper
from cdd_experiments.paper.table1.simulation import Config
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.reporting.rates import rejection_rates

_MODELS = (
    "Each test compares a sample of one model with a sample of another, or of the same. In models "
    "(a) and (b), y is linear in the p columns of x, and in (c) and (d) it is linear in their "
    "logarithms. The noise is normal in (a) and (c), and logistic in (b) and (d). The paper takes "
    "the logarithm of a Gaussian, so we take that of |x|. It gives no mean or spread for x, so we "
    "run each of these readings."
)
_CAPTION = (
    "Each panel sets our rejection rates beside the printed ones, for one method and "
    "number of columns p. A pair such as *ab* compares two models, so its rate is the power. A "
    "pair such as *aa* compares a model with itself, so its rate should be near the level."
)
_BEST = f" The paper lacks `{OURS}`, so its crosses show the best of the paper's methods."


def power(stored: Stored) -> pd.DataFrame:
    by = ["reading", "p", "method", "first", "second"]
    return beside_paper(rejection_rates(stored.rows, by, stored.config.level))


def figure_names(config: Config) -> dict[str, str]:
    """Returns the name of each reading's figure."""
    return {
        reading: "table1" if place == 1 else f"table1_reading{place}"
        for place, reading in enumerate(config.readings, 1)
    }


def report(stored: Stored) -> Section:
    config, rates = stored.config, power(stored)
    caption = (
        f"Rejection rates at level {config.level:g} over {config.runs} runs of {config.rows} + "
        f"{config.rows} rows with {config.permutations} permutations. Each entry is ours, its 95% "
        "Wilson interval, and in parentheses the paper's."
    )
    if OURS in config.methods:
        caption += f" {OURS} is not in the paper: beside it stands the best of the paper's methods."
    markdown, latex = [caption], []
    for name, entries in rates.groupby("reading", sort=False):
        reading = config.data[name]
        origin = "fitted to the printed table" if reading.fitted else "not fitted"
        title = f"Reading {name} ({origin}): {reading}"
        markdown += [f"### {title}", _markdown(entries)]
        latex.append(_latex(entries, f"{title}. {caption}"))
    text = [
        f"{_MODELS} The numbers are mean absolute differences from the printed table.",
        _gaps(stored, rates),
        "[The full table](table1.md) has every entry, with its interval, beside the paper's.",
        *false_alarms(config, rates),
        *_our_test(stored, rates),
    ]
    return Section(
        list(claims(config, rates)),
        "\n\n".join(text),
        {"table1.md": "\n\n".join(markdown) + "\n", "table1.tex": "\n".join(latex)},
        finding=finding(config, rates),
        captions=_captions(config),
    )


def _captions(config: Config) -> dict[str, str]:
    captions = {
        name: f"These rates are for the reading {config.data[reading].titled(reading)}, which has "
        f"{config.data[reading].in_words()}."
        for reading, name in figure_names(config).items()
    }
    captions["table1"] += f" {_CAPTION}{_BEST * (OURS in config.methods)}"
    return captions


def _gaps(stored: Stored, rates: pd.DataFrame) -> str:
    gaps = rates.pivot_table("gap", "reading", "method", sort=False).reindex(stored.config.readings)
    readings = stored.config.data
    return markdown_table(
        ["Reading", "Settings", *(TITLES[method] for method in gaps.columns)],
        (
            [readings[name].titled(name), readings[name], *map("{:.3f}".format, row)]
            for name, row in gaps.iterrows()
        ),
    )


def _our_test(stored: Stored, rates: pd.DataFrame) -> list[str]:
    """Sets `conditional_test` beside the other methods, on the same samples."""
    if OURS not in stored.config.methods:
        return []
    null = rates["first"] == rates["second"]
    power = rates[~null].pivot_table("rate", ["reading", "p"], "method", sort=False)
    lines = (
        [stored.config.data[name].titled(name), p, *map("{:.2f}".format, row)]
        for (name, p), row in power.iterrows()
    )
    ours = rates[null & (rates["method"] == OURS)]
    sentences = [
        f"`{OURS}` rejects {ours['rate'].mean():.3f} of the {ours['runs'].sum():,.0f} pairs of "
        f"samples from one model, at level {stored.config.level:g}."
    ]
    printed = rates[rates["method"] == OURS].dropna(subset="paper")
    for name, own in printed.groupby("reading", sort=False):
        if not stored.config.data[name].fitted:
            weakest = own.loc[own["rate"].idxmin()]
            sentences.append(
                f"Under the reading {name}, its power is at least the best that the paper prints "
                f"in {(own['rate'] >= own['paper']).sum()} of {len(own)} entries. Its lowest is "
                f"{weakest['rate']:.2f}, where the paper's best is {weakest['paper']:.2f}."
            )
    return [
        "### Our test on the same samples",
        "Each entry is the mean power between different models. These models were among those that "
        f"`{OURS}` was tuned on.",
        markdown_table(["Reading", "p", *(TITLES[method] for method in power.columns)], lines),
        " ".join(sentences),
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


def _escaped(text: str) -> str:
    escapes = {"~": r"$\sim$", "²": "$^2$", "^": r"\^{}", "\\": r"\textbackslash{}"}
    return re.sub(r"[~²^\\%_&#${}]", lambda m: escapes.get(m[0], f"\\{m[0]}"), text)


def _latex(entries: pd.DataFrame, caption: str) -> str:
    caption = _escaped(caption)
    body = _body(entries, lambda e: rf"\textbf{{{e.rate:.2f}}} {_remark(e)}")
    body = [[p, _escaped(method), *rest] for p, method, *rest in body]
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
