"""Two solvers for ridge logistic regression on (k, n) orthonormal vectors.

Each takes the (n,) labels, the share of them that are 1 and the (k,) ridge, and returns each row's
fitted chance. Coefficients of zero give every row that share.

Subscripts: k and l vectors, n a row.
"""

from typing import NamedTuple

from jax import Array

from cdd_jax._arrays.algebra import einsum, gram
from cdd_jax._arrays.blocked import blocked, pointwise
from cdd_jax._arrays.cholesky import whitener
from cdd_jax._arrays.control import Index, cond, while_loop
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import held, total

_MOMENTUM = 0.8
_MAX_STEPS = 300
# The gradient is in units in which a coefficient's standard error is at least 2.
_GRADIENT_TOLERANCE = 0.01

_MAX_NEWTON_STEPS = 30
# In squared standard errors. A step this short leaves a far smaller error, and is the last.
_LAST_STEP = 10.0
_SHORTEST_STEP = 2.0**-20


class _Descent(NamedTuple):
    steps: Index
    coefficients: Array
    velocity: Array
    converged: Array


def by_descent(vectors: Array, labels: Array, share: Array, ridge: Array) -> Array:
    """Nesterov's accelerated descent. The curvature is at most 1/4, so a fixed step is safe."""

    def chances(coefficients: Array) -> Array:
        return _chances(einsum("k,kn->n", coefficients, vectors), share)

    def descend(state: _Descent) -> _Descent:
        ahead = state.coefficients + _MOMENTUM * state.velocity
        gradient = einsum("kn,n->k", vectors, chances(ahead) - labels) + ridge * ahead
        reached = ahead - gradient / (0.25 + ridge)
        converged = ~(xp.sum(gradient**2) > _GRADIENT_TOLERANCE**2)
        return _Descent(state.steps + 1, reached, reached - state.coefficients, converged)

    def unfinished(state: _Descent) -> Array:
        return (state.steps < _MAX_STEPS) & ~state.converged

    zeros = xp.zeros(len(vectors), vectors.dtype)
    end = while_loop(unfinished, descend, _Descent(0, zeros, zeros, xp.asarray(False)))
    return chances(end.coefficients)


class _Newton(NamedTuple):
    steps: Index
    coefficients: Array
    fit: Array
    converged: Array


def by_newton(vectors: Array, labels: Array, share: Array, ridge: Array) -> Array:
    """Newton's method, for blocked vectors. It takes far fewer passes over the rows."""

    def improve(state: _Newton) -> _Newton:
        steps, coefficients, fit, _ = state
        chances = _chances(fit, share)
        gradient = einsum("kn,n->k", vectors, chances - labels) + ridge * coefficients
        curvature = cond(
            steps == 0,
            lambda: share * (1 - share) * xp.eye(len(ridge), dtype=ridge.dtype),
            lambda: gram(vectors, chances * (1 - chances)),
        )
        factor = whitener(curvature + xp.diag(ridge))
        whitened = einsum("kl,l->k", factor, gradient)
        step = -einsum("kl,k->l", factor, whitened)
        change = held(einsum("k,kn->n", step, vectors))
        log_odds = blocked(fit) + xp.log(share / (1 - share))

        def overshoots(length: Array) -> Array:
            moved = length * blocked(change)
            rises = pointwise(_softplus, log_odds + moved) - pointwise(_softplus, log_odds)
            penalty = xp.sum(ridge * length * step * (coefficients + length * step / 2))
            return (total(rises - moved * labels) + penalty > 0) & (length > _SHORTEST_STEP)

        length = while_loop(overshoots, lambda length: length / 2, xp.ones((), fit.dtype))
        converged = ~(xp.sum(whitened**2) > _LAST_STEP) | (length <= _SHORTEST_STEP)
        return _Newton(steps + 1, coefficients + length * step, fit + length * change, converged)

    def unfinished(state: _Newton) -> Array:
        return (state.steps < _MAX_NEWTON_STEPS) & ~state.converged

    start = _Newton(0, xp.zeros_like(ridge), xp.zeros_like(labels), xp.asarray(False))
    return _chances(while_loop(unfinished, improve, start).fit, share)


def _chances(fit: Array, share: Array) -> Array:
    return 1 / (1 + (1 - share) / share * xp.exp(-fit))


def _softplus(values: Array) -> Array:
    """Returns log(1 + exp(values)), several times as fast as NumPy's `logaddexp`."""
    return xp.maximum(values, 0) + xp.log1p(xp.exp(-xp.abs(values)))
