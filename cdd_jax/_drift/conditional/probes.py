"""The ways in which the conditional scheme looks for a change.

A probe is a score of the residual times a function of x. If p(y|x) has not changed, its mean is
near 0 whatever the earlier rows were, so its sums form a martingale.

Subscripts: q a column of y, m a probe, k a function, n a row.
"""

import functools
from typing import NamedTuple

import numpy as np
from jax import Array

from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.products import einsum
from cdd_jax._drift.conditional import basis
from cdd_jax._drift.conditional.fit import MEAN, SPREAD, TREND, Prediction
from cdd_jax._drift.conditional.quantiles import clipped

# The prior weight of each family of probes, which its members share (our choice). The first score
# is multiplied by these families of the basis.
_MEAN_SHARES = {basis.CONSTANT: 0.5, basis.LINEAR: 0.15, basis.BEND: 0.03, basis.PRODUCT: 0.02}
_SPREAD_SHARES = {basis.CONSTANT: 0.12, basis.LINEAR: 0.03}
# It is also multiplied by two functions learnt from the recent rows: a linear one, and any other.
_LEARNT_SHARES = 0.04, 0.03
_TREND_SHARE = 0.08
_OTHER_SHARE = 0.03
# A learnt function seeks out the errors of the fit, so it is allowed this many times as much.
_LEARNT_ALLOWANCE = 2
# In s.d.: functions are clipped here, so that no one row decides.
_LARGEST_FUNCTION = 3.0
_TINY = 1e-9


class Layout(NamedTuple):
    """For each of m probes, its score, its function and its prior weight.

    The functions are numbered as in the basis, and the two learnt ones come after those.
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
        *((MEAN, len(families) + k, share) for k, share in enumerate(_LEARNT_SHARES)),
        (TREND, 0, _TREND_SHARE),
        *(crossed(SPREAD, _SPREAD_SHARES) if scores > SPREAD else []),
        *((score, 0, _OTHER_SHARE / len(others)) for score in others),
    ]
    kinds, functions, shares = map(np.array, zip(*probes, strict=True))
    return Layout(kinds, functions, shares / shares.sum())


def learnt_functions(directions: Array, weighted: Array, inputs: int) -> Array:
    """Returns (q, 2, n) functions along the (q, k) directions in which recent scores have leant.

    They find a change that is spread over too many functions to show in any one.
    """
    linear = np.arange(len(weighted)) < inputs
    both = xp.stack([xp.where(linear[None], directions, 0), directions], axis=1)
    lengths = xp.sqrt(xp.sum(both**2, axis=2, keepdims=True) + _TINY)
    return einsum("qmk,kn->qmn", both / lengths, weighted)


def summed(
    probes: Layout,
    scores: Array,
    functions: Array,
    learnt: Array,
    weights: Array,
    classes: Prediction | None,
) -> Sums:
    """Sums each probe over some rows.

    Args:
        probes: which probes there are.
        scores: (s, q, n) the rows' scores.
        functions: (k, n) the basis.
        learnt: (q, 2, n) the learnt functions, which are weighted already.
        weights: (n,) how much each row counts.
        classes: what the fit expected, if y is a class.
    """
    fixed = clipped(functions, -_LARGEST_FUNCTION, _LARGEST_FUNCTION) * weights[None]
    fixed = xp.broadcast_to(fixed[None], (len(learnt), *fixed.shape))
    learnt = clipped(learnt, -_LARGEST_FUNCTION, _LARGEST_FUNCTION)
    factors = xp.concatenate([fixed, learnt], axis=1)[:, probes.functions]
    values = scores[probes.scores].swapaxes(0, 1) * factors
    expected = factors**2
    if classes is not None:
        of_trend = (probes.scores == TREND)[None, :, None]
        positions = xp.where(of_trend, classes.positions[:, None], 1)
        expected = expected * positions**2 * classes.class_variances[:, None]
    # With a third of the observed squares, the exponential bound holds for any martingale (Delyon,
    # Electronic Journal of Probability, 2009). A plain rank is sub-Gaussian, and needs none.
    plain = (probes.scores == MEAN) & (probes.functions == 0) & (classes is None)
    variances = xp.where(plain[None, :, None], expected, (values**2 + 2 * expected) / 3)
    seeking = np.where(probes.functions < len(functions), 1, _LEARNT_ALLOWANCE).astype(values.dtype)
    exposures = seeking[None] * xp.abs(factors).sum(axis=2) / (weights.sum() + _TINY)
    return Sums(values.sum(axis=2), variances.sum(axis=2), exposures)
