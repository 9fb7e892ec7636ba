"""Testing at several kernel widths at once."""

from collections.abc import Sequence
from typing import Literal

import jax
import jax.numpy as jnp
import numpy as np

from cdd_jax._inputs.options import Scalar, checked_number
from cdd_jax._inputs.reading import AnyArray

Widths = Scalar | Sequence[Scalar] | Literal["ladder"] | None

# Multiples of Silverman's width. That rule is meant for densities, and is narrow for a test.
_LADDER = (1.0, 4.0, 16.0, 64.0)


def checked_widths(width: Widths) -> tuple[Scalar | None, AnyArray | None]:
    """Returns one width (None for Silverman's) and the multiples of it to test, if several."""
    if isinstance(width, str):
        if width == "ladder":
            return None, np.array(_LADDER)
    elif width is None or (not isinstance(width, Sequence) and np.ndim(width) == 0):
        return width, None
    elif isinstance(width, jax.core.Tracer):
        if width.ndim == 1 and width.size > 0:
            return 1.0, width
    elif len(entries := width if isinstance(width, Sequence) else np.asarray(width)) > 0:
        widths = [checked_number(f"width[{i}]", entry) for i, entry in enumerate(entries)]
        traced = any(isinstance(entry, jax.core.Tracer) for entry in widths)
        return 1.0, jnp.array(widths) if traced else np.array(widths)
    raise ValueError(
        f"width is {width!r}; it must be a number, a flat sequence of one or more, 'ladder', "
        "or None for Silverman's rule."
    )
