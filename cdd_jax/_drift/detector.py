"""A drift detector that needs no classifier."""

import os
import zipfile
from pathlib import Path
from typing import Any, Self

import jax
import numpy as np
from jax import Array

from cdd_jax._drift import stream
from cdd_jax._drift.alarms import MOST_KEPT, Alarm, flood_warning
from cdd_jax._drift.explaining.change import explained
from cdd_jax._drift.feeding import fed, room_for
from cdd_jax._drift.reading import Layout, read_row, read_rows
from cdd_jax._drift.saving import Progress, from_arrays, to_arrays
from cdd_jax._drift.settings import Settings
from cdd_jax._drift.stream import DriftState
from cdd_jax._inputs.labels import MAX_CLASSES
from cdd_jax._inputs.options import (
    Divergence,
    Matrix,
    Target,
    check_count,
    check_key,
    checked_options,
)
from cdd_jax._inputs.reading import Table
from cdd_jax._inputs.warn import warn_user


class DriftDetector:
    """Watches a stream of rows (x, y), and alarms when the newest differ from those before.

    It keeps the latest rows in a memory, and every few rows it checks whether the newest differ
    from the rest. By default it sees changes in p(x) and in p(y|x), tries recent windows of many
    lengths at once, and needs no tuning. After an alarm it describes the change in `alarms`, and
    forgets all rows. For small or slow changes in p(y|x), pass `conditional=True`. For a time
    series, pass `lags` too.

    A detector is not thread-safe: if several threads update one, rows are lost. Give each thread
    its own, or hold a lock around every call.

    Args:
        key: a JAX random key.
        target: "categorical" for class labels, which may be text. New classes may appear any time.
        false_alarm_interval: how rare false alarms must be. If the rows are independent, the chance
            of one within m rows is at most m divided by this. A longer interval delays true alarms
            by a few rows.
        conditional: alarm only on changes in p(y|x), by a running fit of y to x. Evidence
            adds up from row to row, so it finds smaller changes than the default does.
        lags: if `conditional`, also take x and y of this many earlier rows as given. A time series
            needs this, or its dependence on its own past counts as change. Any dependence that
            reaches further back, such as lasting volatility, still does.
        memory: how many rows to keep; None is 320, or 2,048 if `conditional`. More rows find
            smaller and slower changes, but cost more.
        stride: the number of rows from one check to the next. None is 4, or 8 if `conditional`,
            or 10 with a `window`.
        permutations: the most that one check draws, with a `window`. None takes enough for the
            interval. A check stops drawing once it cannot alarm. It has no effect if `conditional`.
        window: selects the paper's scheme (section 5.2): Algorithm 1 on two consecutive windows of
            this many rows, at the level `stride / false_alarm_interval`. The arguments from
            `divergence` on belong to it, and are those of `conditional_divergence`.

    Example:
        >>> import cdd_jax, jax
        >>> x, noise = jax.random.normal(jax.random.key(0), (2, 600))
        >>> y = (x + noise / 4).at[400:].multiply(-1)
        >>> detector = cdd_jax.DriftDetector(jax.random.key(1))
        >>> flags = detector.scan(x, y)
        >>> print(flags.sum(), 400 <= flags.argmax() < 420, detector.alarms[0].kind)
        1 True dependence
    """

    def __init__(
        self,
        key: Array,
        *,
        target: Target = "continuous",
        false_alarm_interval: float = 50_000,
        conditional: bool = False,
        lags: int = 0,
        memory: int | None = None,
        stride: int | None = None,
        permutations: int | None = None,
        window: int | None = None,
        divergence: Divergence = "von_neumann",
        matrix: Matrix = "correntropy",
        width: float | None = None,
        standardize: bool = True,
    ) -> None:
        check_key(key)
        options = checked_options(divergence, matrix, width, standardize, None)
        settings = Settings.checked(
            target,
            false_alarm_interval,
            conditional,
            memory,
            stride,
            permutations,
            window,
            options,
            lags,
        )
        self._progress = Progress(jax.random.bits(key, (2,), np.uint32), settings)

    @property
    def drift_detected(self) -> bool:
        """Whether the last row raised an alarm."""
        return self._progress.drift_detected

    @property
    def alarms(self) -> tuple[Alarm, ...]:
        """The latest 1,000 alarms, oldest first, each with its estimate of what changed."""
        return self._progress.alarms

    def update(self, x: Any, y: Any) -> None:
        """Takes one row. x is a number, a sequence, or a dict or Series that matches by name.

        Raises:
            ValueError: for a bad row, which leaves the detector as it was.
        """
        self._feed(*read_row(self._progress.layout, x, y, self._progress.settings.target))

    def scan(self, x: Table, y: Table) -> np.ndarray:
        """Takes (n, p) or (n,) rows as `update` would; returns (n,) whether each raised an alarm.

        Raises:
            ValueError: if any row is bad, before taking any.
        """
        layout, rows = read_rows(self._progress.layout, x, y, self._progress.settings.target)
        return self._feed(layout, rows) if len(rows) else np.zeros(0, bool)

    def init(self, inputs: int, *, outputs: int = 1, classes: int | None = None) -> DriftState:
        """Returns an empty state for `step`, with this detector's key and settings.

        Args:
            inputs: the number of columns of x.
            outputs: the number of columns of a continuous y.
            classes: for a categorical y, which `step` takes as a number from 0 to `classes - 1`.
        """
        settings = self._progress.settings
        check_count("inputs", inputs)
        check_count("outputs", outputs)
        Layout.of(inputs, outputs)
        if settings.target == "categorical":
            check_count("classes", classes)
            if outputs > 1 or (classes or 0) > MAX_CLASSES:
                raise ValueError(
                    f"outputs is {outputs} and classes is {classes}; a categorical y is one label "
                    f"from at most {MAX_CLASSES} classes."
                )
        elif classes is not None:
            raise ValueError("classes is set, but y is continuous; pass target='categorical'.")
        settings.check_columns(inputs, classes or outputs)
        state = DriftState.empty(self._progress.key, settings, inputs, outputs, classes or 0)
        return jax.device_put(state)

    step = staticmethod(stream.step)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the detector, with the rows in its memory, to one file, atomically."""
        arrays, path = to_arrays(self._progress), Path(path)
        partial = path.with_name(f".partial-{path.name}")
        with partial.open("wb") as file:
            np.savez(file, **arrays)
        partial.replace(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Returns a saved detector, which goes on as the original would. It runs no stored code."""
        detector = cls.__new__(cls)
        try:
            with Path(path).open("rb") as file:
                detector.__setstate__(np.load(file))
        except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile):
            raise ValueError(
                f"{path} is damaged, or is not a saved detector; pass a file that save wrote."
            ) from None
        return detector

    def __getstate__(self) -> dict[str, Any]:
        return to_arrays(self._progress)

    def __setstate__(self, arrays: dict[str, Any]) -> None:
        self._progress = from_arrays(arrays)

    def _feed(self, layout: Layout, rows: np.ndarray) -> np.ndarray:
        before, settings = self._progress, self._progress.settings
        room = room_for(len(layout.labels)) if layout.labels else 0
        settings.check_columns(layout.inputs, room or layout.outputs)
        flags, alarms = np.zeros(len(rows), bool), []

        def record(index: int, state: DriftState) -> None:
            change = explained(settings, state.ring)
            row = before.rows_seen + index
            alarms.append(Alarm.named(row, change, layout, state.classes, settings.lags))
            flags[index] = True

        # The room for classes starts small, and grows at the row that needs it.
        state = before.state or DriftState.empty(
            np.asarray(before.key), settings, layout.inputs, layout.outputs, min(room, room_for(1))
        )
        state = fed(state, rows, record)
        history = (*before.alarms, *alarms) if alarms else before.alarms
        warning = flood_warning(history, settings) if alarms and not before.warned else None
        # One assignment, so that an interruption leaves the detector as it was.
        self._progress = Progress(
            before.key,
            settings,
            bool(flags[-1]),
            layout,
            state,
            before.rows_seen + len(rows),
            history[-MOST_KEPT:],
            before.warned or bool(warning),
        )
        if warning:
            warn_user(warning, RuntimeWarning)
        return flags
