"""The samples that were read, and the calls that hand them to the library."""

import dataclasses
import hashlib
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import jax
import numpy as np
import pandas as pd

from cdd_experiments.compare.findings import Column, Description, Sample
from cdd_experiments.experiment import UsageError

Result = TypeVar("Result")


@dataclasses.dataclass(frozen=True)
class Samples:
    """One sample's rows after another's, each in the order of its file.

    Attributes:
        x: (n, p) the inputs by name, as numbers or categories, with NaN for a gap that is kept.
        y: (n, q) numbers, or class numbers in order of first appearance.
        units: (n,) numbers that are equal for rows that belong together, if the user said which.
        possible_units: otherwise, the same for each column that might mark such rows.
    """

    description: Description
    x: pd.DataFrame
    y: np.ndarray
    units: np.ndarray | None = None
    possible_units: Mapping[str, np.ndarray] = dataclasses.field(default_factory=dict)

    @property
    def sha256(self) -> str:
        digest = hashlib.sha256(self.description.model_dump_json().encode())
        units = self.possible_units.values() if self.units is None else [self.units]
        for array in *map(self.input_values, self.x), self.y, *units:
            digest.update(array.tobytes())
        return digest.hexdigest()

    @property
    def second(self) -> np.ndarray:
        """(n,) which rows are not in the first sample."""
        return self.description.sides > 0

    def split(self, values: Any) -> list[Any]:
        """Returns each sample's rows of an array or a frame."""
        ends = np.cumsum([0, *(sample.rows for sample in self.description.samples)])
        return [values[start:end] for start, end in itertools.pairwise(ends)]

    def logged(self, targets: np.ndarray) -> "Samples":
        """Takes the logarithm of the targets that a (q,) mask selects."""
        y = np.where(targets, np.log(np.where(targets, self.y, 1)), self.y)
        return dataclasses.replace(self, y=y)

    def input_values(self, name: str) -> np.ndarray:
        """Returns an input's numbers, or the position of each row's category; NaN for a gap."""
        column = self.x[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.cat.codes.where(column.notna())
        return column.to_numpy(float)

    def against(self, side: int, others: Sequence[int]) -> "Samples":
        """Returns two samples: the rows of the `others` together, and then those of `side`."""
        data, sides = self.description, self.description.sides
        rest, own = np.flatnonzero(np.isin(sides, others)), np.flatnonzero(sides == side)
        rows = np.concatenate([rest, own])
        y, targets = self.y[rows], list(data.targets)
        for index, target in enumerate(targets):
            if target.categories:
                y[:, index], present = pd.factorize(y[:, index])
                names = [target.categories[code] for code in present]
                targets[index] = Column(name=target.name, categories=names)
        pair = [Sample(name="the rest", rows=len(rest), dropped_rows=0), data.samples[side]]
        return Samples(
            data.model_copy(update={"samples": pair, "targets": targets, "notes": []}),
            self.x.iloc[rows].reset_index(drop=True),
            y,
            None if self.units is None else self.units[rows],
        )

    def call(self, function: Callable[..., Result], key: jax.Array, **options: Any) -> Result:
        """Returns what one of the library's conditional functions makes of the samples."""
        pairs = list(zip(self.split(self.x), self.split(self.y), strict=True))
        arguments = [pairs] if len(pairs) > 2 else [*pairs[0], *pairs[1]]
        options["target"] = "categorical" if self.description.categorical else "continuous"
        options["groups"] = None if self.units is None else self.split(self.units)
        try:
            # Any gap that is still here was asked for.
            result = function(key, *arguments, missing="keep", progress=True, **options)
        except ValueError as refusal:
            raise UsageError(f"the test cannot use these samples: {refusal}") from refusal
        # What follows works on NumPy arrays, since each operation on a JAX array would compile.
        return jax.device_get(result)
