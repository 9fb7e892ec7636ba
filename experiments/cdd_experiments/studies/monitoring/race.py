"""The conditional scheme against ADWIN and Page-Hinkley, with as many false alarms each."""

import math
from typing import Any

import numpy as np

from cdd_experiments.baselines import residual_detectors
from cdd_experiments.baselines.residual_detectors import Chart
from cdd_experiments.datasets.streams import Stream
from cdd_experiments.experiment import Cell
from cdd_experiments.studies.monitoring import scenarios
from cdd_experiments.studies.monitoring.config import Race, detector
from cdd_experiments.studies.monitoring.scenarios import ROWS_AFTER, ROWS_BEFORE

OURS = "conditional"
# Once a run has alarmed after the change, the rest of it is not needed.
_ROWS_AT_A_TIME = 100


def run(race: Race, cell: Cell) -> list[dict[str, Any]]:
    """Returns a row for each entrant and run, with the entrant's count of false alarms."""
    rng, draw = cell.rng(), scenarios.CHANGES[scenarios.WAGES]
    length = math.ceil(race.stationary_intervals * cell["interval"] / race.stationary_streams)
    quiet = [
        scenarios.resampled_wages(rng, race.training_rows + length)
        for _ in range(race.stationary_streams)
    ]
    tuning, runs = ([draw(rng) for _ in range(count)] for count in (race.tuning_runs, race.runs))
    booster = residual_detectors.best_settings(*(part[: race.training_rows] for part in quiet[0]))

    def residuals(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return residual_detectors.log_residuals(x, y, race.training_rows, **booster)

    def delays(chart: Chart, strictness: float, streams: list[np.ndarray]) -> list[float]:
        change = ROWS_BEFORE - race.training_rows
        alarms = (np.array(chart.alarms(strictness, stream)) - change for stream in streams)
        return [next(iter(rows[rows >= 0].tolist()), math.nan) for rows in alarms]

    allowed = sum(
        int(detector(cell, OURS).scan(x, y)[race.training_rows :].sum()) for x, y in quiet
    )
    entrants = {OURS: ("", allowed, [_our_delay(cell, stream) for stream in runs])}
    quiet_residuals = [residuals(*rows) for rows in quiet]
    of_tuning, of_runs = ([residuals(s.x, s.y) for s in streams] for streams in (tuning, runs))
    for name, charts in _rivals(race).items():
        matched = [(chart, *chart.matched(quiet_residuals, allowed)) for chart in charts]
        trials = np.array([delays(chart, level, of_tuning) for chart, level, _ in matched])
        best = np.nan_to_num(trials, nan=ROWS_AFTER).mean(axis=1).argmin()
        chart, strictness, count = matched[best]
        setting = ", ".join(f"{option}={value:g}" for option, value in chart.options.items())
        entrants[name] = setting, count, delays(chart, strictness, of_runs)
    shared = {"rows": length * race.stationary_streams}
    return [
        shared | {"entrant": name, "setting": text, "false_alarms": count, "run": i, "delay": delay}
        for name, (text, count, found) in entrants.items()
        for i, delay in enumerate(found)
    ]


def _rivals(race: Race) -> dict[str, list[Chart]]:
    # river's Page-Hinkley test forgets slowly by default, which costs it false alarms.
    deltas = [{"delta": delta, "alpha": 1} for delta in race.page_hinkley_deltas]
    return {
        "ADWIN": [Chart("adwin", {})],
        "ADWIN, tuned": [Chart("adwin", {"clock": clock}) for clock in race.adwin_clocks],
        "Page-Hinkley": [Chart("page_hinkley", {})],
        "Page-Hinkley, tuned": [Chart("page_hinkley", options) for options in deltas],
    }


def _our_delay(cell: Cell, stream: Stream) -> float:
    watcher = detector(cell, OURS)
    watcher.scan(stream.x[:ROWS_BEFORE], stream.y[:ROWS_BEFORE])
    for delay in range(0, ROWS_AFTER, _ROWS_AT_A_TIME):
        rows = slice(ROWS_BEFORE + delay, ROWS_BEFORE + delay + _ROWS_AT_A_TIME)
        if (flags := watcher.scan(stream.x[rows], stream.y[rows])).any():
            return delay + int(flags.argmax())
    return math.nan
