"""The contrasts that chance alone would give, and how much a sum over them varies.

Independent rows get their labels drawn again from the propensities. Grouped rows keep theirs, and
the contrast of each whole group gets a random sign: the wild cluster bootstrap (Cameron, Gelbach
and Miller, Review of Economics and Statistics 2008).

Subscripts: b a draw, q and m functions, n a row.
"""

from typing import NamedTuple

from jax import Array

from cdd_jax._arrays.algebra import einsum, gram
from cdd_jax._arrays.blocked import rowwise
from cdd_jax._arrays.control import map_over
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import cached, total
from cdd_jax._arrays.random import fold_in, uniform
from cdd_jax._conditional.flips import Flips
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.propensity import LabelFit
from cdd_jax._conditional.rows import Rows

# The number that stands for the observed labels, where 0, 1, 2 and so on stand for redraws.
OBSERVED = -1
# Where x all but gives the label away, the contrast is the fit's error and must not be stretched to
# unit length. So its sum of squares counts as at least this share of the expected one.
_LEAST_SHARE_OF_EXPECTED = 0.85
_LEAST_SQUARES = 1e-6


class Redraws(NamedTuple):
    """The contrasts of one sample against the others.

    Attributes:
        known: whether the propensities were given, rather than fitted.
        earlier: (n,) the summed propensities of the samples before this one. With one key, each
            redraw then puts a row in exactly one sample.
        flips: if the rows are many, and their bins may be redrawn instead.
    """

    fit: LabelFit
    rows: Rows
    groups: Groups | None
    known: bool = False
    earlier: Array | None = None
    flips: Flips | None = None

    def contrasts(self, key: Array, draws: Array) -> Array:
        """Returns (b, n) contrasts of unit length for (b,) numbers of redraws, or `OBSERVED`."""
        fit, keys = self.fit, fold_in(key[:, None], draws)[..., None]
        observed = (draws == OBSERVED)[:, None]

        def labels(row: Array, second: Array, propensities: Array, *earlier: Array) -> Array:
            chances = uniform(keys, row[None]) - sum(part[None] for part in earlier)
            redrawn = (chances >= 0) & (chances < propensities[None])
            return xp.where(observed, second[None] > 0, redrawn)

        if self.groups is None:
            row = self.rows.in_blocks(xp.arange(self.rows.length, dtype=xp.int32))
            earlier = [] if self.earlier is None else [self.earlier]
            drawn = cached(rowwise(labels, row, fit.second, fit.propensities, *earlier))
            surprises = self.rows.masked(drawn.astype(fit.contrast.dtype) - fit.propensities[None])
        else:
            kept = observed | (uniform(keys, self.groups.leaders[None]) < 0.5)
            surprises = xp.where(kept, fit.contrast[None], -fit.contrast[None])
        contrasts = fit.balanced(surprises)
        return contrasts / self._lengths(total(contrasts**2, keepdims=True), observed)

    def multipliers(self, key: Array, draws: Array) -> Array:
        """Like `contrasts`, as (b, 1 + u) multiples of the terms from `flips`."""
        assert self.flips is not None
        keys, observed = fold_in(key[:, None], draws)[..., None], (draws == OBSERVED)[:, None]
        contrast, bins = self.fit.contrast, xp.arange(self.flips.bins.length)
        signs = xp.where(observed, 0, xp.where(uniform(keys, bins[None]) < 0.5, 1, -1))
        signs = signs.astype(contrast.dtype)
        squares = xp.sum(contrast**2) + self.flips.change_in_squares(signs)[:, None]
        return xp.hstack([observed.astype(signs.dtype), signs]) / self._lengths(squares, observed)

    def _lengths(self, squares: Array, observed: Array) -> Array:
        least = xp.asarray(_LEAST_SQUARES, squares.dtype)
        if self.groups is None and not self.known:
            expected = self.fit.free_share * self.fit.variances.sum()
            least = xp.where(observed, _LEAST_SHARE_OF_EXPECTED * expected, least)
        return xp.sqrt(xp.maximum(squares, least))

    def centred(self, functions: Array) -> Array:
        """Removes from (m, n) functions their mean over the inputs that the samples share."""
        return functions - einsum("mn,n->m", functions, self._weights)[:, None]

    def nearly_centred(self, functions: Array) -> Array:
        """Like `centred`, but among many rows the mean is that of the pilot."""
        weights = self.rows.on_pilot(self.fit.variances)
        means = einsum("mn,n->m", self.rows.on_pilot(functions), weights / weights.sum())
        return functions - means[:, None]

    def binned(self, probes: Array) -> tuple[Array, Array]:
        """Returns the terms of (m, n) probes from `flips`, and their `variances`."""
        assert self.flips is not None
        terms, squares = self.flips.terms(probes)
        if self.groups is None:
            return terms, squares / self.fit.variances.sum()
        return terms, xp.sum((terms[:, 1:] / self._length) ** 2, axis=1)

    def covariance(self, probes: Array) -> Array:
        """Returns the (m, m) covariance of (m, n) probes' sums over a contrast."""
        return gram(probes, self._weights) if self.groups is None else gram(self._terms(probes))

    def variances(self, probes: Array) -> Array:
        """Returns the diagonal of that."""
        if self.groups is None:
            return einsum("mn,n->m", probes**2, self._weights)
        return xp.sum(self._terms(probes) ** 2, axis=1)

    def variances_of_products(self, responses: Array, functions: Array) -> Array:
        """Returns (q, m) the same, for each of (q, n) responses times each of (m, n) functions."""
        if self.groups is None:
            return einsum("qn,mn->qm", self._weights[None] * responses**2, functions**2)
        return map_over(lambda response: self.variances(response[None] * functions), responses)

    def _terms(self, probes: Array) -> Array:
        """Returns a term for each group, or bin of groups, whose products sum to the covariance."""
        assert self.groups is not None
        if self.flips is not None:
            return self.flips.terms(probes)[0][:, 1:] / self._length
        contrast = self.fit.contrast / self._length
        return self.groups.sums(self.fit.unexplained(probes) * contrast[None])

    @property
    def _length(self) -> Array:
        return xp.sqrt(xp.sum(self.fit.contrast**2) + _LEAST_SQUARES)

    @property
    def _weights(self) -> Array:
        return self.fit.variances / self.fit.variances.sum()
