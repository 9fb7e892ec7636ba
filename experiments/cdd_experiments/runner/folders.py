"""Which folder a job runs in."""

import contextlib
import datetime
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from cdd_experiments.experiment import UsageError
from cdd_experiments.runner.config import Actions, Job
from cdd_experiments.runner.store import RunFolder

LOCK = ".lock"
# Parts hold their folder only to start and to finish the run, and wait for each other meanwhile.
_PATIENCE_SECONDS = 600


@contextlib.contextmanager
def claimed(
    job: Job, actions: Actions, environment: dict[str, Any], reuse: bool
) -> Iterator[RunFolder]:
    """Yields the folder asked for, else an unfinished run of the same job, else a new folder."""
    parent = actions.output_dir / job.name
    if (actions.run_dir or parent).resolve().is_relative_to(actions.results_dir.resolve()):
        raise UsageError(f"runs cannot write inside {actions.results_dir}; use publish=true.")
    if actions.run_dir:
        folder = RunFolder(actions.run_dir)
        # The folder is checked before it is locked, so that no lock file is left in one that is
        # not ours. A split run skips that check, since another part may be setting the folder up.
        if actions.parts == 1:
            _requested(folder, job)
        with held(folder, wait=actions.parts > 1):
            yield _requested(folder, job)
        return
    for folder in _candidates(parent, job, environment, reuse):
        try:
            lock = FileLock(folder.path / LOCK).acquire(timeout=0)
        except Timeout:
            continue
        with lock:
            yield folder
        return


@contextlib.contextmanager
def held(folder: RunFolder, part: str = "", wait: bool = True) -> Iterator[None]:
    """Keeps other processes out of a folder, or only out of one part of its run."""
    path = folder.path / (f"{LOCK}-{part}" if part else LOCK)
    try:
        lock = FileLock(path).acquire(timeout=_PATIENCE_SECONDS if wait else 0)
    except Timeout:
        raise UsageError(
            f"another process is running in {folder.path}; wait for it to end."
        ) from None
    with lock:
        yield


def latest(parent: Path, like: Job) -> RunFolder | None:
    """Returns the newest run in a folder that has this job's profile and is whole."""
    for folder, job in _readable_runs(parent):
        if job.profile == like.profile and _is_whole(folder):
            return folder
    return None


def _is_whole(folder: RunFolder) -> bool:
    try:
        folder.load()
    except UsageError:
        return False
    return True


def _readable_runs(parent: Path) -> Iterator[tuple[RunFolder, Job]]:
    """Yields the runs in a folder, newest first, passing over anything else."""
    for path in sorted(parent.glob("*/run.json"), reverse=True):
        folder = RunFolder(path.parent)
        try:
            job = folder.job()
        except UsageError:
            continue
        yield folder, job


def _requested(folder: RunFolder, job: Job) -> RunFolder:
    if folder.started and (stored := folder.job()) != job:
        if stored.model_copy(update={"data_sha256": job.data_sha256}) == job:
            raise UsageError(
                f"{folder.path} holds a run on files that have since changed; "
                "choose another run_dir."
            )
        raise UsageError(
            f"{folder.path} holds a run with other settings (see its config.yaml); "
            "repeat those, or choose another run_dir."
        )
    ours = {"cells", "config.yaml"} if (folder.path / "cells").is_dir() else set()
    if not folder.started and {path.name for path in folder.path.glob("[!.]*")} - ours:
        raise UsageError(f"{folder.path} holds other files; choose an empty or new run_dir.")
    return folder


def _candidates(
    parent: Path, job: Job, environment: dict[str, Any], reuse: bool
) -> Iterator[RunFolder]:
    for folder, stored_job in _readable_runs(parent):
        if stored_job != job or (folder.finished and not (reuse and _is_whole(folder))):
            continue
        if folder.ran_in(environment):
            yield folder
        elif not folder.finished:
            print(
                "An unfinished run of this job used other code, packages or hardware, so its "
                f"numbers might differ. To resume it anyway, add run_dir={folder.path}"
            )
    path = parent / f"{datetime.datetime.now(datetime.UTC):%Y%m%d-%H%M%S-%f}-{job.profile}"
    path.mkdir(parents=True)
    yield RunFolder(path)
