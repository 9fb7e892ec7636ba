"""The benchmark's report."""

import numpy as np
import pandas as pd

from cdd_experiments.benchmark.measurements import APPLICATIONS, DEFAULT, DIRECT
from cdd_experiments.experiment import Claim, Section, Stored
from cdd_experiments.methods import OURS, TITLES
from cdd_experiments.presentation import duration, markdown_table

NAMES = {**TITLES, "eq9_broadcast": "Eq. 9, one expression", "eq9_by_column": "Eq. 9, by column"}
AXES = {"rows": "Rows in each sample", "permutations": "Permutations"}
# Each study of scaling, and the size that it varies.
SCALINGS = {"rows": "rows", "permutations": "permutations", "conditional rows": "rows"}
_TARGET_LEAD_OVER_KCI = 4
_TARGET_SPEEDUPS = {3: 200, 30: 1000}
_TARGET_BYTES = 2e9
_TARGET_SLOPE = 1.15


def report(stored: Stored) -> Section:
    config, speed = stored.config, study_medians(stored, "speed")
    direct = speed[speed["method"].isin(list(DIRECT))].groupby("p")["seconds"].min()
    speed["ratio"] = speed["p"].map(direct) / speed["seconds"]
    times = markdown_table(
        ["p", "Method", "Time per test", "Compilation", "Times faster than Eq. 9"],
        (
            [
                row.p,
                NAMES[row.method],
                duration(row.seconds),
                duration(row.compile_seconds),
                "" if row.method in DIRECT else f"{row.ratio:,.0f}",
            ]
            for row in speed.itertuples()
        ),
    )
    scaling = markdown_table(
        ["Method", *AXES.values(), "Time per test", "Compilation", "Peak memory"],
        (
            [
                NAMES[row.method],
                f"{row.rows:,}",
                f"{row.permutations:,}",
                duration(row.seconds),
                duration(row.compile_seconds),
                f"{row.peak_bytes / 1e9:.2f} GB",
            ]
            for study in SCALINGS
            for row in study_medians(stored, study).itertuples()
        ),
    )
    text = (
        f"One call of `permutation_test` on {config.rows} + {config.rows} rows of NumPy data with "
        f"{config.permutations} permutations, input checks included: the median of "
        f"{config.repeats} calls after the first. Eq. 9 is jitted and extrapolated from one matrix "
        "to two for each split, with nothing charged for its divergences; ratios are to the faster "
        f"of its two forms.\n\n{times}\n\n`{OURS}` on the same data, beside causal-learn's tests, "
        f"which draw no permutations.\n\n{_peer_times(stored)}\n\nScaling at p = "
        f"{config.scaling_dimension}. Memory is the peak resident size of the whole process."
        f"\n\n{scaling}"
    )
    claims = _speed_claims(stored, speed) + _peer_claims(stored) + _scaling_claims(stored)
    for name, study in APPLICATIONS.items():
        if len(rows := stored.rows[stored.rows["study"] == name]):
            section = study.report(config, rows)
            claims, text = claims + section.claims, f"{text}\n\n{section.text}"
    return Section(claims, text)


def _peer_times(stored: Stored) -> str:
    return markdown_table(
        ["p", "Method", "Time per test", "Extra time in the first call"],
        (
            [row.p, NAMES[row.method], duration(row.seconds), duration(row.compile_seconds)]
            for row in study_medians(stored, "conditional").itertuples()
        ),
    )


def _peer_claims(stored: Stored) -> list[Claim]:
    seconds = study_medians(stored, "conditional").query("p == 30").set_index("method")["seconds"]
    if "kci" not in seconds or (stored.config.rows, stored.config.permutations) != (500, 500):
        return []
    ratio = seconds["kci"] / seconds[OURS]
    return [
        Claim(
            f"Our target: `{OURS}` {_TARGET_LEAD_OVER_KCI} times faster than KCI, at p = 30",
            f"{ratio:.1f} times ({duration(seconds[OURS])})",
            "met" if ratio >= _TARGET_LEAD_OVER_KCI else "missed",
            "Both were timed in one process.",
        )
    ]


def _speed_claims(stored: Stored, speed: pd.DataFrame) -> list[Claim]:
    if (stored.config.rows, stored.config.permutations) != (500, 500):
        return []
    return [
        Claim(
            f"Our target: {target:,} times faster than Eq. 9 jitted, at p = {row.p}",
            f"{row.ratio:,.0f} times ({duration(row.seconds)})",
            "met" if row.ratio >= target else "missed",
            "Both were timed in one process.",
        )
        for row in speed[speed["method"] == DEFAULT].itertuples()
        if (target := _TARGET_SPEEDUPS.get(row.p))
    ]


def _scaling_claims(stored: Stored) -> list[Claim]:
    claims = [
        Claim(
            "Our target: 50,000 + 50,000 rows at p = 30 in under 2 GB",
            f"{row.peak_bytes / 1e9:.2f} GB ({duration(row.seconds)})",
            "met" if row.peak_bytes < _TARGET_BYTES else "missed",
            "Rows and splits are taken in chunks.",
        )
        for row in study_medians(stored, "rows").query("rows == 50_000 and p == 30").itertuples()
    ]
    for study, size in SCALINGS.items():
        medians = study_medians(stored, study)
        if len(medians) > 2:
            slope = np.polyfit(np.log(medians[size]), np.log(medians["seconds"]), 1)[0]
            claims.append(
                Claim(
                    f"Our target: time linear in {size}, for {NAMES[medians['method'][0]]}",
                    f"log-log slope {slope:.2f}",
                    "met" if slope <= _TARGET_SLOPE else "missed",
                    f"Linear is 1; we allow {_TARGET_SLOPE}.",
                )
            )
    return claims


def study_medians(stored: Stored, study: str) -> pd.DataFrame:
    rows = stored.rows[stored.rows["study"] == study]
    groups = rows.groupby(["p", "rows", "permutations", "method"], sort=False, as_index=False)
    return groups[["seconds", "compile_seconds", "peak_bytes"]].median()
