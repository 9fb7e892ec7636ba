"""What the conditional tests look at in y, once x is allowed for."""

from typing import NamedTuple, Self

import numpy as np
from jax import Array

from cdd_jax._arrays.blocked import stacked
from cdd_jax._arrays.namespace import xp
from cdd_jax._conditional.basis import Basis
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.patterns import clipped
from cdd_jax._conditional.rows import Rows
from cdd_jax._conditional.scores import offsets, robust_fit


class Responses(NamedTuple):
    """Functions of the residuals of q columns of y. Classes have no spreads or shapes.

    Attributes:
        means: (q, n) standardised scores, which show an offset between samples.
        scores: (q, n) the same without any unmistakable offset, which would otherwise show as
            every other kind of change too.
        trends: (q, n) the standardised fit to each column.
        spreads: (q (q + 1) / 2, n) the squares of the normal scores, and then their products.
        shapes: (2q, n) their third and fourth Hermite polynomials.
    """

    means: Array
    scores: Array
    trends: Array
    spreads: Array
    shapes: Array

    @classmethod
    def of(
        cls,
        basis: Basis,
        y: Array,
        inflated: Array,
        left: Array,
        rows: Rows,
        groups: Groups | None,
        continuous: bool,
    ) -> Self:
        """Takes standardised (q, n) y, and its `is_inflated`.

        Args:
            left: (s + q, n) what the basis leaves of the samples' labels, and then of y.
        """
        surprises, residuals = xp.split(rows.standardized(left), [len(left) - len(y)])
        offset = offsets(residuals, surprises, rows, groups)
        scores, spreads, shapes = residuals - offset, y[:0], y[:0]
        if continuous:
            scatter, scores = robust_fit(basis, scores, inflated, rows)
            u = rows.in_blocks(rows.normal_scores(scatter))
            first, second = np.triu_indices(len(y), 1)
            spreads = stacked([u**2, u[first] * u[second]])
            shapes = stacked([u * (u**2 - 3), u**2 * (u**2 - 6)])
        means, scores, trends = (
            clipped(rows.standardized(part))
            for part in (scores + offset, scores, y - left[-len(y) :])
        )
        return cls(means, scores, trends, spreads, shapes)
