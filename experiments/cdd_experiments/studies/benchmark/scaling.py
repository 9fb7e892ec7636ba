"""The benchmark of time and memory against rows, columns and permutations."""

import math

import pandas as pd

from cdd_experiments.experiment import Cell, Claim, Section, verdict
from cdd_experiments.methods import OURS
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark import turns, ways
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.ratios import Ratio
from cdd_experiments.studies.benchmark.subjects import (
    DEFAULT,
    EQ9_JITTED,
    NAMES,
    draw,
    name,
    workload,
)
from cdd_experiments.studies.benchmark.timing import Row, peak_bytes, seconds

_SLOPE_ALLOWANCE = 0.15
# Appendix A.3's claims: the power that bounds each slope.
# Eq. 9 as written is a double sum over rows, so its order needs no verdict.
_ORDERS = {
    "With covariances, time is O(n d² + d³)": {
        ("rows", "vn_covariance"): 1,
        ("p", "vn_covariance"): 3,
    },
    "Correntropy can be reduced to the order of covariances": {
        ("rows", DEFAULT): 1,
        ("p", DEFAULT): 3,
    },
}
_SIZES = {"rows": "rows", "p": "columns", "permutations": "permutations"}


def measure(config: Config, cell: Cell) -> list[Row]:
    """The sizes take turns, so that a slow spell of the machine does not bend the curve."""
    varied, method = cell["varied"], cell["method"]
    points = []
    for size in config.scalings()[varied, method]:
        point = Cell({**cell.without("method").labels, varied: size}, cell.seed)
        call, per_test, compiling = workload(method, point, draw(point))
        seconds(call)
        shared: Row = {varied: size, "peak_bytes": peak_bytes(), "compile_seconds": compiling}
        shared["way"] = "" if method in EQ9_JITTED else "jitted"
        points.append((shared, call, per_test))
    return [
        shared | {"turn": turn, "seconds": per_test * turns.seconds_in_turn(call)}
        for turn in range(config.scaling_repeats)
        for shared, call, per_test in points
    ]


def medians(rows: pd.DataFrame) -> pd.DataFrame:
    groups = rows.groupby(["varied", "method", "way", *_SIZES], sort=False, as_index=False)
    return groups[["seconds", "compile_seconds", "peak_bytes"]].median()


def report(config: Config, rows: pd.DataFrame) -> Section:
    points = medians(rows)
    table = markdown_table(
        ["Method", "Rows", "p", "Permutations", "Time per test", "Compilation", "Peak memory"],
        (
            [
                name(row.method, row.way),
                f"{row.rows:,} + {row.rows:,}",
                row.p,
                f"{row.permutations:,}",
                duration(row.seconds),
                duration(row.compile_seconds),
                f"{row.peak_bytes / 1e9:.2f} GB",
            ]
            for row in points.itertuples()
        ),
    )
    slopes = {
        (size, method): _slope(own, size)
        for (size, method), own in rows.groupby(["varied", "method"], sort=False)
        if own[size].nunique() > 1
    }
    claims = _paper_claims(slopes)
    claimed = {
        key for powers in _ORDERS.values() if powers.keys() <= slopes.keys() for key in powers
    }
    others = " ".join(
        f"The slope of {NAMES[method]} in {_SIZES[size]} is {_written(slope)}."
        for (size, method), slope in slopes.items()
        if (size, method) not in claimed
    )
    how = (
        turns.EXPLANATION
        if turns.were_taken(rows)
        else "The smallest size ran straight after the largest, while XLA may still have been "
        "returning that call's memory to the system, so its time can be too high."
    )
    text = (
        f"### Scaling\n\n{ways.explanation(rows)} The sizes of one curve share a process and take "
        f"turns, and a time is the median of {config.scaling_repeats} turns. {how} "
        "Memory is the peak of that process after a size's first call, with the data and the "
        "smaller sizes' programs, or of its accelerator if that is more. The times of Eq. 9 are "
        f"extrapolated from one matrix.\n\n{table}\n\nA slope is that of log time against log "
        "size between the two largest sizes, where fixed costs flatter it least, and its interval "
        f"is that of the ratio of their times. The basis of `{OURS}` grows with the rows until, at "
        "41,000 in all for p = 30, it reaches its limit; only from there on should its time be "
        "linear. On so many rows its direct calls are the faster way, and the long tables above "
        f"time those. {others}"
    )
    return Section(claims, text.strip())


def _slope(curve: pd.DataFrame, size: str) -> Ratio:
    """Returns log(ratio of times) / log(ratio of sizes) for a curve's two largest sizes."""
    *_, (small, before), (large, after) = curve.groupby(size)
    value, interval = turns.ratio_of(after, before)
    base = large / small
    bounds = interval and (math.log(interval[0], base), math.log(interval[1], base))
    return Ratio(math.log(value, base), bounds)


def _highest(slope: Ratio) -> float:
    return slope.interval[1] if slope.interval else slope.value


def _written(slope: Ratio) -> str:
    return slope.written("{:.2f}".format)


def _paper_claims(slopes: dict[tuple[str, str], Ratio]) -> list[Claim]:
    return [
        Claim(
            f"A.3: {stated}",
            "; ".join(f"slope {_written(slopes[key])} in {_SIZES[key[0]]}" for key in powers),
            verdict(
                all(
                    _highest(slopes[key]) <= bound + _SLOPE_ALLOWANCE
                    for key, bound in powers.items()
                ),
                all(slopes[key].value <= bound + _SLOPE_ALLOWANCE for key, bound in powers.items()),
            ),
            f"The order bounds that by {' and '.join(map(str, powers.values()))}; "
            f"we allow {_SLOPE_ALLOWANCE} more. It is partly if an interval reaches past that. "
            "Outgrowing a cache can also raise a slope.",
        )
        for stated, powers in _ORDERS.items()
        if powers.keys() <= slopes.keys()
    ]
