"""The runs behind each cell of the monitoring study."""

import math
from typing import Any

import numpy as np

from cdd_experiments.datasets import r_tables
from cdd_experiments.datasets.series import SERIES
from cdd_experiments.datasets.streams import Stream
from cdd_experiments.experiment import Cell, Labels, Output
from cdd_experiments.methods import however_often_it_alarms
from cdd_experiments.reporting.rates import rounded
from cdd_experiments.studies.calibration.cases.case import NULL
from cdd_experiments.studies.monitoring import race, scenarios
from cdd_experiments.studies.monitoring.config import Config, detector
from cdd_experiments.studies.monitoring.scenarios import ROWS_AFTER, ROWS_BEFORE

ROWS_PER_MEDIAN = 50


def cells(config: Config) -> list[Labels]:
    changes, series, power, usual = (
        config.changes,
        config.series,
        config.electricity,
        config.interval,
    )
    entries = [
        *(("race", scenarios.WAGES, "all", interval) for interval in config.race.intervals),
        *(("change", case, method, usual) for case in changes.cases for method in changes.runs),
        *(
            (part, case, "conditional", usual)
            for case in config.moves.cases
            for part in ("move", "move and change")
        ),
        *(
            ("series", c, own.method, own.interval)
            for c in series.cases
            for own in series.stationary
        ),
        *(("series change", case, series.method, usual) for case in series.cases),
        *(("electricity", "as recorded", method, usual) for method in power.methods),
        *(("electricity change", case, power.method, usual) for case in power.planted),
    ]
    real = [e for e in entries if e[0].startswith("electricity") or scenarios.needs_tables(e[1])]
    left_out = [] if r_tables.available(case for _, case, *_ in real) else real
    names = "part", "case", "method", "interval"
    return [dict(zip(names, entry, strict=True)) for entry in entries if entry not in left_out]


def run(config: Config, cell: Cell) -> Output:
    with however_often_it_alarms():
        if cell["part"] == "race":
            return Output(race.run(config.race, cell))
        if cell["part"] == "electricity":
            return _electricity(cell)
        draws = cell.without("method")
        streams = (_stream(config, cell, draws.rng(i)) for i in range(_runs(config, cell)))
        rows = [{"run": index, **_outcome(cell, stream)} for index, stream in enumerate(streams)]
    if (cell["part"], cell["case"], cell["method"]) != ("change", scenarios.WAGES, "conditional"):
        return Output(rows)
    wages = _stream(config, cell, draws.rng(0)).y.reshape(-1, ROWS_PER_MEDIAN)
    return Output(rows, {"median_wages": np.median(wages, axis=1)})


def _runs(config: Config, cell: Cell) -> int:
    return {
        "change": config.changes.runs.get(cell["method"], 0),
        "move": config.moves.runs,
        "move and change": config.moves.changed_runs,
        "series": 1,
        "series change": config.series.runs,
        "electricity change": config.electricity.runs,
    }[cell["part"]]


def _stream(config: Config, cell: Cell, rng: np.random.Generator) -> Stream:
    part, case = cell["part"], cell["case"]
    if part == "change":
        return scenarios.CHANGES[case](rng)
    if part == "series change":
        return SERIES[case].draw(rng, ROWS_BEFORE, ROWS_AFTER)
    if part == "series":
        lengths = {(own.method, own.interval): own.rows for own in config.series.stationary}
        return SERIES[case].draw(rng, lengths[cell["method"], cell["interval"]], 0)
    if part == "electricity change":
        return scenarios.planted(rng, case)
    move = scenarios.MOVES[case]
    return scenarios.moved(rng, move, NULL if part == "move" else move.changes[0])


def _outcome(cell: Cell, stream: Stream) -> dict[str, Any]:
    """Counts the alarms before the change, if any, and describes the first one after it."""
    target = SERIES[cell["case"]].target if cell["case"] in SERIES else "continuous"
    watcher, (change, *_) = detector(cell, cell["method"], target), (*stream.drifts, len(stream.y))
    early = int(watcher.scan(stream.x, stream.y)[:change].sum())
    outcome = {"rows": len(stream.y), "false_alarms": early, "delay": math.nan}
    if alarm := next((alarm for alarm in watcher.alarms if alarm.row >= change), None):
        outcome |= {"delay": alarm.row - change, "start_error": alarm.start - change}
        return outcome | {"kind": alarm.kind, "size": rounded(alarm.size)}
    return outcome


def _electricity(cell: Cell) -> Output:
    """Returns a row for each alarm and one for the end. Of the data, it keeps each day's range."""
    stream = scenarios.electricity()
    rows = np.flatnonzero(detector(cell, cell["method"]).scan(stream.x, stream.y)).tolist()
    days = stream.y.reshape(-1, scenarios.ROWS_PER_DAY)
    ranges = np.round([days.min(axis=1), days.max(axis=1)], 2)
    return Output([*({"alarm": row} for row in rows), {"rows": len(stream.y)}], {"ranges": ranges})
