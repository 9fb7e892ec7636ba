"""A drift detector's settings: their defaults, and which go together."""

import dataclasses
import math
import numbers
from typing import Self, get_args

from cdd_jax._conditional.limits import MAX_INPUTS
from cdd_jax._inputs.options import (
    Divergence,
    Matrix,
    Options,
    Target,
    check_choice,
    check_count,
    checked_number,
    checked_options,
)

# The limits are our choice. The default scheme holds matrices of memory x memory values.
MAX_MEMORY = 4096
MAX_PERMUTATIONS = 1_000_000
_LEAST_MEMORY = 50

# The defaults were chosen on generated streams.
_DEFAULT_MEMORY = 320
_CONDITIONAL_MEMORY = 2048
_MARTINGALE_STRIDE = 4
_CONDITIONAL_STRIDE = 8
_WINDOW_STRIDE = 10
# The conditional scheme's first fit has this many rows.
_FIRST_FIT = 48
# By default there are enough permutations for this many to fall in the tail that alarms. With
# fewer, the randomness of the p-value costs power.
_TAIL_DRAWS = 4

# The sizes of batches are our choice, and affect only the speed.
_SPARE_DRAWS = 6
_MAX_BATCH = 128

# Keeps a count that should be a whole number from being rounded to its neighbour.
_ROUNDING_SLACK = 1e-9
_PAPER_ONLY = ("divergence", "matrix", "width", "standardize")


@dataclasses.dataclass(frozen=True)
class Settings:
    """The arguments of `DriftDetector`, with the defaults filled in.

    Only the paper's scheme uses `permutations`. Settings are hashable, so that they can be static
    under `jit`. Pickles name this class and its fields, and those of release 0.1.0 lack `lags`.
    """

    target: Target
    false_alarm_interval: float
    conditional: bool
    memory: int
    stride: int
    permutations: int
    window: int | None
    divergence: Divergence
    matrix: Matrix
    width: float | None
    standardize: bool
    lags: int = 0

    @classmethod
    def checked(
        cls,
        target: Target,
        false_alarm_interval: float,
        conditional: bool,
        memory: int | None,
        stride: int | None,
        permutations: int | None,
        window: int | None,
        options: Options,
        lags: int,
    ) -> Self:
        check_choice("target", target, get_args(Target))
        check_choice("conditional", conditional, (True, False))
        counts = {"memory": memory, "stride": stride, "permutations": permutations}
        for name, count in (counts | {"window": window}).items():
            if count is not None:
                check_count(name, count)
        _check_combination(conditional, memory, permutations, window, options)
        memory = _checked_memory(memory, window, conditional)
        _check_lags(lags, conditional, memory)
        stride = stride or _default_stride(conditional, window)
        interval = float(checked_number("false_alarm_interval", false_alarm_interval))  # type: ignore[arg-type]
        if stride > memory // 2 or interval < 2 * stride:
            raise ValueError(
                f"stride is {stride}; it must be at most half of the memory ({memory} rows) and "
                f"of false_alarm_interval ({interval:g} rows)."
            )
        if window and math.comb(2 * window, window) / 2 < interval / stride:
            raise ValueError(
                f"window is {window}, which has too few splits ever to alarm at this "
                "false_alarm_interval and stride; widen it, or lower the interval."
            )
        return cls(
            target=target,
            false_alarm_interval=interval,
            conditional=bool(conditional),
            memory=memory,
            stride=int(stride),
            permutations=int(_checked_permutations(permutations, interval / stride))
            if window
            else 0,
            lags=int(lags),
            window=window and int(window),
            **{name: getattr(options, name) for name in _PAPER_ONLY},
        )

    @property
    def level(self) -> float:
        """The chance that one check may alarm falsely."""
        return self.stride / self.false_alarm_interval

    @property
    def allowed_draws(self) -> int:
        """How many draws, the observed one included, may be as large in a check that alarms."""
        return math.floor(self.level * (self.permutations + 1) + _ROUNDING_SLACK)

    @property
    def draws_per_batch(self) -> int:
        """If nothing changed, about half of all checks stop within twice the allowed draws."""
        return min(2 * self.allowed_draws + _SPARE_DRAWS, _MAX_BATCH, self.permutations + 1)

    @property
    def least_rows(self) -> int:
        """How many rows a check needs."""
        if self.conditional:
            return min(_FIRST_FIT + self.lags + self.stride, self.memory)
        return self.memory if self.window else self.stride

    def check_columns(self, inputs: int, outputs: int) -> None:
        """Refuses lags that make too many inputs. For classes, `outputs` is the room for them."""
        if (columns := inputs + self.lags * (inputs + outputs)) > MAX_INPUTS:
            of_y, fewer = f"{outputs} of y", "drop columns"
            if self.target == "categorical":
                of_y, fewer = f"room for {outputs} classes", "merge rare classes"
            raise ValueError(
                f"lags is {self.lags}, which with {inputs} columns of x and {of_y} makes "
                f"{columns:,} inputs; the limit is {MAX_INPUTS}, so lower lags, or {fewer}."
            )

    @property
    def options(self) -> Options:
        return checked_options(self.divergence, self.matrix, self.width, self.standardize, None)


def _check_combination(
    conditional: bool,
    memory: int | None,
    permutations: int | None,
    window: int | None,
    options: Options,
) -> None:
    if window is not None:
        if conditional or memory is not None:
            raise ValueError(
                f"{'conditional' if conditional else 'memory'} does not go with window, which "
                "selects the paper's two windows; drop one of them."
            )
        return
    defaults = checked_options("von_neumann", "correntropy", None, True, None)
    for name in _PAPER_ONLY:
        if getattr(options, name) != getattr(defaults, name):
            raise ValueError(
                f"{name} belongs to the paper's scheme; also pass a window, such as window=100."
            )
    if permutations is not None and not conditional:
        raise ValueError(
            "permutations is set, but the default scheme draws none; drop it, or pass a window."
        )


def _check_lags(lags: int, conditional: bool, memory: int) -> None:
    if isinstance(lags, bool) or not isinstance(lags, numbers.Integral) or int(lags) < 0:
        raise ValueError(f"lags is {lags!r}; it must be a number of earlier rows, 0 or more.")
    if lags and not conditional:
        raise ValueError(
            "lags is set, but only the conditional scheme can take earlier rows as given; also "
            "pass conditional=True."
        )
    if lags > memory // 4:
        raise ValueError(
            f"lags is {lags}; it must be at most a quarter of the memory ({memory} rows), so lower "
            "it or raise memory."
        )


def _default_stride(conditional: bool, window: int | None) -> int:
    if window:
        return min(_WINDOW_STRIDE, window)
    return _CONDITIONAL_STRIDE if conditional else _MARTINGALE_STRIDE


def _checked_memory(memory: int | None, window: int | None, conditional: bool) -> int:
    if window is not None:
        if not 2 <= window <= MAX_MEMORY // 2:
            raise ValueError(f"window is {window}; it must be from 2 to {MAX_MEMORY // 2} rows.")
        return 2 * int(window)
    if memory is not None and not _LEAST_MEMORY <= memory <= MAX_MEMORY:
        raise ValueError(f"memory is {memory}; it must be {_LEAST_MEMORY} to {MAX_MEMORY} rows.")
    return int(memory or (_CONDITIONAL_MEMORY if conditional else _DEFAULT_MEMORY))


def _checked_permutations(permutations: int | None, checks_per_alarm: float) -> int:
    least = math.ceil(checks_per_alarm - _ROUNDING_SLACK) - 1
    if max(least, permutations or 0) > MAX_PERMUTATIONS:
        raise ValueError(
            f"this needs {max(least, permutations or 0):,} permutations, and the limit is "
            f"{MAX_PERMUTATIONS:,}; lower permutations or false_alarm_interval, or raise stride."
        )
    if permutations is None:
        return min(math.ceil(_TAIL_DRAWS * checks_per_alarm) - 1, MAX_PERMUTATIONS)
    if permutations < least:
        raise ValueError(
            f"permutations is {permutations}, too few ever to alarm at this false_alarm_interval "
            f"and stride; pass at least {least}, or leave it out."
        )
    return permutations
