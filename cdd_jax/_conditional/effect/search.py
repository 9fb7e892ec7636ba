"""Finding simple segments of x where the change stands out.

A segment is one cut of one column, and a second cut within it if that is clearly better. Each cut
is the one whose two sides differ most, as in a causal tree (Athey and Imbens, PNAS 2016).

Subscripts: t a response, c a cut, s a sum, n a row.
"""

import functools
import math
import operator
from typing import NamedTuple

import numpy as np
from jax import Array

from cdd_jax._arrays.algebra import einsum
from cdd_jax._arrays.blocked import pointwise, stacked
from cdd_jax._arrays.control import scan
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import held, summed, total
from cdd_jax._conditional.effect.fits import Contributions
from cdd_jax._conditional.effect.least_squares import TINY
from cdd_jax._conditional.rows import Rows

SEGMENTS = 3
# Each column is cut at its sixteenths, as ranks from -1 to 1.
_CUTS = np.linspace(-1, 1, 17)[1:-1]
# Each side of a cut needs the information of about 20 + 20 rows.
_LEAST_SHARED = 10.0


class Found(NamedTuple):
    """The rows of some segments, and their bounds in the user's units.

    Attributes:
        members: (..., n) which rows lie in each.
        lower: (..., p) as in `Segment`, like `upper`.
    """

    members: Array
    lower: Array
    upper: Array


class _Cuts(NamedTuple):
    """What each cut of some rows shows in each response.

    Attributes:
        z_squared: (t, c) the squared z score of the difference between its sides; -1 if a side has
            too few rows.
        above: (t, c) whether the change is larger above the cut.
    """

    z_squared: Array
    above: Array


def found_segments(
    part: Contributions, x: Array, ranks: Array, searched: Array, rows: Rows
) -> Found:
    """Returns `SEGMENTS` segments of (p, n) inputs, chosen on the rows of the mask `searched`."""
    columns, outputs = len(x), len(part.y)
    is_above = (ranks[:, None] > _CUTS.astype(ranks.dtype)[None, :, None]).reshape(-1, rows.length)
    indicators = is_above.astype(x.dtype)
    counts, owners = total(is_above.astype(xp.int32)), xp.arange(len(is_above)) // len(_CUTS)
    # As for the modifiers, chance alone seldom passes 2 log(candidates) by this much.
    threshold = 2 * math.log(len(indicators)) + 5
    contrast = xp.where(searched, part.contrast, 0)
    shared, scores = contrast * part.label, contrast[None] * part.residuals

    def only(values: Array, within: Array) -> Array:
        return pointwise(xp.where, within[None], rows.in_blocks(values), 0)

    def centred(scores: Array, within: Array) -> Array:
        """Returns the scores of some rows less their common shift, and 0 for the other rows."""
        scores, weights = only(scores, within), only(shared[None], within)
        shifts = total(scores, keepdims=True) / xp.maximum(total(weights)[0], _LEAST_SHARED)
        return scores - shifts * weights

    def cuts(left: Array, within: Array) -> _Cuts:
        deviations = centred(left, within)
        own = only(shared[None], within), only(scores, within)
        sides = summed(_sums_by_side, stacked([*own, deviations, deviations**2]), indicators)
        weights = xp.maximum(sides[:, :1], _LEAST_SHARED)
        changes, means, squares = xp.split(sides[:, 1:] / weights, 3, axis=1)
        variances = xp.sum(xp.maximum(squares, 0) / weights, axis=0)
        z_squared = (means[1] - means[0]) ** 2 / (variances + TINY)
        enough = sides[:, :1].min(axis=0) > _LEAST_SHARED
        return _Cuts(xp.where(enough, z_squared, -1), xp.abs(changes[1]) > xp.abs(changes[0]))

    def narrowed(found: Found, cut: Array, above: Array, holds: Array) -> Found:
        column, over = owners[cut], held(is_above[cut])
        least_over = rows.masked(xp.where(over, x[column], xp.inf), xp.inf).min()
        most_under = rows.masked(xp.where(over, -xp.inf, x[column]), -xp.inf).max()
        bound, bounded = _between(most_under, least_over), (xp.arange(columns) == column) & holds
        return Found(
            found.members & ((over == above) | ~holds),
            xp.where(bounded & above, bound, found.lower),
            xp.where(bounded & ~above, bound, found.upper),
        )

    def next_segment(state: tuple[Array, Array], _: Array) -> tuple[tuple[Array, Array], Found]:
        left, used = state
        infinite = xp.full(columns, xp.inf, x.dtype)
        everything = Found(xp.ones(rows.length, bool), -infinite, infinite)
        first = cuts(left, everything.members)
        unused = xp.where(used[None], -1, first.z_squared)
        response, cut = xp.divmod(unused.argmax(), len(indicators))
        possible = unused[response, cut] >= 0
        side = narrowed(everything, cut, first.above[response, cut], possible)

        # Each of two cuts must show both in y and in its logarithm. Otherwise a change by one
        # percentage, or by one amount, would be cut into its larger and its smaller part.
        same_y = (xp.arange(len(scores)) % outputs == response % outputs) & scores.any(axis=1)

        def in_both(within: _Cuts) -> Array:
            own = within.z_squared[response][None]
            return xp.where(same_y[:, None], within.z_squared, own).min(axis=0)

        second = cuts(left, side.members)
        z_squared = xp.where(used, -1, in_both(second))
        other = z_squared.argmax()
        above, clear = second.above[response, other], z_squared[other] > threshold
        alone = narrowed(everything, other, above, clear)
        is_needed = ~clear | (in_both(cuts(left, alone.members))[cut] > threshold)
        both = narrowed(side, other, above, clear)
        found = Found(*(xp.where(is_needed, *pair) for pair in zip(both, alone, strict=True)))
        last = xp.where(is_needed, cut, other)
        # Among tied values, several cuts of a column divide the rows alike.
        alike = (counts == counts[last]) & (owners == owners[last])

        # What these cuts explain is removed, so that the next segment adds something.
        parts = found.members, side.members & ~found.members, ~(side.members | found.members)
        left = held(functools.reduce(operator.add, (centred(left, members) for members in parts)))
        return (left, used | alike), found._replace(members=found.members & possible)

    return scan(next_segment, (scores, xp.zeros(len(indicators), bool)), xp.arange(SEGMENTS))[1]


def _sums_by_side(terms: Array, indicators: Array) -> Array:
    """Returns the (2, s, c) sums of (s, n) terms below and above each cut."""
    above = einsum("sn,cn->sc", terms, indicators)
    return xp.stack([terms.sum(axis=1, keepdims=True) - above, above])


def _between(low: Array, high: Array) -> Array:
    """Returns a short decimal near the middle, so that rounding cannot move a row across it."""
    middle, step = low / 2 + high / 2, 10 ** xp.floor(xp.log10(0.9 * (high / 2 - low / 2)))
    return xp.where(step > 0, xp.round(middle / step) * step, middle)
