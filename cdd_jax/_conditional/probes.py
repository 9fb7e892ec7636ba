"""The ways in which `conditional_test` looks for a change, and the evidence that each finds.

A probe is a function of the residual times a function of x. If p(y|x) is the same in both samples,
its sum over a contrast between them is close to normal with mean zero.
"""

import dataclasses
from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cdd_jax._arrays.numerics import einsum
from cdd_jax._conditional.adjustment import normal_scores
from cdd_jax._conditional.dictionary import LINEAR, SQUARE, Dictionary, unit

# How the level is shared out. Simple changes are the likeliest, so they get the most.
_SHARES = {
    "mean": 0.32,
    "spread": 0.20,
    "shape": 0.09,
    "one slope": 0.11,
    "all slopes": 0.08,
    "one curve": 0.08,
    "all curvatures": 0.03,
    "interaction": 0.04,
    "spread with x": 0.05,
}
# In s.d.: no single row may carry a probe.
_CLIP = 4.0
# A z score at which the test rejects whatever the other probes find.
_UNMISTAKABLE = 6.0
_NOTHING = 1e-12


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Changes:
    """One number for each kind of change in p(y|x). Later releases may add fields.

    Attributes:
        mean: y is higher or lower at the same x; for classes, more or less common.
        spread: y scatters more or less about its mean, or its columns covary differently.
        shape: that scatter has another skewness or other tails.
        dependence: the change in mean or spread varies with x.
        columns: (p,) the same, for each column of x.
    """

    mean: Array
    spread: Array
    shape: Array
    dependence: Array
    columns: Array


class Probes(NamedTuple):
    """The ingredients of every probe.

    Attributes:
        candidates: functions of x.
        residuals: (q, n) y less its fitted mean, at s.d. 1.
        scatter: (q, n) the same, less any unmistakable offset between the samples.
        scores: (q, n) its normal scores; None for classes, which have no spread of their own.
        weights: (n,) each row's share of the variance of a contrast.
    """

    candidates: Dictionary
    residuals: Array
    scatter: Array
    scores: Array | None
    weights: Array

    @classmethod
    def of(
        cls, candidates: Dictionary, residuals: Array, group: Array, variances: Array, spread: bool
    ) -> Self:
        """`group` is the (1, n) label less its own fit, at s.d. 1."""
        weights = variances / variances.sum()
        # Centred like this, the functions do not mistake a plain offset for a dependence on x.
        functions = _centred(jnp.clip(candidates.functions, -_CLIP, _CLIP), weights)
        # A large offset would show as every other kind of change too.
        offsets = jnp.mean(residuals * group, axis=1, keepdims=True)
        offsets = jnp.where(offsets**2 * len(weights) > _UNMISTAKABLE**2, offsets, 0)
        scatter = unit(residuals - offsets * group)
        scores = normal_scores(scatter) if spread else None
        residuals, scatter = (jnp.clip(values, -_CLIP, _CLIP) for values in (residuals, scatter))
        return cls(candidates._replace(functions=functions), residuals, scatter, scores, weights)

    def evidence(self, contrasts: Array) -> Changes:
        """Returns the evidence in each of (b, n) unit contrasts, with `columns` for each function.

        Evidence is about -log(p / share), for a probe's own p-value and its share of the level.
        """
        functions, _, families = self.candidates
        slopes, squares = (functions[families == family] for family in (LINEAR, SQUARE))
        kinds = [(families == LINEAR, "one slope"), (families > LINEAR, "one curve")]
        kinds += [(families < 0, "interaction")]
        shares = sum(members * _SHARES[kind] / max(members.sum(), 1) for members, kind in kinds)

        local = _evidence(self._largest(contrasts, self.scatter, functions), shares)
        dependence = jnp.maximum(
            _evidence(self._combined(contrasts, slopes), _SHARES["all slopes"]),
            _evidence(self._combined(contrasts, squares), _SHARES["all curvatures"]),
        )
        mean = self._overall(contrasts, self.residuals, _SHARES["mean"])
        spread = shape = jnp.full_like(mean, -jnp.inf)
        if (u := self.scores) is not None:
            first, second = np.triu_indices(len(u))
            spread = self._overall(contrasts, u[first] * u[second], _SHARES["spread"])
            hermite = jnp.vstack([u**3 - 3 * u, u**4 - 6 * u**2])
            shape = self._overall(contrasts, hermite, _SHARES["shape"] / 2)
            simple = jnp.vstack([slopes, squares])
            z = self._largest(contrasts, _centred(u**2, self.weights), simple)
            varying = _evidence(z, _SHARES["spread with x"] / len(simple))
            local = local.at[:, : len(simple)].max(varying)
        return Changes(mean, spread, shape, jnp.maximum(dependence, local.max(axis=1)), local)

    def _z(self, contrasts: Array, response: Array, functions: Array) -> Array:
        variances = einsum("n,mn->m", self.weights * response**2, functions**2)
        sums = einsum("bn,mn->bm", contrasts * response[None], functions)
        return sums * lax.rsqrt(variances + _NOTHING)[None]

    def _overall(self, contrasts: Array, responses: Array, share: float) -> Array:
        z = self._z(contrasts, jnp.ones_like(self.weights), _centred(responses, self.weights))
        return _evidence(jnp.abs(z).max(axis=1), share)

    def _largest(self, contrasts: Array, responses: Array, functions: Array) -> Array:
        """Returns the (b, m) largest absolute z score over the responses."""

        def include(best: Array, response: Array) -> tuple[Array, None]:
            return jnp.maximum(best, jnp.abs(self._z(contrasts, response, functions))), None

        start = jnp.zeros((len(contrasts), len(functions)), contrasts.dtype)
        return lax.scan(include, start, responses)[0]

    def _combined(self, contrasts: Array, functions: Array) -> Array:
        """Returns a (b,) z score for many small effects at once, from their sum of squares."""

        def of_residual(residual: Array) -> Array:
            probes = functions * (residual * jnp.sqrt(self.weights))[None]
            probes *= lax.rsqrt(jnp.sum(probes**2, axis=1, keepdims=True) + _NOTHING)
            correlations = einsum("in,jn->ij", probes, probes)
            mean = jnp.maximum(jnp.trace(correlations), 1)
            # Wilson and Hilferty's cube root, at Satterthwaite's degrees of freedom.
            variance = 2 * jnp.maximum(jnp.sum(correlations**2), 1) / (9 * mean**2)
            root = jnp.cbrt(jnp.sum(self._z(contrasts, residual, functions) ** 2, axis=1) / mean)
            return (root - 1 + variance) / jnp.sqrt(variance)

        return jnp.maximum(lax.map(of_residual, self.scatter).max(axis=0), 0)


def _centred(functions: Array, weights: Array) -> Array:
    return functions - einsum("mn,n->m", functions, weights)[:, None]


def _evidence(z: Array, shares: float | np.ndarray) -> Array:
    # The first two terms are within 0.2 of -log of the normal's two tails, and far cheaper.
    return (
        z**2 / 2 + jnp.log1p(z) + jnp.broadcast_to(jnp.log(jnp.asarray(shares, z.dtype)), z.shape)
    )
