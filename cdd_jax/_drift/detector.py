"""A drift detector that needs no classifier."""

import dataclasses
import os
import zipfile
from pathlib import Path
from typing import Any, Self

import jax
import numpy as np
from jax import Array

from cdd_jax._drift import stream
from cdd_jax._drift.reading import Layout, read_row, read_rows
from cdd_jax._drift.saving import Progress, from_arrays, to_arrays
from cdd_jax._drift.settings import Settings
from cdd_jax._drift.stream import DriftState, advance_block, split_exactly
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

# Both are our choice, and affect only the speed. One compiled call takes up to this many rows.
_ROWS_PER_BLOCK = 64
# Each new number of class columns compiles again, so the room for classes grows in these steps.
_CLASS_CAPACITIES = (2, 8, 32, MAX_CLASSES)


class DriftDetector:
    """Watches a stream of rows (x, y), and alarms when the newest differ from those before.

    It keeps the latest rows in a memory, and every few rows it checks whether the newest differ
    from the rest. By default it sees changes in p(x) and in p(y|x), tries recent windows of many
    lengths at once, and needs no tuning. After an alarm it forgets all rows.

    A detector is not thread-safe: if several threads update one, rows are lost. Give each thread
    its own, or hold a lock around every call.

    Args:
        key: a JAX random key.
        target: "categorical" for class labels, which may be text. New classes may appear any time.
        false_alarm_interval: how rare false alarms must be. If the rows are independent, the chance
            of one within m rows is at most m divided by this. A longer interval delays true alarms
            by a few rows.
        conditional: alarm only on changes in p(y|x), by `conditional_test`. This is slower, and
            starts only once the memory is full.
        memory: how many rows to keep; None is 320. More rows find smaller changes, but cost more.
        stride: the number of rows from one check to the next. None is 4, or 16 if `conditional`,
            or 10 with a `window`.
        permutations: the most that one check draws, if `conditional` or with a `window`. None
            takes enough for the interval. A check stops drawing once it cannot alarm.
        window: selects the paper's scheme (section 5.2): Algorithm 1 on two consecutive windows of
            this many rows, at the level `stride / false_alarm_interval`. The arguments from
            `divergence` on belong to it, and are those of `conditional_divergence`.

    Example:
        >>> import cdd_jax, jax
        >>> x, noise = jax.random.normal(jax.random.key(0), (2, 600))
        >>> y = (x + noise / 4).at[400:].multiply(-1)
        >>> alarms = cdd_jax.DriftDetector(jax.random.key(1)).scan(x, y)
        >>> print(alarms.sum(), 400 <= alarms.argmax() < 420)
        1 True
    """

    def __init__(
        self,
        key: Array,
        *,
        target: Target = "continuous",
        false_alarm_interval: float = 50_000,
        conditional: bool = False,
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
            target, false_alarm_interval, conditional, memory, stride, permutations, window, options
        )
        self._progress = Progress(jax.random.bits(key, (2,), np.uint32), settings)

    @property
    def drift_detected(self) -> bool:
        """Whether the last row raised an alarm."""
        return self._progress.drift_detected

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
        return DriftState.empty(self._progress.key, settings, inputs, outputs, classes or 0)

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
        state = self._progress.state or DriftState.empty(
            self._progress.key, self._progress.settings, layout.inputs, layout.outputs, 0
        )
        alarms = np.zeros(len(rows), bool)
        block = np.zeros((_ROWS_PER_BLOCK, *state.rows.shape[1:]), state.rows.dtype)
        done = 0
        while done < len(rows):
            part = rows[done : done + _ROWS_PER_BLOCK]
            if layout.labels:
                # A block ends before a class that needs more room. The room then grows at the same
                # row however the rows arrive, so `scan` and `update` give the same alarms.
                state = dataclasses.replace(state, classes=_room(part[0, -1], state.classes))
                part = part[np.maximum.accumulate(part[:, -1]) < state.classes]
            block[: len(part)] = split_exactly(part, block.dtype)
            state, found = advance_block(state, block, len(part))
            alarms[done : done + len(part)] = np.asarray(found)[: len(part)]
            done += len(part)
        # One assignment, so that an interruption leaves the detector as it was.
        self._progress = self._progress._replace(
            drift_detected=bool(alarms[-1]), layout=layout, state=state
        )
        return alarms


def _room(number: float, classes: int) -> int:
    """Returns how many class columns are needed once the class `number` has appeared."""
    return classes if number < classes else next(n for n in _CLASS_CAPACITIES if number < n)
