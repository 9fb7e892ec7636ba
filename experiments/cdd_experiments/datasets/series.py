"""Generated time series, each with one known change in its law. All sizes are our choice."""

import dataclasses
import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from scipy import signal

from cdd_experiments.datasets.streams import Stream

_COLUMNS = 2
# Rows that are drawn and dropped, so that a series forgets how it began.
_BURN_IN = 200


class Past(NamedTuple):
    """What a law may use: two inputs and a standard normal shock, now and before, and earlier y."""

    x: list[float]
    x_before: list[float]
    shock: float
    shock_before: float
    y_before: float
    y_earlier: float


Law = Callable[[Past], float]


@dataclasses.dataclass(frozen=True)
class Series:
    """Two laws, and the autocorrelation of the inputs."""

    before: Law
    after: Law
    persistence: float
    target: Literal["continuous", "categorical"] = "continuous"

    def draw(self, rng: np.random.Generator, before: int, after: int) -> Stream:
        """Returns this many rows under each law."""
        change, rows = _BURN_IN + before, _BURN_IN + before + after
        steps = rng.normal(0, math.sqrt(1 - self.persistence**2), (rows, _COLUMNS))
        inputs = signal.lfilter([1], [1, -self.persistence], steps, axis=0)
        x, shocks, y = inputs.tolist(), rng.normal(size=rows).tolist(), [0.0, 0.0]
        for t in range(2, rows):
            past = Past(x[t], x[t - 1], shocks[t], shocks[t - 1], y[-1], y[-2])
            y.append((self.before if t < change else self.after)(past))
        return Stream(inputs[_BURN_IN:], np.array(y[_BURN_IN:]), (before,) if after else ())


def _first_order(offset: float) -> Law:
    return lambda t: offset + 0.9 * t.y_before + t.x[0] + t.shock


def _cycles(first: float) -> Law:
    return lambda t: first * t.y_before - 0.75 * t.y_earlier + t.x[0] / 2 + t.shock


def _lasting_errors(noise: float) -> Law:
    def mean(x: list[float]) -> float:
        return math.sin(2 * x[0]) + x[1]

    return lambda t: mean(t.x) + 0.8 * (t.y_before - mean(t.x_before)) + noise * t.shock


def _threshold(slope: float) -> Law:
    return lambda t: (0.8 if t.y_before < 0 else -0.3) * t.y_before + slope * t.x[0] + t.shock


def _volatile(memory: float) -> Law:
    return lambda t: memory * t.y_before + math.sqrt(0.5 + 0.4 * t.y_before**2) * t.shock


def _moving_average(weight: float) -> Law:
    return lambda t: t.x[0] + t.shock + weight * t.shock_before


def _markov(stickiness: float) -> Law:
    return lambda t: float(stickiness * (2 * t.y_before - 1) + t.x[0] / 2 + t.shock > 0)


SERIES = {
    "first order": Series(_first_order(0), _first_order(0.7), 0),
    "cycles": Series(_cycles(1.5), _cycles(1.2), 0.5),
    "lasting errors": Series(_lasting_errors(1), _lasting_errors(1.6), 0.95),
    "threshold": Series(_threshold(0.5), _threshold(-0.5), 0.8),
    "volatile": Series(_volatile(0.3), _volatile(-0.3), 0.8),
    "moving average": Series(_moving_average(0.7), _moving_average(0), 0.9),
    "sticky classes": Series(_markov(1.2), _markov(0.4), 0.9, "categorical"),
}
