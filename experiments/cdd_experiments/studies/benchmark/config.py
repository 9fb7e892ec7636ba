"""The settings of the benchmark, and its cells."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from cdd_experiments.datasets.classification import LOADERS
from cdd_experiments.experiment import Columns, Count, Labels, Rows, Settings, Several, one_of
from cdd_experiments.methods import OURS, VARIANTS
from cdd_experiments.paper.fig8.autoencoder.settings import Regulariser, Training
from cdd_experiments.paper.table2.config import Windows

Subject = Literal[
    "conditional_test",
    "permutation_test",
    "marginal_test",
    "conditional_divergence",
    "marginal_divergence",
    "select_features",
]
# `permutation_test`, given the config's `bins`.
BINNED = "binned_permutation_test"
Function = Literal[
    "conditional_test",
    "conditional_effect",
    "permutation_test",
    "binned_permutation_test",
    "marginal_test",
]
Peer = Literal["rcot", "rcit", "kci", "gcm"]
PEERS = get_args(Peer)


class FirstCalls(Settings):
    """One call in each of several new processes, for each subject and kind of input."""

    rows: Rows
    columns: Columns
    inputs: Several[Literal["numpy", "pandas", "jax"]]
    processes: Count


class Shapes(Settings):
    """Tables that all differ in shape. Each pair is the least and the most."""

    tables: Count
    rows: tuple[Rows, Rows]
    columns: tuple[Columns, Columns]

    def ranges(self) -> dict[str, range]:
        rows, columns = (range(least, most + 1) for least, most in (self.rows, self.columns))
        return {"rows": rows, "second_rows": rows, "p": columns}

    @model_validator(mode="after")
    def _has_enough_shapes(self) -> Self:
        if (count := math.prod(map(len, self.ranges().values()))) < self.tables:
            raise ValueError(f"rows and columns allow {count} shapes, for {self.tables} tables")
        return self


class Command(Settings):
    """The two files that `cdd experiment=compare` is timed on."""

    rows: Rows
    columns: Columns
    repeats: Count


class Large(Settings):
    """A long table, with `rows` in each sample, and the functions that are called on it."""

    rows: Rows
    columns: Columns
    functions: Several[Function]
    turns: Count


class Loops(Settings):
    """The functions whose sequential steps are counted, at each number of rows in a sample.

    Attributes:
        gigabytes: the memory of the accelerator that they are traced for, as well as for a CPU.
    """

    functions: Several[Function]
    rows: Several[Rows]
    columns: Columns
    gigabytes: Count


class Wide(Settings):
    """Choosing k of p generated columns."""

    k: Count
    p: Count
    rows: Rows


class Steps(Settings):
    """Training steps of Fig. 8's autoencoders."""

    training: Training
    regulariser: Regulariser
    pixels: Count
    steps: Count


class Pywhy(Settings):
    """The Python that has pywhy-stats, and how many permutations to time there."""

    python: str
    permutations: Count


class Config(Settings):
    rows: Rows
    permutations: Count
    dimensions: Several[Columns]
    scaling_dimension: Columns
    scaling_rows: Several[Rows]
    scaling_permutations: Several[Count]
    repeats: Count
    scaling_repeats: Count
    peers: list[Peer]
    variants: Several[Annotated[str, one_of(VARIANTS)]] = Field(default=list(VARIANTS))
    pywhy: Pywhy | None = None
    null_runs: dict[Annotated[str, one_of([*VARIANTS, OURS, *PEERS])], Count] = Field({})
    accuracy_draws: Annotated[int, Field(ge=0, strict=True)] = 0
    scaling_variants: tuple[Literal["vn_correntropy", "vn_covariance"], ...] = ("vn_correntropy",)
    scaling_columns: tuple[Columns, ...] = ()
    conditional_rows: tuple[Rows, ...] = ()
    direct_rows: tuple[Rows, ...] = ()
    tasks: tuple[Count, ...] = ()
    task_dimension: Columns = 10
    task_rows: tuple[Rows, Rows] = (5, 2000)
    windows: tuple[Windows, ...] = ()
    stream_dimension: Columns = 16
    stream_rows: Rows = 2000
    streams: Count = 3
    streaming_columns: tuple[Columns, ...] = ()
    streaming_rows: Rows = 8000
    selections: tuple[tuple[Annotated[str, one_of(LOADERS)], Count], ...] = ()
    wide_selections: tuple[Wide, ...] = ()
    autoencoder: Steps | None = None
    subjects: tuple[Subject, ...] = ()
    first_calls: FirstCalls | None = None
    shapes: Shapes | None = None
    command: Command | None = None
    large: tuple[Large, ...] = ()
    loops: Loops | None = None
    bins: Count = 128

    @model_validator(mode="after")
    def _nothing_is_repeated(self) -> Self:
        if len(set(self.subjects)) < len(self.subjects):
            raise ValueError("subjects should hold no value twice")
        if len({(table.rows, table.columns) for table in self.large}) < len(self.large):
            raise ValueError("large should hold no shape twice")
        return self

    def scalings(self) -> dict[tuple[str, str], list[int]]:
        """Returns the rising sizes of each curve, by what is varied and the method."""
        curves: dict[tuple[str, str], Sequence[int]] = {
            **{("rows", method): self.scaling_rows for method in self.scaling_variants},
            ("rows", OURS): self.conditional_rows,
            ("rows", "eq9_broadcast"): self.direct_rows,
            **{("p", method): self.scaling_columns for method in self.scaling_variants},
            ("permutations", "vn_correntropy"): self.scaling_permutations,
        }
        return {curve: sorted(sizes) for curve, sizes in curves.items() if sizes}


def cells(config: Config) -> list[Labels]:
    usual = {
        "p": config.scaling_dimension,
        "rows": config.rows,
        "permutations": config.permutations,
    }
    tasks = {"p": config.task_dimension, "rows": max(config.task_rows), "permutations": 0}
    stream = {"p": config.stream_dimension, "rows": config.stream_rows}
    selection = {"study": "selection", "p": 0, "rows": 0, "permutations": 0}
    return [
        *({"study": "speed", **usual, "p": p} for p in config.dimensions),
        *_in_fresh_processes(config),
        *(
            {"study": "accuracy", **usual, "p": p}
            for p in config.dimensions
            if config.accuracy_draws
        ),
        *(
            {"study": "scaling", **usual, "varied": varied, "method": method}
            for varied, method in config.scalings()
        ),
        *_loops(config),
        *({"study": "tasks", **tasks, "tasks": count} for count in config.tasks),
        *({"study": "drift", **stream, **windows.model_dump()} for windows in config.windows),
        *(
            {"study": "streaming", "p": p, "rows": config.streaming_rows, "permutations": 0}
            for p in config.streaming_columns
        ),
        *({**selection, "data": data, "k": k} for data, k in config.selections),
        *({**selection, "data": "wide", **wide.model_dump()} for wide in config.wide_selections),
        *([_training(config.autoencoder)] if config.autoencoder else []),
    ]


def _in_fresh_processes(config: Config) -> list[Labels]:
    def labels(study: str, rows: int, p: int) -> dict[str, str | int]:
        return {"study": study, "p": p, "rows": rows, "permutations": config.permutations}

    found: list[Labels] = []
    if config.subjects and (first := config.first_calls):
        found.append(labels("first_call", first.rows, first.columns))
    if config.subjects and (shapes := config.shapes):
        found.append(labels("shapes", shapes.rows[1], shapes.columns[1]))
    if command := config.command:
        found.append(labels("command", command.rows, command.columns))
    for table in config.large:
        found.append(labels("large", table.rows, table.columns) | {"bins": config.bins})
    return found


def _loops(config: Config) -> list[Labels]:
    if not (loops := config.loops):
        return []
    sizes = {"p": loops.columns, "rows": max(loops.rows), "permutations": config.permutations}
    return [{"study": "loops", **sizes, "bins": config.bins, "method": f} for f in loops.functions]


def _training(steps: Steps) -> Labels:
    return {"study": "training", "p": steps.pixels, "rows": steps.training.batch, "permutations": 0}
