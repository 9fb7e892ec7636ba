"""The running fit of y to x, and the scores of new rows under it.

A score is a bounded function of a row whose mean is near 0 at every x, unless p(y|x) has changed.
The fit takes three steps.

1. A robust ridge regression of each column of y gives an index.
2. The centre and the scale of the leave-one-out residuals are smoothed along that index. This
   supplies a link function, and noise that grows with the mean, so y needs no transformation.
3. The scores are Legendre polynomials of the residual's rank, as in Neyman's smooth test, less
   their own regression on x. For a class, the residual itself takes the place of its rank.

Subscripts: k a function, q a column of y, s a score, r any response, t a tent, n a row.
"""

from typing import NamedTuple, Self

import numpy as np
from jax import Array

from cdd_jax._arrays.control import Index, fori_loop
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.products import einsum
from cdd_jax._drift.conditional.basis import Basis
from cdd_jax._drift.conditional.quantiles import Quantiles, clipped

# The scores, in order. TREND is the first times the position along the index, and classes have
# only those two. LOW and HIGH mark outliers, and any after them are products of two columns of y.
MEAN, TREND, SPREAD, SKEW, TAILS, LOW, HIGH = range(7)

# The constants are our choice. A second pass of least squares undoes the bias of the Gram matrix's
# safety margin, which would be all that is left of a y that is exactly linear in x.
_PLAIN_PASSES = 2
# Huber's method clips residuals at this many times their mean size.
_HUBER_LIMIT = 2
_HUBER_PASSES = 2
# The link is smoothed at this many places, and shrunk as if each had this many more typical rows.
_TENTS = 8
_PRIOR_ROWS = 10
# In spans of y: residuals under this are taken for rounding error.
_LEAST_SCALE = 1e-3
# In scales: residuals closer than this count as tied.
RESIDUAL_RESOLUTION = 0.1
_MOST_LEVERAGE = 0.8
# A score that x all but fixes is not scaled up into a signal.
_LEAST_DEVIATION = 0.8
_LARGEST_SCORE = 3.0
# In spans of the residuals: one begins to count as an outlier this far beyond the span, which is
# 3.1 s.d. out for normal noise, and counts in full at twice that.
_OUTLYING = 0.5
# Every class is scaled as a fair coin would be, so a rare one is not magnified.
CLASS_DEVIATION = 0.5
# No class, and no absence of outliers, is taken to be quite certain.
_DOUBT = 0.02


class Link(NamedTuple):
    """The mean and the mean size of the residuals at each of t places on the index, as (t, q)."""

    centres: Array
    scales: Array

    @classmethod
    def fitted(cls, positions: Array, residuals: Array, present: Array) -> Self:
        tents = xp.where(present[None, None], _tents(positions), 0)
        counts = tents.sum(axis=2) + _PRIOR_ROWS
        centres = xp.sum(tents * residuals[None], axis=2) / counts
        sizes = xp.abs(residuals - xp.sum(tents * centres[..., None], axis=0))
        totals = xp.sum(tents * sizes[None], axis=2)
        typical = totals.sum(axis=0, keepdims=True) / present.sum().astype(totals.dtype)
        return cls(centres, xp.maximum((totals + _PRIOR_ROWS * typical) / counts, _LEAST_SCALE))


class Prediction(NamedTuple):
    """What a fit expects of some rows. Each field is (q, n).

    Attributes:
        positions: where each row lies along the index, from -1 to 1.
        means: those of y, in its spans; or the chance of each class.
        scales: the mean size of the residuals.
    """

    positions: Array
    means: Array
    scales: Array

    @classmethod
    def of(cls, link: Link, positions: Array, fitted: Array) -> Self:
        tents = _tents(positions)
        centres, scales = (xp.sum(tents * values[..., None], axis=0) for values in link)
        return cls(positions, fitted + centres, scales)


class Fit(NamedTuple):
    """What some rows say of p(y|x). The three sets of quantiles are None for classes.

    Attributes:
        outputs: the quantiles of y.
        slopes: (k, q) the coefficients of the index.
        indices: its quantiles.
        residuals: the quantiles of the residuals, in units of their scale.
        corrections: (k, s * q) the coefficients of the scores' own regression.
        deviations: (s, q, 1) the s.d. of what that leaves.
        curvature: the variance that a linear fit with constant noise would miss, over the
            variance that this fit leaves. Where it is large, this fit is likely to be wrong too.
        freedom: the fit's effective number of parameters.
    """

    basis: Basis
    outputs: Quantiles | None
    slopes: Array
    indices: Quantiles | None
    link: Link
    residuals: Quantiles | None
    corrections: Array
    deviations: Array
    curvature: Array
    freedom: Array

    @classmethod
    def of(cls, x: Array, y: Array, present: Array, categorical: bool) -> Self:
        """Fits (q, n) outputs or class indicators to (p, n) inputs."""

        def quantiles(columns: Array) -> Quantiles | None:
            return None if categorical else Quantiles.of(columns, present)

        basis, functions = Basis.fitted(x, present)
        count, whitened = present.sum().astype(x.dtype), basis.whitened(functions)
        leverages = xp.sum(whitened**2, axis=0, keepdims=True)
        # A residual times this is the residual from the fit to all other rows.
        left_out = 1 / (1 - xp.minimum(leverages, _MOST_LEVERAGE))
        outputs = quantiles(y)
        y = xp.where(present[None], y if outputs is None else outputs.scaled(y), 0)

        slopes, rest = _regression(basis, functions, y, count, robust=not categorical)
        tamed = einsum("kq,kn->qn", slopes, functions) + rest
        fitted = tamed - rest * left_out
        indices = quantiles(fitted)
        positions = _positions(indices, fitted)
        link = Link.fitted(positions, rest * left_out, present)
        expected = Prediction.of(link, positions, fitted)
        residuals = quantiles((y - expected.means) / expected.scales)

        scores = xp.where(present[None, None], _raw_scores(residuals, y, expected), 0)
        corrections = basis.solved(einsum("kn,rn->kr", functions, scores.reshape(-1, y.shape[1])))
        left = scores - einsum("kr,kn->rn", corrections, functions).reshape(scores.shape)
        variances = xp.sum((left * left_out[None]) ** 2, axis=2, keepdims=True) / count
        curvature = _explained(whitened[1 + len(x) :], tamed, rest, count)
        if not categorical:
            curvature = curvature + _explained(whitened[1:], scores[SPREAD], left[SPREAD], count)
        return cls(
            basis=basis,
            outputs=outputs,
            slopes=slopes,
            indices=indices,
            link=link,
            residuals=residuals,
            corrections=corrections,
            deviations=xp.sqrt(variances),
            curvature=curvature,
            freedom=leverages.sum(),
        )

    def predicted(self, functions: Array) -> Prediction:
        """Takes the (k, n) basis at new rows."""
        fitted = einsum("kq,kn->qn", self.slopes, functions)
        return Prediction.of(self.link, _positions(self.indices, fitted), fitted)

    def scores(self, functions: Array, expected: Prediction, y: Array) -> Array:
        """Returns the (s, q, n) scores of new rows."""
        y = y if self.outputs is None else self.outputs.scaled(y)
        scores = _raw_scores(self.residuals, y, expected)
        scores = scores - einsum("kr,kn->rn", self.corrections, functions).reshape(scores.shape)
        return clipped(scores / self._units, -_LARGEST_SCORE, _LARGEST_SCORE)

    def variances(self, expected: Prediction) -> Array:
        """Returns the (s, q, n) variances that those scores have if nothing changed."""
        if self.outputs is not None:
            variances = xp.minimum((self.deviations / self._units) ** 2 + _DOUBT, 1)
            of_trend = (np.arange(len(variances)) == TREND)[:, None, None]
            return xp.where(of_trend, 3 * expected.positions[None] ** 2 + _DOUBT, variances)
        # An indicator's variance is half of the mean size of its residual.
        variances = expected.scales / (2 * CLASS_DEVIATION**2) + _DOUBT
        return xp.stack([variances, variances * expected.positions**2])

    @property
    def _units(self) -> Array | float:
        if self.outputs is None:
            return CLASS_DEVIATION
        return xp.maximum(self.deviations, _LEAST_DEVIATION)


def _regression(
    basis: Basis, functions: Array, y: Array, count: Array, robust: bool
) -> tuple[Array, Array]:
    """Returns the coefficients and the residuals. Every pass reuses one Gram matrix."""

    def residuals(slopes: Array, tamed: Array | bool) -> Array:
        rest = y - einsum("kq,kn->qn", slopes, functions)
        limit = _HUBER_LIMIT * xp.abs(rest).sum(axis=1, keepdims=True) / count
        return xp.where(tamed, clipped(rest, -limit, limit), rest)

    def improve(done: Index, slopes: Array) -> Array:
        moments = einsum("kn,qn->kq", functions, residuals(slopes, done >= _PLAIN_PASSES))
        return slopes + basis.solved(moments - basis.ridges[:, None] * slopes)

    start = xp.zeros((len(functions), len(y)), y.dtype)
    slopes = fori_loop(_PLAIN_PASSES + robust * _HUBER_PASSES, improve, start)
    return slopes, residuals(slopes, robust)


def _positions(indices: Quantiles | None, fitted: Array) -> Array:
    return clipped(2 * fitted - 1, -1, 1) if indices is None else indices.ranks(fitted)


def _tents(positions: Array) -> Array:
    """Returns (t, q, n) weights on evenly spaced places, which interpolate between them."""
    places = np.arange(_TENTS, dtype=positions.dtype)[:, None, None]
    return xp.maximum(1 - xp.abs((positions[None] + 1) * ((_TENTS - 1) / 2) - places), 0)


def _raw_scores(residuals: Quantiles | None, y: Array, expected: Prediction) -> Array:
    """Those from ranks have variance 1 if the ranks are uniform and independent."""
    if residuals is None:
        rest = y - clipped(expected.means, 0, 1)
        return xp.stack([rest, rest * expected.positions])
    rest = (y - expected.means) / expected.scales
    u = residuals.ranks(rest, RESIDUAL_RESOLUTION)
    square, margin = u * u, _OUTLYING * xp.maximum(residuals.spans, 1)
    beyond = residuals.knots[1] - rest, rest - residuals.knots[-2]
    return xp.stack(
        [
            3**0.5 * u,
            3 * u * expected.positions,
            5**0.5 / 2 * (3 * square - 1),
            7**0.5 / 2 * (5 * square - 3) * u,
            3 / 8 * ((35 * square - 30) * square + 3),
            *(_LARGEST_SCORE * clipped(gap / margin - 1, 0, 1) for gap in beyond),
            *(3 * u * xp.roll(u, shift, axis=0) for shift in range(1, len(u) // 2 + 1)),
        ]
    )


def _explained(whitened: Array, responses: Array, residuals: Array, count: Array) -> Array:
    """Returns the most that some functions explain of any response, beyond chance, over noise."""
    explained = xp.sum(einsum("kn,rn->kr", whitened, responses) ** 2, axis=0)
    chance = einsum("n,rn->r", xp.sum(whitened**2, axis=0), residuals**2)
    noise = xp.sum(residuals**2, axis=1) + count * _LEAST_SCALE**2
    return xp.maximum((explained - chance) / noise, 0).max()
