"""The opening of the report: our tests beside those that a user would pick instead."""

import pandas as pd

from cdd_experiments.methods import OURS, TITLES
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.reporting.rates import rejection_rates, with_interval
from cdd_experiments.studies.benchmark import turns, ways
from cdd_experiments.studies.benchmark.config import PEERS, Config
from cdd_experiments.studies.benchmark.subjects import DEFAULT

LEVEL = 0.05
NULLS = ["unchanged", "rescaled"]
_FUNCTIONS = {OURS: OURS, DEFAULT: "permutation_test"}
_COMPARED = [*_FUNCTIONS, *PEERS]
CALLS = {"first_seconds": "First call", "seconds": "Later calls"}


def name(method: str, way: str) -> str:
    return f"{_FUNCTIONS[method]}, {way}" if way else TITLES[method]


def times(rows: pd.DataFrame) -> pd.DataFrame:
    """Returns the median `first_seconds` and `seconds` by p, method and way, with ours first."""
    rows = _with_first_calls(rows[rows["method"].isin(_COMPARED)])
    medians = rows.groupby(["p", "method", "way"], as_index=False)[
        [*CALLS, "compile_seconds"]
    ].median()
    compiles = medians["way"].isin(["jitted", "compiled"])
    medians.loc[compiles, "first_seconds"] = medians["compile_seconds"] + medians["seconds"]
    places = medians.assign(place=medians["method"].map(_COMPARED.index))
    return places.sort_values(["p", "place", "way"])


def false_alarms(rows: pd.DataFrame) -> pd.DataFrame:
    """Returns the `rejection_rates` by p, method and null."""
    by = ["p", "method", "inputs"]
    if "pvalue" not in rows or rows["pvalue"].isna().all():
        return pd.DataFrame(columns=[*by, "runs", "rate", "low", "high"])
    return rejection_rates(rows.dropna(subset="inputs"), by, LEVEL)


def finding(rows: pd.DataFrame) -> str:
    medians = times(rows)
    widest = medians[medians["p"] == medians["p"].max()]
    entries = [
        f"{duration(row.seconds)} ({row.way})" for row in widest.itertuples() if row.method == OURS
    ]
    beside = [
        f"{TITLES[row.method]} {duration(row.seconds)}"
        for row in widest.itertuples()
        if row.method in PEERS
    ]
    size = rows["rows"].iloc[0]
    return (
        f"On {size:,} + {size:,} rows of {widest['p'].iloc[0]} columns, `{OURS}` takes "
        f"{' or '.join(entries)}{'; ' if beside else ''}{', '.join(beside)}."
    )


def report(config: Config, rows: pd.DataFrame) -> str:
    rows = _with_first_calls(rows)
    timed = rows.dropna(subset="seconds")
    parts = [
        "### Beside the tests that you might use instead",
        f"Each test runs on {config.rows} + {config.rows} rows of NumPy data with p columns. Ours "
        f"draw {config.permutations} permutations, and the others draw none. `permutation_test` "
        "is the paper's Algorithm 1, which assumes that p(x) does not move. RCoT, RCIT and KCI "
        "are causal-learn's. GCM is the generalised covariance measure, as we wrote it with "
        f"scikit-learn's boosted trees. {ways.explanation(timed)}",
        _how_timed(config, rows),
        _absent(rows),
        _table(rows),
        f"False alarms are counted at level {LEVEL} under Table 1's model (a), with p(x) the same "
        "in both samples or rescaled in the second. They come with 95% Wilson intervals and the "
        "number of runs. Both ways of calling a test share one count, since they make the same "
        "draws. The tests also differ in which changes they can find, which the calibration "
        "measures.",
        _ratios(rows),
    ]
    return "\n\n".join(filter(None, parts))


def _with_first_calls(rows: pd.DataFrame) -> pd.DataFrame:
    return rows if "first_seconds" in rows else rows.assign(first_seconds=float("nan"))


def _how_timed(config: Config, rows: pd.DataFrame) -> str:
    later = (
        f"The time of later calls is the median of {config.repeats} turns, in one loop that holds "
        f"all the methods. {turns.EXPLANATION}"
        if turns.were_taken(rows[rows["method"].isin(_COMPARED)].dropna(subset="seconds"))
        else f"The time of later calls is the median of up to {config.repeats}, and each method "
        "was timed after the one before it had finished."
    )
    first = "Where a call compiles, its first call is one compilation and one later call."
    if config.first_calls and rows["first_seconds"].notna().any():
        first += (
            " Any other first call is made in a new process on the CPU, after the imports, and "
            f"its time is the median of {config.first_calls.processes} such processes, which also "
            "take turns."
        )
    return f"{later} {first}"


def _absent(rows: pd.DataFrame) -> str:
    absent = [TITLES[peer] for peer in PEERS if peer not in set(rows["method"])]
    return f"**This run leaves out {', '.join(absent)}.**" if absent else ""


def _table(rows: pd.DataFrame) -> str:
    alarms = {
        (row.p, row.method, row.inputs): f"{with_interval(row)} of {row.runs:.0f}"
        for row in false_alarms(rows).itertuples()
    }
    return markdown_table(
        ["p", "Test", *CALLS.values(), *(f"False alarms, x {inputs}" for inputs in NULLS)],
        (
            [
                row.p,
                name(row.method, row.way),
                "" if pd.isna(row.first_seconds) else duration(row.first_seconds),
                duration(row.seconds),
                *(alarms.get((row.p, row.method, inputs), "") for inputs in NULLS),
            ]
            for row in times(rows).itertuples()
        ),
    )


def _ratios(rows: pd.DataFrame) -> str:
    peers = [peer for peer in PEERS if peer in set(rows["method"])]
    ours, lines = times(rows).query("way != ''"), []
    for column, words in CALLS.items():
        timed = dict(list(rows.dropna(subset=column).groupby(["p", "method", "way"])))
        lines += [
            [
                words,
                p,
                name(method, way),
                *(turns.ratio_of(own, timed[p, peer, ""], column) for peer in peers),
            ]
            for p, method, way in ours[["p", "method", "way"]].itertuples(index=False)
            if (own := timed.get((p, method, way))) is not None
        ]
    table = markdown_table(["Call", "p", "Our test", *(f"Over {TITLES[m]}" for m in peers)], lines)
    introduction = "The next table divides our time by each rival's, so below 1 ours is faster."
    return f"{introduction}\n\n{table}" if peers else ""
