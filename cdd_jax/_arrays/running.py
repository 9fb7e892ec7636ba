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


def _on_one_cpu() -> bool:
    return [device.platform for device in jax.local_devices()] == ["cpu"]


def _to_numpy(leaf: Any) -> Any:
    return np.asarray(leaf) if isinstance(leaf, jax.Array) else leaf


@functools.cache
def _compiled(kernel: Callable[..., Result], static: tuple[str, ...]) -> Callable[..., Result]:
    return jax.jit(kernel, static_argnames=static)
