"""Verdicts on the paper's sentences about feature selection, and on our targets."""

from collections.abc import Callable, Iterator

import pandas as pd

from cdd_experiments.datasets.classification import TITLES as DATA
from cdd_experiments.experiment import Claim, Stored, target, verdict
from cdd_experiments.methods import TITLES, VARIANTS
from cdd_experiments.paper.selection import published
from cdd_experiments.paper.selection.config import SELECTOR, title
from cdd_experiments.paper.selection.ranks import average_ranks, curves

# Accuracy in per cent, by the number of columns.
_TARGETS = {"orl": {10: 82, 20: 91, 50: 96}, "waveform": {3: 75, 5: 79.5, 10: 84.5}}
_COMPARABLE = 1
# What one data set's curves show, and whether the sentence holds there.
Judge = Callable[[pd.DataFrame], tuple[str, bool]]


def paper_claim(stored: Stored, stated: str, judge: Judge, reason: str) -> Iterator[Claim]:
    """Judges the paper's own methods on every data set, in each reading; if they were run."""
    config, texts, holds = stored.config, [], []
    for reading in published.readings(config):
        field = published.field(config, reading)
        tables = (curves(stored.rows, d)[list(field)].rename(columns=field) for d in config.data)
        words, verdicts = zip(*map(judge, tables), strict=True)
        entries = (f"{DATA[name]} {text}" for name, text in zip(config.data, words, strict=True))
        texts.append(f"`{reading}`: {'; '.join(entries)}")
        holds.append(verdicts)
    if holds:
        in_part = any(map(any, holds))
        yield Claim(stated, ". ".join(texts), verdict(all(holds[0]), in_part), reason)


def von_neumann_is_best(table: pd.DataFrame) -> tuple[str, bool]:
    ranks = average_ranks(table)
    best = ranks.idxmin()
    return f"{TITLES.get(best, best)} {ranks[best]:.1f}", best.startswith("vn_")


def always_best(table: pd.DataFrame) -> tuple[str, bool]:
    leads = table["vn_correntropy"] >= table.max(axis=1)
    return f"at {leads.sum()} of {len(leads)} counts", leads.all()


def correntropy_is_better(table: pd.DataFrame) -> tuple[str, bool]:
    means = table.mean()
    gains = [
        means[f"{name}_correntropy"] - means[f"{name}_covariance"] for name in ("vn", "logdet")
    ]
    return f"{gains[0]:+.1f} and {gains[1]:+.1f}", min(gains) > 0


def comparable(table: pd.DataFrame) -> tuple[str, bool]:
    means = table.mean()
    gaps = means[list(VARIANTS)] - means[means.index.isin(published.CRITERIA)].mean()
    return f"{gaps.min():+.1f} to {gaps.max():+.1f}", gaps.min() >= -_COMPARABLE


def correntropy_claim(stored: Stored) -> Iterator[Claim]:
    return paper_claim(
        stored,
        "Correntropy selects better than covariance",
        correntropy_is_better,
        "The gain of C over Σ in points of mean accuracy, for vN and for LogDet. Both must be "
        "positive.",
    )


def targets(stored: Stored) -> Iterator[Claim]:
    if SELECTOR not in stored.config.methods:
        return
    for data in stored.config.data:
        table = curves(stored.rows, data)
        ranks = average_ranks(table)
        if len(rivals := ranks.drop(SELECTOR)):
            rival = rivals.idxmin()
            yield target(
                f"`DivergenceSelector` has the best average rank on {DATA[data]}",
                f"{ranks[SELECTOR]:.1f} among {len(ranks)} methods; the best of the others is "
                f"{title(rival)}, {rivals[rival]:.1f}",
                ranks[SELECTOR] < rivals[rival],
                f"Their mean accuracies are {table[SELECTOR].mean():.1f}% and "
                f"{table[rival].mean():.1f}%. Its defaults were chosen on other data sets.",
            )
        wanted = pd.Series(_TARGETS.get(data, {}), dtype=float)
        if len(wanted) and wanted.index.isin(table.index).all():
            ours = table[SELECTOR][wanted.index]
            yield Claim(
                f"Our target on {DATA[data]}: {_slashed(wanted)}% with {_slashed(wanted.index)} "
                "columns",
                f"{_slashed(ours.round(2))}%",
                "met" if (ours >= wanted).all() else "missed",
                f"The best of any method is {_slashed(table.max(axis=1)[wanted.index].round(2))}%.",
            )


def _slashed(numbers: pd.Series) -> str:
    return " / ".join(f"{number:g}" for number in numbers)
