"""The settings of Table 2."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cdd_experiments.datasets import streams
from cdd_experiments.experiment import (
    Count,
    Positive,
    Rows,
    Settings,
    Several,
    check_readings,
    one_of,
)
from cdd_experiments.methods import CONDITIONAL_DETECTOR, DETECTOR, TITLES, VARIANTS

ERROR_BASED = {"ddm": "DDM", "eddm": "EDDM", "hddm_a": "HDDM-A", "hddm_w": "HDDM-W"}
RIVALS = [*ERROR_BASED, "perm"]
OURS = DETECTOR, CONDITIONAL_DETECTOR
NAMES = {
    **ERROR_BASED,
    "perm": TITLES["perm"],
    **{variant: TITLES[variant] for variant in VARIANTS},
    **{detector: TITLES[detector] for detector in OURS},
    "never": "No detector",
    "oracle": "Told each drift",
}
STREAMS = {**streams.TITLES, "generated": "Generated stand-in"}
# The setting of a method that is run with its defaults.
USUAL = "usual"
# The setting of our detector that allows it as many false alarms as the methods with windows.
MATCHED = "matched"


class Reading(Settings):
    """One way to fill in what the paper leaves open: how its variants take the rows."""

    standardize: bool
    target: Literal["continuous", "categorical"]


class Windows(Settings):
    """Shared by PERM and the paper's variants; the names are those of `DriftDetector`."""

    window: Annotated[int, Field(ge=2, le=2048, strict=True)]
    stride: Count
    permutations: Count
    false_alarm_interval: Positive

    @property
    def level(self) -> float:
        return self.stride / self.false_alarm_interval

    @model_validator(mode="after")
    def _can_alarm(self) -> Self:
        if self.stride > self.window or not 1 / (self.permutations + 1) <= self.level <= 0.5:
            raise ValueError(
                "stride should be at most window, and stride / false_alarm_interval from "
                "1 / (permutations + 1) to 0.5"
            )
        return self


class Config(Settings):
    streams: Several[Annotated[str, one_of(STREAMS)]]
    methods: Several[Annotated[str, one_of(NAMES)]]
    runs: Annotated[int, Field(ge=2, strict=True)]
    training_rows: Annotated[Rows, Field(le=400)]
    tolerance: Count
    other_tolerances: list[Count]
    windows: Windows
    readings: Several[str]
    reading: dict[str, Reading]
    thresholds: dict[Annotated[str, one_of(ERROR_BASED)], Several[Positive]]
    tuning_runs: Count

    @model_validator(mode="after")
    def _readings_are_defined(self) -> Self:
        check_readings(self.readings, self.reading)
        return self

    def settings(self, method: str) -> list[str]:
        if method in VARIANTS:
            return self.readings
        if method in OURS:
            return [USUAL, MATCHED]
        return [USUAL, "tuned"] if method in self.thresholds else [USUAL]


def title(method: str, setting: str) -> str:
    return NAMES[method] if setting == USUAL else f"{NAMES[method]}, {setting}"
