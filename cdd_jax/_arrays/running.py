"""The choice between running a kernel at once, on NumPy, and compiling it."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import jax
import numpy as np

from cdd_jax._arrays.namespace import using_numpy

Result = TypeVar("Result")

# About four seconds of NumPy on one core, which is also what compiling a test takes.
_WORK_WORTH_COMPILING = 1.5e11
# Of an accelerator's memory. It leaves room for the data, and for 16 such arrays in float64.
_VALUES_PER_BYTE = 1 / 256


def run(kernel: Callable[..., Result], *arrays: Any, work: float, **static: Any) -> Result:
    """Returns `kernel(*arrays, **static)` as JAX arrays.

    The way that it runs depends on the arguments and the devices, never on earlier calls.

    Args:
        kernel: a function written in `xp`.
        arrays: pytrees of arrays and numbers.
        work: a rough count of the kernel's multiplications, from the shapes alone.
        static: hashable options.
    """
    if work > _WORK_WORTH_COMPILING or is_traced(arrays) or not _on_one_cpu():
        return _compiled(kernel, tuple(static))(*arrays, **static)
    with using_numpy():
        result = kernel(*jax.tree.map(_to_numpy, arrays), **static)
    return jax.device_put(jax.tree.map(np.asarray, result))


def is_traced(arrays: Any) -> bool:
    """Returns whether the caller is inside `jit`, or any array belongs to a transformation."""
    # Inside `jit` the probe is traced, even where every argument is a constant.
    probe = jax.device_put(0)
    return any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves((probe, arrays)))


def scaled_to_device(on_cpu: int, per_byte: float) -> int:
    """Returns a size that suits a CPU, or else one in proportion to the accelerator's memory."""
    device = jax.local_devices()[0]
    statistics = None if device.platform == "cpu" else device.memory_stats()
    memory = (statistics or {}).get("bytes_limit")
    return int(memory * per_byte) if memory else on_cpu


def values_at_once(on_cpu: int) -> int:
    """Returns the size for the largest array of a batch, given the one that suits a CPU."""
    return scaled_to_device(on_cpu, _VALUES_PER_BYTE)


def _on_one_cpu() -> bool:
    return [device.platform for device in jax.local_devices()] == ["cpu"]


def _to_numpy(leaf: Any) -> Any:
    return np.asarray(leaf) if isinstance(leaf, jax.Array) else leaf


@functools.cache
def _compiled(kernel: Callable[..., Result], static: tuple[str, ...]) -> Callable[..., Result]:
    return jax.jit(kernel, static_argnames=static)
