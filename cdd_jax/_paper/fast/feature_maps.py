"""Feature maps whose covariances, summed over features, give a sample's matrix.

The Gaussian kernel only compares scalars, so the trapezoid rule on its Fourier transform turns it
into a short sum of products of sines and cosines. Eq. 9 is then linear in the number of rows.
"""

import dataclasses
import math
from typing import Self

import jax
import jax.numpy as jnp
from jax import Array, lax

from cdd_jax._arrays.moments import anchors
from cdd_jax._arrays.numerics import epsilon, sin_pi

_FREQUENCIES_PER_BLOCK = 8
# Up to this span, in widths, the extra frequencies cost less than the sort that would save them.
_SPAN_WORTH_CLOSING = 60.0


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class LinearFeatures:
    """The values themselves, which give the covariance matrix."""

    offsets: Array

    @classmethod
    def of(cls, z: Array) -> Self:
        return cls(z - anchors(z)[None])

    @property
    def blocks(self) -> int:
        return 1

    def block(self, offsets: Array, index: Array | int) -> Array:
        return offsets.T[None]

    def columns(self, index: Array | slice) -> Self:
        return dataclasses.replace(self, offsets=self.offsets[:, index])


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class FourierFeatures:
    """Features that reproduce the Gaussian kernel on one table, to rounding error.

    How many are needed depends on the values, so they come in blocks of a fixed size and `blocks`
    is traced. All lengths are in kernel widths.

    Attributes:
        anchors: (d,) a position in each column.
        offsets: (n, d) each value's distance from its column's anchor.
        period: how far apart two values must be for the features to confuse them.
        blocks: the number of blocks that the kernel needs.
    """

    anchors: Array
    offsets: Array
    period: Array
    blocks: Array

    @classmethod
    def of(cls, z: Array, width: Array) -> Self:
        # Past `reach` the kernel is below rounding error, and so is its Fourier transform.
        reach = math.sqrt(-2 * math.log(epsilon(z)))
        width = jnp.where((width > 0) & jnp.isfinite(width), width, jnp.nan)
        centres, offsets = lax.cond(
            jnp.ptp(z) > _SPAN_WORTH_CLOSING * width,
            lambda: _place_with_gaps_closed(z, width, reach),
            lambda: _place(z, width),
        )
        period = jnp.ptp(centres[None] + offsets) + reach
        blocks = jnp.ceil(reach * period / (2 * jnp.pi * _FREQUENCIES_PER_BLOCK))
        # One block is enough to carry a NaN through to the result.
        return cls(centres, offsets, period, jnp.where(jnp.isfinite(blocks), blocks, 1).astype(int))

    def block(self, offsets: Array, index: Array | int) -> Array:
        """Returns one block of features, (f, d, rows), for some rows of `self.offsets`.

        Each is a sinusoid less its value at the anchor, written as a product. Plain sinusoids
        would lose a column that is narrow beside the width to cancellation.
        """
        slots = jnp.arange(2 * _FREQUENCIES_PER_BLOCK)[:, None, None]
        harmonics = (index * _FREQUENCIES_PER_BLOCK + slots // 2).astype(offsets.dtype) + 0.5
        quarter_turns = (slots % 2).astype(offsets.dtype) / 2
        frequencies = harmonics / self.period
        amplitudes = jnp.sqrt(8 * math.sqrt(2 * math.pi) / self.period) * jnp.exp(
            -((jnp.pi * frequencies) ** 2)
        )
        midpoints = (2 * self.anchors[None] + offsets).T[None]
        return (
            amplitudes
            * sin_pi(frequencies * offsets.T[None])
            * sin_pi(frequencies * midpoints + quarter_turns)
        )

    def columns(self, index: Array | slice) -> Self:
        return dataclasses.replace(
            self, anchors=self.anchors[index], offsets=self.offsets[:, index]
        )


Features = LinearFeatures | FourierFeatures


def features_of(z: Array, width: Array | None) -> Features:
    """Returns the features of correntropy; with no width, those of covariance."""
    return LinearFeatures.of(z) if width is None else FourierFeatures.of(z, width)


def _place(z: Array, width: Array) -> tuple[Array, Array]:
    centres = anchors(z)
    return (centres - centres[0]) / width, (z - centres[None]) / width


def _place_with_gaps_closed(z: Array, width: Array, reach: float) -> tuple[Array, Array]:
    """Shrinks every gap wider than `reach`, so that an outlier costs a few frequencies only."""
    ordered, origins = lax.sort_key_val(z.ravel(), jnp.arange(z.size))
    gaps = jnp.minimum(jnp.diff(ordered, prepend=ordered[:1]) / width, reach)
    moved = jnp.zeros_like(gaps).at[origins].set(jnp.cumsum(gaps)).reshape(z.shape)
    centres = anchors(moved)
    _, exact = _place(z, width)
    # No gap was closed within reach of an anchor, and there the raw difference is more precise.
    offsets = jnp.where(jnp.abs(exact) <= reach, exact, moved - centres[None])
    return centres - centres[0], jnp.where(jnp.isfinite(z), offsets, jnp.nan)
