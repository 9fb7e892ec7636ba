"""The benchmark of one test beside its peers: time, and false alarms."""

from pathlib import Path

import pandas as pd

from cdd_experiments.baselines import causal_learn, pywhy
from cdd_experiments.datasets import power_models, shifts
from cdd_experiments.experiment import Cell, Claim, Section, target
from cdd_experiments.methods import OURS, VARIANTS
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.reporting.rates import rejection_rates, with_interval
from cdd_experiments.studies.benchmark import floor
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.subjects import (
    DEFAULT,
    JITTED,
    NAMES,
    Samples,
    draw,
    pvalue_function,
    workload,
)
from cdd_experiments.studies.benchmark.timing import TOGETHER, Row, timings

_NULLS = ["unchanged", "rescaled"]
_PEERS = [*causal_learn.METHODS, "pywhy"]
_LEVEL = 0.05
_TARGET_SPEEDUPS = {3: 200, 30: 1000}
_TUNED_SPEEDUP = 3000
_TARGET_OVER_FLOOR = 3
_TARGET_LEAD_OVER_KCI = 4
_TARGET_FIRST_CALL = 0.1


def measure(config: Config, cell: Cell) -> list[Row]:
    samples = draw(cell)
    tests = [
        *sorted(config.variants, key=DEFAULT.__ne__),
        OURS,
        *causal_learn.available(config.peers),
    ]
    rows = []
    for method in [*tests, *JITTED, "eq9_numpy"]:
        call, calls = workload(method, cell, samples)
        rows += timings(method, call, config.repeats, calls)
    rows += [floor.measure(samples, cell["permutations"]), *_pywhy(config, cell, samples)]
    return rows + [
        {"method": method, "inputs": inputs, "pvalue": _null_pvalue(method, inputs, cell, run)}
        for method in tests
        for inputs in _NULLS
        for run in range(config.null_runs.get(method, 0))
    ]


def _pywhy(config: Config, cell: Cell, samples: Samples) -> list[Row]:
    if config.pywhy is None:
        return []
    if not (python := Path(config.pywhy.python)).is_file():
        print(f"{pywhy.ADVICE} There is no {python}, so this run leaves it out.")
        return []
    few = config.pywhy.permutations
    each_split = pywhy.seconds(python, few, *samples) / (few + 1)
    return [{"method": "pywhy", "seconds": each_split * (cell["permutations"] + 1)}]


def _null_pvalue(method: str, inputs: str, cell: Cell, run: int) -> float:
    rng = cell.rng(1 + run)
    x1, x2 = (shifts.INPUTS[name](rng, cell["rows"], cell["p"]) for name in ("unchanged", inputs))
    y1, y2 = (power_models.response(rng, "a", x) for x in (x1, x2))
    return float(pvalue_function(method, cell, 1 + run)(x1, y1, x2, y2))


def medians(rows: pd.DataFrame) -> pd.DataFrame:
    """Returns the `seconds` and `compile_seconds` of each p and method."""
    return rows.groupby(["p", "method"], sort=False)[["seconds", "compile_seconds"]].median()


def report(config: Config, rows: pd.DataFrame) -> Section:
    alarms, lines, claims = _false_alarms(rows), [], []
    for p, own in medians(rows).groupby("p", sort=False):
        times, compiling = (own[column][p] for column in own)
        direct = times[list(JITTED)].min()
        lines += [
            [
                p,
                NAMES[method],
                duration(time),
                duration(compiling[method]) if method in [*VARIANTS, OURS, *JITTED] else "",
                f"{direct / time:,.0f}" if direct >= 10 * time else f"{direct / time:.2g}",
                *(alarms.get((p, method, inputs), "") for inputs in _NULLS),
            ]
            for method, time in times.items()
        ]
        if (config.rows, config.permutations) == (500, 500) and DEFAULT in times:
            claims += _claims(p, times, direct, compiling[DEFAULT])
    header = ["p", "Method", "Time per test", "Compilation", "Times faster than Eq. 9 jitted"]
    table = markdown_table([*header, *(f"False alarms, x {name}" for name in _NULLS)], lines)
    floors = " and ".join(
        f"{row.operations / 1e9:.2g} GFLOP at {row.rate / 1e9:,.0f} GFLOP/s for p = {row.p}"
        for row in rows[rows["method"] == "floor"].itertuples()
    )
    text = (
        f"One test on {config.rows} + {config.rows} rows of NumPy data with {config.permutations} "
        f"permutations, input checks included: the median of up to {config.repeats} calls after "
        "the first. RCIT and KCI are causal-learn's, and draw no permutations. Times marked * are "
        "extrapolated: Eq. 9's from one matrix to two for each split, with nothing charged for "
        "its divergences, and pywhy-stats' from a few permutations on one core. Ratios are to the "
        f"faster form of Eq. 9.\n\n{table}\n\nFalse alarms are at level {_LEVEL}, under Table 1's "
        "model (a), with 95% intervals and the number of runs. Eq. 9 gives the statistic of "
        "vN(C), and so its rate; pywhy-stats is too slow to measure. The floor is the method's "
        f"arithmetic at this machine's best rate for a large matrix product: {floors}."
    )
    if absent := [NAMES[peer] for peer in _PEERS if peer not in set(rows["method"])]:
        text += f" **This run leaves out {', '.join(absent)}**, and any target that needs them."
    return Section(claims, text)


def _false_alarms(rows: pd.DataFrame) -> dict[tuple, str]:
    if "pvalue" not in rows:
        return {}
    rates = rejection_rates(rows.dropna(subset="inputs"), ["p", "method", "inputs"], _LEVEL)
    return {
        (row.p, row.method, row.inputs): f"{with_interval(row)} of {row.runs:.0f}"
        for row in rates.itertuples()
    }


def _claims(p: int, times: pd.Series, direct: float, compiling: float) -> list[Claim]:
    ours, claims = times[DEFAULT], []
    if speedup := _TARGET_SPEEDUPS.get(p):
        stated = f"{speedup:,} times faster than Eq. 9 jitted, at p = {p}"
        measured = f"{direct / ours:,.0f} times ({duration(ours)})"
        claims.append(target(stated, measured, direct / ours >= speedup, TOGETHER))
    if speedup and "rcit" in times:
        stated = f"`permutation_test` faster than RCIT, at p = {p}"
        measured = f"{duration(ours)} against {duration(times['rcit'])}"
        reason = "RCIT draws no permutations; its false alarms are below."
        claims.append(target(stated, measured, ours < times["rcit"], reason))
    if p == 30:
        stated = f"once tuned, {_TUNED_SPEEDUP:,} times faster than Eq. 9 jitted, at p = 30"
        met = direct / ours >= _TUNED_SPEEDUP
        claims.append(target(stated, f"{direct / ours:,.0f} times", met, TOGETHER))
        stated, over = (
            f"at most {_TARGET_OVER_FLOOR} times the floor, at p = 30",
            ours / times["floor"],
        )
        claims.append(target(stated, f"{over:.1f} times", over <= _TARGET_OVER_FLOOR, TOGETHER))
        share = (ours + compiling) / direct
        stated = "the first call, with compilation, in a tenth of Eq. 9's time, at p = 30"
        measured = f"{share:.3f} of it ({duration(ours + compiling)})"
        reason = "It was the first test of a new process, with no cache of compilations."
        claims.append(target(stated, measured, share <= _TARGET_FIRST_CALL, reason))
    if p == 30 and "kci" in times:
        lead = times["kci"] / times[OURS]
        stated = f"`{OURS}` {_TARGET_LEAD_OVER_KCI} times faster than KCI, at p = 30"
        measured = f"{lead:.1f} times ({duration(times[OURS])})"
        claims.append(target(stated, measured, lead >= _TARGET_LEAD_OVER_KCI, TOGETHER))
    return claims
