"""The settings of a comparison of feature selectors."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cdd_experiments.datasets import classification
from cdd_experiments.experiment import Count, Positive, Rows, Settings, Several, one_of
from cdd_experiments.methods import TITLES, VARIANTS

SELECTOR, RANDOM, KL = "selector", "random", "conditional_kl"
TUNED_SELECTOR, TUNED_INFORMATION = "selector_in_fold", "information_in_fold"
_NAMES = {SELECTOR: "DivergenceSelector (ours)", RANDOM: "Random", KL: TITLES[KL]}
_TUNED_NAMES = {
    TUNED_SELECTOR: "Fold-tuned selector (ours)",
    TUNED_INFORMATION: "Fold-tuned information",
}
OURS = (SELECTOR, TUNED_SELECTOR)
Folds = Annotated[int, Field(ge=2, le=10, strict=True)]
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
    """A method is a key of `criterion` or of `tuned`, "VARIANT/READING", or one with no settings.

    Each key of `tuned` lists other methods. In every fold it takes the one that does best in a
    cross-validation of that fold's training rows, in `inner_folds` parts.
    """

    data: Several[Annotated[str, one_of(classification.LOADERS)]]
    counts: Several[Count]
    folds: Folds
    methods: Several[str]
    reading: dict[str, Reading]
    criterion: dict[str, Criterion]
    kl_rows: Rows
    tuned: dict[str, Several[str]] = Field(default_factory=dict)
    inner_folds: Folds = 3

    @model_validator(mode="after")
    def _methods_are_defined(self) -> Self:
        variants = [f"{variant}/{reading}" for variant in VARIANTS for reading in self.reading]
        known = [*_NAMES, *self.criterion, *variants]
        _check_names("methods", self.methods, [*known, *self.tuned])
        untuned = [name for name in known if name not in self.tuned]
        for name in self.methods:
            _check_names(f"tuned.{name}", self.tuned.get(name, []), untuned)
        return self


def _check_names(key: str, names: list[str], known: list[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"{key} names {unknown[0]!r}; choose from {', '.join(known)}")


def title(method: str) -> str:
    variant, _, reading = method.partition("/")
    return (
        f"{TITLES[variant]}, {reading}" if reading else (_NAMES | _TUNED_NAMES).get(method, method)
    )
