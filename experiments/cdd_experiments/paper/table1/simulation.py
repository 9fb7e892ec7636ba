"""The simulation behind each entry of Table 1."""

import functools
import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, Self

import jax
from pydantic import model_validator

import cdd_jax
from cdd_experiments.baselines import knn_kl
from cdd_experiments.datasets import power_models
from cdd_experiments.datasets.scaling import same_scale
from cdd_experiments.experiment import (
    Cell,
    Columns,
    Count,
    Labels,
    Level,
    Output,
    Positive,
    Rows,
    Settings,
    Several,
    check_readings,
)
from cdd_experiments.methods import OURS, VARIANTS, for_a_loop
from cdd_experiments.own_methods import OwnTests
from cdd_experiments.reporting.rates import rounded


class Reading(Settings):
    """One way to fill in the settings that section 4.1 leaves open.

    Attributes:
        fitted: whether these values were chosen to match the printed table.
        mean: the mean of every column of x.
        spread: the standard deviation of every column of x.
        standardize: whether the pooled columns are standardised before the test.
        width: the kernel width, or None for Silverman's.
    """

    fitted: bool
    mean: float
    spread: Positive
    standardize: bool
    width: Positive | None

    def titled(self, name: str) -> str:
        return f"{name} (fitted)" if self.fitted else name

    def in_words(self) -> str:
        width = "Silverman's width" if self.width is None else f"a width of {self.width:g}"
        return (
            f"normal inputs of mean {self.mean:g} and s.d. {self.spread:g}"
            f"{', standardised,' * self.standardize} and a kernel with {width}"
        )

    def __str__(self) -> str:
        scaling = "standardised" if self.standardize else "raw"
        width = "Silverman's width" if self.width is None else f"width {self.width:g}"
        return f"x ~ N({self.mean:g}, {self.spread:g}² I), {scaling}, {width}"


class Config(OwnTests):
    OUR_METHODS = "conditional_kl", "vn_correntropy", "logdet_correntropy", OURS

    readings: Several[str]
    data: dict[str, Reading]
    dimensions: Several[Columns]
    methods: Several[str]
    rows: Rows
    runs: Count
    permutations: Count
    level: Level

    @model_validator(mode="after")
    def _readings_are_defined(self) -> Self:
        check_readings(self.readings, self.data)
        return self


def cells(config: Config) -> list[Labels]:
    labels = "reading", "p", "first", "second", "method"
    models = power_models.MODELS
    grid = itertools.product(config.readings, config.dimensions, models, models, config.methods)
    return [dict(zip(labels, values, strict=True)) for values in grid]


def run(config: Config, cell: Cell) -> Output:
    reading, draws = config.data[cell["reading"]], cell.without("method")
    x64 = jax.config.values["jax_enable_x64"]

    def test(index: int) -> dict[str, float]:
        # A new thread does not inherit JAX's precision from the one that started it.
        with jax.enable_x64(x64):
            return replicate(reading, draws, index, cell["method"], config)

    # The user's function may not be safe to call from two threads.
    if config.is_own(cell["method"]):
        return Output(list(map(test, range(config.runs))))
    # One test is too small to keep two cores busy.
    with ThreadPoolExecutor(2) as pool:
        return Output(list(pool.map(test, range(config.runs))))


class Sizes(Protocol):
    """What the configs of Table 1 and of its search both say."""

    rows: int
    runs: int
    permutations: int


def replicate(
    reading: Reading, draws: Cell, index: int, method: str, sizes: Sizes
) -> dict[str, float]:
    """Tests fresh samples of the models `draws["first"]` and `draws["second"]`."""
    rng = draws.rng(index)
    (x1, y1), (x2, y2) = (
        power_models.sample(rng, draws[side], sizes.rows, draws["p"], reading.mean, reading.spread)
        for side in ("first", "second")
    )
    # The library's tests scale the samples themselves.
    if reading.standardize and method not in [OURS, *VARIANTS]:
        (x1, x2), (y1, y2) = same_scale([x1, x2]), same_scale([y1, y2])
    if method == "conditional_kl":
        statistic, pvalue = knn_kl.permutation_test(rng, x1, y1, x2, y2, sizes.permutations)
    elif isinstance(sizes, Config) and sizes.is_own(method):
        samples = x1, y1, x2, y2
        statistic, pvalue = sizes.outcome(method, draws.key(index), samples, sizes.permutations)
    else:
        result = _library_test(method, reading, sizes)(draws.key(index), x1, y1, x2, y2)
        statistic, pvalue = float(result.statistic), float(result.pvalue)
    return {"run": index, "statistic": rounded(statistic), "pvalue": rounded(pvalue)}


def _library_test(method: str, reading: Reading, sizes: Sizes) -> Callable[..., Any]:
    runs, permutations = sizes.runs, sizes.permutations
    if method == OURS:
        return for_a_loop(cdd_jax.conditional_test, runs, permutations=permutations)
    test = for_a_loop(
        cdd_jax.permutation_test,
        runs,
        standardize=reading.standardize,
        permutations=permutations,
        **VARIANTS[method],
    )
    return functools.partial(test, width=reading.width)
