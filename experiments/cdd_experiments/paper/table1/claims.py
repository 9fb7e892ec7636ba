"""What our rejection rates say about the paper's Table 1."""

import pandas as pd

from cdd_experiments.experiment import Claim, verdict
from cdd_experiments.methods import TITLES
from cdd_experiments.paper.table1.simulation import Config, Reading
from cdd_experiments.reporting.presentation import listed, span
from cdd_experiments.reporting.rates import near_level

# Our table agrees with the printed one if their mean absolute difference is at most this.
_CLOSE = 0.05
_RIVAL = "conditional_kl"
_FITTED = " These settings are fitted to the table, so they earn partly at best."


def claims(config: Config, rates: pd.DataFrame) -> list[Claim]:
    """Judges only the entries that the paper prints, so that no other method sways a verdict."""
    printed, found = rates.dropna(subset="gap"), []
    for name, entries in printed.groupby("reading", sort=False):
        reading = config.data[name]
        found += [_agreement(name, reading, entries), *_lead_over_kl(name, reading, entries)]
    return found + _level(config, printed)


def finding(config: Config, rates: pd.DataFrame) -> str:
    gaps = rates.groupby("reading")["gap"].mean().dropna()
    if gaps.empty:
        power = rates[rates["first"] != rates["second"]].groupby("method", sort=False)["rate"]
        means = (f"{rate:.2f} for {TITLES[method]}" for method, rate in power.mean().items())
        return f"The mean power between different models is {listed(means)}."
    fitted = gaps.index.map(lambda name: config.data[name].fitted).to_numpy(bool)
    kinds = {"as the paper is written": gaps[~fitted], "with fitted settings": gaps[fitted]}
    parts = (f"by {span(own, '.3f')} {words}" for words, own in kinds.items() if len(own))
    return f"On average, the tests' rejection rates miss the printed ones {listed(parts)}."


def _agreement(name: str, reading: Reading, entries: pd.DataFrame) -> Claim:
    worst = entries.loc[entries["gap"].idxmax()]
    # Any valid test matches the diagonal, so the diagonal may not make up for the other entries.
    overall, different = entries["gap"].mean(), entries.query("first != second")["gap"].mean()
    return Claim(
        f"The printed table, under reading {reading.titled(name)}",
        f"Mean absolute difference {overall:.3f} over {len(entries)} entries; "
        f"{different:.3f} between different models",
        verdict(max(overall, different) <= _CLOSE, False, reading.fitted),
        f"Both must be at most {_CLOSE}. The largest gap is {TITLES[worst['method']]}, p = "
        f"{worst['p']}, ({worst['first']})-({worst['second']}): ours {worst['rate']:.2f}, the "
        f"paper's {worst['paper']:.2f}.{_FITTED * reading.fitted}",
    )


def _lead_over_kl(name: str, reading: Reading, entries: pd.DataFrame) -> list[Claim]:
    hard = entries.query("p == 30 and first != second")
    groups = hard.assign(variance=hard["rate"] * (1 - hard["rate"]) / hard["runs"]).groupby(
        "method"
    )
    means, variances = groups[["rate", "paper"]].mean(), groups["variance"].mean() / groups.size()
    variants = means.index.drop(_RIVAL, errors="ignore")
    if _RIVAL not in means.index or variants.empty:
        return []
    leads = means.loc[variants] - means.loc[_RIVAL]
    ahead = leads["rate"] > 2 * (variances[variants] + variances[_RIVAL]) ** 0.5
    clear = ahead & (leads["rate"] >= leads["paper"] / 2)

    def powers(column: str) -> str:
        return ", ".join(f"{TITLES[method]} {value:.2f}" for method, value in means[column].items())

    return [
        Claim(
            f"More powerful than conditional KL at p = 30, under reading {reading.titled(name)}",
            f"Mean power between different models: {powers('rate')}",
            verdict(clear.all(), ahead.any(), reading.fitted),
            f"The paper has {powers('paper')}. Each variant must have half of its lead there. Any "
            f"lead of two standard errors counts in part.{_FITTED * reading.fitted}",
        )
    ]


def _level(config: Config, printed: pd.DataFrame) -> list[Claim]:
    null = printed[printed["first"] == printed["second"]]
    if null.empty:
        return []
    unfitted = null[[not config.data[name].fitted for name in null["reading"]]]
    judged = null if unfitted.empty else unfitted
    groups = judged.groupby("method", sort=False)
    rates, runs = groups["rate"].mean(), groups["runs"].sum().min()
    near = near_level(rates, config.level, runs)
    return [
        Claim(
            f"Samples of one model are rejected at about the level, {config.level:g}",
            ", ".join(f"{TITLES[method]} {rate:.3f}" for method, rate in rates.items()),
            verdict(near.all(), near.any(), unfitted.empty),
            f"Each method has {runs:,.0f} runs, under reading {listed(judged['reading'].unique())}"
            ", and we allow three standard errors either way. The two samples share p(x) too, so "
            f"any permutation test should pass.{_FITTED * unfitted.empty}",
        )
    ]
