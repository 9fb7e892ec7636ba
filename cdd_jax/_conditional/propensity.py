"""The fit of the sample label to x, and the contrast that it leaves.

Unless a comment derives it, each constant here was chosen on the calibration's grid of generators.

Subscripts: k and l functions of the basis, b a set of labels, m a function, n a row.
"""

from typing import NamedTuple, Self

from jax import Array

from cdd_jax._arrays.algebra import einsum, gram, unmixed
from cdd_jax._arrays.blocked import is_blocked
from cdd_jax._arrays.cholesky import whitener
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import held
from cdd_jax._conditional.basis import ENTRY_THRESHOLD, Basis
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.logistic import by_descent, by_newton
from cdd_jax._conditional.rows import Rows

# Under this overlap, a result rests on few rows and on how the fits extrapolate.
POOR_OVERLAP = 0.2

# On the log-odds for one s.d. of each function: a normal prior with s.d. 1/2.
_PRIOR_PRECISION = 4.0
# A squared t statistic averages 1 by chance, and about this once the basis was chosen to raise it.
_CHANCE_T_SQUARED = 1.4
# One coefficient escapes the common shrinkage only when it is well past the entry threshold.
_CLEAR_T_SQUARED = 1.5 * ENTRY_THRESHOLD
# Overstating the signal errs towards the unshrunk fit wherever there is a real shift.
_SIGNAL_INFLATION = 3.0
_LEAST_SIGNAL_TO_NOISE = 0.05
# As a share of the labels' variance.
_LEAST_LABEL_VARIANCE = 1e-3
_LEAST_FREE_SHARE = 0.05


class LabelFit(NamedTuple):
    """What x explains about whether a row is in one sample, which is called the second.

    Attributes:
        second: (n,) 1 for the rows of that sample, and otherwise 0.
        propensities: (n,) each row's chance of being in it.
        variances: (n,) the variance of each row's label.
        vectors: (k, n) the basis, made orthonormal when weighted by those.
        contrast: (n,) the observed labels less the propensities, balanced.
        free_share: the share of the rows' degrees of freedom that the basis leaves.
        overlap: the share of the labels' variance that x leaves unexplained.
    """

    second: Array
    propensities: Array
    variances: Array
    vectors: Array
    contrast: Array
    free_share: Array
    overlap: Array

    @classmethod
    def of(
        cls, basis: Basis, second: Array, propensities: Array, rows: Rows, groups: Groups | None
    ) -> Self:
        variances, share = _label_variances(propensities, rows), second.sum() / rows.count
        vectors = _orthonormal(basis, variances)
        contrast = held(_balanced(rows.masked(second - propensities)[None], vectors, variances))[0]
        spent = xp.asarray(basis.size, second.dtype)
        if groups is not None:
            # A function that is alike within groups uses up a group, rather than a row.
            excess = groups.design_effects(contrast[None], basis.used)[0] - 1
            spent = spent + excess.sum()
        free_share = xp.maximum(1 - spent / rows.count, _LEAST_FREE_SHARE)
        overlap = xp.sum(contrast**2) / (rows.count * free_share * share * (1 - share))
        return cls(
            second, propensities, variances, vectors, contrast, free_share, xp.minimum(overlap, 1)
        )

    def balanced(self, surprises: Array) -> Array:
        """Makes contrasts of (b, n) labels less propensities."""
        return _balanced(surprises, self.vectors, self.variances)

    def unexplained(self, functions: Array) -> Array:
        """Returns the part of (m, n) functions that a sum over a contrast can see."""
        coefficients = einsum("mn,kn->mk", functions, self.vectors * self.variances[None])
        return functions - einsum("mk,kn->mn", coefficients, self.vectors)


def fit_propensities(basis: Basis, second: Array, rows: Rows, groups: Groups | None) -> Array:
    """Returns each row's chance of being in the second sample, by ridge logistic regression.

    Args:
        second: (n,) 1 for the rows of the second sample, and otherwise 0.
    """
    share = second.sum() / rows.count
    prior_variances = _signal_to_noise(basis, rows.masked(second - share), rows, groups)
    ridge = _PRIOR_PRECISION / rows.count + share * (1 - share) / prior_variances
    return (by_newton if rows.are_many else by_descent)(basis.used, second, share, ridge)


def _signal_to_noise(basis: Basis, centred: Array, rows: Rows, groups: Groups | None) -> Array:
    """Estimates each coefficient's true square over its sampling variance (empirical Bayes).

    A fit to noise alone is then shrunk to nearly a constant.
    """
    squares = einsum("kn,n->k", basis.used, centred) ** 2
    unexplained = xp.maximum(xp.sum(centred**2) - squares.sum(), 0)
    t_squared = squares / (unexplained / (rows.count - basis.size) + 1e-6)
    if groups is not None:
        left = basis.residuals(centred[None])
        t_squared = t_squared / groups.design_effects(left, basis.used)[0]
    common = xp.minimum(t_squared, ENTRY_THRESHOLD).sum() / basis.size - _CHANCE_T_SQUARED
    signals = xp.maximum(common, t_squared - _CLEAR_T_SQUARED)
    return xp.maximum(_SIGNAL_INFLATION * signals, _LEAST_SIGNAL_TO_NOISE)


def _label_variances(propensities: Array, rows: Rows) -> Array:
    """Returns the variance of each row's label, kept from zero so that it can weight a fit."""
    share = rows.masked(propensities).sum() / rows.count
    floor = _LEAST_LABEL_VARIANCE * share * (1 - share)
    return rows.masked(propensities * (1 - propensities) + floor)


def _orthonormal(basis: Basis, variances: Array) -> Array:
    if is_blocked(basis.vectors):
        return Basis.spanning(unmixed(basis.vectors)[1], basis.size, variances).vectors
    inner = gram(basis.used, variances)
    unused = (xp.arange(len(inner)) >= basis.size).astype(inner.dtype)
    return einsum("kl,ln->kn", whitener(inner + xp.diag(unused)), basis.used)


def _balanced(surprises: Array, vectors: Array, variances: Array) -> Array:
    """Corrects (b, n) surprises so that every function of the basis sums to zero over each.

    With B the basis and V the labels' variances, this is u - V B'(B V B')^-1 B u: one more Newton
    step of the logistic fit.
    """
    imbalance = einsum("bn,kn->bk", surprises, vectors)
    return surprises - einsum("bk,kn->bn", imbalance, vectors) * variances[None]
