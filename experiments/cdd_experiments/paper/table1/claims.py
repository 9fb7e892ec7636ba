"""What our rejection rates say about the paper's Table 1."""

from collections.abc import Callable, Iterator

import pandas as pd

from cdd_experiments.experiment import Claim, Finding, verdict
from cdd_experiments.methods import TITLES
from cdd_experiments.paper.table1.simulation import Config
from cdd_experiments.reporting.presentation import listed, span

# Our table agrees with the printed one if their mean absolute difference is at most this.
_CLOSE = 0.05
_RIVAL = "conditional_kl"


Judge = Callable[[pd.DataFrame], Finding]


def claims(config: Config, rates: pd.DataFrame) -> Iterator[Claim]:
    """Judges only the entries that the paper prints, so that no other method sways a verdict."""
    printed = rates.dropna(subset="gap")
    if len(printed):
        rule = f"Both mean absolute differences from the table must be at most {_CLOSE}."
        yield _claim(config, printed, "The printed rejection rates", _agreement, rule)
    hard = printed.query("p == 30 and first != second")
    if _RIVAL in set(hard["method"]) and hard["method"].nunique() > 1:
        rule = (
            f"These are mean powers between different models. The paper has "
            f"{_by_method(hard, 'paper')}. Each variant must have half of its lead there. Without "
            "fitting, any lead of two standard errors counts in part."
        )
        stated = "The test is more powerful than conditional KL at p = 30"
        yield _claim(config, hard, stated, _lead_over_kl, rule)


def finding(config: Config, rates: pd.DataFrame) -> str:
    gaps = rates.groupby("reading")["gap"].mean().dropna()
    if gaps.empty:
        power = rates[rates["first"] != rates["second"]].groupby("method", sort=False)["rate"]
        means = (f"{rate:.2f} for {TITLES[method]}" for method, rate in power.mean().items())
        return f"The mean power between different models is {listed(means)}."
    fitted = gaps.index.map(lambda name: config.data[name].fitted).to_numpy(bool)
    kinds = {
        "in our plain reading of the text": gaps[~fitted],
        "with fitted settings": gaps[fitted],
    }
    parts = (f"by {span(own, '.3f')} {words}" for words, own in kinds.items() if len(own))
    return f"On average, the tests' rejection rates miss the printed ones {listed(parts)}."


def _claim(config: Config, printed: pd.DataFrame, stated: str, judge: Judge, rule: str) -> Claim:
    """Gives one verdict over all readings. Only a reading that is not fitted can reproduce."""
    texts, holds, in_part = [], False, False
    for name, entries in printed.groupby("reading", sort=False):
        reading, found = config.data[name], judge(entries)
        texts.append(f"Reading {reading.titled(name)}: {found.text}")
        holds |= found.holds and not reading.fitted
        in_part |= found.holds or (found.holds_in_part and not reading.fitted)
    reason = f"{rule} A reading that is fitted to the table earns partly at best."
    return Claim(stated, ". ".join(texts), verdict(holds, in_part), reason)


def _agreement(entries: pd.DataFrame) -> Finding:
    worst = entries.loc[entries["gap"].idxmax()]
    # Any valid test matches the diagonal, so the diagonal may not make up for the other entries.
    overall, different = entries["gap"].mean(), entries.query("first != second")["gap"].mean()
    text = (
        f"{overall:.3f} over {len(entries)} entries, and {different:.3f} between different models; "
        f"the largest is for {TITLES[worst['method']]}, p = {worst['p']}, ({worst['first']})-"
        f"({worst['second']}), with {worst['rate']:.2f} against the paper's {worst['paper']:.2f}"
    )
    return Finding(text, max(overall, different) <= _CLOSE, False)


def _lead_over_kl(entries: pd.DataFrame) -> Finding:
    variance = entries["rate"] * (1 - entries["rate"]) / entries["runs"]
    groups = entries.assign(variance=variance).groupby("method")
    means, variances = groups[["rate", "paper"]].mean(), groups["variance"].mean() / groups.size()
    variants = means.index.drop(_RIVAL)
    leads = means.loc[variants] - means.loc[_RIVAL]
    ahead = leads["rate"] > 2 * (variances[variants] + variances[_RIVAL]) ** 0.5
    clear = ahead & (leads["rate"] >= leads["paper"] / 2)
    return Finding(_by_method(entries, "rate"), clear.all(), ahead.any())


def _by_method(entries: pd.DataFrame, column: str, digits: int = 2) -> str:
    means = entries.groupby("method")[column].mean()
    return ", ".join(f"{TITLES[method]} {mean:.{digits}f}" for method, mean in means.items())


def false_alarms(config: Config, rates: pd.DataFrame) -> list[str]:
    """Any permutation test passes this check, so it gets no verdict."""
    null = rates.dropna(subset="gap").query("first == second")
    if null.empty:
        return []
    return [
        f"Samples of one model should be rejected at the level, {config.level:g}. Over all "
        f"readings, the rates are: {_by_method(null, 'rate', 3)}. Such samples share p(x) too, so "
        "this checks our code, and is no evidence for the paper's test."
    ]
