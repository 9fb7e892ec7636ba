"""What x explains about y, and about which sample a row is from.

One basis serves both models. A function of x biases the test only if it matters to both and neither
found it, and then by the product of two small errors.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.scipy.special import logit, ndtri

from cdd_jax._arrays.cholesky import whitener
from cdd_jax._arrays.numerics import einsum
from cdd_jax._conditional.basis import THRESHOLD, Basis, extended
from cdd_jax._conditional.dictionary import (
    LINEAR,
    SQUARE,
    Dictionary,
    centred_ranks,
    index_functions,
    refinements,
    unit,
)

_MAX_FUNCTIONS = 640
_INDEXED_RESPONSES = 12
# On the log-odds per s.d. of each function.
_PRIOR_PRECISION = 4.0
_MOMENTUM = 0.8
_MAX_STEPS = 300


def normal_scores(residuals: Array) -> Array:
    """Maps each of (q, n) residuals by rank onto a standard normal."""
    return ndtri((1 + jax.vmap(centred_ranks)(residuals)) / 2)


def fit_basis(candidates: Dictionary, group: Array, y: Array, *, spread: bool) -> Basis:
    """Returns functions of x that explain the group, the mean of (q, n) y and maybe its spread."""
    functions, _, families = candidates
    z = functions[: sum(families == LINEAR)]
    rows = len(group)
    capacity = min(rows // 3, 80 + 5 * len(z) + rows // 100, _MAX_FUNCTIONS)
    # Changes of location and scale are common, and often too small to see in any one column.
    required = ((families == LINEAR) | (families == SQUARE)) & (3 * len(z) <= capacity)

    def refine(index: Array, basis: Basis) -> Basis:
        responses = jnp.vstack([group, y])
        if spread:
            # Residuals mean nothing until a first round has fitted the mean.
            sizes = unit(jnp.abs(normal_scores(basis.residuals(y))))
            responses = jnp.vstack([responses, jnp.where(index > 0, sizes, 0)])
        basis = extended(basis, functions, responses, families, required)
        leading = responses[:_INDEXED_RESPONSES]
        residuals = basis.residuals(leading)
        adapted = [index_functions(z, leading - residuals, residuals)]
        adapted += [refinements(candidates, jnp.vstack([leading, unit(jnp.abs(residuals[1:]))]))]
        return extended(basis, jnp.vstack(adapted), responses)

    return lax.fori_loop(0, 2, refine, Basis.constant(capacity, group))


def fit_propensities(basis: Basis, second: Array) -> Array:
    """Returns each row's chance of being in the second sample, by ridge logistic regression.

    The basis is orthonormal, so the curvature is at most 1/4 and a fixed step is safe.
    """
    ridge = _PRIOR_PRECISION / len(second) + second.var() / _signal_to_noise(basis, second)

    def chances(coefficients: Array) -> Array:
        return jax.nn.sigmoid(logit(second.mean()) + einsum("k,kn->n", coefficients, basis.vectors))

    def descend(state: tuple[Array, ...]) -> tuple[Array, ...]:
        step, coefficients, velocity, _ = state
        ahead = coefficients + _MOMENTUM * velocity
        gradient = einsum("kn,n->k", basis.vectors, chances(ahead) - second) + ridge * ahead
        updated = ahead - gradient / (0.25 + ridge)
        return step + 1, updated, updated - coefficients, jnp.linalg.norm(gradient) > 0.01

    zeros = jnp.zeros_like(basis.vectors[:, 0])
    start: tuple[Array, ...] = jnp.array(0), zeros, zeros, jnp.array(True)
    end = lax.while_loop(lambda state: (state[0] < _MAX_STEPS) & state[3], descend, start)
    return chances(end[1])


def _signal_to_noise(basis: Basis, second: Array) -> Array:
    """Guesses it for each coefficient, so that a fit to noise alone comes out nearly constant."""
    free_rows = (len(second) - basis.size).astype(second.dtype)
    noise = jnp.sum(basis.residuals(second[None]) ** 2) / free_rows + 1e-6
    squares = (einsum("kn,n->k", basis.vectors, second - second.mean()) ** 2) / noise
    # A squared t statistic averages 1 by chance; more once the basis was chosen to make it large.
    # Tripling what is left errs towards the unshrunk fit wherever there is a real shift.
    typical = jnp.minimum(squares, THRESHOLD).sum() / basis.size.astype(second.dtype) - 1.4
    return jnp.maximum(3 * jnp.maximum(typical, squares - 1.5 * THRESHOLD), 0.05)


def label_variances(propensities: Array) -> Array:
    """Returns the variance of each row's label, kept from zero so that it can weight a fit."""
    share = propensities.mean()
    return propensities * (1 - propensities) + 1e-3 * share * (1 - share)


def balancer(basis: Basis, propensities: Array) -> Callable[[Array], Array]:
    """Returns the map from (b, n) labels to contrasts, over which every basis function sums to 0.

    It is one more Newton step of the logistic fit, with no ridge.
    """
    variances = label_variances(propensities)[None]
    gram = einsum("kn,ln->kl", basis.vectors * variances, basis.vectors)
    unused = (jnp.arange(len(gram)) >= basis.size).astype(gram.dtype)
    vectors = einsum("kl,ln->kn", whitener(gram + jnp.diag(unused)), basis.vectors)

    def contrasts(labels: Array) -> Array:
        surprises = labels.astype(vectors.dtype) - propensities[None]
        imbalance = einsum("bn,kn->bk", surprises, vectors)
        return surprises - variances * einsum("bk,kn->bn", imbalance, vectors)

    return contrasts
