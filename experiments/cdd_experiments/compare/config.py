"""The keys of `experiment=compare`, and its limits."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from cdd_experiments.experiment import Count, Level, Settings

MAX_BYTES = 2_000_000_000
MAX_FILE_COLUMNS = 20_000
MIN_ROWS = 10
# These are the library's limits, checked here before anything large is read or built.
MIN_UNITS = 10
MIN_UNITS_PER_SAMPLE = 5
MAX_SAMPLES = 100
MAX_ROWS = 10_000_000
MAX_INPUTS = 512
MAX_TARGETS = 32
MAX_CATEGORIES = 256
MAX_VALUES_OF_TARGETS = 40_000_000
MAX_LABELS = 100_000_000
# This is under the library's limit, since each cell is first held as text.
MAX_VALUES = 120_000_000


def _as_text(value: Any) -> Any:
    """Hydra reads a name such as 2024 as a number."""
    return str(value) if isinstance(value, int | float) else value


Name = Annotated[str, BeforeValidator(_as_text), Field(pattern=r"\S")]
Names = Annotated[list[Name], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
Decimal = Literal["auto", "point", "comma"]


class Config(Settings):
    first: Name | None
    second: Name | None
    group: Name | None
    target: Names | None
    columns: Names | None
    ignore: Names
    categories: Names
    # Runs that were stored before these three keys existed lack them.
    by: Name | None = None
    unit: Name | None = None
    block: Count | None = None
    missing: Literal["refuse", "drop", "keep"]
    decimal: Decimal
    level: Level
    permutations: Annotated[int, Field(ge=1, le=100_000, strict=True)]

    @model_validator(mode="after")
    def _can_reject(self) -> Self:
        if 1 / (self.permutations + 1) > self.level:
            raise ValueError(
                f"no p-value can reach a level of {self.level:g} with {self.permutations} "
                f"permutations, so use at least {math.ceil(1 / self.level) - 1}"
            )
        return self
