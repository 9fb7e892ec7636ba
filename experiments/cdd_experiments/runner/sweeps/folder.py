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
        problem: why the job has no rows, if it should have.
    """

    number: int
    values: dict[str, str]
    status: Literal["finished", "failed", "unfinished", "not started"]
    problem: str = ""
    run: str | None = None
    experiment: str | None = None
    quick: bool = False


class Record(BaseModel):
    """The contents of sweep.json. The `plan` has the overrides of each job that should run."""

    format_version: Literal[1] = 1
    arguments: list[str]
    plan: list[list[str]]
    jobs: list[Entry] = []


@dataclasses.dataclass(frozen=True)
class SweepFolder:
    path: Path

    @property
    def started(self) -> bool:
        return (self.path / "sweep.json").exists()

    def start(self, record: Record) -> None:
        if not self.started and (found := [n for n in _OURS if (self.path / n).exists()]):
            raise UsageError(
                f"{self.path} holds a {found[0]} that no sweep wrote; "
                "choose another hydra.sweep.dir."
            )
        self.path.mkdir(parents=True, exist_ok=True)
        self.save(record)
        (self.path / "jobs").mkdir(exist_ok=True)
        for earlier in self.path.glob("jobs/*.json"):
            earlier.unlink()

    def record(self) -> Record:
        with reading(self.path / "sweep.json", "repeat the sweep's command") as path:
            return Record.model_validate_json(path.read_bytes())

    def save(self, record: Record) -> None:
        write_text(self.path / "sweep.json", record.model_dump_json(indent=2) + "\n")

    def note(
        self,
        overrides: list[str],
        ended: bool = False,
        run: Path | None = None,
        error: str | None = None,
    ) -> None:
        """Each job has a file of its own, so none needs a lock."""
        # A relative path still holds once the outputs are copied from a cluster.
        link = run and Path(os.path.relpath(run.resolve(), self.path.resolve())).as_posix()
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
