"""Verdicts on the paper's sentences about feature selection."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd

from cdd_experiments.datasets.classification import TITLES as DATA
from cdd_experiments.experiment import Claim, Stored, verdict
from cdd_experiments.methods import TITLES, VARIANTS
from cdd_experiments.paper.selection import published
from cdd_experiments.paper.selection.ranks import average_ranks, curves

# A method is comparable to another if it is at most this many points of accuracy behind.
_COMPARABLE = 1


class Finding(NamedTuple):
    """What one data set's curves show, and whether the paper's sentence holds there."""

    text: str
    holds: bool


Judge = Callable[[pd.DataFrame], Finding]


def paper_claim(stored: Stored, stated: str, judge: Judge, reason: str) -> Iterator[Claim]:
    """Yields a verdict on the paper's own methods, or nothing if they were not all run."""
    config, texts, holds = stored.config, [], []
    for reading in published.readings(config):
        methods = published.methods(config, reading)
        findings = {
            data: judge(curves(stored.rows, data)[list(methods)].rename(columns=methods))
            for data in config.data
        }
        entries = (f"{DATA[data]} {finding.text}" for data, finding in findings.items())
        texts.append(f"`{reading}`: {'; '.join(entries)}")
        holds.append([finding.holds for finding in findings.values()])
    if holds:
        in_part = any(holds[0]) or any(map(all, holds))
        yield Claim(stated, ". ".join(texts), verdict(all(holds[0]), in_part), reason)


def von_neumann_is_best(table: pd.DataFrame) -> Finding:
    ranks = average_ranks(table)
    best = ranks.idxmin()
    return Finding(f"{TITLES.get(best, best)} {ranks[best]:.1f}", best.startswith("vn_"))


def always_best(table: pd.DataFrame) -> Finding:
    leads = table["vn_correntropy"] >= table.max(axis=1)
    return Finding(f"at {leads.sum()} of {len(leads)} counts", leads.all())


def correntropy_is_better(table: pd.DataFrame) -> Finding:
    means = table.mean()
    vn_gain, logdet_gain = [
        means[f"{name}_correntropy"] - means[f"{name}_covariance"] for name in ("vn", "logdet")
    ]
    return Finding(f"{vn_gain:+z.1f} and {logdet_gain:+z.1f}", min(vn_gain, logdet_gain) > 0)


def comparable(table: pd.DataFrame) -> Finding:
    means = table.mean()
    gaps = means[list(VARIANTS)] - means[means.index.isin(published.CRITERIA)].mean()
    return Finding(f"{gaps.min():+z.1f} to {gaps.max():+z.1f}", gaps.min() >= -_COMPARABLE)


def correntropy_claim(stored: Stored) -> Iterator[Claim]:
    return paper_claim(
        stored,
        "Correntropy selects better than covariance",
        correntropy_is_better,
        "The gain of C over Σ in points of mean accuracy, for vN and for LogDet. Both must be "
        "positive.",
    )
