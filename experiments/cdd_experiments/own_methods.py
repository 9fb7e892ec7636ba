"""The user's own tests and divergences, entered beside ours through Hydra's `_target_`."""

import inspect
import math
import re
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, ClassVar

import jax
import numpy as np
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from pydantic import AfterValidator, ConfigDict, Field, model_serializer, model_validator
from scipy import stats

from cdd_experiments.experiment import Settings, UsageError
from cdd_experiments.methods import TITLES

IMPORT_ADVICE = "Check the spelling, and install its package or put its folder on PYTHONPATH."
_SAMPLES = "x1", "y1", "x2", "y2"


class BadResultError(UsageError):
    """The user's function returned something unusable, on the samples of one cell."""


def _plain_and_new(name: str) -> str:
    # The name goes into Markdown, LaTeX and CSV files as it is, with spaces for its underscores.
    if not re.fullmatch("[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", name):
        raise ValueError("it should be words of letters and digits, joined by _, such as my_test")
    if name in TITLES or TITLES[name] in TITLES.values():
        raise ValueError("it is the name of one of our methods, so choose another")
    return name


Name = Annotated[str, AfterValidator(_plain_and_new)]


class Entry(Settings):
    """The import path of a function. Every other key is an option, passed to it by name."""

    model_config = ConfigDict(extra="allow")
    path: str = Field(alias="_target_")

    @model_validator(mode="before")
    @classmethod
    def _is_a_mapping(cls, values: Any) -> Any:
        if not isinstance(values, str | dict):
            raise ValueError("it should name a function, as in {_target_: my_lab.my_test}")
        return {"_target_": values} if isinstance(values, str) else values

    @model_serializer
    def as_config(self) -> dict[str, Any]:
        return {"_target_": self.path, **(self.model_extra or {})}


class OwnDivergences(Settings):
    """A config whose `methods` the user may add to. Only computing imports their code."""

    OUR_METHODS: ClassVar[Collection[str]]

    own_divergences: dict[Name, Entry] = Field({})

    @model_validator(mode="before")
    @classmethod
    def _enter(cls, values: Any) -> Any:
        """Appends each entry that `methods` does not list already."""
        if not isinstance(values, dict) or not isinstance(values.get("methods"), list):
            return values
        groups = [values.get(key) for key in ("own_tests", "own_divergences")]
        own = [name for group in groups if isinstance(group, dict) for name in group]
        if len(set(own)) < len(own):
            raise ValueError("own_tests and own_divergences should share no name")
        if unknown := [name for name in values["methods"] if name not in [*cls.OUR_METHODS, *own]]:
            choices = ", ".join([*cls.OUR_METHODS, *own])
            raise ValueError(f"methods names {unknown[0]!r}; choose from {choices}")
        methods = [*values["methods"], *(name for name in own if name not in values["methods"])]
        return cls._with_defaults(values | {"methods": methods}, own)

    @classmethod
    def _with_defaults(cls, values: dict[str, Any], own: list[str]) -> dict[str, Any]:
        """Fills in any settings that each method needs."""
        return values

    def is_own(self, method: str) -> bool:
        return method not in self.OUR_METHODS

    def check_imports(self) -> None:
        for name in self.own_divergences:
            self.divergence(name, "continuous")

    def divergence(self, name: str, target: str) -> Callable[..., float]:
        """Returns a function of (x1, y1, x2, y2)."""
        where = f"experiment.own_divergences.{name}"
        function = _loaded(where, self.own_divergences[name], _SAMPLES, {"target": target})
        # The same arrays are used again, so the function gets copies that it is free to change.
        return lambda *samples: _number(where, function(*map(np.array, samples)))


class OwnTests(OwnDivergences):
    """A config that takes tests too, and makes a permutation test of each divergence."""

    own_tests: dict[Name, Entry] = Field({})

    def check_imports(self) -> None:
        super().check_imports()
        for name in self.own_tests:
            self._test(name, "continuous", permutations=1)

    def outcome(
        self, name: str, key: jax.Array, samples: tuple[np.ndarray, ...], permutations: int
    ) -> tuple[float, float]:
        """Returns the statistic, which is NaN if a test gives none, and the p-value."""
        target = "categorical" if samples[1].dtype == bool else "continuous"
        if name in self.own_divergences:
            return _permuted(self.divergence(name, target), key, samples, permutations)
        result = self._test(name, target, permutations)(key, *samples)
        where = f"experiment.own_tests.{name}"
        pvalue = _number(where, getattr(result, "pvalue", result))
        if not 0 <= pvalue <= 1:
            raise BadResultError(
                f"{where} returned {pvalue:g}; it should return a p-value in [0, 1]."
            )
        statistic = np.asarray(getattr(result, "statistic", math.nan), float)
        return statistic.item() if statistic.size == 1 else math.nan, pvalue

    def _test(self, name: str, target: str, permutations: int) -> Callable[..., Any]:
        offered = {"target": target, "permutations": permutations}
        where = f"experiment.own_tests.{name}"
        return _loaded(where, self.own_tests[name], ("key", *_SAMPLES), offered)


def _loaded(
    where: str, entry: Entry, arguments: tuple[str, ...], offered: Mapping[str, Any]
) -> Callable[..., Any]:
    """Returns the entry's function with its options, and with those `offered` that it names."""
    try:
        function = instantiate(entry.as_config(), _partial_=True, _convert_="all")
    except InstantiationException as error:
        # Hydra wraps the error that says what went wrong in up to two of its own.
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        reason = f"{type(cause).__name__}: {str(cause).partition(chr(10))[0]}"
        raise UsageError(f"{where} cannot load {entry.path} ({reason}). {IMPORT_ADVICE}") from None
    signature = inspect.signature(function.func)
    wanted = {name: value for name, value in offered.items() if name in signature.parameters}
    options = wanted | function.keywords
    try:
        signature.bind(*function.args, *arguments, **options)
    except TypeError as error:
        call = ", ".join([*arguments, *(f"{option}=..." for option in function.keywords)])
        raise UsageError(
            f"{where} cannot call {entry.path}({call}): {error}. Change the function's "
            "parameters, or the entry's options."
        ) from None
    return lambda *values: function(*values, **options)


def _number(where: str, result: Any) -> float:
    value = np.asarray(result, object if isinstance(result, tuple | list) else None)
    if value.size != 1 or value.dtype.kind not in "fiu":
        raise BadResultError(
            f"{where} returned a {type(result).__name__}; it should be one number."
        )
    if not np.isfinite(value):
        raise BadResultError(f"{where} returned {value.item()}; it should be a finite number.")
    return float(value.item())


def _permuted(
    divergence: Callable[..., float],
    key: jax.Array,
    samples: tuple[np.ndarray, ...],
    permutations: int,
) -> tuple[float, float]:
    """Runs the paper's Algorithm 1 with another statistic."""
    x1, y1, x2, y2 = samples
    x, y = np.concatenate([x1, x2]), np.concatenate([y1, y2])
    result = stats.permutation_test(
        np.split(np.arange(len(x)), [len(x1)]),
        lambda first, second: divergence(x[first], y[first], x[second], y[second]),
        n_resamples=permutations,
        alternative="greater",
        rng=np.random.default_rng(np.asarray(jax.random.key_data(key))),
    )
    return float(result.statistic), float(result.pvalue)
