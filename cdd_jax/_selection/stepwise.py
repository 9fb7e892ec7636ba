"""Eq. 11 between two matrices that share their x block, as columns join it one at a time.

Let L be the Cholesky factor of the shared block, a and b the two cross blocks after L^-1, and S the
residual matrix of y. The LogDet divergence is tr(S_a^-1 a'(a - b)), plus the same with a and b
exchanged. A new column adds a row to a and to b, so every candidate's score is a rank-one update.

Subscripts: k a chosen column, p a candidate, q and r columns of y.
"""

from typing import NamedTuple, Self

import jax.numpy as jnp
from jax import Array

from cdd_jax._arrays.cholesky import RIDGE, whitener
from cdd_jax._arrays.numerics import einsum, epsilon


class Factor(NamedTuple):
    """A partial Cholesky factor of the candidates' matrix.

    Attributes:
        rows: (k, p) a row for each chosen column, and zeros for those to come.
        variances: (p,) what the chosen columns leave of each candidate.
        floors: (p,) the least variances that rounding lets us tell from zero.
    """

    rows: Array
    variances: Array
    floors: Array

    @classmethod
    def empty(cls, steps: int, variances: Array, floors: Array) -> Self:
        return cls(jnp.zeros((steps, len(variances)), variances.dtype), variances, floors)

    def extended(self, step: Array, pick: Array, column: Array) -> "Factor":
        """Adds the candidate `pick`, whose (p,) column of the matrix is given."""
        rest = column - einsum("k,kp->p", self.rows[:, pick], self.rows)
        # Bounding it by Cauchy-Schwarz keeps rounding errors from growing, step by step.
        bound = jnp.sqrt(self.variances)
        row = jnp.clip(rest / bound[pick], -bound, bound)
        variances = jnp.maximum(self.variances - row**2, self.floors)
        return Factor(self.rows.at[step].set(row), variances, self.floors)


class Side(NamedTuple):
    """One matrix's term, in coordinates of y in which its residual matrix is the identity.

    Attributes:
        own: (p, q) what the chosen columns leave of its cross block.
        other: the same of the other matrix's; None if that is zero.
        moments: (q, q) a'(a - b), whose trace is the term.
    """

    own: Array
    other: Array | None
    moments: Array

    @classmethod
    def empty(cls, outputs: Array, own: Array, other: Array | None) -> Self:
        factor = whitener(outputs)
        other = None if other is None else einsum("pr,qr->pq", other, factor)
        return cls(einsum("pr,qr->pq", own, factor), other, jnp.zeros_like(outputs))

    def gains(self, variances: Array) -> Array:
        """Returns (p,) how much each candidate would add to the term."""
        gaps = self.own if self.other is None else self.own - self.other
        growth = jnp.sum(self.own * (einsum("pq,qr->pr", self.own, self.moments) + gaps), axis=1)
        return growth / variances / _unexplained(jnp.sum(self.own**2, axis=1) / variances)

    def extended(self, pick: Array, variance: Array, row: Array) -> "Side":
        """Adds the candidate `pick`, given its variance and its (p,) row of the factor."""
        a = self.own[pick] * variance**-0.5
        b = jnp.zeros_like(a) if self.other is None else self.other[pick] * variance**-0.5
        root = jnp.sqrt(_unexplained(jnp.sum(a**2)))
        # Only rounding can make a longer than this.
        a *= jnp.minimum(jnp.sqrt((1 - RIDGE * epsilon(a)) / jnp.sum(a**2)), 1)

        def whitened(block: Array) -> Array:
            return block + jnp.outer(jnp.sum(block * a[None], axis=1), a) / (root * (1 + root))

        return Side(
            whitened(self.own - jnp.outer(row, a)),
            None if self.other is None else whitened(self.other - jnp.outer(row, b)),
            whitened(whitened(self.moments + jnp.outer(a, a - b)).T).T,
        )


def _unexplained(share: Array) -> Array:
    return jnp.maximum(1 - share, RIDGE * epsilon(share))
