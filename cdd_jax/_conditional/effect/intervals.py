"""Confidence intervals from each row's influence on an estimate."""

from typing import NamedTuple, Self

from jax import Array

from cdd_jax._arrays.control import Index
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import central_normal_quantile, epsilon
from cdd_jax._arrays.passes import total
from cdd_jax._conditional.effect.results import Estimate

# In machine epsilons of a standardised y: what rounding can add to any estimate.
_ROUNDING = 10


class Uncertainty(NamedTuple):
    """The standard errors of some estimates, and the degrees of freedom of those."""

    errors: Array
    freedom: Array

    @classmethod
    def of(cls, influences: Array, count: Index) -> Self:
        """Takes (..., n) terms that sum to each estimate's error, of which `count` are real."""
        errors = xp.sqrt(total(influences**2)) + _ROUNDING * epsilon(influences)
        shares = (influences / errors[..., None]) ** 2
        # Satterthwaite's rule: a variance that a few rows dominate is itself uncertain.
        return cls(errors, 2 / xp.maximum(total(shares**2) - 1 / count, 2 / count))

    def margins(self, confidence: Array) -> Array:
        return self.errors * t_quantile(confidence, self.freedom)

    def around(self, values: Array, confidence: Array) -> Estimate:
        margins = self.margins(confidence)
        return Estimate(values, values - margins, values + margins)


def t_quantile(confidence: Array, freedom: Array) -> Array:
    """Returns the two-sided quantile of Student's t, by Fisher's series in 1 / freedom."""
    z = central_normal_quantile(confidence[None])[0]
    first = (z**3 + z) / 4
    second = (5 * z**5 + 16 * z**3 + 3 * z) / 96
    third = (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    return z + (first + (second + third / freedom) / freedom) / freedom
