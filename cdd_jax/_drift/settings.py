"""A drift detector's settings: their defaults, and which go together."""

import dataclasses
import math
from typing import Self, get_args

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

# The defaults were chosen on generated streams. A costlier check has a longer stride.
_DEFAULT_MEMORY = 320
_MARTINGALE_STRIDE = 4
_WINDOW_STRIDE = 10
_CONDITIONAL_STRIDE = 16
# By default there are enough permutations for this many to fall in the tail that alarms. With
# fewer, the randomness of the p-value costs power.
_TAIL_DRAWS = 4

# The sizes of batches are our choice, and affect only the speed.
_CONDITIONAL_BATCH = 64
_SPARE_DRAWS = 6
_MAX_BATCH = 128

# Keeps a count that should be a whole number from being rounded to its neighbour.
_ROUNDING_SLACK = 1e-9
_PAPER_ONLY = ("divergence", "matrix", "width", "standardize")


@dataclasses.dataclass(frozen=True)
class Settings:
    """The arguments of `DriftDetector`, with the defaults filled in.

    `permutations` is 0 for the default scheme, which draws none. Settings are hashable, so that
    they can be static under `jit`. Pickles name this class and its fields.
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
    ) -> Self:
        check_choice("target", target, get_args(Target))
        check_choice("conditional", conditional, (True, False))
        counts = {"memory": memory, "stride": stride, "permutations": permutations}
        for name, count in (counts | {"window": window}).items():
            if count is not None:
                check_count(name, count)
        _check_combination(conditional, memory, permutations, window, options)
        memory = _checked_memory(memory, window)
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
        if window or conditional:
            permutations = _checked_permutations(permutations, interval / stride)
        return cls(
            target=target,
            false_alarm_interval=interval,
            conditional=bool(conditional),
            memory=memory,
            stride=int(stride),
            permutations=int(permutations or 0),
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
        wanted = _CONDITIONAL_BATCH if self.conditional else 2 * self.allowed_draws + _SPARE_DRAWS
        return min(wanted, _MAX_BATCH, self.permutations + 1)

    @property
    def least_rows(self) -> int:
        """How many rows a check needs. Only the default scheme can use a part-filled memory."""
        return self.memory if self.permutations else self.stride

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
            "permutations is set, but the default scheme draws none; drop it, or pass a window or "
            "conditional=True."
        )


def _default_stride(conditional: bool, window: int | None) -> int:
    if window:
        return min(_WINDOW_STRIDE, window)
    return _CONDITIONAL_STRIDE if conditional else _MARTINGALE_STRIDE


def _checked_memory(memory: int | None, window: int | None) -> int:
    if window is not None:
        if not 2 <= window <= MAX_MEMORY // 2:
            raise ValueError(f"window is {window}; it must be from 2 to {MAX_MEMORY // 2} rows.")
        return 2 * int(window)
    if memory is not None and not _LEAST_MEMORY <= memory <= MAX_MEMORY:
        raise ValueError(f"memory is {memory}; it must be {_LEAST_MEMORY} to {MAX_MEMORY} rows.")
    return int(memory or _DEFAULT_MEMORY)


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
