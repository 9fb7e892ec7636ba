"""The conditional scheme's check: a mixture of e-detectors, at a constant cost for each row.

Each row is scored by a fit to earlier rows only. For a probe whose sum over some rows is S, with
variance V, and a tilt t, exp(t S - t^2 V / 2) has mean at most 1 if nothing changed. It is the
likelihood ratio of a change of size t. The Shiryaev-Roberts recursion

    R <- (R + rows) exp(t S - |t| A - t^2 V / 2)

adds up those ratios over every row at which the change may have begun, however long ago. Here A is
the allowance for a move of p(x). The mean of R grows by at most 1 a row, and so does that of a
mixture over probes and tilts, which makes it an e-detector (Shin, Ramdas and Rinaldo, 2024). The
chance that it reaches `false_alarm_interval` within m rows is thus at most m over that interval.
That would be exact for a perfect fit. The fit is estimated, so the studies measure the rate.

Subscripts: q a column of y, p an input, n a row.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from jax import Array

from cdd_jax._arrays.control import cond, trimmed
from cdd_jax._arrays.moments import anchors
from cdd_jax._arrays.namespace import using_numpy, xp
from cdd_jax._arrays.products import einsum
from cdd_jax._drift.conditional import escapes, probes
from cdd_jax._drift.conditional.fit import MEAN, Fit
from cdd_jax._drift.conditional.shift import Shift, misfits, nearness, usualness
from cdd_jax._drift.ring import Ring
from cdd_jax._drift.settings import Settings

# The constants are our choice. The tilts are sizes of change, in s.d. of a probe, of either sign.
_TILTS = np.array([0.15, 0.25, 0.4, 0.6, 0.9, 1.4, 2.0])
# In rows: about half of what each size takes to find. The moves of p(x) are summed over as many.
_HORIZONS = 12 / _TILTS**2
# In rows: how far back the learnt function looks.
_LEARNING_HORIZON = 96
# A fit is renewed once it has scored this share of the rows that it was fitted to, or this many.
_REFIT_SHARE = 0.2
_LONGEST_FIT = 128
# With lags, the prior weight of y leaving its range.
_ESCAPE_SHARE = 0.1


class Running(NamedTuple):
    """The fit in use.

    Attributes:
        origin: (d,) the row that is subtracted from all others, to keep their detail in float32.
        times: (q, 1) the autocorrelation time of each column of y.
        rows: how many rows it was fitted to; 0 if there is no fit yet.
        age: how many rows it has scored.
    """

    fit: Fit
    origin: Array
    times: Array
    rows: Array
    age: Array

    @property
    def lifetime(self) -> Array:
        return xp.minimum(_REFIT_SHARE * self.rows, _LONGEST_FIT)


class Monitor(NamedTuple):
    """What the conditional scheme keeps beside the rows. It starts as zeros.

    Attributes:
        evidence: (2, tilts, q, probes) R, for each sign.
        escape: (q,) R for each column of y leaving its range.
        directions: (q, p) fading sums of the first score times the whitened inputs.
    """

    running: Running
    evidence: Array
    escape: Array
    directions: Array
    shift: Shift

    @classmethod
    def empty(cls, ring: Ring, lags: int) -> Self:
        """Returns NumPy zeros, in the shapes of a fit to the rows of this ring."""
        dtype, width = ring.rows.dtype, ring.rows.shape[-1]
        with using_numpy():
            blank = ring._replace(rows=xp.zeros((lags + 1, 2, width), dtype), clock=xp.int32(0))
            origin, zero = xp.zeros(width, dtype), xp.zeros((), dtype)
            x, y = blank.lagged(origin, 0, 1, lags)
            fit = Fit.of(x, y, xp.ones(1, bool), bool(ring.classes))
            count = len(probes.layout(len(x), len(fit.deviations)).shares)
            functions = len(fit.slopes) - 1
            return cls(
                Running(fit, origin, xp.zeros_like(y), zero, zero),
                xp.zeros((2, len(_TILTS), len(y), count), dtype),
                xp.zeros(len(y), dtype),
                xp.zeros((len(y), len(x)), dtype),
                Shift(xp.zeros((len(_TILTS), functions), dtype), xp.zeros(len(_TILTS), dtype)),
            )


def check(settings: Settings, monitor: Monitor, ring: Ring) -> tuple[Array, Monitor]:
    """Scores the newest `stride` rows; returns whether to alarm, and the monitor after them."""
    stale = monitor.running.age >= monitor.running.lifetime
    running = cond(stale, lambda: _refitted(settings, ring), lambda: monitor.running)
    x, y = ring.lagged(running.origin, 0, settings.stride, settings.lags)
    exogenous = ring.inputs * (1 + settings.lags)
    excess = running.fit.basis.quantiles.excess(x)
    near = nearness(excess, exogenous)
    monitor = monitor._replace(running=running)
    monitor, mixture = _probed(monitor, x, y, near.min(axis=0), exogenous)
    if settings.lags:
        of_y = excess[exogenous : exogenous + len(y)]
        monitor = _escaped(monitor, of_y, near[:exogenous].min(axis=0))
        mixture = (1 - _ESCAPE_SHARE) * mixture + _ESCAPE_SHARE * monitor.escape.mean()
    running = monitor.running._replace(age=monitor.running.age + settings.stride)
    return mixture >= settings.false_alarm_interval, monitor._replace(running=running)


def _probed(
    monitor: Monitor, x: Array, y: Array, inside: Array, exogenous: int
) -> tuple[Monitor, Array]:
    """Adds (p, n) inputs and (q, n) outputs to the probes' evidence; returns its mixture too.

    `inside` is each row's `nearness` to the range of all inputs.
    """
    running, fit, (inputs, count) = monitor.running, monitor.running.fit, x.shape
    functions = fit.basis.values(x)
    expected = fit.predicted(functions)
    scores = fit.scores(functions, expected, y)

    whitened = fit.basis.whitened(functions)[1:] * xp.sqrt(running.rows)
    weights = inside * usualness(fit, whitened)
    terms = whitened * weights[None] * misfits(fit, running.rows, exogenous)
    shift, allowances = monitor.shift.advanced(_HORIZONS, terms, fit.freedom)

    layout = probes.layout(inputs, len(scores))
    learnt = probes.learnt_function(monitor.directions, whitened[:inputs])
    sums = probes.summed(layout, scores, fit.variances(expected), functions, learnt, weights)
    leaning = einsum("qn,pn->qp", scores[MEAN] * weights[None], whitened[:inputs])
    directions = math.exp(-count / _LEARNING_HORIZON) * monitor.directions + leaning

    # The rows that one fit scores share its sampling error, which adds to their sum's variance.
    variances = sums.variances * (1 + xp.maximum(running.lifetime, count) / running.rows)
    tilts = _TILTS.astype(x.dtype)[:, None, None]
    costs = allowances[:, None, None] * sums.exposures[None] + tilts * variances[None] / 2
    gains = tilts[None] * (xp.stack([sums.values, -sums.values])[:, None] - costs[None])
    evidence = (monitor.evidence + count) * xp.exp(gains)
    mixture = xp.sum(evidence.mean(axis=(0, 1, 2)) * layout.shares.astype(x.dtype))
    return monitor._replace(evidence=evidence, directions=directions, shift=shift), mixture


def _escaped(monitor: Monitor, excess: Array, weights: Array) -> Monitor:
    """Adds the evidence of `escapes`, from (q, n) how far the y before each row is out of range."""
    running, count = monitor.running, len(weights)
    gains = xp.sum(weights[None] * escapes.log_ratios(excess, running.times, running.rows), axis=1)
    # A new fit would take in the new range, so this one does not age while the evidence grows.
    running = running._replace(age=xp.where(gains.max() > 0, running.age - count, running.age))
    return monitor._replace(running=running, escape=(monitor.escape + count) * xp.exp(gains))


def _refitted(settings: Settings, ring: Ring) -> Running:
    """Fits to all rows in memory but the newest `stride`, which are about to be scored."""
    origin = anchors(ring.newest(0, settings.least_rows)[:, 0])
    unfitted = settings.stride + settings.lags
    room, count = settings.memory - unfitted, ring.filled - unfitted
    x, y = ring.lagged(origin, settings.stride, room, settings.lags)
    x, y = trimmed(x, count, axis=1), trimmed(y, count, axis=1)
    present = xp.arange(x.shape[1]) < count
    fit, rows = Fit.of(x, y, present, bool(ring.classes)), count.astype(x.dtype)
    return Running(
        fit, origin, escapes.autocorrelation_times(y, present), rows, xp.zeros_like(rows)
    )
