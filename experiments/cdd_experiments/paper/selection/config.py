"""The settings of a comparison of feature selectors."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cdd_experiments.datasets import classification
from cdd_experiments.experiment import Count, Positive, Rows, Settings, Several, one_of
from cdd_experiments.methods import TITLES, VARIANTS

SELECTOR, RANDOM, KL = "selector", "random", "conditional_kl"
_NAMES = {SELECTOR: "DivergenceSelector (ours)", RANDOM: "Random", KL: TITLES[KL]}
Weight = Annotated[float, Field(ge=0, strict=True)]


class Reading(Settings):
    """One way to fill in what section 5.3 leaves open: how the four variants take the data."""

    target: Literal["continuous", "categorical"]
    standardize: bool
    shuffle: bool
    width: Positive | None = None
    ridge: Positive | None = None


class Criterion(Settings):
    """The arguments of `baselines.information.select`."""

    beta: Weight
    gamma: Weight
    bins: Annotated[int, Field(ge=2, le=64, strict=True)]


class Config(Settings):
    """A method is a key of `criterion`, "VARIANT/READING", or one that has no settings."""

    data: Several[Annotated[str, one_of(classification.LOADERS)]]
    counts: Several[Count]
    folds: Annotated[int, Field(ge=2, le=10, strict=True)]
    methods: Several[str]
    reading: dict[str, Reading]
    criterion: dict[str, Criterion]
    kl_rows: Rows

    @model_validator(mode="after")
    def _methods_are_defined(self) -> Self:
        variants = [f"{variant}/{reading}" for variant in VARIANTS for reading in self.reading]
        known = [*_NAMES, *self.criterion, *variants]
        if unknown := [name for name in self.methods if name not in known]:
            raise ValueError(f"methods names {unknown[0]!r}; choose from {', '.join(known)}")
        return self


def title(method: str) -> str:
    variant, _, reading = method.partition("/")
    return f"{TITLES[variant]}, {reading}" if reading else _NAMES.get(method, method)
