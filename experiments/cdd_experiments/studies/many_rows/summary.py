"""The tables and the figure of the study of many rows."""

import pandas as pd
from matplotlib.figure import Figure

from cdd_experiments.experiment import Section, Stored
from cdd_experiments.methods import TITLES
from cdd_experiments.reporting.comparisons import add_legend, dot_plot, mark_level, rate_table
from cdd_experiments.reporting.presentation import PAGE
from cdd_experiments.reporting.rates import rejection_rates


def _rates(stored: Stored, *by: str) -> pd.DataFrame:
    rows = stored.rows.assign(name=stored.rows["method"].map(TITLES))
    return rejection_rates(rows, [*by, "name"], stored.config.level)


def report(stored: Stored) -> Section:
    config = stored.config
    absent = [TITLES[method] for method in config.runs if method not in set(stored.rows["method"])]
    text = [
        f"Both samples have {config.rows:,} rows and {config.columns} columns. They share one "
        "p(y|x) and differ in p(x), so every rejection is a false alarm. Each entry is a share of "
        f"the runs at level {config.level:g}, with its 95% Wilson interval and its number of runs. "
        f"`conditional_test` is called directly, with {config.permutations} draws from the null. "
        "The rivals keep their settings from the calibration, which were not tuned for this size. "
        "The first table pools the laws.",
        f"**This run leaves out {', '.join(absent)}.**" if absent else "",
        rate_table(_rates(stored, "inputs"), {"inputs": "Inputs"}, "name", 3),
        rate_table(_rates(stored, "inputs", "law"), {"inputs": "Inputs", "law": "Law"}, "name"),
    ]
    pooled = ", ".join(f"{row.rate:.1%} for {row.name}" for row in _rates(stored).itertuples())
    return Section(
        [],
        "\n\n".join(filter(None, text)),
        finding=f"On {2 * config.rows:,} rows with a curved p(y|x) and a shift of x, the false "
        f"alarms at level {config.level:.0%} are {pooled}.",
        captions={"many_rows": "False alarms for each law and each kind of inputs."},
    )


def plot(stored: Stored) -> dict[str, Figure]:
    config, rates = stored.config, _rates(stored, "inputs", "law")
    figure = Figure(figsize=(PAGE, 1 + 0.3 * len(config.laws)))
    (panels,) = figure.subplots(1, len(config.inputs), sharey=True, squeeze=False)
    for axes, (inputs, own) in zip(panels, rates.groupby("inputs", sort=False), strict=True):
        dot_plot(axes, own, "law", "name", [TITLES[method] for method in config.runs])
        mark_level(axes, config.level)
        axes.set_title(f"Inputs: {inputs}")
    figure.supxlabel(
        f"False alarms on {config.rows:,} + {config.rows:,} rows at level {config.level:g}, "
        "with 95% intervals"
    )
    add_legend(figure)
    return {"many_rows": figure}
