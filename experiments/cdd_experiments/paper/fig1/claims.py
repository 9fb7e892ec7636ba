"""What the curves of Fig. 1 say about the paper's advice on widths, and about the ladder."""

from typing import Any

import pandas as pd

from cdd_experiments.experiment import Claim, Section, Stored, verdict
from cdd_experiments.methods import TITLES
from cdd_experiments.paper.fig1.simulation import CASES, CURVE
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.reporting.rates import rejection_rates, with_interval

# Two powers that differ by at most this count as equal.
_MARGIN = 0.1
# The kernels that the paper advises for each case.
_ADVICE = {"linear": "wide", "nonlinear": "narrow"}
_CAPTION = (
    "Each curve is the power of the paper's test as its kernel widens. The upper half is the "
    "linear case, and the lower half the nonlinear one. The dashed lines are our ladder's power."
)


def power(stored: Stored) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns the rejection rates of single widths, and of the ladder."""
    ratios = pd.to_numeric(stored.rows["ratio"], errors="coerce")
    rows, level = stored.rows.assign(ratio=ratios), stored.config.level
    single = rows["ratio"].notna()
    curves = rejection_rates(rows[single], [*CURVE, "ratio"], level)
    return curves, rejection_rates(rows[~single], CURVE, level)


def reading_title(stored: Stored, name: str) -> str:
    return stored.config.data[name].titled(name)


def report(stored: Stored) -> Section:
    config, curves = stored.config, _summaries(stored)
    claims, untestable = [], []
    for (name, case), part in curves.groupby(["reading", "case"], sort=False):
        title = reading_title(stored, name)
        if (part[["narrow", "wide"]] >= 1 - _MARGIN).all(axis=None):
            untestable.append(
                f" Under reading {title}, the {case} case has almost full power on both sides of "
                "Silverman's width, so it can show no preference and gets no verdict."
            )
        else:
            claims.append(_preference(part, case, title, config.data[name].fitted))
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
        "tends to a multiple of the covariance, which measures it directly. The range of widths "
        "is our choice, and a ratio is a width divided by Silverman's."
        f"{''.join(untestable)}"
        f"\n\n{_table(stored, curves)}\n\n### The ladder beside single widths\n\n{_ladder(curves)}"
    )
    if not min(config.ratios) <= 1 < max(config.ratios):
        claims = []
    return Section(claims, text, finding=_finding(stored, curves), captions={"fig1": _CAPTION})


def _finding(stored: Stored, curves: pd.DataFrame) -> str:
    unfitted = curves[[not stored.config.data[name].fitted for name in curves["reading"]]]
    judged = curves if unfitted.empty else unfitted
    means = pd.DataFrame({case: _best_powers(judged[judged["case"] == case]) for case in CASES})
    if means.isna().any(axis=None):
        return "The widths of this run lie on one side of Silverman's, so it tests no advice."
    linear, nonlinear = ("from {:.2f} to {:.2f}".format(*means[case]) for case in CASES)
    return (
        f"{'On fitted inputs, a' if unfitted.empty else 'A'} wider kernel takes the test's best "
        f"power {linear} on linear models, and {nonlinear} on nonlinear ones, where the paper "
        "advises narrow kernels."
    )


def _best_powers(curves: pd.DataFrame) -> pd.Series:
    """Returns the curves' mean best power with narrow kernels, and with wide ones."""
    return curves[["narrow", "wide"]].astype(float).mean()


def _preferences(curves: pd.DataFrame) -> dict[str, int]:
    """Counts the curves that prefer each side of Silverman's width."""
    gain = (curves["wide"] - curves["narrow"]).round(9)
    return {"wide": (gain > _MARGIN).sum(), "narrow": (gain < -_MARGIN).sum()}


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
    counts, advised = _preferences(curves), _ADVICE[case]
    narrow, wide = _best_powers(curves)
    agree, disagree = counts[advised], sum(counts.values()) - counts[advised]
    return Claim(
        f"The {case} case prefers {advised} kernels, under reading {reading}",
        f"Of {len(curves)} curves, {counts['wide']} prefer wide kernels and {counts['narrow']} "
        "narrow ones",
        verdict(agree > len(curves) / 2 and not disagree, agree > disagree, fitted),
        f"The best power averages {narrow:.2f} up to Silverman's width, and "
        f"{wide:.2f} above it. A curve prefers the side that leads by more than "
        f"{_MARGIN}. Most must agree with the paper and none disagree; more agreeing than "
        "disagreeing counts in part." + " A fitted reading earns partly at best." * fitted,
    )


def _ladder(curves: pd.DataFrame) -> str:
    worst, silverman = curves.loc[curves["gap"].idxmax()], curves["silverman"].mean()
    means = f"{curves['rate'].mean():.2f} for the ladder"
    if pd.notna(silverman):
        means += f", {silverman:.2f} for Silverman's width"
    shortfall = (
        f"The ladder falls furthest short of that, by {worst['gap']:.2f}, for "
        f"{TITLES[worst['method']]} in the {worst['case']} case at p = {worst['p']}, under reading "
        f"{worst['reading']}. "
    )
    return (
        f"Over all {len(curves)} curves, the mean power is {means} and {curves['best'].mean():.2f} "
        f"for each curve's best width. {shortfall if worst['gap'] > 0 else ''}The best width is "
        "picked with hindsight from the same runs, which flatters it. The ladder was chosen on "
        "other draws of these models."
    )
