"""Feature maps whose covariances, summed over the features, give a sample's matrix.

The Gaussian kernel only compares scalars, so the trapezoid rule on its Fourier transform turns it
into a short sum over frequencies f:

    exp(-(a - b)^2 / 2) = sum of c_f^2 (cos fa cos fb + sin fa sin fb)

Eq. 9 is then a sum of covariances, whose cost is linear in the number of rows.
"""

import dataclasses
import math
from typing import Self

import jax
from jax import Array

from cdd_jax._arrays.batches import values_at_once
from cdd_jax._arrays.control import Index, cond, updated
from cdd_jax._arrays.moments import anchors
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import epsilon, sin_pi
from cdd_jax._arrays.products import running_sums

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

    @property
    def per_block(self) -> int:
        return 1

    def block(self, offsets: Array, index: Index, column_axis: int = -1) -> Array:
        return offsets[None]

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
        # A width that is not positive would give a loop of any length, and its result is not used.
        width = xp.where(width > 0, width, xp.nan)
        medians, extent = anchors(z), xp.ptp(z) / width

        def as_given() -> tuple[Array, Array, Array]:
            return (medians - medians[0]) / width, (z - medians[None]) / width, extent

        centres, offsets, span = cond(
            extent <= _SPAN_WORTH_CLOSING,
            as_given,
            lambda: _with_gaps_closed(z, width, as_given()[1], reach),
        )
        period = span + reach
        blocks = xp.ceil(reach * period / (2 * xp.pi * _FREQUENCIES_PER_BLOCK))
        return cls(centres, offsets, period, xp.where(xp.isfinite(blocks), blocks, 1).astype(int))

    @property
    def per_block(self) -> int:
        return 2 * _FREQUENCIES_PER_BLOCK

    def block(self, offsets: Array, index: Index, column_axis: int = -1) -> Array:
        """Returns one block of (f, *offsets.shape) features, for some rows of `self.offsets`.

        Each is a sinusoid less its value at the anchor, written as a product of two sines. Plain
        sinusoids would lose a column that is narrow beside the width to cancellation.

        Arrange the offsets as the features are needed. If the features are transposed afterwards,
        XLA computes them in that order, one at a time, which takes ten times as long.
        """
        dtype, ones = offsets.dtype, [1] * offsets.ndim
        harmonics = index * _FREQUENCIES_PER_BLOCK + xp.arange(_FREQUENCIES_PER_BLOCK)
        frequencies = (harmonics.astype(dtype).reshape(-1, 1, *ones) + 0.5) / self.period
        phases = xp.asarray([0, 0.5], dtype).reshape(1, -1, *ones)
        amplitudes = xp.sqrt(8 * math.sqrt(2 * math.pi) / self.period) * xp.exp(
            -((xp.pi * frequencies) ** 2)
        )
        midpoints = 2 * self.anchors.reshape(*ones[1:], -1).swapaxes(-1, column_axis) + offsets
        halves = amplitudes * sin_pi(frequencies * offsets[None, None])
        return (halves * sin_pi(frequencies * midpoints[None, None] + phases)).reshape(
            self.per_block, *offsets.shape
        )

    def columns(self, index: Array | slice) -> Self:
        return dataclasses.replace(
            self, anchors=self.anchors[index], offsets=self.offsets[:, index]
        )


Features = LinearFeatures | FourierFeatures


def features_of(z: Array, width: Array | None) -> Features:
    """Returns the features of correntropy; with no width, those of covariance."""
    return LinearFeatures.of(z) if width is None else FourierFeatures.of(z, width)


def rows_at_once(columns: int, features_on_cpu: int) -> int:
    """Returns how many rows' block of features suits the device. It may be none."""
    return values_at_once(features_on_cpu) // (2 * _FREQUENCIES_PER_BLOCK * columns)


def _with_gaps_closed(
    z: Array, width: Array, offsets: Array, reach: float
) -> tuple[Array, Array, Array]:
    """Shrinks every gap wider than `reach`, so that an outlier costs a few frequencies only.

    Returns:
        The new anchors, offsets and span.
    """
    order = xp.argsort(z.ravel())
    ordered = z.ravel()[order]
    places = running_sums(xp.minimum(xp.diff(ordered, prepend=ordered[:1]) / width, reach))
    moved = updated(xp.zeros_like(places), order, places).reshape(z.shape)
    centres = anchors(moved)
    # No gap was closed within reach of an anchor, and there the raw difference is more precise.
    offsets = xp.where(xp.abs(offsets) <= reach, offsets, moved - centres[None])
    return centres - centres[0], offsets, places[-1]
