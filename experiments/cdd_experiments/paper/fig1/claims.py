"""What the curves of Fig. 1 say about the paper's advice on widths, and about the ladder."""

from typing import Any

import pandas as pd

from cdd_experiments.experiment import Claim, Section, Stored, target, verdict
from cdd_experiments.methods import TITLES
from cdd_experiments.paper.fig1.simulation import CASES, CURVE
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.reporting.rates import rejection_rates, with_interval

# Two powers that differ by at most this count as equal.
_MARGIN = 0.1


def power(stored: Stored) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns the rejection rates of single widths, and of the ladder."""
    ratios = pd.to_numeric(stored.rows["ratio"], errors="coerce")
    rows, level = stored.rows.assign(ratio=ratios), stored.config.level
    single = rows["ratio"].notna()
    curves = rejection_rates(rows[single], [*CURVE, "ratio"], level)
    return curves, rejection_rates(rows[~single], CURVE, level)


def reading_title(stored: Stored, name: str) -> str:
    return f"{name} (fitted)" if stored.config.data[name].fitted else name


def report(stored: Stored) -> Section:
    config, curves = stored.config, _summaries(stored)
    claims = []
    for name, part in curves.groupby("reading", sort=False):
        title, fitted = reading_title(stored, name), config.data[name].fitted
        claims += [_preference(part, case, title, fitted) for case in CASES]
    inputs = "; ".join(
        f"{reading_title(stored, name)} has x ~ N({reading.mean:g}, {reading.spread:g}² I)"
        for name in config.readings
        for reading in [config.data[name]]
    )
    text = (
        f"Power at level {config.level:g} over {config.runs} runs of {config.rows} + {config.rows} "
        f"rows with {config.permutations} permutations, and 95% Wilson intervals. Of the readings, "
        f"{inputs}. The linear case is model (a) against (b), and the nonlinear case (c) against "
        "(d). In both, the models differ only in their noise, whose variance is 1 against π²/3. "
        "That is a second-order change however nonlinear the mean is, and as the kernel widens C "
        f"tends to a multiple of the covariance, which measures it directly."
        f"\n\n{_table(stored, curves)}"
    )
    return Section([*claims, _ladder(curves)], text)


def _summaries(stored: Stored) -> pd.DataFrame:
    """Returns one row for each curve, with the ladder's rate beside it."""

    def summary(curve: pd.DataFrame) -> pd.Series:
        rates = curve.set_index("ratio")["rate"].sort_index()
        good = rates.index[(rates.max() - rates).round(9) <= _MARGIN]
        return pd.Series(
            {
                "narrow": rates[rates.index <= 1].max(),
                "wide": rates[rates.index > 1].max(),
                "best": rates.max(),
                "silverman": rates.get(1.0, float("nan")),
                "good": ", ".join(f"{ratio:g}" for ratio in good),
            }
        )

    single, ladder = power(stored)
    curves = ladder.join(single.groupby(CURVE).apply(summary, include_groups=False), on=CURVE)
    return curves.assign(gap=(curves["best"] - curves["rate"]).round(9))


def _table(stored: Stored, curves: pd.DataFrame) -> str:
    def entries(curve: Any) -> dict[str, str]:
        return {
            "Reading": reading_title(stored, curve.reading),
            "p": curve.p,
            "Case": curve.case,
            "Method": TITLES[curve.method],
            "Best up to Silverman's": f"{curve.narrow:.2f}",
            "Best above it": f"{curve.wide:.2f}",
            f"Ratios within {_MARGIN} of the best": curve.good,
            "Ladder": with_interval(curve),
            "Best less ladder": f"{curve.gap:.2f}",
        }

    rows = [entries(curve) for curve in curves.itertuples()]
    return markdown_table(list(rows[0]), (list(row.values()) for row in rows))


def _preference(curves: pd.DataFrame, case: str, reading: str, fitted: bool) -> Claim:
    curves = curves[curves["case"] == case]
    gain = (curves["wide"] - curves["narrow"]).round(9)
    counts = {"wide": (gain > _MARGIN).sum(), "narrow": (gain < -_MARGIN).sum()}
    wanted, other = ("wide", "narrow") if case == "linear" else ("narrow", "wide")
    clear = counts[wanted] > len(curves) / 2 and counts[other] == 0 and not fitted
    return Claim(
        f"The {case} case prefers {wanted} kernels, under reading {reading}",
        f"Of {len(curves)} curves, {counts['wide']} prefer wide kernels and {counts['narrow']} "
        "narrow ones",
        verdict(clear, counts[wanted]),
        f"The best power averages {curves['narrow'].mean():.2f} up to Silverman's width, and "
        f"{curves['wide'].mean():.2f} above it. A curve prefers the side that leads by more than "
        f"{_MARGIN}; we ask that most agree with the paper, and none disagree."
        + (" A fitted reading counts as partly at best." if fitted else ""),
    )


def _ladder(curves: pd.DataFrame) -> Claim:
    worst = curves.loc[curves["gap"].idxmax()]
    close = curves["gap"] <= _MARGIN
    return target(
        f'`width="ladder"` is within {_MARGIN} of the best single width on every curve',
        f"{close.sum()} of {len(curves)} curves. Mean power: ladder {curves['rate'].mean():.2f}, "
        f"best width {curves['best'].mean():.2f}, Silverman's {curves['silverman'].mean():.2f}",
        close.all(),
        f"The largest gap is {worst['gap']:.2f}: {TITLES[worst['method']]}, p = {worst['p']}, "
        f"{worst['case']}, reading {worst['reading']}. The best width is picked with hindsight "
        "from the same runs, which flatters it. The ladder was chosen on other draws of these "
        "models.",
    )
