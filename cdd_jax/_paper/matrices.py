"""The centred correntropy matrix and the covariance matrix of one sample."""

from typing import Literal

import jax
import jax.numpy as jnp
from jax import Array, lax

from cdd_jax._arrays.moments import spreads
from cdd_jax._arrays.numerics import einsum, fold_rows
from cdd_jax._inputs.options import Scalar, checked_number
from cdd_jax._inputs.tables import Table, single_table
from cdd_jax._paper.fast.feature_maps import Features, FourierFeatures, LinearFeatures

_VALUES_PER_CHUNK = 2**16
_WIDE_TABLE = 4096


def correntropy_matrix(z: Table, width: Scalar) -> Array:
    """Returns the centred correntropy of every pair of columns (Eq. 9).

    The kernel is exp(-(a - b)^2 / (2 width^2)), without the constant of Eq. 5. The result equals
    the double sum of Eq. 9 to rounding error, at a cost linear in the number of rows.

    Args:
        z: (n, d) observations, or (n,) for one column.
        width: the kernel width, positive; it may be traced.

    Returns:
        A positive semidefinite (d, d) matrix.

    Example:
        >>> import cdd_jax
        >>> print(f"{cdd_jax.correntropy_matrix([0.0, 100.0], width=1.0)[0, 0]:.3f}")
        0.500
    """
    width = checked_number("width", width)
    table = single_table(z, invariance="common shift")
    return _sample_matrix(table, jnp.asarray(width, table.dtype))


def covariance_matrix(z: Table) -> Array:
    """Returns the covariance of every pair of columns, dividing by n as Eq. 9 does.

    Args:
        z: (n, d) observations, or (n,) for one column.

    Returns:
        A positive semidefinite (d, d) matrix.
    """
    return _sample_matrix(single_table(z, invariance="column shifts"), None)


def silverman_width(z: Table) -> Array:
    """Returns the mean column s.d. times (4 / ((d + 2) n))^(1 / (d + 4)): Silverman's rule.

    A table of constants gets width 1, since every width gives it the same matrix.

    Args:
        z: (n, d) observations, or (n,) for one column.
    """
    table = single_table(z, invariance="column shifts")
    return _silverman(table, table.shape[1])


def silverman(z: Array, columns: Array | int) -> Array:
    """Silverman's rule for a table that holds `columns` real columns and otherwise zeros."""
    count = jnp.asarray(columns, z.dtype)
    width = spreads(z).sum() / count * (4 / ((count + 2) * len(z))) ** (1 / (count + 4))
    return jnp.where(width == 0, 1, width)


def sample_matrix(z: Array, width: Array | None, present: Array | None = None) -> Array:
    """Returns the correntropy matrix of the rows that are `present`; with no width, covariance."""
    weights = jnp.ones(len(z), z.dtype) if present is None else present.astype(z.dtype)
    weights /= weights.sum()
    if width is None:
        return _feature_covariance(LinearFeatures.of(z), weights)
    return _correntropy(z, width, weights)


def cross_block(left: Features, right: Features, output: Literal["ij", "i"] = "ij") -> Array:
    """Returns the entries between two sets of one table's columns; with "i", only the diagonal."""
    (rows, columns), dtype = left.offsets.shape, left.offsets.dtype
    weights = jnp.full(rows, 1 / rows, dtype)

    def add_block(index: Array, entries: Array) -> Array:
        mean = _block_mean(right, weights, index)

        def add_rows(total: Array, chunk: tuple[Array, ...], fresh: Array) -> Array:
            # Centring one side is enough, and the other may be very wide.
            centred = jnp.where(fresh[None, None], right.block(chunk[1], index) - mean, 0)
            return total + einsum(
                f"fir,f{output[-1]}r->{output}", left.block(chunk[0], index), centred
            )

        return fold_rows(add_rows, entries, (left.offsets, right.offsets), _chunk_rows(columns))

    zeros = jnp.zeros((columns, right.offsets.shape[1])[: len(output)], dtype)
    return lax.fori_loop(0, left.blocks, add_block, zeros) / rows


_sample_matrix = jax.jit(sample_matrix)
_silverman = jax.jit(silverman)


def _feature_covariance(features: Features, weights: Array) -> Array:
    columns = features.offsets.shape[1]
    rows = (features.offsets, weights)

    def add_block(index: Array, matrix: Array) -> Array:
        mean = _block_mean(features, weights, index)

        def add_rows(total: Array, chunk: tuple[Array, ...], fresh: Array) -> Array:
            centred = features.block(chunk[0], index) - mean
            centred *= jnp.sqrt(jnp.where(fresh, chunk[1], 0))[None, None]
            return total + einsum("fir,fjr->ij", centred, centred)

        return matrix + fold_rows(add_rows, jnp.zeros_like(matrix), rows, _chunk_rows(columns))

    matrix = lax.fori_loop(0, features.blocks, add_block, jnp.zeros((columns,) * 2, weights.dtype))
    return (matrix + matrix.T) / 2


def _block_mean(features: Features, weights: Array, index: Array) -> Array:
    def add_rows(total: Array, chunk: tuple[Array, ...], fresh: Array) -> Array:
        block = features.block(chunk[0], index)
        return total + einsum("fir,r->fi", block, jnp.where(fresh, chunk[1], 0))[..., None]

    zeros = jnp.zeros_like(features.block(features.offsets[:1], index))
    return fold_rows(add_rows, zeros, (features.offsets, weights), _chunk_rows(zeros.shape[1]))


def _chunk_rows(columns: int) -> int:
    # Longer chunks multiply faster, but in a very wide table they would be most of the memory.
    return max(_VALUES_PER_CHUNK // columns, 64 if columns <= _WIDE_TABLE else 8)


@jax.custom_jvp
def _correntropy(z: Array, width: Array, weights: Array) -> Array:
    return _feature_covariance(FourierFeatures.of(z, width), weights)


@_correntropy.defjvp
def _correntropy_jvp(
    primals: tuple[Array, Array, Array], tangents: tuple[Array, Array, Array]
) -> tuple[Array, Array]:
    """Keeps the tangents out of the loop over blocks: a traced count cannot be transposed."""
    z, width, weights = primals
    z_dot, width_dot, _ = tangents
    features = FourierFeatures.of(z, width)

    def add_block(index: Array, total: Array) -> Array:
        block, slopes = jax.jvp(
            lambda offsets: features.block(offsets, index), (features.offsets,), (jnp.ones_like(z),)
        )
        centred = block - einsum("fir,r->fi", block, weights)[..., None]
        return total + einsum("fir,fjr->rij", slopes, centred)

    sensitivity = lax.fori_loop(
        0, features.blocks, add_block, jnp.zeros((*z.shape, z.shape[1]), z.dtype)
    )
    moves = (z_dot - (features.anchors[None] + features.offsets) * width_dot) / width
    half = einsum("ri,rij->ij", weights[:, None] * moves, sensitivity)
    return _correntropy(z, width, weights), half + half.T
