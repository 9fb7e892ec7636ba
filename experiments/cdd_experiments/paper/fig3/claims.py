"""Verdicts on the paper's sentences about Fig. 3."""

from collections.abc import Callable

import pandas as pd

from cdd_experiments.experiment import Claim, Finding, Stored, verdict
from cdd_experiments.methods import TITLES, VARIANTS
from cdd_experiments.paper.fig3.config import OWN
from cdd_experiments.paper.fig3.gains import gains, interval, mean_gain

# The gains that the verdicts call large and negligible, in per cent of RMSE.
LARGE = 5
NEGLIGIBLE = 1
_DIVERGENCES = {"vn": "vN", "logdet": "LogDet"}


def claims(stored: Stored) -> list[Claim]:
    """Returns a claim for each sentence whose methods were run."""
    config = stored.config
    found = []
    if set(VARIANTS) <= set(config.methods):
        found += [
            _claim(
                stored,
                "The divergence's graph improves CCMTL by a large margin",
                _large_margin,
                f"The best variant's gain over CCMTL's own graph. We call {LARGE}% large; any "
                "gain whose interval excludes zero counts in part.",
            ),
            _claim(
                stored,
                "It does so especially when training rows are few",
                _few_rows,
                "Some variant must gain at the smallest share, and more there than at the largest.",
            ),
            _claim(
                stored,
                "Correntropy and covariance matrices perform alike",
                _matrices_alike,
                f"The gain of C over Σ. Alike is an interval within ±{NEGLIGIBLE}% for both "
                "divergences; for one of them it counts in part.",
            ),
        ]
    if {"mssl", "vn_correntropy"} <= set(config.methods):
        found.append(
            _claim(
                stored,
                "CCMTL is superior to MSSL",
                _beats_mssl,
                "CCMTL's gain over MSSL. With both graphs, the interval must lie above zero; "
                "with one, it counts in part.",
            )
        )
    equal = [name for name in config.readings if not config.reading[name].favours_mtrl]
    if {"mssl", "mtrl"} <= set(config.methods) and equal:
        found.append(
            _claim(
                stored,
                "MTRL is relatively poor",
                _mtrl_poor,
                "MTRL's gain over each. Both intervals must lie below zero, and one counts in "
                "part. We use only readings in which all three fit their intercepts alike.",
                equal,
            )
        )
    return found


def _claim(
    stored: Stored,
    stated: str,
    judge: Callable[[pd.DataFrame], Finding],
    reason: str,
    readings: list[str] | None = None,
) -> Claim:
    """The first reading decides. A sentence that holds in full in another earns partly."""
    first = stored.config.readings[0]
    readings = readings or stored.config.readings
    findings = {name: judge(stored.rows[stored.rows["reading"] == name]) for name in readings}
    ours = ". ".join(f"`{name}`: {finding.text}" for name, finding in findings.items())
    in_part = any(
        finding.holds_in_part if name == first else finding.holds
        for name, finding in findings.items()
    )
    return Claim(
        stated, ours, verdict(first in findings and findings[first].holds, in_part), reason
    )


def _large_margin(rows: pd.DataFrame) -> Finding:
    by_variant = {variant: mean_gain(rows, variant, OWN) for variant in VARIANTS}
    best = max(by_variant, key=by_variant.__getitem__)
    significant = [gain.mean for gain in by_variant.values() if gain.low > 0]
    large = max(significant, default=0) >= LARGE
    return Finding(f"{TITLES[best]} {by_variant[best]}", large, bool(significant))


def _few_rows(rows: pd.DataFrame) -> Finding:
    least, most = rows["share"].min(), rows["share"].max()
    tables = {variant: gains(rows, variant, OWN) for variant in VARIANTS}
    best = max(tables, key=lambda variant: tables[variant][least].mean())
    gaining = [table for table in tables.values() if interval(table[least]).low > 0]
    ends = ", ".join(f"{interval(tables[best][share])} at {share:g}" for share in (least, most))
    holds = any(interval(table[least] - table[most]).low > 0 for table in gaining)
    return Finding(f"{TITLES[best]} {ends}", holds, holds)


def _matrices_alike(rows: pd.DataFrame) -> Finding:
    found = {
        title: mean_gain(rows, f"{name}_correntropy", f"{name}_covariance")
        for name, title in _DIVERGENCES.items()
    }
    alike = [max(-gain.low, gain.high) < NEGLIGIBLE for gain in found.values()]
    text = ", ".join(f"{title} {gain}" for title, gain in found.items())
    return Finding(text, all(alike), any(alike))


def _beats_mssl(rows: pd.DataFrame) -> Finding:
    own, ours = (mean_gain(rows, method, "mssl") for method in (OWN, "vn_correntropy"))
    wins = own.low > 0, ours.low > 0
    return Finding(f"own graph {own}, vN(C) {ours}", all(wins), any(wins))


def _mtrl_poor(rows: pd.DataFrame) -> Finding:
    ccmtl, mssl = (mean_gain(rows, "mtrl", method) for method in (OWN, "mssl"))
    losses = ccmtl.high < 0, mssl.high < 0
    return Finding(f"over CCMTL {ccmtl}, over MSSL {mssl}", all(losses), any(losses))
