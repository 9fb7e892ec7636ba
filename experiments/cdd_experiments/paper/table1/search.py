"""A grid search for the reading of section 4.1 that comes closest to the printed Table 1.

Its cells have other labels than those of `table1`, and so other random draws: `table1` confirms
the winner on data that played no part in choosing it.
"""

import itertools
from typing import Annotated

import pandas as pd
from matplotlib.figure import Figure
from pydantic import Field

from cdd_experiments.experiment import (
    Cell,
    Count,
    Labels,
    Level,
    Output,
    Positive,
    Rows,
    Section,
    Settings,
    Several,
    Stored,
)
from cdd_experiments.methods import TITLES
from cdd_experiments.paper.table1.published import beside_paper
from cdd_experiments.paper.table1.simulation import Reading, replicate
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.reporting.rates import rejection_rates

TITLE = "Table 1: the search for a fitted reading"
_METHODS = ["vn_correntropy", "logdet_correntropy"]
_SETTING = ["mean", "spread", "standardize", "width"]
_SHOWN = 8


class Config(Settings):
    means: Several[float]
    spreads: Several[Positive]
    standardize: Several[bool]
    widths: Several[Positive | None]
    pairs: Several[Annotated[str, Field(pattern="^[a-d]{2}$")]]
    rows: Rows
    runs: Count
    permutations: Count
    level: Level


def cells(config: Config) -> list[Labels]:
    grid = itertools.product(config.means, config.spreads, config.standardize, config.widths)
    return [dict(zip(_SETTING, setting, strict=True)) for setting in grid]


def run(config: Config, cell: Cell) -> Output:
    reading = Reading(fitted=True, **cell.labels)
    rows = []
    for p, pair, method in itertools.product([3, 30], config.pairs, _METHODS):
        # Every setting sees the same underlying draws, so that chance favours none of them.
        draws = Cell({"p": p, "first": pair[0], "second": pair[1]}, cell.seed)
        for index in range(config.runs):
            test = replicate(reading, draws, index, method, config)
            rows.append({**draws.labels, "method": method, "run": index, "pvalue": test["pvalue"]})
    return Output(rows)


def plot(stored: Stored) -> dict[str, Figure]:
    gaps = _gaps(stored)
    figure = Figure(figsize=(5, 3))
    axes = figure.subplots()
    axes.plot(range(1, len(gaps) + 1), gaps["all"], ".")
    axes.set(
        xlabel="Settings, from the closest",
        ylabel="Mean absolute difference\nfrom the printed power",
        ylim=(0, None),
    )
    return {"search": figure}


def report(stored: Stored) -> Section:
    config, gaps = stored.config, _gaps(stored)
    pairs = ", ".join(f"({first})-({second})" for first, second in config.pairs)
    closest = markdown_table(
        ["Setting", "Both", *(TITLES[method] for method in _METHODS)],
        (
            [name, *(f"{gap:.3f}" for gap in row)]
            for name, row in gaps[["all", *_METHODS]].head(_SHOWN).iterrows()
        ),
    )
    text = (
        "The table has the closest settings, by mean absolute difference from the printed power "
        f"on the pairs {pairs} at p = 3 and 30 ({config.runs} runs, {config.permutations} "
        "permutations). The best of many noisy scores flatters itself, so the figure to trust is "
        f"the one that `table1` measures on fresh draws.\n\n{closest}"
    )
    finding = (
        f"Of {len(gaps)} settings of the inputs and the kernel, the closest to the printed Table 1 "
        f"differs from its powers by {gaps['all'].iloc[0]:.3f} on average."
    )
    caption = "Each dot is one setting of the inputs, their scaling and the kernel width."
    return Section([], text, finding=finding, captions={"search": caption})


def _gaps(stored: Stored) -> pd.DataFrame:
    """Returns each setting's mean gap by method and over `all`, from the closest."""
    # Silverman's width is stored as "none", or was left empty by earlier releases.
    settings = stored.rows[_SETTING].assign(width=pd.to_numeric(stored.rows["width"], "coerce"))
    settings = settings.astype(object).where(settings.notna(), None)
    names = [str(Reading(fitted=True, **setting)) for setting in settings.to_dict("records")]
    by = ["setting", "method", "p", "first", "second"]
    rates = beside_paper(
        rejection_rates(stored.rows.assign(setting=names), by, stored.config.level)
    )
    gaps = rates.pivot_table("gap", "setting", "method")
    return gaps.assign(all=gaps.mean(axis=1)).sort_values("all", kind="stable")
