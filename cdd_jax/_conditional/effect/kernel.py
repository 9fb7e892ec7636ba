"""The steps from pooled rows to an effect in the units of y."""

from functools import partial
from typing import Any, NamedTuple

import jax
from jax import Array

from cdd_jax._arrays import progress
from cdd_jax._arrays.blocked import pointwise
from cdd_jax._arrays.control import map_over
from cdd_jax._arrays.moments import standardized
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import nan_unless
from cdd_jax._arrays.passes import held
from cdd_jax._arrays.random import threefry_key, uniform
from cdd_jax._conditional import steps
from cdd_jax._conditional.columns import Columns, prepared_rows
from cdd_jax._conditional.effect.estimates import Standardized, estimated
from cdd_jax._conditional.effect.fits import (
    Contributions,
    adjusted_for_change,
    contributions,
    widening_for_columns,
)
from cdd_jax._conditional.effect.results import Effect, Estimate, Segment
from cdd_jax._conditional.effect.search import found_segments
from cdd_jax._conditional.effect.subset import Subset
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.rows import Rows
from cdd_jax._inputs.options import Target
from cdd_jax._inputs.pool import Pool


def unlabelled_effect(
    words: Array,
    pool: Pool,
    given: Array,
    segments: Array | None,
    group_labels: Array | None,
    confidence: Array,
    target: Target,
    named: int,
    scalar: bool,
) -> Effect:
    """Returns the effect, without the user's labels.

    Args:
        given: as in `Measured`.
        segments: (n,) the number of each row's segment, or None if they are to be found.
        named: how many segments those numbers can stand for.
        scalar: whether y had one dimension.
    """
    rows, outputs = Rows(len(pool.rows), sum(pool.counts)), pool.outputs
    inputs, continuous = pool.rows.shape[1] - outputs, target == "continuous"
    confidence = xp.asarray(confidence, pool.rows.dtype)
    positive = xp.all(given[:, inputs:] > 0, axis=0) & continuous
    y = pool.rows[:, inputs:]
    if continuous:
        y = xp.hstack([y, xp.log(xp.where(positive[None], given[:, inputs:], 1))])
    second = xp.arange(rows.length) >= pool.counts[0]
    groups = None if group_labels is None else Groups.of(group_labels, rows)
    everything, ranks, scales, free_share, widening = _fitted(
        pool, y, second, rows, groups, continuous
    )

    progress.reached(steps.SEARCHING)
    real = xp.arange(rows.length) < rows.count
    if segments is None:
        units = xp.arange(rows.length, dtype=xp.int32) if groups is None else groups.leaders
        draw = partial(uniform, threefry_key(words))
        searched = held(pointwise(draw, rows.in_blocks(units)) < 0.5)
        inside, lower, upper = found_segments(
            everything, given[:, :inputs].T, ranks, searched, rows
        )
    else:
        upper = xp.full((named, inputs), xp.inf, y.dtype)
        lower = -upper

    def among(segment: Array) -> Standardized:
        """The segment -1 has every row."""
        members = inside[segment] & ~searched if segments is None else segments == segment
        subset = Subset.of(everything, (members | (segment < 0)) & real, rows.count, groups)
        return estimated(subset, free_share, widening, confidence, not continuous)

    progress.reached(steps.ESTIMATING)
    estimates = map_over(among, xp.arange(-1, len(upper)))
    valid = xp.isfinite(pool.rows).all() & (confidence > 0) & (confidence < 1)
    if segments is not None:
        valid = valid & (segments.min() >= 0)
    if groups is not None:
        valid = valid & groups.are_enough(xp.stack([~second, second]))
    # Traced labels have columns for classes that do not occur.
    occurs = xp.any(given[:, inputs:] != 0, axis=0) | continuous
    results = nan_unless(occurs[None] & valid, _in_units(estimates, scales, positive, continuous))
    if scalar:
        results = jax.tree.map(lambda values: values[:, 0], results)
    results |= {"overlap": nan_unless(valid, estimates.overlap), "rows": estimates.rows}
    if groups is not None:
        results["groups"] = estimates.units

    def fields(index: int) -> dict[str, Any]:
        return jax.tree.map(lambda values: values[index], results)

    bounds = zip(*nan_unless(valid, (lower, upper)), strict=True)
    parts = [
        Segment(**fields(1 + i), lower=low, upper=high) for i, (low, high) in enumerate(bounds)
    ]
    return Effect(**fields(0), segments=tuple(parts))


class _Fitted(NamedTuple):
    """All that the estimates need of the fits, so that the basis need not stay in memory.

    Attributes:
        scales: (t,) the unit of each response.
    """

    everything: Contributions
    ranks: Array
    scales: Array
    free_share: Array
    widening: Array


def _fitted(
    pool: Pool, y: Array, second: Array, rows: Rows, groups: Groups | None, continuous: bool
) -> _Fitted:
    """Fits the label and the (n, t) responses to x."""
    progress.reached(steps.RANKING)
    outputs = pool.outputs
    z, ranks, tamed = prepared_rows(pool.rows[:, :-outputs], y, rows)
    # Two columns of class indicators are two classes, and each is 1 less the other.
    columns = Columns(z, ranks, tamed[:1] if not continuous and outputs == 2 else tamed)
    selection, fit = adjusted_for_change(columns, second, rows, groups, spread=continuous)
    # Wild values are tamed only to choose the basis. A mean must count them in full.
    y, scales = standardized(y, pool.weights) if continuous else (y, xp.ones(outputs, y.dtype))
    everything = contributions(selection, fit, rows.masked(y.T.copy()), outputs, rows, groups)
    return _Fitted(everything, ranks, scales, fit.free_share, widening_for_columns(z, second, rows))


def _in_units(
    estimates: Standardized, scales: Array, positive: Array, continuous: bool
) -> dict[str, Any]:
    """Returns the estimates of an `Effect` by name. Each has the subsets on its first axis."""
    outputs, supported = len(positive), estimates.supported[:, None]
    unknown = Estimate(*xp.asarray([xp.nan, -xp.inf, xp.inf], scales.dtype))
    y, logs = slice(outputs), slice(-outputs, None)

    def scaled(estimate: Estimate, part: slice, scales: Array, known: Array) -> Estimate:
        return jax.tree.map(
            lambda values, other: xp.where(known, values[:, part] * scales[None], other),
            estimate,
            unknown,
        )

    def in_y(estimate: Estimate, signed: bool = True) -> Estimate:
        most = xp.inf if continuous else 1
        estimate = scaled(estimate, y, scales[y], supported)
        return jax.tree.map(lambda values: xp.clip(values, -most if signed else 0, most), estimate)

    def exponential(estimate: Estimate, defined: Array | bool) -> Estimate:
        return jax.tree.map(lambda values: xp.where(defined, xp.exp(values), xp.nan), estimate)

    log_ratio = scaled(estimates.shifts, logs, scales[logs], supported)
    ones, has_spread = xp.ones_like(scales[y]), supported & estimates.has_spread
    return {
        "shift": in_y(estimates.shifts),
        "ratio": exponential(log_ratio, positive[None]),
        "spread": exponential(scaled(estimates.log_spread, y, ones, has_spread), continuous),
        "size": in_y(estimates.size, signed=False),
        "from_inputs": scaled(estimates.from_inputs, y, scales[y], supported),
    }
