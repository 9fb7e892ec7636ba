"""The units in which the kernel sees the pooled rows, and its width."""

from typing import Any, NamedTuple

import numpy as np
from jax import Array

from cdd_jax._arrays.control import Index
from cdd_jax._arrays.moments import standardized
from cdd_jax._arrays.namespace import using_numpy, xp
from cdd_jax._inputs.options import Options
from cdd_jax._inputs.pool import Pool
from cdd_jax._inputs.precision import check_computed, is_concrete_nan


class Scaled(NamedTuple):
    """The pooled rows, ready for the kernel.

    Attributes:
        rows: (n, d) the rows, standardised if the options ask for that.
        width: the kernel width, or (h,) widths; None for covariances.
        spreads: (d,) or (h, d) each column's s.d., in widths if there are any.
        valid: for each width, whether the rows and options are ones that a result can rest on.
    """

    rows: Array
    width: Array | None
    spreads: Array
    valid: Array


def scaled(
    rows: Array,
    weights: Array | None,
    columns: Index,
    options: Options,
    multiples: Array | None = None,
) -> Scaled:
    """Applies the options to a table in which `columns` columns are real, and any others zeros."""
    valid = xp.isfinite(rows).all()
    if options.ridge is not None:
        valid = valid & (xp.asarray(options.ridge) >= 0) & xp.isfinite(options.ridge)
    standard, spreads = standardized(rows, weights)
    if options.standardize:
        rows, spreads = standard, xp.sign(spreads)
    width = None
    if options.matrix == "correntropy":
        count = len(rows) if weights is None else weights.sum()
        width = silverman(spreads, count, columns) if options.width is None else options.width
        width = xp.asarray(width, rows.dtype)
        if multiples is not None:
            width, spreads = width * multiples.astype(rows.dtype), spreads[None]
        valid, spreads = valid & (width > 0) & xp.isfinite(width), spreads / width[..., None]
    in_range = _in_range(spreads, bounded_above=width is None)
    return Scaled(rows, width, spreads, valid & in_range.all(axis=-1))  # type: ignore[arg-type]


def silverman(spreads: Array, rows: Index, columns: Index) -> Array:
    """Returns the mean s.d. times (4 / ((d + 2) n))^(1 / (d + 4)), or 1 if every s.d. is zero."""
    n, d = xp.asarray(rows, spreads.dtype), xp.asarray(columns, spreads.dtype)
    width = spreads.sum() / d * (4 / ((d + 2) * n)) ** (1 / (d + 4))
    return xp.where(width == 0, 1, width)


def explain_nan(value: Array, pool: Pool, options: Options, multiples: Any = None) -> None:
    """Raises a ValueError for a concrete NaN, unless the caller's own ridge may have caused it."""
    if not is_concrete_nan(value):
        return
    with using_numpy():
        _, width, spreads, _ = scaled(pool.rows, pool.weights, pool.columns, options, multiples)
        outside = np.argwhere(np.isfinite(spreads) & ~_in_range(spreads, width is None))
    if len(outside):
        place = tuple(outside[0])
        raise ValueError(
            f"column {place[-1]} (counting those of x, then of y) has an s.d. of "
            f"{spreads[place]:.2g}{'' if width is None else ' kernel widths'}, whose square "
            f"{spreads.dtype} cannot work with; rescale it, or leave standardize and width at "
            "their defaults."
        )
    if options.ridge is None:
        check_computed(value)


def _in_range(spreads: Array, bounded_above: bool) -> Array:
    """A variance that underflowed would pass for a constant column, and hide any change in it."""
    limits = np.finfo(spreads.dtype)
    least = np.sqrt(limits.tiny / limits.eps)
    return (spreads == 0) | (spreads >= least) & (
        spreads <= (1 / least if bounded_above else np.inf)
    )
