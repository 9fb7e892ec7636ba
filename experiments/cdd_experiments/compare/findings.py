"""What a comparison stores: enough to redraw it without the user's files."""

from collections.abc import Sequence
from typing import Literal

from cdd_experiments.experiment import Settings, Stored

POOR_OVERLAP = 0.2
NoteKind = Literal[
    "title", "mark", "no group", "missing", "constant", "one sample", "spelling", "missing mark"
]


class Sample(Settings):
    name: str
    rows: int
    dropped_rows: int


class Column(Settings):
    name: str
    categories: list[str] | None

    @property
    def outputs(self) -> Sequence[str | None]:
        """As a target: the class of each of its columns of residuals, or None for a number."""
        return [None] if self.categories is None else self.categories


class Note(Settings):
    """Something that reading the files did or saw, and that the user should hear of."""

    kind: NoteKind
    names: list[str]
    column: str = ""
    count: int = 0
    value: str = ""


class Description(Settings):
    samples: list[Sample]
    group: str | None
    targets: list[Column]
    inputs: list[Column]
    notes: list[Note]

    @property
    def categorical(self) -> bool:
        return self.targets[0].categories is not None


class Evidence(Settings):
    """`name` is a kind of change, or one of the user's columns."""

    name: str
    pvalue: float
    evidence: float


class Shift(Settings):
    """The second sample's mean less the first's at the same inputs, in s.d. of the residuals."""

    target: str
    category: str | None
    size: float


class Spread(Settings):
    """The largest change in scatter: of one target, or of two together."""

    targets: list[str]
    increased: bool


class Findings(Settings):
    """`changes` and `columns` have the strongest evidence first."""

    data: Description
    pvalue: float
    statistic: float
    overlap: float
    most_different_input: str
    changes: list[Evidence]
    columns: list[Evidence]
    shifts: list[Shift]
    spread: Spread | None

    @classmethod
    def of(cls, stored: Stored) -> "Findings":
        return cls.model_validate_json(stored.arrays["findings"].tobytes())

    @property
    def largest_shift(self) -> Shift:
        """Two classes shift equally and oppositely; of those, this is the one that gained."""
        return max(self.shifts, key=lambda shift: (round(abs(shift.size), 3), shift.size))
