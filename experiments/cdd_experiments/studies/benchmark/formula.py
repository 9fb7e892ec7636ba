"""The report on Algorithm 1 beside the paper's formula as written, and beside the floor."""

import pandas as pd

from cdd_experiments.methods import VARIANTS
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark import turns
from cdd_experiments.studies.benchmark.subjects import DEFAULT, EQ9_JITTED, EXTRAPOLATED, name


def timed_tests(rows: pd.DataFrame) -> pd.DataFrame:
    """Returns the rows that time a variant of Algorithm 1, or a yardstick for it."""
    return rows[rows["method"].isin([*VARIANTS, *EXTRAPOLATED])].dropna(subset="seconds")


def report(rows: pd.DataFrame) -> str:
    timed = timed_tests(rows)
    floors = " and ".join(
        f"{own['operations'].median() / 1e9:.2g} GFLOP at "
        f"{(own['operations'] / own['seconds']).median() / 1e9:,.0f} GFLOP/s for p = {p}"
        for p, own in timed[timed["method"] == "floor"].groupby("p", sort=False)
    )
    introduction = (
        "These times are for later calls on the same samples. vN(C) is `permutation_test` at its "
        "defaults, and gives the statistic of Eq. 9. No whole test is run with Eq. 9 as written: "
        "it is timed on one matrix and charged two for each split, with nothing for its "
        "divergences. Its times, and the ratios to its faster jitted form, are therefore "
        "extrapolated. The floor is the time that vN(C)'s arithmetic would take at this machine's "
        f"rate for a large matrix product: {floors}."
    )
    pywhy = (
        "pywhy-stats is timed once, outside any turns, on a few permutations and one core. It is "
        "too slow for its false alarms to be counted."
        if "pywhy" in set(rows["method"])
        else "**This run leaves out pywhy-stats.**"
    )
    return f"### Beside the paper's formula as written\n\n{introduction} {pywhy}\n\n{_table(timed)}"


def _table(timed: pd.DataFrame) -> str:
    lines = []
    for p, at_p in timed.groupby("p", sort=False):
        forms = at_p[at_p["method"].isin(EQ9_JITTED)].groupby("method")
        faster = forms.get_group(forms["seconds"].median().idxmin())
        floor = at_p[at_p["method"] == "floor"]
        for (method, way), own in at_p.groupby(["method", "way"], sort=False):
            compiles = method in [*VARIANTS, *EQ9_JITTED] and way != "direct"
            lines.append(
                [
                    p,
                    name(method, way),
                    duration(own["seconds"].median()),
                    duration(own["compile_seconds"].iloc[0]) if compiles else "",
                    turns.ratio_of(faster, own) if method in VARIANTS else "",
                    turns.ratio_of(own, floor) if method == DEFAULT else "",
                ]
            )
    ratios = ["Times faster than Eq. 9 jitted (extrapolated)", "Over the floor (extrapolated)"]
    return markdown_table(["p", "Method", "Time per test", "Compilation", *ratios], lines)
