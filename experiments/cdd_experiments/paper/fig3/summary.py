"""The report on Fig. 3."""

import pandas as pd

from cdd_experiments.experiment import Section, Stored
from cdd_experiments.methods import ADJUSTED, POOR_OVERLAP
from cdd_experiments.paper.fig3.claims import claims
from cdd_experiments.paper.fig3.config import NAMES, OWN, RANDOM, Config, Grid
from cdd_experiments.paper.fig3.gains import gains, interval, mean_gain
from cdd_experiments.reporting.presentation import markdown_table


def report(stored: Stored) -> Section:
    config = stored.config
    text = [
        f"Each of {config.splits} random splits trains on a share of every patient's rows and "
        f"tests on the rest, with hyper-parameters from {config.folds}-fold cross-validation. A "
        "gain is how much lower the RMSE is, paired by split and averaged over shares, with a 95% "
        "interval. The paper gives no inputs, scaling or grids, so the readings are ours. The "
        "separate ridge fits and the mean have free intercepts in every reading. "
        f"A claim is **reproduced** if it holds in the reading `{config.readings[0]}`, and "
        "**partly** if it holds in part there, or in full in another.",
        "A gap is how much a graph's neighbours differ, as a share of how much any two tasks do: 0 "
        "is perfect and 1 is chance. A patient's level is their mean score, and their trend its "
        "slope in time.",
    ]
    details = []
    for name in config.readings:
        rows = stored.rows[stored.rows["reading"] == name]
        heading = f"Reading `{name}`: {config.reading[name]}."
        text += [heading, _overview(config, name, rows)]
        if ADJUSTED in config.methods:
            text.append(_on_adjusted(config, rows))
        details += [heading, "Mean RMSE, by training share:", _errors(rows)]
        details += ["Gain over CCMTL's own graph, by training share:", _gains(config, rows)]
    return Section(
        claims(stored),
        "\n\n".join(text),
        {"fig3.md": "\n\n".join(details) + "\n"},
        finding=_finding(config, stored.rows),
        captions={"fig3": "Each method's test error, against the share of rows that it trains on."},
    )


def _finding(config: Config, rows: pd.DataFrame) -> str:
    errors = rows[rows["reading"] == config.readings[0]].groupby("method")["rmse"].mean()
    if "vn_correntropy" not in errors:
        return ""
    rivals = {OWN: "the usual graph", RANDOM: "a random one", "ridge": "separate fits"}
    beside = [
        f"{errors[method]:.3f} with {name}" for method, name in rivals.items() if method in errors
    ]
    return (
        f"Predicting Parkinson's scores has an RMSE of {errors['vn_correntropy']:.3f} with the "
        f"paper's graph of patients, against {', '.join(beside)}."
    )


def _overview(config: Config, reading: str, rows: pd.DataFrame) -> str:
    ends = sorted({min(config.shares), max(config.shares)})
    gaps = [column for column in rows if column.endswith("_gap")]
    return markdown_table(
        [
            "Method",
            *(f"RMSE at {share:g}" for share in ends),
            "Gain over own graph",
            *(gap.replace("_", " ").capitalize() for gap in gaps),
            "Choices at a grid's edge",
        ],
        (
            [
                NAMES[method],
                *(f"{own.loc[own['share'] == share, 'rmse'].mean():.3f}" for share in ends),
                "" if method == OWN else mean_gain(rows, method, OWN),
                *("" if pd.isna(gap) else f"{gap:.2f}" for gap in own[gaps].mean()),
                _at_edges(own, config.reading[reading].grids.of(method)),
            ]
            for method, own in rows.groupby("method", sort=False)
        ),
    )


def _on_adjusted(config: Config, rows: pd.DataFrame) -> str:
    """Sets our graph, on which the paper makes no claim, beside the others."""
    own = rows[rows["method"] == ADJUSTED]
    rivals = {"vn_correntropy": "vN(C)'s graph", RANDOM: "a random graph", "ridge": "separate fits"}
    gained = [
        f"Over {title} it gains {mean_gain(rows, ADJUSTED, method)}."
        for method, title in rivals.items()
        if method in config.methods
    ]
    return " ".join(
        [
            "The adjusted divergence's graph is our addition.",
            *gained,
            f"The median overlap of two patients is {own['overlap'].mean():.2f}, and "
            f"{own['poor_pairs'].mean():.0%} of pairs are under {POOR_OVERLAP}; those are joined "
            "last.",
        ]
    )


def _at_edges(rows: pd.DataFrame, grid: Grid) -> str:
    shares = {
        f"{end} {name}": (rows[name] == value).mean()
        for name, values in grid.items()
        for end, value in [("least", values[0]), ("most", values[-1])]
    }
    return ", ".join(f"{edge} {share:.0%}" for edge, share in shares.items() if share)


def _errors(rows: pd.DataFrame) -> str:
    table = rows.pivot_table("rmse", "method", "share", sort=False)
    return markdown_table(
        ["Method", *map("{:g}".format, table)],
        ([NAMES[method], *map("{:.3f}".format, row)] for method, row in table.iterrows()),
    )


def _gains(config: Config, rows: pd.DataFrame) -> str:
    tables = {method: gains(rows, method, OWN) for method in config.methods if method != OWN}
    return markdown_table(
        ["Method", *map("{:g}".format, config.shares)],
        ([NAMES[m], *(interval(t[share]) for share in config.shares)] for m, t in tables.items()),
    )
