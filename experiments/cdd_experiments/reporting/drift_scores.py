"""Scoring a stream's alarms against its true drifts."""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Scores(NamedTuple):
    """Precision is NaN without an alarm, and delay without a hit."""

    precision: float
    recall: float
    delay: float


def hits(drifts: Sequence[int], alarms: Sequence[int], tolerance: int) -> dict[int, int]:
    """Returns each drift's first alarm that is within the tolerance and before the next drift."""
    found = {}
    for drift, following in zip(drifts, [*drifts[1:], math.inf], strict=True):
        if timely := [a for a in alarms if drift <= a <= drift + tolerance and a < following]:
            found[drift] = min(timely)
    return found


def scores(drifts: Sequence[int], alarms: Sequence[int], tolerance: int) -> Scores:
    """Every alarm that is not a hit is false, a second one for the same drift too."""
    delays = [alarm - drift for drift, alarm in hits(drifts, alarms, tolerance).items()]
    return Scores(
        len(delays) / len(alarms) if len(alarms) else math.nan,
        len(delays) / len(drifts),
        sum(delays) / len(delays) if delays else math.nan,
    )
