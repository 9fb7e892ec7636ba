"""Eq. 9 for one sample, as the covariance of its features.

Subscripts: f a feature, i and j columns, r a row.
"""

from typing import Literal

import jax
import jax.numpy as jnp
from jax import Array

from cdd_jax._arrays.batches import fold_rows
from cdd_jax._arrays.control import Index, custom_jvp, fori_loop
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.products import einsum
from cdd_jax._paper.fast.feature_maps import Features, FourierFeatures, LinearFeatures, rows_at_once

_FEATURES_PER_CHUNK = 2**20
_WIDE_TABLE = 4096


def sample_matrix(z: Array, width: Array | None, weights: Array | None = None) -> Array:
    """Returns the correntropy matrix of some weighted rows; with no width, their covariance."""
    shares = None if weights is None else weights / weights.sum()
    if width is None:
        return _symmetric_covariance(LinearFeatures.of(z), shares)
    return _correntropy(z, width, shares)


def cross_block(left: Features, right: Features, output: Literal["ij", "i"] = "ij") -> Array:
    """Returns the entries between two sets of one table's columns; with "i", only the diagonal."""
    return _covariance(left, right, _equal_shares(left.offsets), output)


def _covariance(left: Features, right: Features, shares: Array, output: str) -> Array:
    # Longer chunks multiply faster, but in a very wide table they would be most of the memory.
    columns = left.offsets.shape[1]
    least = 64 if columns <= _WIDE_TABLE else 8
    limit = max(rows_at_once(columns, _FEATURES_PER_CHUNK), least)
    table = left.offsets, right.offsets, shares

    def add_block(index: Index, entries: Array) -> Array:
        def add_to_mean(total: Array, unseen: Array, _: Array, rows: Array, shares: Array) -> Array:
            return total + _weighted_sums(right.block(rows, index), unseen * shares)

        def add_rows(
            total: Array, unseen: Array, left_rows: Array, right_rows: Array, shares: Array
        ) -> Array:
            block, weights = right.block(right_rows, index), unseen * shares
            # A single chunk gives its own mean, which spares computing the features twice.
            centred = block - (_weighted_sums(block, shares) if mean is None else mean)[:, None]
            if output == "i":
                return total + _weighted_sums(centred**2, weights).sum(axis=0)
            # Centring one side is enough, and the other may be very wide.
            other = centred if left is right else left.block(left_rows, index)
            return total + einsum("frj,fri->ji", centred * weights[None, :, None], other)

        mean = None
        if len(shares) > limit:
            zeros = xp.zeros((right.per_block, right.offsets.shape[1]), shares.dtype)
            mean = fold_rows(add_to_mean, zeros, table, limit)
        return entries + fold_rows(add_rows, xp.zeros_like(entries), table, limit)

    shape = (right.offsets.shape[1], columns)[-len(output) :]
    return fori_loop(left.blocks, add_block, xp.zeros(shape, shares.dtype)).T


def _weighted_sums(block: Array, weights: Array) -> Array:
    """Returns `einsum("fri,r->fi")`, in a form for which the block need not be transposed."""
    return einsum("fr,fri->fi", xp.broadcast_to(weights, block.shape[:2]), block)


def _symmetric_covariance(features: Features, shares: Array | None) -> Array:
    shares = _equal_shares(features.offsets) if shares is None else shares
    matrix = _covariance(features, features, shares, "ij")
    return (matrix + matrix.T) / 2


def _equal_shares(z: Array) -> Array:
    return xp.full(len(z), 1 / len(z), z.dtype)


@custom_jvp
def _correntropy(z: Array, width: Array, shares: Array | None) -> Array:
    return _symmetric_covariance(FourierFeatures.of(z, width), shares)


@_correntropy.defjvp
def _correntropy_jvp(primals: tuple, tangents: tuple) -> tuple[Array, Array]:
    """Keeps the tangents out of the loop over blocks: a traced count cannot be transposed."""
    z, width, given_shares = primals
    z_dot, width_dot, shares_dot = tangents
    shares = _equal_shares(z) if given_shares is None else given_shares
    features = FourierFeatures.of(z, width)

    def add_block(index: Index, totals: Array) -> Array:
        block, slopes = jax.jvp(
            lambda offsets: features.block(offsets, index), (features.offsets,), (jnp.ones_like(z),)
        )
        centred = block - _weighted_sums(block, shares)[:, None]
        factors = jnp.stack([slopes] if given_shares is None else [slopes, centred])
        return totals + einsum("kfri,frj->krij", factors, centred)

    # For each row: how half of the matrix moves with its values and, if given, with its share.
    zeros = jnp.zeros((1 if given_shares is None else 2, *z.shape, z.shape[1]), z.dtype)
    sensitivities = fori_loop(features.blocks, add_block, zeros)
    moves = (z_dot - (features.anchors[None] + features.offsets) * width_dot) / width
    half = einsum("ri,rij->ij", shares[:, None] * moves, sensitivities[0])
    if given_shares is not None:
        half += einsum("r,rij->ij", shares_dot / 2, sensitivities[1])
    return _correntropy(*primals), half + half.T
