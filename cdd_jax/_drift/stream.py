"""The state of a drift detector, and its pure step."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from cdd_jax._arrays.control import cond, updated, while_loop
from cdd_jax._arrays.namespace import xp
from cdd_jax._drift import schemes
from cdd_jax._drift.conditional import monitor
from cdd_jax._drift.conditional.monitor import Monitor
from cdd_jax._drift.ring import Ring
from cdd_jax._drift.settings import Settings

# Differences of values up to this cannot overflow float32.
MAX_MAGNITUDE = 1e37


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class DriftState:
    """All that a detector remembers: a pytree of fixed size. Only `skipped` is public.

    Attributes:
        key: the data of a random key, which unlike a typed key any checkpointer can store.
        rows: (memory, 2, d) a ring buffer of rows, each x and then y or its class number. A value
            is stored as two numbers, its rounding and the remainder, so that float64 timestamps
            keep their detail in float32.
        clock: the number of rows since the last alarm. It returns to zero at a common multiple of
            the memory and the stride, so it cannot overflow.
        filled: how many rows of the buffer have arrived since the last alarm.
        leaders: the draws that the paper's scheme tries first; they affect its speed only.
        skipped: how many bad rows `step` has passed over.
        inputs: the number of columns of x.
        classes: how many class numbers there is room for; 0 for a continuous y.
        monitor: the conditional scheme's fit and evidence; None in the other schemes.
    """

    key: Array
    rows: Array
    clock: Array
    filled: Array
    leaders: Array
    skipped: Array
    settings: Settings = dataclasses.field(metadata={"static": True})
    inputs: int = dataclasses.field(metadata={"static": True})
    classes: int = dataclasses.field(metadata={"static": True})
    monitor: Monitor | None = None

    @classmethod
    def empty(cls, key: Any, settings: Settings, inputs: int, outputs: int, classes: int) -> Self:
        """Returns NumPy arrays, in JAX's default precision."""
        rows: Any = np.zeros((settings.memory, 2, inputs + outputs), jnp.result_type(float))
        zero: Any = np.int32(0)
        leaders: Any = np.arange(1, settings.draws_per_batch, dtype=np.int32)
        return cls(key, rows, zero, zero, leaders, zero, settings, inputs, classes).unfitted()

    def unfitted(self) -> Self:
        """Returns the state with an empty monitor, which its next check fits to the rows."""
        if not self.settings.conditional:
            return self
        return dataclasses.replace(self, monitor=Monitor.empty(self.ring, self.settings.lags))

    @property
    def ring(self) -> Ring:
        return Ring(self.rows, self.clock, self.filled, self.inputs, self.classes)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        self.__dict__.update(fields)
        # A state pickled by release 0.1.0 has no monitor.
        if "monitor" not in fields:
            self.__dict__.update(vars(self.unfitted()))


class Advanced(NamedTuple):
    """A state after it took some rows, and whether the last of them alarmed."""

    state: DriftState
    taken: Array
    alarm: Array


def step(state: DriftState, row: tuple[ArrayLike, ArrayLike]) -> tuple[DriftState, Array]:
    """Takes one row (x, y), and returns the new state and whether it alarms; fit for `lax.scan`.

    A row with a value that is not finite, or a class number out of range, cannot raise here. It
    adds one to `state.skipped` and changes nothing else.
    """
    if isinstance(row, Mapping) or len(row) != 2 or any(isinstance(part, Mapping) for part in row):
        raise ValueError(
            "row must be a pair (x, y) of arrays or numbers. step knows no column names, so it "
            "cannot take a dict; put the values in an array in a fixed order, or use update."
        )
    x, y = (jnp.ravel(jnp.asarray(part, state.rows.dtype)) for part in row)
    expected = state.inputs, state.rows.shape[-1] - state.inputs
    if (len(x), len(y)) != expected:
        raise ValueError(
            f"row has {len(x)} values of x and {len(y)} of y, and the state has {expected[0]} and "
            f"{expected[1]}; pass one row like those given to init."
        )
    values = jnp.concatenate([x, y])
    valid = jnp.all(jnp.abs(values) <= MAX_MAGNITUDE)
    if state.classes:
        valid &= jnp.any(y[0] == jnp.arange(state.classes))
    return _advance_or_skip(state, jnp.stack([values, jnp.zeros_like(values)]), valid)


@jax.jit
def _advance_or_skip(state: DriftState, row: Array, valid: Array) -> tuple[DriftState, Array]:
    def advance() -> tuple[DriftState, Array]:
        after, alarm = _advance(state, row)
        return lax.cond(alarm, lambda: forget(after), lambda: after), alarm

    def skip() -> tuple[DriftState, Array]:
        return dataclasses.replace(state, skipped=state.skipped + 1), jnp.array(False)

    return lax.cond(valid, advance, skip)


def advance_to_alarm(state: DriftState, block: Array, count: Any) -> Advanced:
    """Takes the first `count` of (b, 2, d) checked rows, but stops at one that alarms.

    The state then still holds the rows that alarmed; `forget` it before going on. NumPy writes to
    the state's rows in place.
    """

    def advance(loop: Advanced) -> Advanced:
        state, alarm = _advance(loop.state, block[loop.taken])
        return Advanced(state, loop.taken + 1, alarm)

    start = Advanced(state, xp.int32(0), xp.bool_(False))
    return while_loop(lambda loop: (loop.taken < count) & ~loop.alarm, advance, start)


def forget(state: DriftState) -> DriftState:
    """Leaves no row from before a change, so that it cannot alarm twice."""
    clock, filled, kept = jax.tree.map(xp.zeros_like, (state.clock, state.filled, state.monitor))
    return dataclasses.replace(state, clock=clock, filled=filled, monitor=kept)


def _advance(state: DriftState, row: Array) -> tuple[DriftState, Array]:
    settings = state.settings
    rows = updated(state.rows, state.clock % settings.memory, row)
    clock = (state.clock + 1) % (settings.memory * settings.stride)
    filled = state.filled + (state.filled < settings.memory)
    state = dataclasses.replace(state, rows=rows, clock=clock, filled=filled)

    def check() -> tuple[DriftState, Array]:
        if state.monitor is None:
            alarm, leaders = schemes.check(settings, state.key, state.ring, state.leaders)
            return dataclasses.replace(state, leaders=leaders), alarm
        alarm, after = monitor.check(settings, state.monitor, state.ring)
        return dataclasses.replace(state, monitor=after), alarm

    due = (clock % settings.stride == 0) & (filled >= settings.least_rows)
    return cond(due, check, lambda: (state, xp.bool_(False)))
