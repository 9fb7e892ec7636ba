"""The benchmark's figure and report."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from cdd_experiments.benchmark.measurements import DEFAULT, DIRECT
from cdd_experiments.experiment import Claim, Section, Stored
from cdd_experiments.methods import TITLES
from cdd_experiments.presentation import markdown_table

_NAMES = {**TITLES, "eq9_broadcast": "Eq. 9, one expression", "eq9_by_column": "Eq. 9, by column"}
_AXES = {"rows": "Rows in each sample", "permutations": "Permutations"}
_TARGET_SPEEDUPS = {3: 200, 30: 1000}
_TARGET_BYTES = 2e9
_TARGET_SLOPE = 1.15


def plot(stored: Stored) -> dict[str, Figure]:
    figure = Figure(figsize=(9.5, 3))
    bars, *lines = figure.subplots(1, 3, width_ratios=[1.2, 1, 1])
    speed = _medians(stored, "speed").pivot_table("seconds", "method", "p", sort=False)
    speed.rename(index=_NAMES, columns="p = {}".format).plot.barh(ax=bars, logx=True)
    bars.set(xlabel="Seconds per test", ylabel="")
    bars.invert_yaxis()
    plain = FuncFormatter(lambda value, _: f"{value:,g}")
    bars.xaxis.set_major_formatter(plain)
    for axes, (study, label) in zip(lines, _AXES.items(), strict=True):
        medians = _medians(stored, study).sort_values(study)
        size, seconds = medians[study], medians["seconds"]
        axes.loglog(size, seconds, "o-", label=f"vN(C), p = {stored.config.scaling_dimension}")
        axes.loglog(size, size * seconds.iloc[-1] / size.iloc[-1], ":", c="grey", label="linear")
        axes.set(xlabel=label, ylabel="Seconds per test", xticks=size)
        for axis in axes.xaxis, axes.yaxis:
            axis.set(major_formatter=plain, minor_formatter=NullFormatter())
        axes.legend()
    bars.xaxis.set_minor_formatter(NullFormatter())
    return {"benchmark": figure}


def report(stored: Stored) -> Section:
    config, speed = stored.config, _medians(stored, "speed")
    direct = speed[speed["method"].isin(list(DIRECT))].groupby("p")["seconds"].min()
    speed["ratio"] = speed["p"].map(direct) / speed["seconds"]
    times = markdown_table(
        ["p", "Method", "Time per test", "Compilation", "Times faster than Eq. 9"],
        (
            [
                row.p,
                _NAMES[row.method],
                _duration(row.seconds),
                _duration(row.compile_seconds),
                "" if row.method in DIRECT else f"{row.ratio:,.0f}",
            ]
            for row in speed.itertuples()
        ),
    )
    scaling = markdown_table(
        [*_AXES.values(), "Time per test", "Compilation", "Peak memory"],
        (
            [
                f"{row.rows:,}",
                f"{row.permutations:,}",
                _duration(row.seconds),
                _duration(row.compile_seconds),
                f"{row.peak_bytes / 1e9:.2f} GB",
            ]
            for study in _AXES
            for row in _medians(stored, study).itertuples()
        ),
    )
    text = (
        f"One call of `permutation_test` on {config.rows} + {config.rows} rows of NumPy data with "
        f"{config.permutations} permutations, input checks included: the median of "
        f"{config.repeats} calls after the first. Eq. 9 is jitted and extrapolated from one matrix "
        "to two for each split, with nothing charged for its divergences; ratios are to the faster "
        f"of its two forms.\n\n{times}\n\nThe default variant at p = {config.scaling_dimension}. "
        f"Memory is the peak resident size of the whole process.\n\n{scaling}"
    )
    return Section(_speed_claims(stored, speed) + _scaling_claims(stored), text)


def _speed_claims(stored: Stored, speed: pd.DataFrame) -> list[Claim]:
    if (stored.config.rows, stored.config.permutations) != (500, 500):
        return []
    return [
        Claim(
            f"Our target: {target:,} times faster than Eq. 9 jitted, at p = {row.p}",
            f"{row.ratio:,.0f} times ({_duration(row.seconds)})",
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
            f"{row.peak_bytes / 1e9:.2f} GB ({_duration(row.seconds)})",
            "met" if row.peak_bytes < _TARGET_BYTES else "missed",
            "Rows and splits are taken in chunks.",
        )
        for row in _medians(stored, "rows").query("rows == 50_000 and p == 30").itertuples()
    ]
    for study in _AXES:
        medians = _medians(stored, study)
        if len(medians) > 2:
            slope = np.polyfit(np.log(medians[study]), np.log(medians["seconds"]), 1)[0]
            claims.append(
                Claim(
                    f"Our target: time linear in {study}",
                    f"log-log slope {slope:.2f}",
                    "met" if slope <= _TARGET_SLOPE else "missed",
                    f"Linear is 1; we allow {_TARGET_SLOPE}.",
                )
            )
    return claims


def _medians(stored: Stored, study: str) -> pd.DataFrame:
    rows = stored.rows[stored.rows["study"] == study]
    groups = rows.groupby(["p", "rows", "permutations", "method"], sort=False, as_index=False)
    return groups[["seconds", "compile_seconds", "peak_bytes"]].median()


def _duration(seconds: float) -> str:
    return f"{1e3 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
