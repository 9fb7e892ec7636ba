"""Working through draws or rows a batch at a time, to bound memory."""

import math
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax import Array

from cdd_jax._arrays.control import Index, State, fori_loop, map_over, window
from cdd_jax._arrays.namespace import on_numpy, xp
from cdd_jax._arrays.threads import in_threads

_VALUES_IN_CACHE = 2**16
# A matrix product with fewer rows than this is slow for each of them.
_LEAST_BATCH = 64
# A step may hold twenty arrays of 8-byte values, which then take a sixth of the memory.
_VALUES_PER_BYTE = 1 / 1024
# For a device that does not report its memory.
_ASSUMED_BYTES = 2**33


def even_size(total: int, limit: int) -> int:
    """Returns the size of the fewest equal parts, none above `limit`, that cover `total`."""
    return math.ceil(total / math.ceil(total / limit))


def scaled_to_device(on_cpu: int, per_byte: float) -> int:
    """Returns a size that suits a CPU, or a larger one in proportion to an accelerator's memory."""
    device = jax.config.values["jax_default_device"]
    if not isinstance(device, jax.Device):
        device = jax.local_devices(backend=device)[0]
    if on_numpy() or device.platform == "cpu":
        return on_cpu
    memory = (device.memory_stats() or {}).get("bytes_limit", _ASSUMED_BYTES)
    return max(on_cpu, int(memory * per_byte))


def values_at_once(on_cpu: int) -> int:
    """Returns how many values an array in one step of a loop should hold.

    A CPU is fastest with about `on_cpu`, which suits its cache. An accelerator pays for each step,
    so it gets as many as its memory allows.
    """
    return scaled_to_device(on_cpu, _VALUES_PER_BYTE)


def within_cache(limit: int, values_each: int) -> int:
    """Lowers a batch size on NumPy, which writes out every intermediate array, to fit the cache."""
    return min(limit, max(_VALUES_IN_CACHE // values_each, _LEAST_BATCH)) if on_numpy() else limit


def map_batches(
    function: Callable[[Array], Any], count: int, limit: int, *, threaded: bool = False
) -> Any:
    """Returns `function(arange(count))`, evaluated on at most `limit` indices at once.

    The batches' results are joined along their first axis. The last batch is filled up with a
    repeated index, since a shorter one would compile the function a second time.

    Args:
        threaded: whether NumPy should share the batches among threads, which pays for long ones.
    """
    size = even_size(count, limit)
    if size == count:
        return function(xp.arange(count, dtype=xp.int32))
    indices = xp.minimum(xp.arange(math.ceil(count / size) * size, dtype=xp.int32), count - 1)
    batches = indices.reshape(-1, size)
    if threaded and on_numpy():
        each = in_threads(lambda batch: function(batches[batch]), range(len(batches)))
        results = jax.tree.map(lambda *parts: np.stack(parts), *each)
    else:
        results = map_over(function, batches)
    return jax.tree.map(lambda parts: parts.reshape(-1, *parts.shape[2:])[:count], results)


def fold_rows(
    step: Callable[..., State], start: State, arrays: tuple[Array, ...], limit: int
) -> State:
    """Folds `step(state, unseen, *chunks)` over chunks of at most `limit` rows of some arrays.

    The last chunk overlaps the one before, so that nothing is padded or copied. `unseen` is true
    for the rows that no earlier chunk held.
    """
    rows = len(arrays[0])
    size = even_size(rows, limit)
    if size == rows:
        return step(start, np.ones(rows, bool), *arrays)

    def visit(index: Index, state: State) -> State:
        first = xp.minimum(index * size, rows - size)
        chunks = (window(array, first, size) for array in arrays)
        return step(state, xp.arange(size) >= index * size - first, *chunks)

    return fori_loop(math.ceil(rows / size), visit, start)
