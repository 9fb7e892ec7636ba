"""The record of a detector's alarms, and the warning when they come too often."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Self

from cdd_jax._drift.explaining.change import Change
from cdd_jax._drift.explaining.gains import Kind
from cdd_jax._drift.reading import Layout
from cdd_jax._drift.settings import Settings

MOST_KEPT = 1000
# This many alarms within half an interval are 20 times too many. If each were false at the stated
# rate, that would happen less than once in 100 million times.
_FLOOD = 10


@dataclasses.dataclass(frozen=True)
class Alarm:
    """One alarm of a `DriftDetector`, with its estimate of what changed.

    The estimates rest on the few rows that raised the alarm, and `size` tends to be too large.

    Attributes:
        row: the row that raised it. The detector's first row is 0.
        start: the first row after the change.
        kind: "mean" if y is higher or lower at the same x, or a class more or less common;
            "dependence" if that change varies with x; "spread" if y scatters more or less, or its
            columns covary differently; "shape" if that scatter has another skewness or other
            tails; and "inputs" if p(x) moved, which `conditional=True` never reports.
        columns: the columns of x along which a change of the mean varies, or for "inputs" those
            that moved, the strongest first. "spread" and "shape" have none. They are names if x
            has any, and otherwise positions. An earlier row's is written as "y[t-1]" or "x0[t-2]".
        output: the class, or the name or position of the column of y, that `size` describes.
        size: in y's units, or as a probability for a class. For "mean", the change of the mean at
            the same x; for "dependence", the root mean square of that change; for "spread", the
            change of the s.d.; for "shape", the mean distance between the old and new quantiles;
            and for "inputs", the change of the mean that the new inputs bring about. Outliers are
            clipped first. It does not measure a change in how two columns covary.
    """

    row: int
    start: int
    kind: Kind
    columns: tuple[Any, ...]
    output: Any
    size: float

    @classmethod
    def named(cls, row: int, change: Change, layout: Layout, classes: int, lags: int) -> Self:
        """Takes a change whose columns are numbered as `Ring.lagged` orders them."""
        inputs = layout.names or range(layout.inputs)
        outputs = layout.labels[:classes] or layout.output_names or range(layout.outputs)
        if classes:
            # Room that no class has taken yet holds only zeros, which explain nothing.
            of_y = [f"y={label}" for label in outputs] + ["y"] * (classes - len(outputs))
        elif layout.outputs > 1:
            of_y = list(layout.output_names or (f"y{column}" for column in outputs))
        else:
            of_y = ["y"]
        of_x = layout.names or [f"x{column}" for column in inputs]
        back = range(1, lags + 1)
        names = [*inputs, *(f"{n}[t-{lag}]" for part in (of_x, of_y) for lag in back for n in part)]
        columns = tuple(names[column] for column in change.columns)
        output = min(change.output, len(outputs) - 1)
        return cls(row, row + 1 - change.rows, change.kind, columns, outputs[output], change.size)


def flood_warning(alarms: Sequence[Alarm], settings: Settings) -> str | None:
    """Returns what to tell the user, if some alarms in a row came far too close together."""
    spans = [
        last.row - first.row for first, last in zip(alarms, alarms[_FLOOD - 1 :], strict=False)
    ]
    if not spans or min(spans) > settings.false_alarm_interval / 2:
        return None
    if settings.lags:
        remedy = f"raise lags from {settings.lags}, or add columns to x for the hour or the season"
    else:
        remedy = f"pass {'' if settings.conditional else 'conditional=True and '}lags=2"
        remedy += ", without window and its options" if settings.window else ""
    return (
        f"the detector raised {_FLOOD} alarms within {min(spans) + 1:,} rows, far more than "
        f"false_alarm_interval={settings.false_alarm_interval:g} allows by chance. Unless the "
        "stream really changes that often, its rows depend on each other, as those of a time "
        f"series do; {remedy}."
    )
