"""A progress bar for a direct call. Compiled code cannot report, so it shows none."""

import contextlib
import contextvars
from collections.abc import Iterator, Sequence
from typing import Any

from cdd_jax._arrays.namespace import on_numpy

# In seconds. A call that is over sooner shows nothing.
DELAY = 1.0
_FORMAT = "{desc}: {bar:20} step {n_fmt} of {total_fmt}{postfix} [{elapsed}]"


class _Display:
    """Counts steps rather than time, since the data decide how many passes each step takes."""

    def __init__(self, title: str, steps: Sequence[str]) -> None:
        # Only those who ask for a bar pay for this import.
        from tqdm import tqdm

        self.steps, self.step, self.passes = steps, steps[0], 0
        timing = {"delay": DELAY, "mininterval": DELAY / 2, "miniters": 0}
        self.bar: Any = tqdm(None, title, len(steps), leave=False, bar_format=_FORMAT, **timing)

    def show(self, detail: str = "") -> None:
        self.bar.set_postfix_str(self.step + detail, refresh=False)
        self.bar.update(self.steps.index(self.step) + 1 - self.bar.n)


_display: contextvars.ContextVar[_Display | None] = contextvars.ContextVar("display", default=None)


@contextlib.contextmanager
def shown(wanted: bool, title: str, steps: Sequence[str]) -> Iterator[None]:
    """Shows on standard error which of the steps a kernel has reached, if that is wanted."""
    display = _Display(title, steps) if wanted else None
    before = _display.set(display)
    try:
        yield
    finally:
        _display.reset(before)
        if display:
            display.bar.close()


def reached(step: str) -> None:
    if (display := _display.get()) and on_numpy():
        display.step, display.passes = step, 0
        display.show()


def reading(share: float) -> None:
    """Reports the share of the rows that a pass has read. It is 0 as each pass begins."""
    if display := _display.get():
        display.passes += not share
        display.show(f", pass {display.passes} at {share:.0%}")
