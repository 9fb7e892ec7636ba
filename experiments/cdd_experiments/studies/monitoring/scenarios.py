"""The streams of the monitoring study. All sizes are our choice."""

import functools
from collections.abc import Callable

import numpy as np

from cdd_experiments.datasets import generated_streams, r_tables
from cdd_experiments.datasets.streams import Stream
from cdd_experiments.studies.calibration.cases import held_out, real
from cdd_experiments.studies.calibration.cases.case import Case

Scenario = Callable[[np.random.Generator], Stream]

ROWS_BEFORE, ROWS_AFTER, RAMP_ROWS = 2500, 1500, 2000
RISE = 1.3
ROWS_PER_SIDE = 1000
# The conditional scheme was designed on this many of the first rows of the electricity series.
DESIGN_ROWS = 8000
ROWS_PER_DAY = 48


@functools.cache
def _wage_table() -> tuple[np.ndarray, np.ndarray]:
    table = r_tables.encoded("wages")[["education", "experience", "smsa_yes", "parttime_yes"]]
    return table.to_numpy(), r_tables.load("wages")["wage"].to_numpy()


def resampled_wages(rng: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    x, y = _wage_table()
    drawn = rng.integers(len(y), size=rows)
    return x[drawn], y[drawn]


def _progress(gradual: bool) -> np.ndarray:
    """Returns how far the change has gone at each row, from 0 to 1."""
    rows = np.arange(-ROWS_BEFORE, RAMP_ROWS if gradual else ROWS_AFTER)
    return np.clip((rows + 1) / (RAMP_ROWS if gradual else 1), 0, 1)


def _wages(gradual: bool) -> Scenario:
    def draw(rng: np.random.Generator) -> Stream:
        (x, y), progress = _wage_table(), _progress(gradual)
        drawn = rng.choice(len(y), len(progress), replace=False)
        return Stream(x[drawn], y[drawn] * RISE**progress, (ROWS_BEFORE,))

    return draw


def _generated(term: Callable[[np.ndarray], np.ndarray | float], gradual: bool) -> Scenario:
    def draw(rng: np.random.Generator) -> Stream:
        progress = _progress(gradual)
        x, y = generated_streams.CHANGES["offset"].before(rng, len(progress))
        return Stream(x, y + progress * term(x), (ROWS_BEFORE,))

    return draw


WAGES = "wages up 30%"
CHANGES = {
    WAGES: _wages(gradual=False),
    "wages up 30%, gradually": _wages(gradual=True),
    "offset of 0.3": _generated(lambda x: 0.3, gradual=False),
    "offset of 1, gradually": _generated(lambda x: 1, gradual=True),
    "one slope lost, gradually": _generated(lambda x: -x[:, 0], gradual=True),
}
MOVES = held_out.CASES | real.CASES


def needs_tables(case: str) -> bool:
    return case.startswith("wages") or case in real.CASES


def moved(rng: np.random.Generator, case: Case, change: str) -> Stream:
    """Returns rows of a two-sample case's first sample, and then as many of its second."""
    draws = [case.draw(rng, change)]
    while min(len(draws[0].y1), len(draws[0].y2)) * len(draws) < ROWS_PER_SIDE:
        draws.append(case.draw(rng, change))
    x1, y1, x2, y2 = (np.concatenate(part)[:ROWS_PER_SIDE] for part in zip(*draws, strict=True))
    return Stream(np.concatenate([x1, x2]), np.concatenate([y1, y2]), (ROWS_PER_SIDE,))


@functools.cache
def electricity() -> Stream:
    table = r_tables.read("fpp2", "elecdemand")
    return Stream(table[["Temperature", "WorkDay"]].to_numpy(), table["Demand"].to_numpy(), ())


# Each takes a generator, the temperatures in degrees Celsius and the demands in gigawatts.
PLANTED: dict[str, Callable[[np.random.Generator, np.ndarray, np.ndarray], np.ndarray]] = {
    "noise of 0.1 GW": lambda rng, degrees, y: y + rng.normal(0, 0.1, len(y)),
    "0.1 GW more for each degree": lambda rng, degrees, y: y + 0.1 * (degrees - degrees.mean()),
    "readings a row late, by turns": lambda rng, degrees, y: y[np.arange(len(y)) // 2 * 2],
    "demand up 30%": lambda rng, degrees, y: RISE * y,
}


def planted(rng: np.random.Generator, change: str) -> Stream:
    """Plants a change in a stretch of the electricity series that the design did not use."""
    whole, length = electricity(), ROWS_BEFORE + ROWS_AFTER
    start = rng.integers(DESIGN_ROWS, len(whole.y) - length)
    x, y = whole.x[start : start + length], whole.y[start : start + length].copy()
    y[ROWS_BEFORE:] = PLANTED[change](rng, x[ROWS_BEFORE:, 0], y[ROWS_BEFORE:])
    return Stream(x, y, (ROWS_BEFORE,))
