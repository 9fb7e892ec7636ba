"""Ratios of times, with intervals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 2000
EXPLANATION = (
    f"Brackets after a ratio of times hold its 95% percentile interval from {_RESAMPLES:,} seeded "
    "bootstrap resamples of the repeats, or of the tables or streams where a part says so. Where "
    "the rows record turns, whole turns are resampled. The interval shows the variation "
    "within this run, not between runs or machines, and with only three repeats it is close to "
    "their range."
)


class Ratio(NamedTuple):
    value: float
    interval: tuple[float, float] | None

    def written(self, number: Callable[[float], str]) -> str:
        if self.interval is None:
            return f"{number(self.value)} (too few stored times for an interval)"
        low, high = self.interval
        return f"{number(self.value)} [{number(low)}, {number(high)}]"

    def __str__(self) -> str:
        return self.written(lambda value: f"{value:,.0f}" if value >= 99.95 else f"{value:.3g}")


def ratio(
    numerator: ArrayLike,
    denominator: ArrayLike,
    *,
    summary: Callable[..., np.ndarray] = np.median,
    paired: bool = False,
) -> Ratio:
    """Returns the ratio of two summaries of times, with a bootstrap interval.

    Args:
        summary: reduces times along an `axis`.
        paired: whether the times match one to one, and so are resampled together.
    """
    above, below = np.asarray(numerator), np.asarray(denominator)
    value = float(summary(above) / summary(below))
    if min(len(above), len(below)) < 2:
        return Ratio(value, None)
    rng = np.random.default_rng(0)
    picks = rng.integers(len(above), size=(_RESAMPLES, len(above)))
    others = picks if paired else rng.integers(len(below), size=(_RESAMPLES, len(below)))
    resampled = summary(above[picks], axis=1) / summary(below[others], axis=1)
    low, high = np.quantile(resampled, [0.025, 0.975])
    return Ratio(value, (float(low), float(high)))
