"""The settings of Fig. 3."""

import itertools
import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cdd_experiments.experiment import Count, Level, Positive, Settings, Several, one_of
from cdd_experiments.methods import ADJUSTED, TITLES, VARIANTS

OWN, RANDOM = "own_graph", "random_graph"
GRAPHS = [OWN, *VARIANTS, ADJUSTED, RANDOM]
NAMES = {
    OWN: "CCMTL, own graph",
    **{variant: f"CCMTL, {TITLES[variant]}" for variant in VARIANTS},
    ADJUSTED: "CCMTL, adjusted (ours)",
    RANDOM: "CCMTL, random graph",
    "mssl": "MSSL",
    "mtrl": "MTRL",
    "ridge": "Separate ridge fits",
    "mean": "Each patient's mean",
}
# These show what each patient's own rows achieve, so they always fit that patient's level freely.
_SEPARATE = ["ridge", "mean"]
Grid = dict[str, list[float]]
Intercept = Literal["penalised", "free"]


class Data(Settings):
    name: Literal["parkinsons", "generated_patients"]


class Penalty(Settings):
    penalty: Several[Positive]


class Mssl(Settings):
    coupling: Several[Positive]
    sparsity: Several[Positive]


class Mtrl(Settings):
    ridge: Several[Positive]
    coupling: Several[Positive]


class Grids(Settings):
    ccmtl: Penalty
    mssl: Mssl
    mtrl: Mtrl
    ridge: Penalty

    @model_validator(mode="after")
    def _same_budget(self) -> Self:
        sizes = {name: math.prod(len(values) for _, values in grid) for name, grid in self}
        if len(set(sizes.values())) > 1:
            raise ValueError(f"every method should have as many candidates, but they have {sizes}")
        return self

    def of(self, method: str) -> Grid:
        """Returns the values of each hyper-parameter, in ascending order."""
        grid = getattr(self, "ccmtl" if method in GRAPHS else method, [])
        return {name: sorted(values) for name, values in grid}

    def candidates(self, method: str) -> list[tuple[float, ...]]:
        return list(itertools.product(*self.of(method).values()))


class Reading(Settings):
    """What the paper leaves open: whether time is an input, and how a patient's level is fitted.

    MTRL's authors leave its intercepts free. With `equal_terms`, it fits them as CCMTL and MSSL do.
    """

    time: bool
    intercept: Intercept
    equal_terms: bool = False
    grids: Grids

    def intercept_of(self, method: str) -> Intercept:
        exempt = method in _SEPARATE or (method == "mtrl" and not self.equal_terms)
        return "free" if exempt else self.intercept

    @property
    def favours_mtrl(self) -> bool:
        return self.intercept_of("mtrl") != self.intercept

    def __str__(self) -> str:
        but = " except MTRL's" if self.favours_mtrl else ""
        return f"{'with' if self.time else 'without'} time, {self.intercept} intercepts{but}"


class Config(Settings):
    data: Data
    reading: dict[str, Reading]
    readings: Several[str]
    methods: Several[Annotated[str, one_of(NAMES)]]
    shares: Several[Level]
    splits: Annotated[int, Field(ge=2, strict=True)]
    folds: Annotated[int, Field(ge=2, strict=True)]
    neighbours: Count
    tolerance: Positive
    mssl_rounds: Count
    mssl_search_steps: Count
    mssl_final_steps: Count

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if unknown := set(self.readings) - set(self.reading):
            known = ", ".join(self.reading)
            raise ValueError(f"there is no reading {min(unknown)!r}; choose from {known}")
        if OWN not in self.methods:
            raise ValueError(f"methods should include {OWN}, which the others are compared with")
        return self
