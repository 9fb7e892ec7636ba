"""Redraws for many rows: the contrast of each whole bin gets a random sign.

The rows are read once, into each probe's sum over each bin. A redraw then costs nothing that grows
with the rows. It is the wild bootstrap, or with groups the wild cluster bootstrap, of `redraws`.

Subscripts: b a draw, m a probe, k and l functions of the basis, u a bin, n a row.
"""

from typing import NamedTuple, Self

from jax import Array

from cdd_jax._arrays.algebra import einsum, gram, unmixed
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.products import columns_in_use, inner_products
from cdd_jax._conditional.bins import Add, Bins
from cdd_jax._conditional.propensity import LabelFit


class Flips(NamedTuple):
    """What it takes to balance a contrast again, once some of its bins have changed sign.

    Attributes:
        imbalances: (k, u) each bin's sum of the contrast times each of the fit's vectors.
        weighted: (k, u) the same, times the labels' variances.
        corrections: (k, k) the inner products of those vectors times those variances.
    """

    fit: LabelFit
    bins: Bins
    imbalances: Array
    weighted: Array
    corrections: Array

    @classmethod
    def of(cls, fit: LabelFit, bins: Bins) -> Self:
        matrix, functions = unmixed(fit.vectors)

        def sums(add: Add, functions: Array, contrast: Array, variances: Array) -> list[Array]:
            return [add(functions, contrast), add(functions, contrast * variances)]

        both = bins.summed(sums, functions, fit.contrast, fit.variances)
        imbalances, weighted = (einsum("kl,lu->ku", matrix, part) for part in both)
        return cls(fit, bins, imbalances, weighted, gram(fit.vectors, fit.variances**2))

    def terms(self, probes: Array) -> tuple[Array, Array]:
        """Reads (m, n) probes once.

        Returns:
            (m, 1 + u) their sums over the contrast, and then each bin's part in those; and (m,)
            their sums of squares, weighted by the labels' variances.
        """
        fit, (matrix, functions) = self.fit, unmixed(self.fit.vectors)
        used = columns_in_use(matrix)

        def sums(
            add: Add, probes: Array, functions: Array, contrast: Array, variances: Array
        ) -> list[Array]:
            return [
                einsum("mn,n->m", probes, contrast),
                add(probes, contrast),
                inner_products(functions * variances[None], probes, used),
                einsum("mn,n->m", probes**2, variances),
            ]

        arrays = probes, functions, fit.contrast, fit.variances
        observed, by_bin, inner, squares = self.bins.summed(sums, *arrays)
        explained = einsum("mk,ku->mu", einsum("lm,kl->mk", inner, matrix), self.imbalances)
        return xp.hstack([observed[:, None], by_bin - explained]), squares

    def change_in_squares(self, signs: Array) -> Array:
        """Returns (b,) what balancing adds to the contrast's sum of squares, under (b, u) signs."""
        imbalance = einsum("bu,ku->bk", signs, self.imbalances)
        weighted = einsum("bu,ku->bk", signs, self.weighted)
        corrected = einsum("bk,kl->bl", imbalance, self.corrections)
        return xp.sum(imbalance * (corrected - 2 * weighted), axis=1)
