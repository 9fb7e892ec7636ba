"""An orthonormal set of functions of x, grown greedily to fit several responses at once."""

from typing import NamedTuple, Self

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cdd_jax._arrays.numerics import einsum

# A squared t statistic. It is low, since a needless function costs one row's worth of power and
# a missing one can cost the level.
THRESHOLD = 9.0
_FAMILY_THRESHOLD = 3.0
_NEW_SHARE = 1e-4
_EXHAUSTED = 1e-9
_VALUES_IN_CACHE = 2**21
_BLOCK = 8


class Basis(NamedTuple):
    """The first `size` rows of `vectors` are orthonormal, and the others are zero."""

    vectors: Array
    size: Array

    @classmethod
    def constant(cls, capacity: int, like: Array) -> Self:
        vectors = jnp.zeros((capacity, len(like)), like.dtype).at[0].set(len(like) ** -0.5)
        return cls(vectors, jnp.array(1))

    def residuals(self, responses: Array) -> Array:
        """Returns what is left of (t, n) responses after least squares."""
        if self.vectors.size <= _VALUES_IN_CACHE:
            return _projected_out(responses, self.vectors)

        # A large basis is mostly unused rows, and reading them would take most of the time.
        def remove_block(index: Array, rest: Array) -> Array:
            block = lax.dynamic_slice_in_dim(self.vectors, index * _BLOCK, _BLOCK)
            return _projected_out(rest, block)

        return lax.fori_loop(0, (self.size + _BLOCK - 1) // _BLOCK, remove_block, responses)


def _projected_out(responses: Array, vectors: Array) -> Array:
    return responses - einsum("tk,kn->tn", einsum("tn,kn->tk", responses, vectors), vectors)


class _Search(NamedTuple):
    basis: Basis
    residuals: Array
    products: Array
    lengths: Array
    required: Array
    choice: Array


def extended(
    basis: Basis,
    candidates: Array,
    responses: Array,
    families: np.ndarray | None = None,
    required: np.ndarray | None = None,
) -> Basis:
    """Adds candidates for as long as one clearly improves the fit to any response.

    Args:
        basis: the functions so far.
        candidates: (m, n) standardised functions.
        responses: (t, n) standardised responses.
        families: (m,) a number for each candidate, or -1. A family whose members are each too weak
            to be chosen, and together are not, is added whole.
        required: (m,) which candidates to add whatever they explain.
    """
    count, rows = candidates.shape
    families = np.full(count, -1) if families is None else families
    members = jnp.asarray(np.equal.outer(np.arange(max(families.max(), 0) + 1), families))

    def choose(state: _Search) -> _Search:
        new = state.lengths > _NEW_SHARE * rows
        noise = jnp.sum(state.residuals**2, axis=1, keepdims=True)
        noise = jnp.where(noise > _EXHAUSTED * rows, noise, jnp.inf)
        noise /= (rows - state.basis.size).astype(noise.dtype)
        gains = jnp.where(new[None], state.products**2 / (state.lengths[None] * noise), 0)
        best = gains.max(axis=0)
        wanted = new & (state.required | (best > THRESHOLD))

        left = (members & new[None]).astype(gains.dtype)
        excess = einsum("fm,tm->ft", left, gains - 1).max(axis=1)
        evidence = excess / jnp.sqrt(2 * jnp.maximum(left.sum(axis=1), 1))
        family = members[evidence.argmax()] & (evidence.max() > _FAMILY_THRESHOLD) & ~wanted.any()
        required = state.required | family
        pool = jnp.where((new & required).any(), new & required, wanted)
        choice = jnp.where(pool.any(), jnp.where(pool, best, -1).argmax(), -1)
        return state._replace(required=required, choice=choice)

    def add(state: _Search) -> _Search:
        vector = state.basis.residuals(state.basis.residuals(candidates[state.choice][None]))[0]
        vector /= jnp.linalg.norm(vector)
        overlaps = einsum("mn,n->m", candidates, vector)
        shares = einsum("tn,n->t", state.residuals, vector)
        state = state._replace(
            basis=Basis(state.basis.vectors.at[state.basis.size].set(vector), state.basis.size + 1),
            residuals=state.residuals - jnp.outer(shares, vector),
            products=state.products - jnp.outer(shares, overlaps),
            lengths=(state.lengths - overlaps**2).at[state.choice].set(0),
        )
        return choose(state)

    def unfinished(state: _Search) -> Array:
        return (state.choice >= 0) & (state.basis.size < len(basis.vectors))

    residuals = basis.residuals(responses)
    explained = jnp.sum(einsum("mn,kn->mk", candidates, basis.vectors) ** 2, axis=1)
    start = _Search(
        basis,
        residuals,
        products=einsum("tn,mn->tm", residuals, candidates),
        lengths=jnp.sum(candidates**2, axis=1) - explained,
        required=jnp.zeros(count, bool) if required is None else jnp.asarray(required),
        choice=jnp.array(-1),
    )
    return lax.while_loop(unfinished, add, choose(start)).basis
