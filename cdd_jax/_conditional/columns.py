"""Standardising the columns of x and y, after taming any wild values.

One wild value would otherwise leave the rest of its column looking constant.
"""

from typing import NamedTuple

from jax import Array

from cdd_jax._arrays.blocked import blocked
from cdd_jax._arrays.control import Index, fori_loop, updated
from cdd_jax._arrays.namespace import xp
from cdd_jax._conditional.rows import Rows

# A value is wild if it lies this many usual ranges beyond its column's outer deciles.
_MARGIN = 10


class Columns(NamedTuple):
    """(p, n) inputs at mean 0 and s.d. 1, their ranks in (-1, 1), and (q, n) outputs likewise."""

    z: Array
    ranks: Array
    y: Array


def prepared_rows(x: Array, y: Array, rows: Rows) -> Columns:
    """Like `prepared`, for (n, p) x and (n, q) y. Among many rows, z and the ranks are blocked."""
    if not rows.are_many:
        return prepared(xp.vstack([x.T, y.T]).copy(), x.shape[1], rows)

    def add_input(column: Index, done: tuple[Array, Array]) -> tuple[Array, Array]:
        z, ranks, _ = prepared(x[:, column][None].copy(), 1, rows)
        return updated(done[0], column, z[0]), updated(done[1], column, ranks[0])

    def add_output(column: Index, done: Array) -> Array:
        return updated(done, column, prepared(y[:, column][None].copy(), 0, rows).y[0])

    empty = xp.empty(x.shape[::-1], x.dtype), xp.empty(x.shape[::-1], x.dtype)
    z, ranks = map(blocked, fori_loop(x.shape[1], add_input, empty))
    return Columns(z, ranks, fori_loop(y.shape[1], add_output, xp.empty(y.shape[::-1], y.dtype)))


def prepared(table: Array, inputs: int, rows: Rows) -> Columns:
    """Prepares a (d, n) table, whose first `inputs` columns are x.

    Wild values of y are clipped. Those of x are compressed instead, so that distinct values stay
    distinct and the test can still condition on them.
    """
    ordered = rows.ordered(table)
    low, median, high, usual_range = _quantiles(table, ordered, rows)
    clipped = xp.clip(table, low - _MARGIN * usual_range, high + _MARGIN * usual_range)
    # In these units a square can neither overflow nor vanish, and a constant is exactly zero.
    unit = xp.where(usual_range > 0, usual_range, 1)
    most = xp.finfo(table.dtype).max
    excess = xp.arcsinh(xp.clip((table - clipped) / unit, -most, most))
    is_input = (xp.arange(len(table)) < inputs)[:, None]
    tamed = (clipped - median) / unit + xp.where(is_input, excess, 0)
    standard = rows.standardized(tamed)
    return Columns(
        standard[:inputs], rows.ranks(table[:inputs], ordered[:inputs]), standard[inputs:]
    )


def _quantiles(table: Array, ordered: Array, rows: Rows) -> tuple[Array, Array, Array, Array]:
    """Returns each column's (d, 1) lowest decile, median, highest decile and usual range."""
    last = rows.count - 1
    places = xp.asarray([last // 10, last // 2, last - last // 2, last - last // 10])
    low, lower_middle, upper_middle, high = rows.at_places(table, ordered, places[None]).T[
        ..., None
    ]
    median = (lower_middle + upper_middle) / 2
    # In a column of mostly one value the deciles tie, so the other values set the range: it runs
    # from the middle of those below the median to the middle of those above.
    below, through = rows.counts_up_to(table, ordered, median)
    places = xp.stack([xp.maximum(below - 1, 0) // 2, last - xp.maximum(last - through, 0) // 2], 1)
    typical = rows.at_places(table, ordered, places)
    return low, median, high, xp.maximum(high - low, typical[:, 1:] - typical[:, :1])
