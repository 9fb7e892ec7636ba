"""The layout of a run folder. Every file appears whole or not at all."""

import contextlib
import dataclasses
import hashlib
import json
import shutil
import uuid
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from cdd_experiments.experiment import Cell, Output, Stored, UsageError
from cdd_experiments.runner.config import Job, parse_job

FORMAT_VERSION = 1
CHECKPOINTS = "checkpoints"


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path, and moves what was written there onto `path`."""
    temporary = path.with_name(f".partial-{uuid.uuid4().hex[:8]}-{path.name}")
    yield temporary
    temporary.replace(path)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


@dataclasses.dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def started(self) -> bool:
        return (self.path / "run.json").exists()

    @property
    def finished(self) -> bool:
        return (self.path / "rows.csv").exists()

    def record(self) -> dict[str, Any]:
        """Returns the format version and the environments that computed the cells."""
        if not self.started:
            raise UsageError(f"{self.path} has no run.json; name the folder that a run printed.")
        with self._reading("run.json") as path:
            record = json.loads(path.read_text(encoding="utf-8"))
            version = int(record["format_version"])
        if version > FORMAT_VERSION:
            raise UsageError(
                f"{self.path} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade cdd-jax."
            )
        return record

    def job(self) -> Job:
        self.record()
        with self._reading("config.yaml") as path:
            return parse_job(dict(yaml.safe_load(path.read_text(encoding="utf-8"))))

    def start(self, job: Job, environment: dict[str, Any]) -> None:
        environments = self.record()["environments"] if self.started else []
        if environment not in environments:
            environments.append(environment)
        (self.path / "cells").mkdir(exist_ok=True)
        unused = {"data_sha256"} if job.data_sha256 is None else None
        config = yaml.safe_dump(job.model_dump(mode="json", exclude=unused), sort_keys=False)
        write_text(self.path / "config.yaml", config)
        self._write_record({"format_version": FORMAT_VERSION, "environments": environments})

    def has(self, cell: Cell) -> bool:
        # A power cut can leave a renamed file empty; such a cell is computed again.
        return zipfile.is_zipfile(self._cell_path(cell))

    def with_checkpoints(self, cell: Cell) -> Cell:
        name = "-".join(map(str, cell.labels.values()))
        return dataclasses.replace(cell, checkpoints=self.path / CHECKPOINTS / name)

    def save(self, cell: Cell, output: Output, seconds: float) -> None:
        rows = json.dumps([{**cell.labels, **row} for row in output.rows])
        with replacing(self._cell_path(cell)) as temporary:
            np.savez(temporary, allow_pickle=False, _rows=rows, _seconds=seconds, **output.arrays)

    def finish(self, cells: list[Cell]) -> None:
        """Joins the cells, in order, into rows.csv and arrays.npz."""
        if strays := set(self.path.glob("cells/[!.]*.npz")) - set(map(self._cell_path, cells)):
            raise UsageError(
                f"{self.path} holds {len(strays)} cells that this installation would leave out; "
                "install the extras that computed them, such as peers, and repeat the command."
            )
        rows, arrays, seconds = [], {}, {}
        for cell in cells:
            with np.load(self._cell_path(cell)) as saved:
                contents = dict(saved)
            rows += json.loads(contents.pop("_rows").item())
            seconds[cell.name] = round(contents.pop("_seconds").item(), 2)
            arrays.update(contents)
        table = pd.DataFrame(rows)
        sizes = {"rows": len(table), "columns": list(table), "seconds": seconds}
        self._write_record(self.record() | sizes)
        with replacing(self.path / "arrays.npz") as temporary:
            np.savez_compressed(temporary, **arrays)
        write_text(self.path / "rows.csv", table.to_csv(index=False, lineterminator="\n"))
        shutil.rmtree(self.path / "cells")

    def load(self) -> Stored:
        job = self.job()
        if not self.finished:
            raise UsageError(f"{self.path} is unfinished; repeat its command to resume it.")
        with self._reading("rows.csv") as path:
            rows = pd.read_csv(path, keep_default_na=False, na_values=[""])
            record = self.record()
            if (len(rows), list(rows)) != (record["rows"], record["columns"]):
                raise ValueError("rows or columns are missing")
        with self._reading("arrays.npz") as path, np.load(path) as arrays:
            return Stored(job.experiment, rows, dict(arrays))

    def _write_record(self, record: dict[str, Any]) -> None:
        write_text(self.path / "run.json", json.dumps(record, indent=2) + "\n")

    def _cell_path(self, cell: Cell) -> Path:
        return self.path / "cells" / f"{hashlib.sha256(cell.name.encode()).hexdigest()[:20]}.npz"

    @contextlib.contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        problems = OSError, EOFError, ValueError, KeyError, TypeError
        try:
            yield self.path / name
        except (*problems, yaml.YAMLError, zipfile.BadZipFile) as error:
            raise UsageError(
                f"{self.path / name} is missing or damaged ({type(error).__name__}); "
                "restore it from a copy, or run the experiment again."
            ) from None
