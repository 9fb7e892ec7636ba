"""The tables of the effect study."""

import pandas as pd
from scipy import stats

from cdd_experiments.baselines import double_ml
from cdd_experiments.datasets import r_tables
from cdd_experiments.experiment import Section, Stored
from cdd_experiments.reporting.presentation import duration, markdown_table, span
from cdd_experiments.studies.benchmark import ratios
from cdd_experiments.studies.effect.simulation import OURS

QUANTITIES = {
    "shift": "Shift",
    "ratio": "Ratio",
    "spread": "Spread",
    "size": "Size",
    "from_inputs": "From inputs",
    "named": "Named segment",
    "found": "Found segment",
}
_CAPTION = (
    "Each panel is one quantity that `conditional_effect` estimates, and each row is one shift of "
    "x or one real table. A point to the left of the grey line means intervals that are too short "
    "or off centre."
)


def coverage_rows(stored: Stored) -> pd.DataFrame:
    """Returns the rows that count intervals, with each one's `setting` in words."""
    rows = stored.rows[stored.rows["part"] == "coverage"]
    settings = [
        f"p = {row.p}, {row.first} + {row.rows - row.first} rows"
        if row.p
        else f"{row.rows:,} rows, strength {row.strength:g}"
        for row in rows.itertuples()
    ]
    return rows.assign(setting=settings)


def coverage(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Returns each group's `rate` of coverage, with its 95% Wilson interval."""
    totals = rows.groupby([*by, "quantity"], sort=False)[["covered", "estimated"]].sum().astype(int)
    totals = totals[totals["estimated"] > 0]
    ends = [stats.binomtest(*counts).proportion_ci(method="wilson") for counts in totals.to_numpy()]
    totals[["low", "high"]] = pd.DataFrame(ends, totals.index)
    return totals.assign(rate=totals["covered"] / totals["estimated"]).reset_index()


def report(stored: Stored) -> Section:
    rows, confidence = coverage_rows(stored), stored.config.confidence
    generated, real = rows[rows["p"] > 0], rows[rows["p"] == 0]
    missing = rows.groupby("quantity", sort=False)[["runs", "estimated"]].sum()
    shares = (1 - missing["estimated"] / missing["runs"]).rename(QUANTITIES)
    gaps = ", ".join(f"{name.lower()} {share:.1%}" for name, share in shares.items() if share)
    text = [
        f"Each entry is the share of {confidence:.0%} intervals that hold the true value. The "
        "segments' entries are for the shift, and each rests on half of the runs. Runs with no "
        f"estimate are left out ({gaps or 'there were none'}). An empty entry is a quantity that "
        "is not defined there, or whose true value is not known.",
        "### Generated data",
        "The intervals were designed on these generators, with other seeds. Each row pools the "
        f"shifts of x, over {generated.groupby(['setting', 'change'])['runs'].max().min():.0f} "
        "runs for each shift.",
        _table(generated, ["setting", "change"]),
        "These are the same runs by the shift of x, pooled over the changes. "
        "[Another table](coverage.md) has every cell.",
        _table(generated, ["setting", "data"]),
    ]
    if not real.empty:
        credits = "; ".join(
            f"`{name}`: {r_tables.SOURCES[name].credit}" for name in real["data"].unique()
        )
        text += [
            "### Real tables",
            "The intervals were designed on `diamonds`, with other seeds. The other two tables "
            f"were tried once during the design. The tables are {credits}. Each row pools the "
            "planted changes. Rows are drawn with replacement, so at 10,000 rows most of those of "
            "`visits` repeat, which helps every method's fit.",
            _table(real, ["setting", "data"]),
        ]
    elif stored.config.real.tables:
        text.append(f"{r_tables.ADVICE} This run left them out.")
    text += ["### Beside DoubleML", *_rival(stored)]
    tables = {"coverage.md": _table(rows, ["setting", "data", "change"]) + "\n"}
    finding = _finding(rows, confidence)
    return Section([], "\n\n".join(text), tables, finding=finding, captions={"coverage": _CAPTION})


def _finding(rows: pd.DataFrame, confidence: float) -> str:
    """Gives the range over the rows of the page's tables, and the worst case that they pool."""
    generated, real = rows[rows["p"] > 0], rows[rows["p"] == 0]
    parts = (generated, "change"), (generated, "data"), (real, "data")
    rates = pd.concat(coverage(part, ["setting", by]) for part, by in parts if len(part))
    shifts, worst = rates[rates["quantity"] == "shift"], rates.sort_values("rate").iloc[0]
    alone = coverage(rows[rows["quantity"] == worst["quantity"]], ["setting", "data", "change"])
    return (
        f"The {confidence:.0%} interval of `conditional_effect` holds the true shift in "
        f"{span(shifts['rate'], '.0%')} of runs, mostly on data that it was designed on; its "
        f"weakest interval, for *{QUANTITIES[worst['quantity']].lower()}*, falls to "
        f"{worst['rate']:.0%}, and to {alone['rate'].min():.0%} in a single case."
    )


def _table(rows: pd.DataFrame, by: list[str]) -> str:
    rates = coverage(rows, by).pivot_table("rate", by, "quantity", sort=False)
    shifts = rows[rows["quantity"] == "shift"].groupby(by, sort=False)
    shown = [quantity for quantity in QUANTITIES if quantity in rates]
    lines = [
        [
            *labels,
            f"{cells['runs'].sum():.0f}",
            f"{cells['overlap'].mean():.2f}",
            *("" if pd.isna(r) else f"{r:.3f}" for r in rates.reindex([labels])[shown].iloc[0]),
        ]
        for labels, cells in shifts
    ]
    header = [*map(str.capitalize, by), "Runs", "Overlap", *(QUANTITIES[name] for name in shown)]
    return markdown_table(header, lines)


def _rival(stored: Stored) -> list[str]:
    rows, learners = stored.rows[stored.rows["part"] == "rival"], stored.config.rival.learners
    if rows.empty:
        return [f"{double_ml.ADVICE} This run left it out."]
    lines = []
    for (data, change, count, p), case in rows.groupby(["data", "change", "rows", "p"], sort=False):
        name = f"{change}, p = {p}" if p else data
        ours = case[case["method"] == OURS]
        entries = [
            ratios.ratio(ours[measure], case[case["method"] == learner][measure], paired=True)
            for measure in ("length", "seconds")
            for learner in learners
        ]
        written = [
            entry.written(lambda value: f"{value:.{2 + (value < 0.1)}f}") for entry in entries
        ]
        held = " / ".join(f"{n:.0f}" for n in case.groupby("method", sort=False)["covered"].sum())
        lines.append([name, f"{count:,}", duration(ours["seconds"].median()), *written, held])
    header = [f"{what} over {learner}" for what in ("Length", "Time") for learner in learners]
    return [
        "The rival is DoubleML's partially linear model with five folds, and scikit-learn's "
        "`HistGradientBoosting` for both fits: at its defaults, or `shallow`, with trees of depth "
        "3. Both methods ran on one thread, in turns, on the same "
        f"{stored.config.rival.runs} draws of each case. Our time is that of a direct call, with "
        "every estimate and the search for segments. Each entry is our median over the rival's, so "
        "under 1 is in our favour. Brackets hold 95% bootstrap intervals over the draws.",
        markdown_table(["Case", "Rows", "Our time", *header, "Held"], lines),
        "A biased interval can be short, so the last column counts the draws in which the interval "
        f"held the true shift: ours, and then the rival's with {' and '.join(learners)} trees.",
    ]
