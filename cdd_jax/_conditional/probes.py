"""The ways in which the conditional tests look for a change, and the evidence that each finds.

A probe is a function g of the residual times a function h of x. Its z score is sum(c g h) over a
contrast c, divided by that sum's s.d., and is close to standard normal if p(y|x) did not change.
Its evidence is about log(share / p), for its own p-value and its prior share. Evidence adds up as
the logarithm of the sum of share / p, which is the harmonic mean of p-values (Wilson, PNAS 2019):
probes that each find a little can find a change together.

Subscripts: b a contrast, q a column of y, m and k functions, n a row.
"""

from typing import NamedTuple, Self

import numpy as np
from jax import Array
from numpy.typing import ArrayLike

from cdd_jax._arrays.blocked import stacked
from cdd_jax._arrays.control import Index, fori_loop, map_over
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import diagonal, log_sum_exp
from cdd_jax._conditional.factors import Factors, Terms
from cdd_jax._conditional.patterns import SHARES, Patterns
from cdd_jax._conditional.redraws import Redraws
from cdd_jax._conditional.responses import Responses

# A probe's variance is about 1. Under this, the probe holds nothing but rounding error.
_LEAST_VARIANCE = 1e-6
# Groups say far less than as many rows, and mostly about an offset, so it gets half of the prior.
_GROUPED_MEAN_SHARE = 1 - SHARES["mean"]


class Evidence(NamedTuple):
    """What the probes find in b contrasts.

    Attributes:
        kinds: (b, 4) for a change of mean, spread, shape and dependence. The leading kind is
            credited with the evidence of all four, so the largest is the test's statistic.
        functions: (b, m) for a change that varies with each function of the patterns.
        offsets: (b, q) the z score of an offset in each column of y.
    """

    kinds: Array
    functions: Array
    offsets: Array


class _SumOfSquares(NamedTuple):
    """For each of q responses, one probe that adds up the squared sums of m functions times it.

    Attributes:
        means: (q,) its mean if nothing changed.
        freedom: (q,) its degrees of freedom, by Satterthwaite's rule.
    """

    means: Array
    freedom: Array

    @classmethod
    def of(cls, responses: Array, functions: Array, redraws: Redraws) -> Self:
        def moments(response: Array) -> tuple[Array, Array]:
            covariance = redraws.covariance(response[None] * functions)
            mean = diagonal(covariance).sum() + _LEAST_VARIANCE
            return mean, 1 / xp.maximum(xp.sum((covariance / mean) ** 2), 1 / len(functions))

        return cls(*map_over(moments, responses))

    def z(self, sums: Array, response: Index) -> Array:
        """Returns the (b, 1) z scores of one response's probe, from the (b, m) sums."""
        squares = xp.sum(sums**2, axis=1, keepdims=True)
        return chi_squared_z(squares / self.means[response], self.freedom[response])


class Probes(NamedTuple):
    """Every probe, ready for any contrast.

    Attributes:
        terms: if the redraws may be of bins.
        counts: how many of the overall probes are of mean, spread, shape and trend.
        of_overall: (k,) the s.d. of each one's sum over a contrast.
        of_products: (q, simple + m) the same, for the probes of the spread and of the functions.
        slopes: the scores times all columns at once.
        smooth: the same, for all features of the kernel at once.
        shares: the patterns'.
        mean_share: the prior weight of an offset, beside those.
    """

    factors: Factors
    terms: Terms | None
    counts: tuple[int, ...]
    of_overall: Array
    of_products: Array
    slopes: _SumOfSquares
    smooth: _SumOfSquares
    inputs: int
    shares: np.ndarray
    mean_share: float

    @classmethod
    def of(cls, responses: Responses, patterns: Patterns, redraws: Redraws) -> Self:
        means, scores, trends, spreads, shapes = responses
        outputs, inputs = len(means), patterns.parents.shape[1]
        # Centred like this, the functions do not mistake a plain offset for a dependence on x.
        functions = redraws.nearly_centred(patterns.functions)
        of_trend = redraws.rows.in_blocks(scores) * redraws.centred(redraws.rows.in_blocks(trends))
        parts = means, spreads, shapes, of_trend
        overall = redraws.centred(stacked(parts))
        simple = 2 * inputs if len(spreads) else 0
        squares = overall[outputs : 2 * outputs] if simple else scores[:0]
        factors = Factors(overall, scores, functions, patterns.smooth, squares, simple)
        terms, of_overall, of_products = _variances(factors, redraws)
        return cls(
            factors,
            terms,
            tuple(map(len, parts)),
            _deviations(of_overall),
            _deviations(of_products),
            _SumOfSquares.of(scores, functions[:inputs], redraws),
            _SumOfSquares.of(scores, patterns.smooth, redraws),
            inputs,
            patterns.shares,
            SHARES["mean"] if redraws.groups is None else _GROUPED_MEAN_SHARE,
        )

    def evidence(self, values: Factors | Terms, contrasts: Array) -> Evidence:
        """Returns the evidence in each of b contrasts of unit length, over rows or over bins.

        Among the columns of y, each probe takes the one that shows most.
        """
        z = xp.abs(values.overall_sums(contrasts)) / self.of_overall[None]
        members = np.repeat(np.eye(len(self.counts), dtype=bool), self.counts, axis=1)
        # The third and fourth Hermite polynomials split the share of shape between them.
        shares = [self.mean_share, SHARES["spread"], SHARES["shape"] / 2, SHARES["trend"]]
        overall = evidence_of(z, np.repeat(shares, self.counts))
        mean, spread, shape, trend = xp.where(members[None], overall[:, None], -xp.inf).max(2).T
        functions, slopes, smooth = self._varying(values, contrasts)
        dependence = log_sum_exp(xp.vstack([functions.T, slopes, trend]), axis=0)
        # The kernel sees an offset as well as a dependence, so it backs the likelier of the two.
        mean, dependence = (
            xp.where(mean >= dependence, xp.logaddexp(mean, smooth), mean),
            xp.where(mean < dependence, xp.logaddexp(dependence, smooth), dependence),
        )
        kinds = xp.stack([mean, spread, shape, dependence], axis=1)
        leads = xp.arange(kinds.shape[1])[None] == kinds.argmax(axis=1)[:, None]
        kinds = xp.where(leads, log_sum_exp(kinds, axis=1)[:, None], kinds)
        return Evidence(kinds, functions, z[:, : self.counts[0]])

    def _varying(self, values: Factors | Terms, contrasts: Array) -> tuple[Array, Array, Array]:
        """Returns (b, m) evidence for each function, and (b,) for all slopes and for the kernel."""
        simple, features = self.factors.simple, len(self.factors.smooth)

        def add_output(output: Index, largest: Array) -> Array:
            of_kernel, sums = xp.split(values.sums(contrasts, output), [features], axis=1)
            found = [
                self.slopes.z(sums[:, simple : simple + self.inputs], output),
                self.smooth.z(of_kernel, output),
                xp.abs(sums) / self.of_products[output][None],
            ]
            return xp.maximum(largest, xp.hstack(found))

        of_spread_shares = [SHARES["spread with x"] / max(simple, 1)] * simple
        shares = [SHARES["all slopes"], SHARES["smooth"], *of_spread_shares, *self.shares]
        zeros = xp.zeros((len(contrasts), len(shares)), contrasts.dtype)
        found = evidence_of(fori_loop(len(self.of_products), add_output, zeros), shares)
        # Only the first few functions, the columns and their squares, also probe the spread.
        together, of_spread, first, rest = xp.split(found, [2, 2 + simple, 2 + 2 * simple], axis=1)
        return xp.hstack([xp.logaddexp(first, of_spread), rest]), together[:, 0], together[:, 1]


def _variances(factors: Factors, redraws: Redraws) -> tuple[Terms | None, Array, Array]:
    """Returns the variances behind the deviations of `Probes`. Bins are summed in the same pass."""
    overall, scores, functions, smooth, squares, simple = factors
    if redraws.flips is None:
        pairs = [(squares, functions[:simple])] * bool(simple) + [(scores, functions)]
        of_products = xp.hstack([redraws.variances_of_products(*pair) for pair in pairs])
        return None, redraws.variances(overall), of_products
    overall, of_overall = redraws.binned(overall)
    products, of_products = map_over(
        lambda output: redraws.binned(factors.products(output)), xp.arange(len(scores))
    )
    return Terms(overall, products), of_overall, of_products[:, len(smooth) :]


def _deviations(variances: Array) -> Array:
    """Rounding error gets an infinite s.d., so that its z is exactly 0 and breaks no tie."""
    return xp.where(variances < _LEAST_VARIANCE, xp.inf, xp.sqrt(variances + _LEAST_VARIANCE))


def chi_squared_z(ratios: Array, freedom: Array) -> Array:
    """Returns the z scores of chi-squared values over their mean: Wilson and Hilferty's root."""
    variance = 2 / (9 * freedom)
    return (xp.cbrt(ratios) - 1 + variance) / xp.sqrt(variance)


def evidence_of(z: Array, shares: ArrayLike) -> Array:
    """Returns log(share / p) for (b, m) z scores that are not negative, and (m,) shares."""
    # The first two terms are within 0.2 of -log of the normal's two tails, and far cheaper.
    return z**2 / 2 + xp.log(1 + z) + np.log(shares).astype(z.dtype)[None]
