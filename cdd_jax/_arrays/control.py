"""The control flow and indexing of `jax.lax`, each with its meaning in plain Python."""

from collections.abc import Callable
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cdd_jax._arrays.namespace import on_numpy

State = TypeVar("State")
# A Python number on NumPy, and a traced one in a compiled loop.
Index = Array | int


def cond(holds: Any, if_true: Callable[[], State], if_false: Callable[[], State]) -> State:
    if on_numpy() or isinstance(holds, bool):
        return if_true() if holds else if_false()
    return lax.cond(holds, if_true, if_false)


def while_loop(
    goes_on: Callable[[State], Any], step: Callable[[State], State], state: State
) -> State:
    if not on_numpy():
        return lax.while_loop(goes_on, step, state)
    while goes_on(state):
        state = step(state)
    return state


def fori_loop(count: Index, step: Callable[[Any, State], State], state: State) -> State:
    if not on_numpy():
        return lax.fori_loop(0, count, step, state)
    for index in range(count):
        state = step(index, state)
    return state


def scan(
    step: Callable[[State, Any], tuple[State, Any]], state: State, entries: Array
) -> tuple[State, Any]:
    """Steps along the first axis of `entries`; returns the last state and the stacked outputs."""
    if not on_numpy():
        return lax.scan(step, state, entries)
    outputs = []
    for entry in entries:
        state, output = step(state, entry)
        outputs.append(output)
    return state, jax.tree.map(lambda *parts: np.array(parts), *outputs)


def map_over(function: Callable[[Any], Any], entries: Array) -> Any:
    """Returns the stacked results of a function on each entry in turn, as `lax.map` does."""
    return scan(lambda _, entry: (None, function(entry)), None, entries)[1]


def updated(array: Array, index: Any, value: Any) -> Array:
    """Returns `array.at[index].set(value)`. NumPy reuses the array, so do not use it again."""
    if not on_numpy():
        return jnp.asarray(array).at[index].set(value)
    array[index] = value
    return array


def window(array: Array, start: Index, length: int) -> Array:
    """Returns `length` rows from `start` on, or the last `length` if there are too few."""
    if not on_numpy():
        return lax.dynamic_slice_in_dim(array, start, length)
    return array[min(start, len(array) - length) :][:length]


def trimmed(array: Array, used: Index, axis: int = 0) -> Array:
    """Drops the unused entries after the first `used`, unless compiled code needs a fixed shape."""
    return array[(*[slice(None)] * axis, slice(used))] if on_numpy() else array


def padded(array: Array, length: int) -> Array:
    """Adds rows of zeros up to `length`, only if compiled code needs a fixed shape."""
    if on_numpy():
        return array
    return jnp.pad(array, [(0, length - len(array))] + [(0, 0)] * (array.ndim - 1))


def stop_gradient(array: Array) -> Array:
    return array if on_numpy() else lax.stop_gradient(array)


class custom_jvp(jax.custom_jvp):
    """`jax.custom_jvp`, but on NumPy the function is simply called."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return (self.fun if on_numpy() else super().__call__)(*arguments, **keywords)


def as_index(value: Array) -> Index:
    """Returns a Python int on NumPy, whose own integers would widen the floats that they meet."""
    return int(value) if on_numpy() else value.astype(jnp.int32)
