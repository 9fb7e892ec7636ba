"""What an experiment provides, and what the runner hands to it.

A run is one execution of an experiment. It is made of cells, independent pieces of work that are
saved one by one. A reading is one named way to fill in settings that the paper leaves open.
"""

import dataclasses
import zlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, TypeVar, runtime_checkable

import jax
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

Item = TypeVar("Item")
Labels = Mapping[str, Any]
Verdict = Literal["reproduced", "partly", "not reproduced"]


def _distinct(items: list[Item]) -> list[Item]:
    if len(set(items)) < len(items):
        raise ValueError("it should hold no value twice")
    return items


def one_of(names: Collection[str]) -> AfterValidator:
    """Returns a validator that accepts only these names, for choices that are not a `Literal`."""

    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"it should be one of {', '.join(names)}")
        return name

    return AfterValidator(check)


def check_readings(readings: Collection[str], defined: Collection[str]) -> None:
    if unknown := [name for name in readings if name not in defined]:
        raise ValueError(f"readings names {unknown[0]!r}; choose from {', '.join(defined)}")


Count = Annotated[int, Field(ge=1, strict=True)]
Rows = Annotated[int, Field(ge=2, strict=True)]
Columns = Annotated[int, Field(ge=1, le=2048, strict=True)]
Positive = Annotated[float, Field(gt=0, strict=True)]
Level = Annotated[float, Field(gt=0, lt=1)]
# A list of one or more values, with no repeats.
Several = Annotated[list[Item], Field(min_length=1), AfterValidator(_distinct)]


class UsageError(Exception):
    """A problem that the user can fix; `cdd` prints it as one line, with no traceback."""


class Settings(BaseModel):
    """A typed config that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclasses.dataclass(frozen=True)
class Cell:
    """One independent piece of a run. Its randomness depends on the seed and its labels only."""

    labels: Labels
    seed: int
    # The user's data, as `ReadsUserFiles.read` returned it; None in every other experiment.
    data: Any = dataclasses.field(default=None, compare=False, repr=False)
    # A folder for a long cell's checkpoints. It may not exist yet, and is kept after the run.
    checkpoints: Path | None = dataclasses.field(default=None, compare=False, repr=False)

    def __getitem__(self, label: str) -> Any:
        return self.labels[label]

    @property
    def name(self) -> str:
        return ",".join(f"{label}={value}" for label, value in self.labels.items())

    def without(self, *labels: str) -> "Cell":
        """Returns a cell whose draws are shared by all cells that differ in these labels only."""
        return Cell({k: v for k, v in self.labels.items() if k not in labels}, self.seed)

    def rng(self, replicate: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.seed, zlib.crc32(self.name.encode()), replicate])

    def key(self, replicate: int = 0) -> jax.Array:
        """Returns a JAX key that is independent of `rng(replicate)`, without compiling."""
        words = self.rng(replicate).spawn(1)[0].integers(2**32, size=2, dtype=np.uint32)
        return jax.random.wrap_key_data(jax.device_put(words), impl="threefry2x32")


@dataclasses.dataclass(frozen=True)
class Output:
    """What one cell produced. The runner adds the cell's labels to each row."""

    rows: list[dict[str, Any]]
    arrays: Mapping[str, np.ndarray] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class Stored:
    """A finished run, read back from its folder."""

    config: Any
    rows: pd.DataFrame
    arrays: Mapping[str, np.ndarray]


@dataclasses.dataclass(frozen=True)
class Claim:
    """A statement of the paper, beside what the stored rows show.

    Attributes:
        stated: the statement.
        ours: what we measured.
        verdict: whether the measurement bears the statement out.
        reason: how the verdict was reached.
    """

    stated: str
    ours: str
    verdict: Verdict
    reason: str


@dataclasses.dataclass(frozen=True)
class Finding:
    """What one reading's rows show, and whether the paper's sentence holds there."""

    text: str
    holds: bool
    holds_in_part: bool


def verdict(holds: bool, in_part: bool, fitted: bool = False) -> Verdict:
    """Returns the verdict on a claim. Settings `fitted` to the paper earn "partly" at best."""
    if holds and not fitted:
        return "reproduced"
    return "partly" if holds or in_part else "not reproduced"


@dataclasses.dataclass(frozen=True)
class Section:
    """The contents of a run's page.

    Attributes:
        claims: the rows of its table of verdicts.
        text: the Markdown under that table.
        tables: text files to write in the run's folder, by file name.
        records: JSON files to write there, by file name.
        summary: what to print in the terminal.
        finding: a plain sentence on what the rows show. It opens the page, and stands for the run
            in the summary of all runs, so it should make sense alone.
        captions: a caption for each figure, by its name in `plot`. The first of them stands under
            the finding. The others follow the text, unless the text itself shows them.
    """

    claims: list[Claim]
    text: str
    tables: Mapping[str, str] = dataclasses.field(default_factory=dict)
    records: Mapping[str, Mapping[str, Any]] = dataclasses.field(default_factory=dict)
    summary: str = ""
    finding: str = ""
    captions: Mapping[str, str] = dataclasses.field(default_factory=dict)


class Experiment(Protocol):
    """The names that an experiment's module defines."""

    @property
    def TITLE(self) -> str: ...

    @property
    def Config(self) -> type[Settings]: ...

    def cells(self, config: Any) -> list[Labels]: ...

    def run(self, config: Any, cell: Cell) -> Output: ...

    def plot(self, stored: Stored) -> Mapping[str, Figure]: ...

    def report(self, stored: Stored) -> Section: ...


class UserData(Protocol):
    @property
    def sha256(self) -> str: ...


@runtime_checkable
class ReadsUserFiles(Protocol):
    """An experiment on the user's own data. It has its own report, and is never published."""

    def read(self, config: Any, quick: bool, seed: int) -> UserData:
        """Reads and checks the data, before the run has a folder."""
