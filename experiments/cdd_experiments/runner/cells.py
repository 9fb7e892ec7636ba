"""Computing a run's cells, in one job or in several that share a folder, and merging them."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
from tqdm import tqdm

from cdd_experiments.experiment import Cell, ReadsUserFiles, UsageError
from cdd_experiments.own_methods import BadResultError, OwnDivergences
from cdd_experiments.reporting.looks import Look
from cdd_experiments.runner import folders, provenance, reports
from cdd_experiments.runner.config import Actions, Job
from cdd_experiments.runner.store import RunFolder


def run(
    job: Job, actions: Actions, reuse: bool, on_stored: Callable[[Path], None] | None
) -> RunFolder | None:
    """Returns the finished and drawn run, or None while cells are left for other jobs."""
    data = None
    if isinstance(job.experiment, OwnDivergences):
        job.experiment.check_imports()
    if isinstance(job.module, ReadsUserFiles):
        data = job.module.read(job.experiment, job.profile == "quick", job.seed)
        job = job.model_copy(update={"data_sha256": data.sha256})
    cells, environment = _cells(job, data), provenance.environment(job.as_config())
    share = _not_skipped(cells, actions.skip or {})[actions.part :: actions.parts]
    with folders.claimed(job, actions, environment, reuse) as folder:
        pending = _begin(job, share, folder, environment)
        if actions.parts == 1:
            _compute(job, pending, len(share), folder)
            if missing := _missing(folder):
                print(f"{len(missing)} cells were skipped; repeat without skip to compute them.")
                return None
            return _finish(folder, actions.look, on_stored)

    # The folder is free while a part computes, and the part that ends last finishes the run.
    with folders.held(folder, part=f"{actions.part}-of-{actions.parts}", wait=False):
        _compute(job, pending, len(share), folder)
    with folders.held(folder):
        if missing := _missing(folder):
            print(f"Part {actions.part} is done; other parts have {len(missing)} cells left.")
            return None
        return _finish(folder, actions.look, on_stored)


def merge(folder: RunFolder, look: Look) -> RunFolder:
    """Finishes a run from its stored cells, or names those that it lacks."""
    folder.job()  # Refuses a folder that is no run, before a lock is left in it.
    with folders.held(folder):
        if missing := _missing(folder):
            raise UsageError(
                f"{folder.path} lacks {len(missing)} cells; repeat its command to compute only "
                f"these: {'; '.join(cell.name for cell in missing)}"
            )
        return _finish(folder, look)


def _cells(job: Job, data: Any = None) -> list[Cell]:
    return [Cell(labels, job.seed, data) for labels in job.module.cells(job.experiment)]


def _not_skipped(cells: list[Cell], skip: dict[str, Any]) -> list[Cell]:
    """Leaves out each cell in which any of these labels has its value, or one in its list."""
    skipped = set()
    for label, values in skip.items():
        for value in values if isinstance(values, list) else [values]:
            if not (names := {cell.name for cell in cells if cell.labels.get(label) == value}):
                raise UsageError(f"no cell has {label}={value}; one is {cells[0].name}.")
            skipped |= names
    return [cell for cell in cells if cell.name not in skipped]


def _missing(folder: RunFolder) -> list[Cell]:
    return [] if folder.finished else [c for c in _cells(folder.job()) if not folder.has(c)]


def _begin(
    job: Job, cells: list[Cell], folder: RunFolder, environment: dict[str, Any]
) -> list[Cell]:
    """Readies the folder, and returns the cells that it does not hold yet."""
    print(f"Run folder: {folder.path}", flush=True)
    if folder.started and not folder.ran_in(environment):
        print("It holds cells from other code, packages or hardware; run.json lists each.")
    if folder.finished:
        print("It is finished already, so nothing is computed.")
        return []
    folder.start(job, environment)
    pending = [cell for cell in cells if not folder.has(cell)]
    if done := len(cells) - len(pending):
        print(f"Resuming: {done} of {len(cells)} cells are finished.", flush=True)
    return pending


def _compute(job: Job, pending: list[Cell], total: int, folder: RunFolder) -> None:
    done = total - len(pending)
    progress = tqdm(pending, job.name, total=total, initial=done, unit="cell", delay=1)
    with progress, jax.enable_x64(job.dtype == "float64"):
        for cell in progress:
            start = time.perf_counter()
            try:
                output = job.module.run(job.experiment, folder.with_checkpoints(cell))
            except BadResultError as error:
                raise UsageError(f"in the cell {cell.name}, {error}") from None
            folder.save(cell, output, time.perf_counter() - start)


def _finish(
    folder: RunFolder, look: Look, on_stored: Callable[[Path], None] | None = None
) -> RunFolder:
    if not folder.finished:
        folder.finish(_cells(folder.job()))
    if on_stored:
        on_stored(folder.path)
    try:
        summary = reports.draw(folder, look)
    except Exception:
        print(f"The run is computed but not drawn; to draw it, use redraw={folder.path}")
        raise
    if summary:
        print(summary)
    return folder
