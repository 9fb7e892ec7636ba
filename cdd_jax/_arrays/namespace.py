"""`xp`, the array library that the kernels are written in.

It is `jax.numpy`, except inside `using_numpy`, where it is NumPy. Code that uses it keeps these
rules, since the two libraries differ:

- Never write `a += b` unless `a` was made on the lines above, since NumPy changes it in place.
- Convert integer arrays before they meet floats, since NumPy widens the result to float64.
- Write batches as axes, and loops with `control`, since `vmap` and `lax` need JAX arrays.
- Sum down the rows of a long table with `products`, since NumPy would lose digits in float32.
- Do not rely on the length of what `trimmed` and `padded` return: only compiled code keeps zeros.
"""

import contextlib
import threading
from collections.abc import Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any

import jax.numpy as jnp
import numpy as np

__all__ = ["on_numpy", "using_numpy", "xp"]


class _Namespace(threading.local):
    library: ModuleType = jnp

    def __getattr__(self, name: str) -> Any:
        return getattr(self.library, name)


_namespace = _Namespace()

if TYPE_CHECKING:
    import jax.numpy as xp
else:
    xp = _namespace


def on_numpy() -> bool:
    return _namespace.library is np


@contextlib.contextmanager
def using_numpy() -> Iterator[None]:
    """Makes `xp` NumPy in this thread. As in JAX, an overflow or a NaN raises no warning."""
    before, _namespace.library = _namespace.library, np
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        _namespace.library = before
