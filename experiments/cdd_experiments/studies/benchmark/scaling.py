"""The benchmark of time and memory against rows, columns and permutations."""

import functools

import numpy as np
import pandas as pd

from cdd_experiments.experiment import Cell, Claim, Section, target
from cdd_experiments.methods import OURS
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.subjects import DEFAULT, NAMES, draw, workload
from cdd_experiments.studies.benchmark.timing import Row, peak_bytes, repeat_rows, seconds

_TARGET_BYTES = {50_000: 2e9, 500_000: 3e9}
_SLOPE_ALLOWANCE = 0.15
_LINEAR = [("rows", DEFAULT), ("permutations", DEFAULT), ("rows", OURS)]
# Appendix A.3's claims: the power that bounds each slope.
_ORDERS = {
    "With covariances, time is O(n d² + d³)": {
        ("rows", "vn_covariance"): 1,
        ("p", "vn_covariance"): 3,
    },
    "With correntropy as written, time is O(n² d² + d³)": {("rows", "eq9_broadcast"): 2},
    "Correntropy can be reduced to the order of covariances": {
        ("rows", DEFAULT): 1,
        ("p", DEFAULT): 3,
    },
}
_SIZES = {"rows": "rows", "p": "columns", "permutations": "permutations"}


def measure(config: Config, cell: Cell) -> list[Row]:
    """The sizes take turns, so that a slow spell of the machine does not bend the curve."""
    varied, method = cell["varied"], cell["method"]
    calls, summaries = [], []
    for size in config.scalings()[varied, method]:
        point = Cell({**cell.without("method").labels, varied: size}, cell.seed)
        call, count = workload(method, point, draw(point))
        first = seconds(call)
        calls.append(call)
        shared = {varied: size, "peak_bytes": peak_bytes()}
        summaries.append(functools.partial(repeat_rows, shared, first, calls=count))
    rounds = np.array([[seconds(call) for call in calls] for _ in range(config.scaling_repeats)])
    return [row for rows, later in zip(summaries, rounds.T, strict=True) for row in rows(later)]


def medians(rows: pd.DataFrame) -> pd.DataFrame:
    groups = rows.groupby(["varied", "method", *_SIZES], sort=False, as_index=False)
    return groups[["seconds", "compile_seconds", "peak_bytes"]].median()


def report(config: Config, rows: pd.DataFrame) -> Section:
    points = medians(rows)
    table = markdown_table(
        ["Method", "Rows", "p", "Permutations", "Time per test", "Compilation", "Peak memory"],
        (
            [
                NAMES[row.method],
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
        (size, method): np.polyfit(np.log(top[size]), np.log(top["seconds"]), 1)[0]
        for (size, method), own in points.groupby(["varied", "method"])
        if len(top := own.nlargest(2, size)) == 2
    }
    text = (
        "Scaling. The sizes of one curve share a process and take turns; a time is the median of "
        f"{config.scaling_repeats} turns. The smallest size thus runs straight after the largest, "
        "and can be slower than in the first table, which repeats one call. Memory is the peak of "
        "that process after a size's first call, with the data and the smaller sizes' programs, or "
        "of its accelerator if that is more. A slope is that of log time against log size, between "
        f"the two largest sizes, where fixed costs flatter it least. The basis of `{OURS}` grows "
        "with the rows until, at 41,000 in all for p = 30, it reaches its limit; only from there "
        "on should its time be linear."
        f"\n\n{table}"
    )
    return Section(_memory_claims(points) + _linear_claims(slopes) + _paper_claims(slopes), text)


def _memory_claims(points: pd.DataFrame) -> list[Claim]:
    return [
        target(
            f"{row.rows:,} + {row.rows:,} rows at p = 30 in under {limit / 1e9:.0f} GB",
            f"{row.peak_bytes / 1e9:.2f} GB ({duration(row.seconds)})",
            row.peak_bytes < limit,
            "Rows and splits are taken in chunks.",
        )
        for row in points.itertuples()
        if (row.method, row.p) == (DEFAULT, 30) and (limit := _TARGET_BYTES.get(row.rows))
    ]


def _linear_claims(slopes: dict[tuple[str, str], float]) -> list[Claim]:
    return [
        target(
            f"time linear in {size}, for {NAMES[method]}",
            f"slope {slopes[size, method]:.2f}",
            slopes[size, method] <= 1 + _SLOPE_ALLOWANCE,
            f"Linear is 1; we allow {1 + _SLOPE_ALLOWANCE}.",
        )
        for size, method in _LINEAR
        if (size, method) in slopes
    ]


def _paper_claims(slopes: dict[tuple[str, str], float]) -> list[Claim]:
    return [
        Claim(
            f"A.3: {stated}",
            "; ".join(f"slope {slopes[key]:.2f} in {_SIZES[key[0]]}" for key in powers),
            "reproduced"
            if all(slopes[key] <= power + _SLOPE_ALLOWANCE for key, power in powers.items())
            else "not reproduced",
            f"The order bounds that by {' and '.join(map(str, powers.values()))}; "
            f"we allow {_SLOPE_ALLOWANCE} more.",
        )
        for stated, powers in _ORDERS.items()
        if powers.keys() <= slopes.keys()
    ]
