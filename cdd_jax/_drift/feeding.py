"""Feeding checked rows to a detector's state from Python: at once on NumPy, or compiled."""

import dataclasses
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from cdd_jax._arrays.namespace import using_numpy
from cdd_jax._drift.ring import split_exactly
from cdd_jax._drift.stream import Advanced, DriftState, advance_to_alarm, forget
from cdd_jax._inputs.labels import MAX_CLASSES

# These are our choice. One call of the kernel takes up to this many rows.
_ROWS_PER_BLOCK = 256
# The other schemes are slow enough on NumPy to compile for any more rows than a block. For this
# many, compiling the conditional scheme saves about as long as it takes.
_MOST_CONDITIONAL_ROWS_AT_ONCE = 50_000
# Each new number of class columns compiles again, so the room for classes grows in these steps.
_CLASS_CAPACITIES = (2, 8, 32, MAX_CLASSES)


def fed(
    state: DriftState, rows: np.ndarray, on_alarm: Callable[[int, DriftState], None]
) -> DriftState:
    """Returns the state after (n, d) rows, and leaves the given one as it was.

    At each alarm it calls `on_alarm` with the row's position, and the state that alarmed.
    """
    most = _MOST_CONDITIONAL_ROWS_AT_ONCE if state.settings.conditional else _ROWS_PER_BLOCK
    advance = _compiled if len(rows) > most else _at_once
    state, done = dataclasses.replace(state, rows=state.rows.copy()), 0
    while done < len(rows):
        part = rows[done : done + _ROWS_PER_BLOCK]
        if state.settings.target == "categorical":
            # A block ends before a class that needs more room. The room then grows at the same row
            # however the rows arrive, so `scan` and `update` give the same alarms.
            if part[0, -1] >= state.classes:
                state = dataclasses.replace(state, classes=room_for(part[0, -1] + 1)).unfitted()
            part = part[np.maximum.accumulate(part[:, -1]) < state.classes]
        state, taken, alarm = advance(state, split_exactly(part, state.rows.dtype))
        done += int(taken)
        if alarm:
            on_alarm(done - 1, state)
            with using_numpy():
                state = forget(state)
    return state


def room_for(classes: float) -> int:
    return next(room for room in _CLASS_CAPACITIES if classes <= room)


def _at_once(state: DriftState, rows: Any) -> Advanced:
    with using_numpy():
        return advance_to_alarm(state, rows, len(rows))


_advance_to_alarm = jax.jit(advance_to_alarm)


def _compiled(state: DriftState, rows: np.ndarray) -> Advanced:
    """The count is traced, so one compilation serves every length of `scan`."""
    block = np.pad(rows, [(0, _ROWS_PER_BLOCK - len(rows)), (0, 0), (0, 0)])
    return jax.device_get(_advance_to_alarm(state, block, len(rows)))
