"""The streams that each scheme of `DriftDetector` is run on."""

import math
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

import cdd_jax
from cdd_experiments.datasets import streams
from cdd_experiments.datasets.generated_streams import CHANGES, Concept
from cdd_experiments.datasets.streams import Stream
from cdd_experiments.experiment import Cell, Count, Labels, Output, Settings, Several, one_of
from cdd_experiments.methods import however_often_it_alarms
from cdd_experiments.reporting.rates import rounded

Scheme = Literal["default", "conditional", "paper"]
# A `false_alarm_interval` must span two strides of every scheme, and must not need more
# permutations than the detector allows.
Interval = Annotated[int, Field(ge=32, le=10_000_000, strict=True)]
SCHEMES = {"default": "Default", "conditional": "Conditional", "paper": "Paper's vN(C)"}
STATIONARY = {
    **streams.TITLES,
    "regression": "Generated regression",
    "clusters": "Generated classes",
}
# Each generated stationary stream is the first concept of one of the changes.
_BEFORE = {"regression": CHANGES["offset"], "clusters": CHANGES["new class"]}


class Config(Settings):
    schemes: Several[Scheme]
    window: Annotated[int, Field(ge=2, le=2048, strict=True)]
    stationary: Several[Annotated[str, one_of(STATIONARY)]]
    intervals: Several[Interval]
    least_rows: Count
    least_intervals: Count
    changes: Several[Annotated[str, one_of(CHANGES)]]
    change_interval: Interval
    rows_per_concept: Count
    runs: Count


def cells(config: Config) -> list[Labels]:
    cases = [("stationary", name, n) for name in config.stationary for n in config.intervals]
    cases += [("change", name, config.change_interval) for name in config.changes]
    return [
        {"scheme": scheme, "study": study, "stream": stream, "interval": interval}
        for scheme in config.schemes
        for study, stream, interval in cases
    ]


def run(config: Config, cell: Cell) -> Output:
    return Output((_stationary if cell["study"] == "stationary" else _changing)(config, cell))


def _stationary(config: Config, cell: Cell) -> list[dict[str, Any]]:
    concept: Concept
    if known := _BEFORE.get(cell["stream"]):
        concept, target = known.before, known.target
    else:
        concept, target = Stream.real(cell["stream"]).first_concept, "categorical"
    rows = max(config.least_rows, config.least_intervals * cell["interval"])
    x, y = concept(cell.without("scheme").rng(), rows)
    with however_often_it_alarms():
        alarms = _detector(config, cell, 0, target).scan(x, y)
    return [{"run": 0, "rows": rows, "false_alarms": int(alarms.sum())}]


def _changing(config: Config, cell: Cell) -> list[dict[str, Any]]:
    change, before = CHANGES[cell["stream"]], config.rows_per_concept
    rows = []
    for index in range(config.runs):
        rng = cell.without("scheme").rng(index)
        stream = Stream.generated(rng, [change.before, change.after], before)
        detector = _detector(config, cell, index, change.target)
        with however_often_it_alarms():
            alarms = detector.scan(stream.x, stream.y)
        delays = np.flatnonzero(alarms[before:])
        rows.append(
            {
                "run": index,
                "rows": len(alarms),
                "false_alarms": int(alarms[:before].sum()),
                "later_alarms": len(delays),
                "delay": int(delays[0]) if len(delays) else math.nan,
            }
        )
        if len(delays):
            rows[-1] |= _description(detector.alarms[-len(delays) :][0], before)
    return rows


def _description(alarm: cdd_jax.Alarm, start: int) -> dict[str, Any]:
    return {
        "start_error": alarm.start - start,
        "kind": alarm.kind,
        "first_column": alarm.columns[0] if alarm.columns else math.nan,
        "size": rounded(alarm.size),
    }


def _detector(config: Config, cell: Cell, index: int, target: Any) -> cdd_jax.DriftDetector:
    return cdd_jax.DriftDetector(
        cell.key(index),
        target=target,
        false_alarm_interval=cell["interval"],
        conditional=cell["scheme"] == "conditional",
        window=config.window if cell["scheme"] == "paper" else None,
    )
