"""One cell of Table 2: a method, on every run of one stream."""

import itertools
from typing import Any

import numpy as np

import cdd_jax
from cdd_experiments.baselines import perm
from cdd_experiments.datasets.generated_streams import CHANGES
from cdd_experiments.datasets.streams import Stream
from cdd_experiments.experiment import Cell, Labels, Output
from cdd_experiments.methods import (
    CONDITIONAL_DETECTOR,
    VARIANTS,
    however_often_it_alarms,
    whatever_the_overlap,
)
from cdd_experiments.paper.table2.classifying import (
    Outcome,
    accuracy_after,
    classify,
    error_watcher,
)
from cdd_experiments.paper.table2.config import ERROR_BASED, MATCHED, OURS, Config
from cdd_experiments.reporting import drift_scores
from cdd_experiments.reporting.rates import rounded

_ROWS_PER_CONCEPT = 500
_ROWS_PER_TUNING_CONCEPT = 1000


def cells(config: Config) -> list[Labels]:
    return [
        {"stream": stream, "method": method, "setting": setting}
        for stream in config.streams
        for method in config.methods
        for setting in config.settings(method)
    ]


def run(config: Config, cell: Cell) -> Output:
    """Returns each run's events: its drifts, its alarms, and its end, which has the accuracy."""
    draws = cell.without("method", "setting")
    original = _stand_in(draws) if cell["stream"] == "generated" else Stream.real(cell["stream"])
    threshold = _tuned(config, cell["method"], cell.seed) if cell["setting"] == "tuned" else None
    rows: list[dict[str, Any]] = []
    for index in range(config.runs):
        stream = original.reshuffled(draws.rng(index))
        if cell["method"] in ERROR_BASED:
            watcher = error_watcher(cell["method"], threshold)
            outcome = classify(stream, config.training_rows, watcher)
        else:
            alarms = _alarms(config, cell, stream, index).tolist()
            outcome = Outcome(alarms, accuracy_after(stream, config.training_rows, alarms))
        events = {"drift": stream.drifts, "alarm": outcome.alarms, "end": [len(stream.y)]}
        rows += [{"run": index, "event": e, "row": row} for e in events for row in events[e]]
        rows[-1] |= {"accuracy": outcome.accuracy, "threshold": threshold}
    if cell["method"] == CONDITIONAL_DETECTOR:
        # The first run's drifts are the first rows.
        for row, test in zip(rows, _hindsight(original, draws), strict=False):
            row |= test
    return Output(rows)


def _hindsight(stream: Stream, draws: Cell) -> list[dict[str, float]]:
    """Tests each drift for a change in p(y|x), given all rows of the concepts on both sides."""
    concepts = zip(
        np.split(stream.x, stream.drifts), np.split(stream.y, stream.drifts), strict=True
    )
    with whatever_the_overlap():
        tests = [
            cdd_jax.conditional_test(draws.key(), *before, *after, target="categorical")
            for before, after in itertools.pairwise(concepts)
        ]
    return [
        {"overlap": rounded(test.overlap.item()), "pvalue": test.pvalue.item()} for test in tests
    ]


def _stand_in(draws: Cell) -> Stream:
    change = CHANGES["boundary turned"]
    concepts = change.before, change.after, change.before
    return Stream.generated(draws.rng(), concepts, _ROWS_PER_CONCEPT)


def _alarms(config: Config, cell: Cell, stream: Stream, index: int) -> np.ndarray:
    """Returns the rows at which a method that ignores the classifier alarms."""
    method, windows = cell["method"], config.windows.model_dump()
    options: dict[str, Any]
    if method == "perm":
        return np.flatnonzero(perm.scan(cell.rng(index), stream.x, stream.y, **windows))
    if method in OURS:
        matched = {"false_alarm_interval": config.windows.false_alarm_interval}
        options = {"target": "categorical", "conditional": method == CONDITIONAL_DETECTOR}
        options |= matched if cell["setting"] == MATCHED else {}
        detector = cdd_jax.DriftDetector(cell.key(index), **options)
    elif method in VARIANTS:
        options = VARIANTS[method] | config.reading[cell["setting"]].model_dump()
        detector = cdd_jax.DriftDetector(cell.key(index), **windows, **options)
    else:
        return np.array(stream.drifts if method == "oracle" else [], int)
    with however_often_it_alarms():
        return np.flatnonzero(detector.scan(stream.x, stream.y))


def _tuned(config: Config, method: str, seed: int) -> float:
    """Returns the threshold with the best F1 on the generated streams that tuned our detector."""
    rng = Cell({"purpose": "tuning"}, seed).rng()
    streams = [
        Stream.generated(rng, [change.before, change.after], _ROWS_PER_TUNING_CONCEPT)
        for change in CHANGES.values()
        if change.real and change.target == "categorical"
        for _ in range(config.tuning_runs)
    ]

    def f1(threshold: float) -> float:
        hits = events = 0
        for stream in streams:
            alarms, _ = classify(stream, config.training_rows, error_watcher(method, threshold))
            hits += len(drift_scores.hits(stream.drifts, alarms, config.tolerance))
            events += len(stream.drifts) + len(alarms)
        return 2 * hits / events

    return max(config.thresholds[method], key=f1)
