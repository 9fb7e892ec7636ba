"""What Fig. 5's rejection rates say about the paper's comparison with MMD."""

from typing import NamedTuple

import pandas as pd
from scipy import stats

from cdd_experiments.experiment import Claim, Section, Stored, verdict
from cdd_experiments.paper.fig5.simulation import FAMILIES, FIRST, METHODS
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.reporting.rates import rejection_rates, rejects, with_interval

# The lead in power that counts as the paper's "much more powerful".
_MUCH = 0.1
_GROUP = ["family", "dimension"]
_CAPTION = (
    "Each curve is a test's rejection rate as the second sample's variance or degrees of freedom "
    "move away from the first's. At *null* the two samples have one distribution. MMD is the test "
    "by maximum mean discrepancy."
)


class _Lead(NamedTuple):
    """Two tests' powers, and the half-length of the 95% interval for their paired difference."""

    power: float
    rival: float
    margin: float
    runs: int

    @property
    def size(self) -> float:
        return round(self.power - self.rival, 9)

    def __str__(self) -> str:
        low, high = self.size - self.margin, self.size + self.margin
        return f"{self.size:.2f} [{low:.2f}, {high:.2f}] over {self.runs} runs"


def report(stored: Stored) -> Section:
    config, rows = stored.config, stored.rows
    null = rows["second"] == rows["family"].map(FIRST)
    runs = rows.groupby("dimension", sort=False)["run"].nunique()
    text = [
        f"Rejection rates at level {config.level:g}, with 95% Wilson intervals, for {config.rows} "
        f"+ {config.rows} rows and {config.permutations} permutations. The paper gives none of "
        "these settings, nor MMD's width. Each point has "
        f"{', '.join(f'{count} runs at dimension {d}' for d, count in runs.items())}. MMD's "
        f"several widths are {', '.join(f'{ratio:g}' for ratio in config.mmd_ratios)} times the "
        "median distance, combined as the ladder's are. All four tests see the same samples.",
        "### False alarms",
        _false_alarms(rows[null], config.level),
        _table(rows[null], config.level),
    ]
    if not null.all():
        pooled = "Each entry pools all the alternatives."
        text[1:1] = ["### Power", pooled, _table(rows[~null], config.level)]
    tails = rows[~null & (rows["family"] == "student")]
    if tails.empty:
        return Section([], "\n\n".join(text), captions={"fig5": _CAPTION})
    dimension = tails["dimension"].max()
    highest = tails[tails["dimension"] == dimension]
    lead = _lead(highest, "vn_correntropy", "mmd", config.level)
    ladder = _lead(highest, "vn_ladder", "mmd_several", config.level)
    text += [
        "### With several widths",
        f"The ladder is ours, so it decides no verdict. On Student t data at dimension {dimension} "
        f"its power is {ladder.power:.2f}, and that of MMD with several widths is "
        f"{ladder.rival:.2f}. The paired difference is {ladder}.",
    ]
    finding = (
        f"On heavy-tailed data in {dimension} dimensions, the paper's test has a power of "
        f"{lead.power:.2f} and its rival MMD has {lead.rival:.2f}."
    )
    claims = [_claim(lead, dimension)]
    return Section(claims, "\n\n".join(text), finding=finding, captions={"fig5": _CAPTION})


def _table(rows: pd.DataFrame, level: float) -> str:
    rates = rejection_rates(rows.sort_values(_GROUP, kind="stable"), [*_GROUP, "method"], level)
    return markdown_table(
        ["Family", "Dimension", *METHODS.values()],
        (
            [FAMILIES[family], dimension] + [with_interval(r) for r in group.itertuples()]
            for (family, dimension), group in rates.groupby(_GROUP)
        ),
    )


def _lead(rows: pd.DataFrame, method: str, rival: str, level: float) -> _Lead:
    pvalues = rows.pivot(index=["second", "run"], columns="method", values="pvalue")
    rejected = rejects(pvalues, level).astype(int)
    margin = stats.norm.ppf(0.975) * (rejected[method] - rejected[rival]).sem()
    return _Lead(rejected[method].mean(), rejected[rival].mean(), margin, len(rejected))


def _claim(lead: _Lead, dimension: int) -> Claim:
    ahead = lead.size > lead.margin
    return Claim(
        "vN(C) is much more powerful than MMD for non-Gaussian data in high dimensions",
        f"Student t at dimension {dimension}: {METHODS['vn_correntropy']} {lead.power:.2f}; "
        f"{METHODS['mmd']} {lead.rival:.2f}",
        verdict(ahead and lead.size >= _MUCH, ahead),
        f"The paired lead is {lead}. We call {_MUCH} much, and any lead whose interval lies above "
        "zero counts in part.",
    )


def _false_alarms(null: pd.DataFrame, level: float) -> str:
    rates = rejection_rates(null, ["method"], level)
    each = "; ".join(f"{METHODS[row.method]} {with_interval(row, 3)}" for row in rates.itertuples())
    return f"Over all {rates['runs'].min():,.0f} runs with no difference, the rates are: {each}."
