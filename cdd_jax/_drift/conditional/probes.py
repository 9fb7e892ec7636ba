"""The ways in which the conditional scheme looks for a change.

A probe is a score of the residual times a function of x. If p(y|x) has not changed, its mean is
near 0 whatever the earlier rows were, so its sums form a martingale.

Subscripts: q a column of y, m a probe, k a function, p a column of x, n a row.
"""

import functools
from typing import NamedTuple

import numpy as np
from jax import Array

from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.products import einsum
from cdd_jax._drift.conditional import basis
from cdd_jax._drift.conditional.fit import MEAN, SPREAD, TREND
from cdd_jax._drift.conditional.quantiles import clipped

# The prior weight of each family of probes, which its members share (our choice). The scores
# of mean and of spread are multiplied by these families of the basis.
_MEAN_SHARES = {basis.CONSTANT: 0.5, basis.LINEAR: 0.15, basis.BEND: 0.03, basis.PRODUCT: 0.02}
_SPREAD_SHARES = {basis.CONSTANT: 0.12, basis.LINEAR: 0.03}
_LEARNT_SHARE = 0.05
_TREND_SHARE = 0.08
_OTHER_SHARE = 0.06
# In s.d.: functions are clipped here, so that no one row decides.
_LARGEST_FUNCTION = 3.0
_TINY = 1e-9


class Layout(NamedTuple):
    """For each of m probes, its score, its function and its prior weight.

    The functions are numbered as in the basis, and the learnt one comes last.
    """

    scores: np.ndarray
    functions: np.ndarray
    shares: np.ndarray


class Sums(NamedTuple):
    """What some rows add to each probe. Each field is (q, m).

    Attributes:
        values: the sum of the probe.
        variances: its variance, in the form that the e-detectors need.
        exposures: how much of an error in the scores would enter that sum, over the rows' weight.
    """

    values: Array
    variances: Array
    exposures: Array


@functools.cache
def layout(inputs: int, scores: int) -> Layout:
    families = basis.terms(inputs).families

    def crossed(score: int, shares: dict[int, float]) -> list[tuple[int, int, float]]:
        members = {family: np.flatnonzero(families == family).tolist() for family in shares}
        return [(score, k, shares[f] / len(members[f])) for f in shares for k in members[f]]

    others = range(SPREAD + 1, scores)
    probes = [
        *crossed(MEAN, _MEAN_SHARES),
        (MEAN, len(families), _LEARNT_SHARE),
        (TREND, 0, _TREND_SHARE),
        *(crossed(SPREAD, _SPREAD_SHARES) if scores > SPREAD else []),
        *((score, 0, _OTHER_SHARE / len(others)) for score in others),
    ]
    kinds, functions, shares = map(np.array, zip(*probes, strict=True))
    return Layout(kinds, functions, shares / shares.sum())


def learnt_function(directions: Array, inputs: Array) -> Array:
    """Projects (p, n) whitened inputs on the (q, p) directions in which recent scores have leant.

    It finds a change of slopes that is spread over too many columns to show in any one. It must
    stay linear: among the penalised functions, it would seek out the bias of the fit.
    """
    lengths = xp.sqrt(xp.sum(directions**2, axis=1, keepdims=True) + _TINY)
    return einsum("qp,pn->qn", directions / lengths, inputs)


def summed(
    probes: Layout,
    scores: Array,
    variances: Array,
    functions: Array,
    learnt: Array,
    weights: Array,
) -> Sums:
    """Sums each probe over some rows.

    Args:
        probes: which probes there are.
        scores: (s, q, n) the rows' scores.
        variances: the same, for the variances expected of them.
        functions: (k, n) the basis.
        learnt: (q, n) the learnt function.
        weights: (n,) how much each row counts.
    """
    fixed = xp.broadcast_to(functions[None], (len(learnt), *functions.shape))
    factors = xp.concatenate([fixed, learnt[:, None]], axis=1)[:, probes.functions]
    factors = clipped(factors, -_LARGEST_FUNCTION, _LARGEST_FUNCTION) * weights[None, None]
    values = scores[probes.scores].swapaxes(0, 1) * factors
    expected = variances[probes.scores].swapaxes(0, 1) * factors**2
    # With a third of the observed squares, the exponential bound holds for any martingale (Delyon,
    # Electronic Journal of Probability, 2009). A plain rank is sub-Gaussian, and needs none.
    plain = (probes.scores == MEAN) & (probes.functions == 0) & (len(scores) > SPREAD)
    variances = xp.where(plain[None, :, None], expected, (values**2 + 2 * expected) / 3)
    exposures = xp.abs(factors).sum(axis=2) / (weights.sum() + _TINY)
    return Sums(values.sum(axis=2), variances.sum(axis=2), exposures)
