"""The settings of the monitoring study."""

from typing import Annotated, Any

from pydantic import Field

import cdd_jax
from cdd_experiments.datasets.series import SERIES
from cdd_experiments.experiment import Cell, Count, Positive, Settings, Several, one_of
from cdd_experiments.studies.monitoring import scenarios

METHODS: dict[str, dict[str, Any]] = {
    "default": {},
    "conditional": {"conditional": True},
    **{f"lags={lags}": {"conditional": True, "lags": lags} for lags in (1, 2, 4)},
}
Method = Annotated[str, one_of(METHODS)]
Interval = Annotated[int, Field(ge=32, strict=True)]


class Race(Settings):
    intervals: list[Interval]
    runs: Annotated[Count, Field(ge=2)]
    tuning_runs: Count
    stationary_streams: Count
    stationary_intervals: Count
    training_rows: Annotated[Count, Field(ge=100, le=2000)]
    page_hinkley_deltas: Several[Positive]
    adwin_clocks: Several[Count]


class Changes(Settings):
    cases: list[Annotated[str, one_of(scenarios.CHANGES)]]
    runs: dict[Method, Count]


class Moves(Settings):
    cases: list[Annotated[str, one_of(scenarios.MOVES)]]
    runs: Count
    changed_runs: Count


class Stationary(Settings):
    method: Method
    interval: Interval
    rows: Count


class TimeSeries(Settings):
    cases: list[Annotated[str, one_of(SERIES)]]
    stationary: list[Stationary]
    method: Method
    runs: Count


class Electricity(Settings):
    methods: list[Method]
    planted: list[Annotated[str, one_of(scenarios.PLANTED)]]
    method: Method
    runs: Count


class Config(Settings):
    interval: Interval
    race: Race
    changes: Changes
    moves: Moves
    series: TimeSeries
    electricity: Electricity


def detector(cell: Cell, method: str, target: Any = "continuous") -> cdd_jax.DriftDetector:
    return cdd_jax.DriftDetector(
        cell.key(), target=target, false_alarm_interval=cell["interval"], **METHODS[method]
    )
