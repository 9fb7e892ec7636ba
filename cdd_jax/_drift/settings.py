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

MAX_MEMORY = 4096
MAX_PERMUTATIONS = 1_000_000
_LEAST_MEMORY = 50
_MEMORY = 320
# By default this many draws fall in the tail that alarms; with fewer, their luck costs power.
_TAIL_DRAWS = 4
_REDRAWS_PER_BATCH = 64
_MOST_PER_BATCH = 128
_PAPER_ONLY = ("divergence", "matrix", "width", "standardize")


@dataclasses.dataclass(frozen=True)
class Settings:
    """The arguments of `DriftDetector`, with the defaults filled in. Hashable, so static."""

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
        stride = stride or (min(10, window) if window else 16 if conditional else 4)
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
        return math.floor(self.level * (self.permutations + 1) + 1e-9)

    @property
    def draws_per_batch(self) -> int:
        """Half of all checks stop within twice the allowed draws."""
        wanted = _REDRAWS_PER_BATCH if self.conditional else 2 * self.allowed_draws + 6
        return min(wanted, _MOST_PER_BATCH, self.permutations + 1)

    @property
    def least_rows(self) -> int:
        """How many rows must have arrived before a check. Bets can do with part of a memory."""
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
    usual = checked_options("von_neumann", "correntropy", None, True, None)
    for name in _PAPER_ONLY:
        if getattr(options, name) != getattr(usual, name):
            raise ValueError(
                f"{name} belongs to the paper's scheme; also pass a window, such as window=100."
            )
    if permutations is not None and not conditional:
        raise ValueError(
            "permutations is set, but the default scheme draws none; drop it, or pass a window or "
            "conditional=True."
        )


def _checked_memory(memory: int | None, window: int | None) -> int:
    if window is not None:
        if not 2 <= window <= MAX_MEMORY // 2:
            raise ValueError(f"window is {window}; it must be from 2 to {MAX_MEMORY // 2} rows.")
        return 2 * int(window)
    if memory is not None and not _LEAST_MEMORY <= memory <= MAX_MEMORY:
        raise ValueError(f"memory is {memory}; it must be {_LEAST_MEMORY} to {MAX_MEMORY} rows.")
    return int(memory or _MEMORY)


def _checked_permutations(permutations: int | None, checks_per_alarm: float) -> int:
    least = math.ceil(checks_per_alarm - 1e-9) - 1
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
