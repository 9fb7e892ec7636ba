"""A loss that matches codes to a prior, by the mean features of one-dimensional slices.

Subscripts: n a row, d a column, s a slice.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from cdd_jax._arrays.numerics import nan_unless
from cdd_jax._arrays.products import einsum
from cdd_jax._inputs.options import check_key
from cdd_jax._inputs.reading import Table
from cdd_jax._inputs.tables import marginal_pool

# Chosen on MNIST images held out from training; `fig8_search` measures how much it matters.
_WEIGHT = 30.0
_DIRECTIONS = 32
_KNOTS = 24
# Lengths are in the prior's spreads.
_REACH = 3.5
_KNOT_SPACING = 2 * _REACH / (_KNOTS - 1)
# Added to each knot's share of the prior, so that an empty stretch is steep but not infinitely so.
_LEAST_SHARE = 0.01
_LEAST_DRAWS = 16
_QUANTILE_ROWS = 1024
# The distance between the outer deciles of a standard normal.
_NORMAL_INTERDECILE = 2.5631


def prior_loss(key: Array, codes: Table, prior_samples: Table) -> Array:
    """Returns a differentiable measure of how far a batch of codes lies from a prior.

    Both samples are projected on each axis and on some random directions, and each slice is cut
    into overlapping stretches. The loss sums the squared distance by which the codes in a stretch
    would have to move. Each stretch is a tent function, whose integral is a ramp:

        loss = 30 d h^2 mean over slices of the sum over stretches of
               (mean ramp of the codes - mean ramp of the prior)^2 / (0.01 + mean tent of the prior)

    Here h is the spacing of the tents. This is a sliced maximum mean discrepancy, not a Bregman
    divergence. Near a match it is 20 d to 30 d times the squared sliced Wasserstein distance, in
    the prior's spreads. Its cost is linear in the number of rows, and it is always compiled.

    Args:
        key: a JAX random key for the slices; use a new one at each step.
        codes: (n, d) or (n,) an encoder's outputs.
        prior_samples: (m, d) or (m,) fresh draws from the prior, at least 16. A few times n
            lessens the noise.

    Returns:
        A scalar, to add to a squared error that is summed over each example's values. From about
        64 draws it is nearly unbiased, so near a match it is often negative. It is NaN if a traced
        input is not finite.

    Raises:
        ValueError: for a bad key, shape or concrete value.

    Example:
        >>> import cdd_jax, jax
        >>> codes, prior = jax.random.normal(jax.random.key(0), (2, 4000, 2))
        >>> key = jax.random.key(1)
        >>> print(abs(cdd_jax.prior_loss(key, codes, prior)) < 1)
        True
        >>> print(cdd_jax.prior_loss(key, codes + 0.5, prior) > 10)
        True
    """
    check_key(key)
    pool = marginal_pool({"codes": codes, "prior_samples": prior_samples}, "column shifts")
    if pool.sizes[1] < _LEAST_DRAWS:
        raise ValueError(
            f"prior_samples has {pool.sizes[1]} rows, too few to show the prior's spread; "
            f"draw at least {_LEAST_DRAWS}."
        )
    return _loss(key, pool.rows[: pool.sizes[0]], pool.rows[pool.sizes[0] :])


@jax.jit
def _loss(key: Array, codes: Array, prior: Array) -> Array:
    columns = codes.shape[1]
    direction_key, offset_key, frame_key = jax.random.split(key, 3)
    # Drawn in float32, so that a key gives the same slices in either precision.
    directions = jax.random.normal(direction_key, (_DIRECTIONS, columns), jnp.float32)
    directions /= jnp.linalg.norm(directions, axis=1, keepdims=True)
    offsets = jax.random.uniform(offset_key, (columns + _DIRECTIONS, 1), jnp.float32, -0.5, 0.5)
    centre, spread = _frame(frame_key, prior)

    def places(rows: Array) -> Array:
        """Returns (s, n) positions, in which the knots are at 0, 1, 2 and so on."""
        rows = (rows - centre) / spread
        slices = jnp.vstack([rows.T, einsum("sd,nd->sn", directions, rows)])
        # Far values are drawn in, so that a heavy tail does not drown the rest.
        return (_REACH * jnp.arcsinh(slices / _REACH) + _REACH) / _KNOT_SPACING + offsets

    of_codes, of_prior = (jax.vmap(_features)(places(rows)) for rows in (codes, prior))
    # The noise of both means is subtracted, or small batches would be pushed to shrink.
    squares = (of_codes.ramp - of_prior.ramp) ** 2 - of_codes.noise - of_prior.noise
    total = jnp.mean(squares / (_LEAST_SHARE + of_prior.tent), axis=0).sum()
    valid = jnp.isfinite(codes).all() & jnp.isfinite(prior).all()
    return nan_unless(valid, _WEIGHT * columns * _KNOT_SPACING**2 * total)


def _frame(key: Array, prior: Array) -> tuple[Array, Array]:
    """Returns each column's (1, d) centre and spread, which need no finite moment."""
    if len(prior) > _QUANTILE_ROWS:
        prior = prior[jax.random.randint(key, (_QUANTILE_ROWS,), 0, len(prior), jnp.int32)]
    least, low, high, most = jnp.quantile(
        prior, jnp.array([0, 0.1, 0.9, 1], prior.dtype), axis=0, keepdims=True
    )
    span = jnp.where(high > low, high - low, most - least)
    return (low + high) / 2, jnp.where(span == 0, 1, span / _NORMAL_INTERDECILE)


class _Features(NamedTuple):
    """At each knot: the means of its tent and of its ramp, and the variance of the latter mean."""

    tent: Array
    ramp: Array
    noise: Array


def _features(places: Array) -> _Features:
    """Summarises one slice.

    The tents peak at the knots and add up to one. A ramp is its tent's integral, so is ±1/2 except
    for rows next to its knot. Each row therefore visits two knots, and is only counted by the rest.
    """
    lower = jnp.clip(jnp.floor(places).astype(jnp.int32), 0, _KNOTS - 2)

    def means_at(knots: Array, far: float) -> Array:
        distances = places - knots
        # Past an outermost knot, its tent stays flat.
        inward = jnp.clip(distances, -jnp.minimum(knots, 1), jnp.minimum(_KNOTS - 1 - knots, 1))
        tents = 1 - jnp.abs(inward)
        ramps = inward * jnp.abs(inward) / 2 + distances * tents
        terms = jnp.stack([tents, ramps - far, ramps**2 - far**2], axis=1)
        return jax.ops.segment_sum(terms, knots, _KNOTS).T / len(places)

    tent, near, near_square = means_at(lower, 0.5) + means_at(lower + 1, -0.5)
    above = lax.cumsum(jnp.bincount(lower, length=_KNOTS), reverse=True)
    ramp = above.astype(places.dtype) / len(places) - 0.5 + near
    return _Features(tent, ramp, (0.25 + near_square - ramp**2) / (len(places) - 1))
