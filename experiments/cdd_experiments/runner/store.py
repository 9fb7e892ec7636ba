"""The layout of a run folder. Every file appears whole or not at all."""

import contextlib
import dataclasses
import hashlib
import io
import json
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from cdd_experiments.experiment import Cell, Output, Stored, UsageError
from cdd_experiments.runner import provenance
from cdd_experiments.runner.config import Job, parse_job

FORMAT_VERSION = 1
CHECKPOINTS = "checkpoints"
# What reading a damaged file can raise.
_DAMAGE = (
    *(OSError, EOFError, ValueError, KeyError, TypeError, NotImplementedError),
    *(yaml.YAMLError, zipfile.BadZipFile, zlib.error),
)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path, and moves what was written there onto `path`."""
    temporary = path.with_name(f".partial-{uuid.uuid4().hex[:8]}-{path.name}")
    yield temporary
    temporary.replace(path)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


@contextlib.contextmanager
def reading(path: Path, remedy: str = "run the experiment again in a new folder") -> Iterator[Path]:
    """Turns any failure to read a file into one line that names it."""
    try:
        yield path
    except _DAMAGE as error:
        raise UsageError(
            f"{path} is missing or damaged ({type(error).__name__}); "
            f"restore it from a copy, or {remedy}."
        ) from None


def whole_text(path: Path, lines: int = 1) -> str:
    """Returns a file's text, unless it has been cut short or partly zeroed."""
    text = path.read_text(encoding="utf-8")
    if not text.endswith("\n") or text.count("\n") < lines or "\0" in text:
        raise ValueError("part of the file is missing")
    return text


def _plain(value: Any) -> Any:
    """Returns a NumPy or JAX scalar as Python's, for JSON."""
    if getattr(value, "shape", None) == () and isinstance(value.item(), int | float | str):
        return value.item()
    raise UsageError(
        f"a row holds a value of type {type(value).__name__}; it should hold only numbers and "
        "text, and arrays go in Output.arrays."
    )


def _same(one: np.ndarray, other: np.ndarray) -> bool:
    if one.dtype.kind != "f" or other.dtype.kind != "f" or one.shape != other.shape:
        return np.array_equal(one, other)
    # The parts of a run may have been computed on processors that round differently.
    return np.allclose(one, other, atol=0, equal_nan=True)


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
        with reading(self.path / "run.json") as path:
            record = json.loads(path.read_text(encoding="utf-8"))
            version = int(record["format_version"])
        if version > FORMAT_VERSION:
            raise UsageError(
                f"{self.path} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade cdd-jax."
            )
        return record

    def job(self) -> Job:
        # A config that has lost its last keys may still be valid, so its length is on record.
        lines = self.record().get("config_lines", 1)
        with reading(self.path / "config.yaml") as path:
            config = dict(yaml.safe_load(whole_text(path, lines)))
        try:
            return parse_job(config)
        except UsageError as error:
            raise UsageError(f"in {path}, {error}") from None

    def ran_in(self, environment: dict[str, Any]) -> bool:
        return all(provenance.alike(used, environment) for used in self.record()["environments"])

    def start(self, job: Job, environment: dict[str, Any]) -> None:
        environments = self.record()["environments"] if self.started else []
        if environment not in environments:
            environments.append(environment)
        (self.path / "cells").mkdir(exist_ok=True)
        config = yaml.safe_dump(job.as_config(), sort_keys=False)
        write_text(self.path / "config.yaml", config)
        record = {"format_version": FORMAT_VERSION, "environments": environments}
        self._write_record(record | {"config_lines": config.count("\n")})

    def has(self, cell: Cell) -> bool:
        # A power cut can leave a file empty or partly zeroed; such a cell is computed again.
        try:
            with zipfile.ZipFile(self._cell_path(cell)) as saved:
                return "_rows.npy" in saved.namelist() and saved.testzip() is None
        except _DAMAGE:
            return False

    def with_checkpoints(self, cell: Cell) -> Cell:
        name = "-".join(map(str, cell.labels.values()))
        return dataclasses.replace(cell, checkpoints=self.path / CHECKPOINTS / name)

    def save(self, cell: Cell, output: Output, seconds: float) -> None:
        # An empty label would be read back as NaN, and pandas drops such rows from any grouping.
        labels = {name: "none" if value is None else value for name, value in cell.labels.items()}
        rows = json.dumps([{**labels, **row} for row in output.rows], default=_plain)
        with replacing(self._cell_path(cell)) as temporary:
            np.savez(temporary, allow_pickle=False, _rows=rows, _seconds=seconds, **output.arrays)

    def finish(self, cells: list[Cell]) -> None:
        """Joins the cells, in order, into rows.csv and arrays.npz."""
        if strays := set(self.path.glob("cells/[!.]*.npz")) - set(map(self._cell_path, cells)):
            raise UsageError(
                f"{self.path} holds {len(strays)} cells that this installation would leave out; "
                "install the extras that computed them, such as peers, and repeat the command."
            )
        rows, seconds = [], {}
        arrays: dict[str, Any] = {}
        for cell in cells:
            with np.load(self._cell_path(cell)) as saved:
                contents = dict(saved)
            rows += json.loads(contents.pop("_rows").item())
            seconds[cell.name] = round(contents.pop("_seconds").item(), 2)
            for name, array in contents.items():
                if not _same(arrays.setdefault(name, array), array):
                    raise UsageError(
                        f"{cell.name} and an earlier cell store different arrays named {name!r}; "
                        "put cell.name in each array's name."
                    )
        # As objects, whole numbers stay whole in a column that some rows lack.
        table = pd.DataFrame(rows, dtype=object)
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
        with reading(self.path / "rows.csv") as path:
            text = io.StringIO(whole_text(path))
            rows = pd.read_csv(text, keep_default_na=False, na_values=[""], low_memory=False)
            record = self.record()
            if (len(rows), list(rows)) != (record["rows"], record["columns"]):
                raise ValueError("rows or columns are missing")
        with reading(self.path / "arrays.npz") as path, np.load(path) as arrays:
            return Stored(job.experiment, rows, dict(arrays))

    def _write_record(self, record: dict[str, Any]) -> None:
        write_text(self.path / "run.json", json.dumps(record, indent=2) + "\n")

    def _cell_path(self, cell: Cell) -> Path:
        return self.path / "cells" / f"{hashlib.sha256(cell.name.encode()).hexdigest()[:20]}.npz"
