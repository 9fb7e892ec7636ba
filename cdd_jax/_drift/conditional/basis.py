"""The functions of x on which the running fit regresses, and the ridge regression on them.

Subscripts: k and l functions, p a column, r a response, n a row.
"""

import functools
from typing import NamedTuple, Self

import numpy as np
from jax import Array

from cdd_jax._arrays.cholesky import definite_whitener
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import sin_pi
from cdd_jax._arrays.products import einsum
from cdd_jax._drift.conditional.quantiles import Quantiles

# The families of functions, in order. A bend is a column's second wave, which is high at both ends.
CONSTANT, LINEAR, WAVE, BEND, PRODUCT, JOINT = range(6)

# The counts and ridges are our choice. The columns share this many waves, within the limits.
_WAVES = 48
_LEAST_WAVES, _MOST_WAVES = 2, 12
_MOST_PAIRED = 10
# Waves along random directions stand in for the products that are left out.
_JOINT_WAVES = 24
_JOINT_WAVES_UNPAIRED = 48
# In rows. A wave of one column has the square of its order.
_PRODUCT_RIDGE = 20
_JOINT_RIDGE = 40
# For each row and function, well above the rounding error of a float32 Cholesky factor.
_ROUNDING_RIDGE = 1e-6
# A function that varies less than this is constant, to rounding.
_LEAST_DEVIATION = 1e-3


class Terms(NamedTuple):
    """The layout of a basis of k functions of p columns.

    Attributes:
        orders: (m, 1, 1) those of the cosines of each column's rank.
        pairs: (2, m) the columns whose products are taken.
        frequencies: (m, p) those of the joint waves.
        families: (k,) the family of each function.
        ridges: (k,) its penalty, as a number of rows.
        parents: (k, p) the columns that it depends on; none, for a joint wave.
    """

    orders: np.ndarray
    pairs: np.ndarray
    frequencies: np.ndarray
    families: np.ndarray
    ridges: np.ndarray
    parents: np.ndarray


@functools.cache
def terms(columns: int) -> Terms:
    orders = 1 + np.arange(np.clip(_WAVES // columns, _LEAST_WAVES, _MOST_WAVES))
    paired = columns <= _MOST_PAIRED
    pairs = np.array(np.triu_indices(columns if paired else 0, 1))
    joint = (_JOINT_WAVES if paired else _JOINT_WAVES_UNPAIRED) * (columns > 1)
    # A saved fit depends on these draws, and NumPy promises never to change this generator's.
    directions = np.random.RandomState(0).normal(size=(joint, columns)) / columns**0.5
    own, none = np.eye(columns, dtype=bool), np.zeros((1, columns), bool)
    families, ridges, parents = zip(
        (CONSTANT, 0, none),
        (LINEAR, 0, own),
        *((BEND if order == 2 else WAVE, order**2, own) for order in orders),
        (PRODUCT, _PRODUCT_RIDGE, own[pairs].any(axis=0)),
        (JOINT, _JOINT_RIDGE, none.repeat(joint, axis=0)),
        strict=True,
    )
    counts = [len(part) for part in parents]
    return Terms(
        orders[:, None, None],
        pairs,
        directions * np.linspace(0.5, 1.5, joint)[:, None],
        np.repeat(families, counts),
        np.repeat(ridges, counts),
        np.vstack(parents),
    )


class Basis(NamedTuple):
    """Standardised functions of x, and a ridge regression on them, fitted to some rows.

    Attributes:
        quantiles: those of x.
        centres: (k, 1) the mean of each function, but 0 for the constant.
        deviations: (k, 1) the s.d. of each.
        ridges: (k,) the penalty on each coefficient.
        whitener: (k, k) the inverse Cholesky factor of the penalised Gram matrix, with a little
            more on its diagonal so that the factor exists.
    """

    quantiles: Quantiles
    centres: Array
    deviations: Array
    ridges: Array
    whitener: Array

    @classmethod
    def fitted(cls, x: Array, present: Array) -> tuple[Self, Array]:
        """Returns the basis of (p, n) inputs, and its (k, n) values, which are 0 if not present."""
        quantiles, count = Quantiles.of(x, present), present.sum().astype(x.dtype)
        layout = terms(len(x))
        varies = layout.families != CONSTANT
        values = xp.where(present[None], _functions(quantiles, x), 0)
        centres = xp.where(varies[:, None], values.sum(axis=1, keepdims=True) / count, 0)
        values = xp.where(present[None], values - centres, 0)
        gram = einsum("kn,ln->kl", values, values)
        deviations = xp.sqrt(xp.diagonal(gram) / count)[:, None]
        deviations = xp.where(deviations > _LEAST_DEVIATION, deviations, 1)
        # This counts only while there are few rows for each column.
        ridges = layout.ridges.astype(x.dtype) + xp.where(varies, len(x) * (len(x) / count) ** 2, 0)
        safety = xp.where(varies, _ROUNDING_RIDGE * max(len(values), 100) * count, 0)
        gram = gram / (deviations * deviations.T) + xp.diag(ridges + safety)
        return cls(
            quantiles, centres, deviations, ridges, definite_whitener(gram)
        ), values / deviations

    def values(self, x: Array) -> Array:
        """Returns the (k, n) functions at (p, n) inputs."""
        return (_functions(self.quantiles, x) - self.centres) / self.deviations

    def whitened(self, values: Array) -> Array:
        """Returns (k, n) uncorrelated functions, whose squares add up to each row's leverage."""
        return einsum("kl,ln->kn", self.whitener, values)

    def solved(self, moments: Array) -> Array:
        """Returns the (k, r) coefficients, from the sums of the functions times r responses."""
        return einsum("lk,lr->kr", self.whitener, self.whitened(moments))


def _functions(quantiles: Quantiles, x: Array) -> Array:
    layout, ranks, linear = terms(len(x)), quantiles.ranks(x), quantiles.scaled(x) - 0.5
    waves = layout.orders.astype(x.dtype) * (ranks[None] + 1) / 2 + 0.5
    joint = einsum("kp,pn->kn", xp.asarray(layout.frequencies, x.dtype), ranks)
    sine_or_cosine = (np.arange(len(joint)) % 2 / 2).astype(x.dtype)[:, None]
    return xp.concatenate(
        [
            xp.ones_like(x[:1]),
            linear,
            sin_pi(waves.reshape(-1, x.shape[1])),
            linear[layout.pairs[0]] * linear[layout.pairs[1]],
            sin_pi(joint + sine_or_cosine),
        ]
    )
