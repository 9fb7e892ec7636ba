"""Eq. 11 between two matrices that share their x block, as columns join it one at a time.

Let L be the Cholesky factor of the shared block, a and b the two cross blocks after L^-1, and S the
residual matrix of y. The LogDet divergence is tr(S_a^-1 a'(a - b)), plus the same with a and b
exchanged. A new column adds a row to a and to b, so every candidate's score is a rank-one update.

Subscripts: s a shift of the diagonal, k a chosen column, p a candidate, q and r columns of y.
"""

from typing import NamedTuple, Self

from jax import Array

from cdd_jax._arrays.cholesky import RIDGE_EPSILONS, whitener
from cdd_jax._arrays.control import Index, trimmed, updated
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import epsilon
from cdd_jax._arrays.products import einsum


class Factor(NamedTuple):
    """A partial Cholesky factor of the candidates' matrix, at each shift.

    Attributes:
        rows: (s, k, p) a row for each chosen column, and zeros for those to come.
        variances: (s, p) what the chosen columns leave of each candidate.
        floors: (s, p) the least variances that rounding lets us tell from zero.
    """

    rows: Array
    variances: Array
    floors: Array

    @classmethod
    def empty(cls, steps: int, variances: Array, floors: Array) -> Self:
        shifts, candidates = variances.shape
        return cls(xp.zeros((shifts, steps, candidates), variances.dtype), variances, floors)

    def extended(self, step: Index, pick: Array, column: Array) -> "Factor":
        """Adds the candidate `pick`, whose (p,) column of the matrix is given."""
        rows = trimmed(self.rows, step, axis=1)
        rest = column[None] - einsum("sk,skp->sp", rows[:, :, pick], rows)
        # Bounding it by Cauchy-Schwarz keeps rounding errors from growing, step by step.
        bound = xp.sqrt(self.variances)
        row = xp.clip(rest / bound[:, pick, None], -bound, bound)
        variances = xp.maximum(self.variances - row**2, self.floors)
        return Factor(updated(self.rows, (slice(None), step), row), variances, self.floors)


class Side(NamedTuple):
    """One matrix's term, in coordinates of y in which its residual matrix is the identity.

    Attributes:
        own: (s, q, p) what the chosen columns leave of its cross block.
        other: the same of the other matrix's; None if that is zero.
        moments: (s, q, q) a'(a - b), whose trace is the term.
    """

    own: Array
    other: Array | None
    moments: Array

    @classmethod
    def empty(cls, outputs: Array, own: Array, other: Array | None) -> Self:
        """Starts from the (s, q, q) matrix of y, and the two (p, q) cross blocks."""
        factor = whitener(outputs)
        other = None if other is None else einsum("sqr,pr->sqp", factor, other)
        return cls(einsum("sqr,pr->sqp", factor, own), other, xp.zeros_like(outputs))

    def gains(self, variances: Array) -> Array:
        """Returns (s, p) how much each candidate would add to the term."""
        gaps = self.own if self.other is None else self.own - self.other
        growth = xp.sum(self.own * (einsum("sqr,sqp->srp", self.moments, self.own) + gaps), axis=1)
        return growth / variances / _unexplained(xp.sum(self.own**2, axis=1) / variances)

    def extended(self, pick: Array, variance: Array, row: Array) -> "Side":
        """Adds the candidate `pick`, given its (s,) variance and its (s, p) row of the factor."""
        scale = variance[:, None, None] ** -0.5
        a = self.own[:, :, pick, None] * scale
        b = xp.zeros_like(a) if self.other is None else self.other[:, :, pick, None] * scale
        explained = xp.sum(a**2, axis=1, keepdims=True)
        root = xp.sqrt(_unexplained(explained))
        # Only rounding can make a longer than this.
        a = a * xp.minimum(xp.sqrt((1 - RIDGE_EPSILONS * epsilon(a)) / explained), 1)

        def whitened(block: Array) -> Array:
            return block + a / (root * (1 + root)) * xp.sum(block * a, axis=1, keepdims=True)

        return Side(
            whitened(self.own - a * row[:, None]),
            None if self.other is None else whitened(self.other - b * row[:, None]),
            whitened(whitened(self.moments + a * (a - b).mT).mT).mT,
        )


def _unexplained(share: Array) -> Array:
    return xp.maximum(1 - share, RIDGE_EPSILONS * epsilon(share))
