"""Generated streams, each with one known change half way, or with none."""

import dataclasses
from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy import special

# A joint distribution of (x, y), as a function that draws a given number of rows from it.
Concept = Callable[[np.random.Generator, int], tuple[np.ndarray, np.ndarray]]
_COLUMNS = 6
_SLOPES = np.linspace(1, 0.5, _COLUMNS)


def _regression(
    *,
    shift: float = 0,
    scale: float = 1,
    offset: float = 0,
    first_slope: float = 1,
    noise: float = 1,
) -> Concept:
    def draw(rng: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
        x = shift + scale * rng.normal(size=(rows, _COLUMNS))
        mean = offset + first_slope * x[:, 0] + x[:, 1:] @ _SLOPES[1:] + np.sin(2 * x[:, 1])
        return x, mean + noise * rng.normal(size=rows)

    return draw


def _boundary(*, shift: float = 0, scale: float = 1, degrees: float = 0) -> Concept:
    def draw(rng: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
        x = shift + scale * rng.normal(size=(rows, _COLUMNS))
        normal = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
        return x, (rng.random(rows) < special.expit(4 * x[:, :2] @ normal)).astype(int)

    return draw


def _clusters(*, classes: int = 3, swapped: tuple[int, ...] = ()) -> Concept:
    """Classes about their own centres, in which some may have two columns exchanged."""

    def draw(rng: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
        y = rng.integers(classes, size=rows)
        centres = 2 * np.cos(np.outer(1 + y, 1 + np.arange(_COLUMNS)))
        x = centres + rng.normal(size=(rows, _COLUMNS)) + rng.normal(size=(rows, 1))
        return np.where(np.isin(y, swapped)[:, None], x[:, [2, 1, 0, 3, 4, 5]], x), y

    return draw


def _ring(*, radius: float = 1.2) -> Concept:
    def draw(rng: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
        x = rng.normal(size=(rows, _COLUMNS))
        return x, (np.hypot(x[:, 0], x[:, 1]) > radius).astype(int)

    return draw


@dataclasses.dataclass(frozen=True)
class Change:
    """A switch between two concepts. `real` is true for real drift, in which p(y|x) changes."""

    before: Concept
    after: Concept
    target: Literal["continuous", "categorical"]
    real: bool = True


CHANGES = {
    "offset": Change(_regression(), _regression(offset=1.5), "continuous"),
    "slope reversed": Change(_regression(), _regression(first_slope=-1), "continuous"),
    "noise tripled": Change(_regression(), _regression(noise=3), "continuous"),
    "boundary turned": Change(_boundary(), _boundary(degrees=60), "categorical"),
    "labels flipped": Change(_boundary(), _boundary(degrees=180), "categorical"),
    "ring widened": Change(_ring(), _ring(radius=2), "categorical"),
    "new class": Change(_clusters(), _clusters(classes=4), "categorical"),
    "columns swapped in a class": Change(_clusters(), _clusters(swapped=(1,)), "categorical"),
    "x shifted, regression": Change(
        _regression(), _regression(shift=0.7), "continuous", real=False
    ),
    "x rescaled, regression": Change(
        _regression(), _regression(scale=1.7), "continuous", real=False
    ),
    "x shifted, classes": Change(_boundary(), _boundary(shift=0.7), "categorical", real=False),
    "x rescaled, classes": Change(_boundary(), _boundary(scale=0.5), "categorical", real=False),
}
