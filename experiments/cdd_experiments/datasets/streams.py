"""Streams of labelled rows whose drifts are known.

Digits08 is from Sethi and Kantardzic, "On the reliable detection of concept drift from streaming
unlabeled data", 2017. AbruptInsects is from dos Reis, Flach, Matwin and Batista, "Fast unsupervised
online drift detection using incremental Kolmogorov-Smirnov test", KDD 2016.
"""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd

from cdd_experiments.datasets.files import RemoteFile, fetch
from cdd_experiments.datasets.generated_streams import Concept

FILES = {
    "digits08": RemoteFile(
        "first_fin_digits08.csv",
        "701b86354291254b9a89c301c25212cb8a9d382fae18073c76bddecee5d12660",
        "https://raw.githubusercontent.com/tegjyotsingh/ConceptDriftInduction/"
        "0dbf0014fcb7e3f90d2c736b133a4b443e893e04/induced_datasets/shuffled_attributes/"
        "first_fin_digits08.csv",
    ),
    "insects": RemoteFile(
        "AbruptInsects.zip",
        "ccae737717a9c2901d974e2e36d3f4f30702986a38b941a9579265ac23d7dca3",
        "https://raw.githubusercontent.com/denismr/incremental-ks/"
        "c6bc98833db67d9dc90a0f997a11877860966337/datasets/AbruptInsects.zip",
    ),
}
TITLES = {"digits08": "Digits08", "insects": "AbruptInsects"}
_DRIFTS = {"digits08": (749,), "insects": (1775, 3550)}


@dataclasses.dataclass(frozen=True)
class Stream:
    """Labelled rows in order of arrival. `drifts` holds the first row of each new concept."""

    x: np.ndarray
    y: np.ndarray
    drifts: tuple[int, ...]

    @classmethod
    def real(cls, name: str) -> Self:
        table = pd.read_csv(fetch(FILES[name]), header=None).to_numpy()
        return cls(table[:, :-1], table[:, -1].astype(int), _DRIFTS[name])

    @classmethod
    def generated(cls, rng: np.random.Generator, concepts: Sequence[Concept], rows: int) -> Self:
        """Returns `rows` rows of each concept in turn."""
        x, y = map(np.concatenate, zip(*(draw(rng, rows) for draw in concepts), strict=True))
        return cls(x, y, tuple(range(rows, len(y), rows)))

    def reshuffled(self, rng: np.random.Generator) -> Self:
        """Returns the same rows, in a new order within each concept."""
        concepts = np.split(np.arange(len(self.y)), self.drifts)
        order = np.concatenate([rng.permutation(rows) for rows in concepts])
        return dataclasses.replace(self, x=self.x[order], y=self.y[order])

    def first_concept(self, rng: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Draws rows from before the first drift, with replacement. This is a `Concept`."""
        drawn = rng.integers(self.drifts[0], size=rows)
        return self.x[drawn], self.y[drawn]
