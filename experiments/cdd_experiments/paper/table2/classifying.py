"""A classifier that is retrained after each alarm, and the detectors that watch its errors."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cdd_experiments.baselines import linear_svm
from cdd_experiments.datasets.streams import Stream

# Given when a model was trained, and its errors from then to the end of the stream, returns the row
# of the next alarm, if there is one.
Watcher = Callable[[int, np.ndarray], int | None]
_RIVER = {
    "ddm": ("DDM", "drift_threshold"),
    "eddm": ("EDDM", "beta"),
    "hddm_a": ("HDDMA", "drift_confidence"),
    "hddm_w": ("HDDMW", "drift_confidence"),
}


class Outcome(NamedTuple):
    alarms: list[int]
    accuracy: float


def classify(stream: Stream, training_rows: int, watcher: Watcher) -> Outcome:
    """Trains on the first rows, and again on those after each alarm.

    The old model goes on predicting while the new one's rows are gathered. Accuracy covers every
    row after the first model's.
    """
    wrong = np.zeros(len(stream.y), bool)
    alarms, start = [], 0
    while (ready := start + training_rows) < len(wrong):
        predict = linear_svm.fit(stream.x[start:ready], stream.y[start:ready])
        wrong[ready:] = predict(stream.x[ready:]) != stream.y[ready:]
        if (alarm := watcher(ready, wrong[ready:])) is None:
            break
        alarms.append(alarm)
        start = alarm + 1
    return Outcome(alarms, 1 - wrong[training_rows:].mean())


def accuracy_after(stream: Stream, training_rows: int, alarms: list[int]) -> float:
    """Returns the accuracy when the alarms are known. One during the gathering restarts it."""
    gaps = np.diff([*alarms, np.inf])
    heeded = iter(alarm for alarm, gap in zip(alarms, gaps, strict=True) if gap > training_rows)
    return classify(stream, training_rows, lambda *_: next(heeded, None)).accuracy


def error_watcher(method: str, threshold: float | None = None) -> Watcher:
    """Returns a watcher that gives each model a fresh detector of river's."""
    from river.drift import binary  # It is slow to import, and only this experiment needs it.

    name, parameter = _RIVER[method]
    build = functools.partial(
        getattr(binary, name), **({parameter: threshold} if threshold else {})
    )

    def watch(ready: int, errors: np.ndarray) -> int | None:
        detector = build()
        for row, error in enumerate(errors.tolist(), ready):
            detector.update(error)
            if detector.drift_detected:
                return row
        return None

    return watch
