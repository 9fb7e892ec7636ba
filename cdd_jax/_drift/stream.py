"""The state of a drift detector, and its pure step."""

import dataclasses
from collections.abc import Mapping
from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from cdd_jax._drift.schemes import CYCLE, Memory, alarms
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
            the memory and of the cycle of checks, so it cannot overflow.
        filled: how many rows of the buffer have arrived since the last alarm.
        leaders: the draws that the next check tries first; they affect its speed only.
        skipped: how many bad rows `step` has passed over.
        inputs: the number of columns of x.
        classes: how many class numbers there is room for; 0 for a continuous y.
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

    @classmethod
    def empty(cls, key: Array, settings: Settings, inputs: int, outputs: int, classes: int) -> Self:
        rows = jnp.zeros((settings.memory, 2, inputs + outputs))
        zero = jnp.zeros((), jnp.int32)
        leaders = jnp.arange(1, settings.draws_per_batch, dtype=jnp.int32)
        return cls(key, rows, zero, zero, leaders, zero, settings, inputs, classes)


class _Block(NamedTuple):
    """The state of the loop over a block of rows, with a flag for each row that alarmed."""

    state: DriftState
    alarmed: Array


def split_exactly(rows: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Returns (n, d) float64 rows as (n, 2, d) rounded values, and the remainders."""
    rounded = rows.astype(dtype)
    return np.stack([rounded, (rows - rounded).astype(dtype)], axis=1)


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
    def skip() -> tuple[DriftState, Array]:
        return dataclasses.replace(state, skipped=state.skipped + 1), jnp.array(False)

    return lax.cond(valid, lambda: _advance(state, row), skip)


@jax.jit
def advance_block(state: DriftState, block: Array, count: int) -> tuple[DriftState, Array]:
    """Steps through the first `count` of (b, 2, d) checked rows, and flags those that alarm.

    The count is traced, so one compilation serves `update` and every length of `scan`.
    """

    def advance(index: Array, loop: _Block) -> _Block:
        state, alarm = _advance(loop.state, block[index])
        return _Block(state, loop.alarmed.at[index].set(alarm))

    return lax.fori_loop(0, count, advance, _Block(state, jnp.zeros(len(block), bool)))


def _advance(state: DriftState, row: Array) -> tuple[DriftState, Array]:
    settings = state.settings
    state = dataclasses.replace(
        state,
        rows=state.rows.at[state.clock % settings.memory].set(row),
        clock=(state.clock + 1) % (settings.memory * settings.stride * CYCLE),
        filled=jnp.minimum(state.filled + 1, settings.memory),
    )

    def check() -> tuple[Array, Array]:
        return alarms(settings, state.key, _memory(state), state.leaders)

    due = (state.clock % settings.stride == 0) & (state.filled >= settings.least_rows)
    alarm, leaders = lax.cond(due, check, lambda: (jnp.array(False), state.leaders))
    # Forgetting every row leaves none from before the change, so it cannot alarm twice.
    clock, filled = (jnp.where(alarm, 0, count) for count in (state.clock, state.filled))
    return dataclasses.replace(state, clock=clock, filled=filled, leaders=leaders), alarm


def _memory(state: DriftState) -> Memory:
    """Returns the rows, newest first, with any offset that the check ignores subtracted."""
    settings = state.settings
    ages = jnp.arange(settings.memory, dtype=state.clock.dtype)
    rows = state.rows[(state.clock - 1 - ages) % settings.memory]
    # The offset comes off before the two parts of each value are added, which keeps the detail.
    if settings.options.invariance != "common shift":
        centred = (rows - rows[:1]).sum(axis=1)
    elif state.classes:
        # Only a shift of all columns together is ignored, and class indicators are never shifted.
        centred = rows.sum(axis=1)
    else:
        centred = (rows - rows[:1, :, :1]).sum(axis=1)
    x, y = jnp.split(centred, [state.inputs], axis=1)
    if state.classes:
        y = jax.nn.one_hot(rows[:, 0, -1].astype(jnp.int32), state.classes, dtype=x.dtype)
    return Memory(x, y, ages < state.filled, state.clock)
