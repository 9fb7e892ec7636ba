"""What Fig. 5's rejection rates say about the paper's comparison with MMD."""

import pandas as pd
from scipy import stats

from cdd_experiments.experiment import Claim, Section, Stored, target, verdict
from cdd_experiments.paper.fig5.simulation import FAMILIES, FIRST, METHODS
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.reporting.rates import holds_level, rejection_rates, rejects, with_interval

# The lead in power that counts as the paper's "much more powerful".
_MUCH = 0.1
_GROUP = ["family", "dimension"]
_RIVALS = {"vn_correntropy": "mmd", "vn_ladder": "mmd_several"}


def report(stored: Stored) -> Section:
    config, rows = stored.config, stored.rows
    null = rows["second"] == rows["family"].map(FIRST)
    runs = rows.groupby("dimension", sort=False)["run"].nunique()
    claims = [_level(rows[null], config.level)]
    text = [
        f"Rejection rates at level {config.level:g}, with 95% Wilson intervals, for {config.rows} "
        f"+ {config.rows} rows and {config.permutations} permutations. The paper gives none of "
        "these settings, nor MMD's width. Each point has "
        f"{', '.join(f'{count} runs at dimension {d}' for d, count in runs.items())}. MMD's "
        f"several widths are {', '.join(f'{ratio:g}' for ratio in config.mmd_ratios)} times the "
        "median distance, combined as the ladder's are. All four tests see the same samples.",
        f"False alarms:\n\n{_table(rows[null], config.level)}",
    ]
    if not null.all():
        text.insert(1, f"Power, over all alternatives:\n\n{_table(rows[~null], config.level)}")
    if not (tails := rows[~null & (rows["family"] == "student")]).empty:
        claims = [*(_lead(tails, ours, config.level) for ours in _RIVALS), *claims]
    return Section(claims, "\n\n".join(text))


def _table(rows: pd.DataFrame, level: float) -> str:
    rates = rejection_rates(rows.sort_values(_GROUP, kind="stable"), [*_GROUP, "method"], level)
    return markdown_table(
        ["Family", "Dimension", *METHODS.values()],
        (
            [FAMILIES[family], dimension] + [with_interval(r) for r in group.itertuples()]
            for (family, dimension), group in rates.groupby(_GROUP)
        ),
    )


def _lead(tails: pd.DataFrame, ours: str, level: float) -> Claim:
    """Compares one of our tests with its rival, sample by sample, at the highest dimension."""
    dimension, rival = tails["dimension"].max(), _RIVALS[ours]
    pvalues = tails[tails["dimension"] == dimension].pivot(
        index=["second", "run"], columns="method", values="pvalue"
    )
    rejected = rejects(pvalues, level).astype(int)
    leads = rejected[ours] - rejected[rival]
    lead, margin = leads.mean(), stats.norm.ppf(0.975) * leads.sem()
    ahead = lead > margin
    return Claim(
        "vN(C) is much more powerful than MMD for non-Gaussian data in high dimensions"
        if ours == "vn_correntropy"
        else "The same, when each test has several widths",
        f"Student t at dimension {dimension}: {METHODS[ours]} {rejected[ours].mean():.2f}; "
        f"{METHODS[rival]} {rejected[rival].mean():.2f}",
        verdict(ahead and lead >= _MUCH, ahead),
        f"The paired lead is {lead:.2f} [{lead - margin:.2f}, {lead + margin:.2f}] over "
        f"{len(leads)} runs; we call {_MUCH} much.",
    )


def _level(null: pd.DataFrame, level: float) -> Claim:
    rates = rejection_rates(null, ["method"], level)
    runs = rates["runs"].iloc[0]
    held = holds_level(rates["rate"], level, runs)
    return target(
        f"every test holds the level, {level:g}",
        "; ".join(f"{METHODS[row.method]} {row.rate:.3f}" for row in rates.itertuples()),
        held.all(),
        f"Over {runs:,.0f} null runs for each; we allow three standard errors.",
    )
