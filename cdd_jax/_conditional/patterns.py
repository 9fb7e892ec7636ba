"""The ways in which a change may vary with x, and how likely the test takes each to be.

Subscripts: i and j columns, n a row.
"""

from typing import NamedTuple, Self

import numpy as np
from jax import Array

from cdd_jax._arrays.algebra import einsum, gram
from cdd_jax._arrays.blocked import pointwise, stacked
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import log_sum_exp
from cdd_jax._arrays.passes import across, total
from cdd_jax._conditional.dictionary import LINEAR, PRODUCT, SQUARE, Dictionary
from cdd_jax._conditional.rows import Rows

# The odds of each kind of change, which is a prior: it affects the power and not the level. Simple
# and smooth changes are the likeliest. Chosen on the calibration's grid and tuned cases.
_ODDS = {
    "mean": 12,
    "spread": 10,
    "shape": 4,
    "smooth": 14,
    "bump": 10,
    "one slope": 5,
    "all slopes": 2,
    "square": 2,
    "trend": 2,
    "spread with x": 2,
    "curve": 1,
    "interaction": 1,
}
SHARES = {kind: odds / sum(_ODDS.values()) for kind, odds in _ODDS.items()}
# In s.d.: no single row may carry a probe.
_CLIP = 4.0
# On a scale on which the column is about standard normal.
_BUMP_CENTRES = np.linspace(-1.5, 1.5, 5)
# This multiple of arctanh is close to the normal quantile, and far cheaper.
_NORMAL_PER_ARCTANH = 1.15
_ROUNDING = 1e-3


class Patterns(NamedTuple):
    """Functions of x.

    Attributes:
        functions: (m, n) standardised ones, which begin with the p columns and their p squares.
        parents: (m, p) which columns each depends on.
        shares: (m,) the prior chance of a change along each.
        smooth: (1 + 2p, n) the leading features of a Gaussian kernel.
    """

    functions: Array
    parents: Array
    shares: np.ndarray
    smooth: Array

    @classmethod
    def of(cls, candidates: Dictionary, ranks: Array, rows: Rows) -> Self:
        """Adds bumps to the dictionary, given the columns' (p, n) ranks."""
        inputs, families = len(ranks), candidates.families
        places = _NORMAL_PER_ARCTANH * pointwise(xp.arctanh, ranks)
        centres = _BUMP_CENTRES.astype(ranks.dtype)[:, None, None]
        bumps = rows.scaled(stacked([pointwise(xp.exp, -((places[None] - centres) ** 2))]))
        z, squares = candidates.singles[LINEAR], candidates.singles[SQUARE]
        # The square of an indicator adds nothing, so its place goes to the level that was dropped.
        binary = (xp.abs(total(z * squares)) > (1 - _ROUNDING) * rows.count)[:, None]
        squares = pointwise(xp.where, binary, _dropped_levels(z, binary, rows), squares)
        own = xp.eye(inputs, dtype=bool)
        kinds = {
            "one slope": families == LINEAR,
            "square": families == SQUARE,
            "curve": families > SQUARE,
            "interaction": families == PRODUCT,
        }
        shares = sum(SHARES[kind] * among / max(among.sum(), 1) for kind, among in kinds.items())
        others = slice(2 * inputs, None)
        return cls(
            clipped(stacked([z, squares, candidates.functions[others], bumps])),
            xp.vstack([own, own & ~binary, candidates.parents[others], *[own] * len(centres)]),
            np.append(shares, np.full(len(bumps), SHARES["bump"] / len(bumps))),
            rows.masked(_kernel_features(places)),
        )

    def by_column(self, evidence: Array) -> Array:
        """Adds up the (m,) evidence of the functions of each column."""
        return log_sum_exp(xp.where(self.parents, evidence[:, None], -xp.inf), axis=0)


def clipped(functions: Array) -> Array:
    return pointwise(xp.clip, functions, -_CLIP, _CLIP)


def _dropped_levels(z: Array, binary: Array, rows: Rows) -> Array:
    """Marks, for each indicator, the rows that have neither it nor any that it excludes."""
    marked = (binary & (abs(z) > 1 + _ROUNDING)).astype(z.dtype)
    related = (gram(marked) == 0) | xp.eye(len(z), dtype=bool)
    unmarked = einsum("ij,jn->in", related.astype(z.dtype), marked) < 1
    return rows.standardized(unmarked.astype(z.dtype))


def _kernel_features(places: Array) -> Array:
    """Expands exp(-|s - t|^2 / 2) to second order in each column, with |t|^2 about 3 on average."""
    scaled = places * (3 / len(places)) ** 0.5
    envelope = pointwise(xp.exp, -across(scaled**2)[None] / 2)
    return stacked([envelope, envelope * scaled, envelope * scaled**2 * 0.5**0.5])
