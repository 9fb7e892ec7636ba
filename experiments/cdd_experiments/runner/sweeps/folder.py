"""The layout of a sweep's folder, which its jobs may write to from other machines."""

import contextlib
import dataclasses
import hashlib
import json
import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from cdd_experiments.experiment import UsageError
from cdd_experiments.runner.store import reading, write_text

_PLAN, _RECORD = "sweep-plan.json", "sweep.json"
_OURS = "rows.csv", "summary.csv", "report.md", "jobs"


class Note(BaseModel):
    """What a job says of itself.

    Attributes:
        ended: false while it runs, and for good if it is killed.
        run: its run's folder, relative to the sweep's.
    """

    overrides: list[str]
    ended: bool = False
    run: str | None = None
    error: str | None = None


class Entry(BaseModel):
    """One job, as it stood when the sweep's rows were last joined.

    Attributes:
        values: the value of each swept key, as text.
        problem: why the job has no rows, or why its rows were not drawn.
    """

    number: int
    values: dict[str, str]
    status: Literal["finished", "failed", "unfinished", "not started"]
    problem: str = ""
    run: str | None = None
    experiment: str | None = None
    quick: bool = False


class Plan(BaseModel):
    """The command's arguments, and the overrides of each job that it should start."""

    arguments: list[str]
    jobs: list[list[str]]


class Record(BaseModel):
    """What rows.csv was joined from. A later command in the same folder leaves it true."""

    format_version: Literal[1] = 1
    arguments: list[str]
    jobs: list[Entry]


@dataclasses.dataclass(frozen=True)
class SweepFolder:
    path: Path

    @property
    def started(self) -> bool:
        return self.gathered or (self.path / _PLAN).exists()

    @property
    def gathered(self) -> bool:
        return (self.path / _RECORD).exists()

    def start(self, plan: Plan) -> None:
        if not self.started and (found := [n for n in _OURS if (self.path / n).exists()]):
            raise UsageError(
                f"{self.path} holds a {found[0]} that no sweep wrote; "
                "choose another hydra.sweep.dir."
            )
        self.path.mkdir(parents=True, exist_ok=True)
        write_text(self.path / _PLAN, plan.model_dump_json(indent=2) + "\n")
        for earlier in self.path.glob("jobs/*.json"):
            earlier.unlink()

    def plan(self) -> Plan:
        with reading(self.path / _PLAN, "repeat the sweep's command") as path:
            return Plan.model_validate_json(path.read_bytes())

    def record(self) -> Record:
        if not self.gathered:
            raise UsageError(f"{self.path} is a sweep that never ended; join its rows with merge=.")
        with reading(self.path / _RECORD, "delete it and join the rows with merge=") as path:
            return Record.model_validate_json(path.read_bytes())

    def save(self, record: Record) -> None:
        write_text(self.path / _RECORD, record.model_dump_json(indent=2) + "\n")

    def note(
        self,
        overrides: list[str],
        ended: bool = False,
        run: Path | None = None,
        error: str | None = None,
    ) -> None:
        """Each job has a file of its own, so none needs a lock."""
        # A relative path still holds once the outputs are copied from a cluster.
        link = None
        if run:
            link = Path(os.path.relpath(run.resolve(), self.path.resolve())).as_posix()
        name = hashlib.sha256(json.dumps(overrides).encode()).hexdigest()[:20]
        note = Note(overrides=overrides, ended=ended, run=link, error=error)
        (self.path / "jobs").mkdir(exist_ok=True)
        write_text(self.path / "jobs" / f"{name}.json", note.model_dump_json() + "\n")

    def notes(self) -> list[Note]:
        """Returns the notes that can be read, oldest first."""
        notes = []
        for path in sorted(self.path.glob("jobs/[!.]*.json"), key=os.path.getmtime):
            with contextlib.suppress(ValueError):
                notes.append(Note.model_validate_json(path.read_bytes()))
        return notes
