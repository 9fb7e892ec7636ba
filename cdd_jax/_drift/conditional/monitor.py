"""The conditional scheme's check: a mixture of e-detectors, at a constant cost for each row.

Each row is scored by a fit to earlier rows only. For a probe whose sum over some rows is S, with
variance V, and a tilt t, exp(t S - t^2 V / 2) has mean at most 1 if nothing changed. It is the
likelihood ratio of a change of size t. The Shiryaev-Roberts recursion

    R <- (R + rows) exp(t S - |t| A - t^2 V / 2)

adds up those ratios over every row at which the change may have begun, however long ago. Here A is
the allowance for a move of p(x). The mean of R grows by at most 1 a row, and so does that of a
mixture over probes and tilts, which makes it an e-detector (Shin, Ramdas and Rinaldo, 2024). The
chance that it reaches `false_alarm_interval` within m rows is thus at most m over that interval.

Subscripts: q a column of y, k a function, n a row.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from jax import Array

from cdd_jax._arrays.control import cond, trimmed
from cdd_jax._arrays.moments import anchors
from cdd_jax._arrays.namespace import using_numpy, xp
from cdd_jax._arrays.products import einsum
from cdd_jax._drift.conditional import probes
from cdd_jax._drift.conditional.fit import MEAN, Fit
from cdd_jax._drift.conditional.shift import Shift, row_weights
from cdd_jax._drift.ring import Ring
from cdd_jax._drift.settings import Settings

# The constants are our choice. The tilts are sizes of change, in s.d. of a probe, of either sign.
_TILTS = np.array([0.15, 0.25, 0.4, 0.6, 0.9, 1.4, 2.0])
# In rows: about half of what each size takes to find. The moves of p(x) are summed over as many.
_HORIZONS = 12 / _TILTS**2
# In rows: how far back the learnt functions look.
_LEARNING_HORIZON = 96
# A fit is renewed once it has scored this share of the rows that it was fitted to, or this many.
_REFIT_SHARE = 0.2
_LONGEST_FIT = 128
# The least that a memory can leave for a fit, beside a stride and the lags.
_ANCHOR_ROWS = 13


class Running(NamedTuple):
    """The fit in use.

    Attributes:
        origin: (d,) the row that is subtracted from all others, to keep their detail in float32.
        rows: how many rows it was fitted to; 0 if there is no fit yet.
        age: how many rows it has scored.
    """

    fit: Fit
    origin: Array
    rows: Array
    age: Array

    @property
    def lifetime(self) -> Array:
        return xp.minimum(_REFIT_SHARE * self.rows, _LONGEST_FIT)


class Monitor(NamedTuple):
    """What the conditional scheme keeps beside the rows. It starts as zeros.

    Attributes:
        evidence: (2, tilts, q, probes) R, for each sign.
        directions: (q, k) fading sums of the first score times the whitened basis.
    """

    running: Running
    evidence: Array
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
                Running(fit, origin, zero, zero),
                xp.zeros((2, len(_TILTS), len(y), count), dtype),
                xp.zeros((len(y), functions), dtype),
                Shift(xp.zeros((len(_TILTS), functions), dtype), xp.zeros(len(_TILTS), dtype)),
            )


def check(settings: Settings, monitor: Monitor, ring: Ring) -> tuple[Array, Monitor]:
    """Scores the newest `stride` rows; returns whether to alarm, and the monitor after them."""
    stale = monitor.running.age >= monitor.running.lifetime
    running = cond(stale, lambda: _refitted(settings, ring), lambda: monitor.running)
    fit, (x, y) = running.fit, ring.lagged(running.origin, 0, settings.stride, settings.lags)

    functions = fit.basis.values(x)
    expected = fit.predicted(functions)
    scores = fit.scores(functions, expected, y)
    whitened = fit.basis.whitened(functions)[1:] * xp.sqrt(running.rows)
    weights = row_weights(fit, x, whitened)
    weighted = whitened * weights[None]
    shift, allowances = monitor.shift.advanced(_HORIZONS, fit, running.rows, weighted)

    layout = probes.layout(len(x), len(scores))
    learnt = probes.learnt_functions(monitor.directions, weighted, len(x))
    sums = probes.summed(
        layout, scores, functions, learnt, weights, expected if ring.classes else None
    )
    # The rows that one fit scores share its sampling error, which adds to their sum's variance.
    variances = sums.variances * (1 + xp.maximum(running.lifetime, settings.stride) / running.rows)
    tilts = _TILTS.astype(x.dtype)[:, None, None]
    costs = allowances[:, None, None] * sums.exposures[None] + tilts * variances[None] / 2
    gains = tilts[None] * (xp.stack([sums.values, -sums.values])[:, None] - costs[None])
    evidence = (monitor.evidence + settings.stride) * xp.exp(gains)
    mixture = xp.sum(evidence.mean(axis=(0, 1, 2)) * layout.shares.astype(x.dtype))

    fade = math.exp(-settings.stride / _LEARNING_HORIZON)
    directions = fade * monitor.directions + einsum("qn,kn->qk", scores[MEAN], weighted)
    running = running._replace(age=running.age + settings.stride)
    alarm = mixture >= settings.false_alarm_interval
    return alarm, Monitor(running, evidence, directions, shift)


def _refitted(settings: Settings, ring: Ring) -> Running:
    """Fits to all rows in memory but the newest `stride`, which are about to be scored."""
    origin = anchors(ring.newest(settings.stride, _ANCHOR_ROWS)[:, 0])
    unfitted = settings.stride + settings.lags
    room, count = settings.memory - unfitted, ring.filled - unfitted
    x, y = ring.lagged(origin, settings.stride, room, settings.lags)
    x, y, present = (
        trimmed(x, count, 1),
        trimmed(y, count, 1),
        trimmed(xp.arange(room) < count, count),
    )
    rows = count.astype(x.dtype)
    return Running(Fit.of(x, y, present, bool(ring.classes)), origin, rows, xp.zeros_like(rows))
