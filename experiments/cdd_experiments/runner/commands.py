"""Running, redrawing and publishing."""

import shutil
import time

import jax
from tqdm import tqdm

from cdd_experiments.experiment import Cell, UsageError
from cdd_experiments.registry import EXPERIMENTS
from cdd_experiments.runner import folders, provenance, reports
from cdd_experiments.runner.config import Actions, Job
from cdd_experiments.runner.store import RunFolder


def execute(job: Job, actions: Actions) -> None:
    if actions.redraw:
        folder = RunFolder(actions.redraw)
        _check_publishable(folder.job(), actions)
        reports.draw(folder)
    else:
        _check_publishable(job, actions)
        folder = _run(job, actions)
    if actions.publish:
        _publish(folder, actions)
    if actions.publish or folder.path.resolve().parent == actions.results_dir.resolve():
        runs = [RunFolder(actions.results_dir / name) for name in EXPERIMENTS]
        report = actions.results_dir / "README.md"
        reports.write_report(report, [run for run in runs if run.finished])
    elif actions.redraw or actions.run_dir:
        report = folder.path / "report.md"
    else:
        report = actions.output_dir / f"report-{job.profile}.md"
        reports.write_report(report, _latest_runs(job, actions))
    print(f"Report: {report.resolve()}")


def _run(job: Job, actions: Actions) -> RunFolder:
    cells = [Cell(labels, job.seed) for labels in job.module.cells(job.experiment)]
    environment = provenance.environment()
    with folders.claimed(job, actions, environment) as folder:
        print(f"Run folder: {folder.path}", flush=True)
        if not folder.finished:
            folder.start(job, environment)
            _compute(job, cells, folder)
            folder.finish(cells)
        print(reports.draw(folder))
    return folder


def _compute(job: Job, cells: list[Cell], folder: RunFolder) -> None:
    pending = [cell for cell in cells if not folder.has(cell)]
    done = len(cells) - len(pending)
    if done:
        print(f"Resuming: {done} of {len(cells)} cells are finished.", flush=True)
    progress = tqdm(pending, job.name, total=len(cells), initial=done, unit="cell", delay=1)
    with progress, jax.enable_x64(job.dtype == "float64"):
        for cell in progress:
            start = time.perf_counter()
            output = job.module.run(job.experiment, cell)
            folder.save(cell, output, time.perf_counter() - start)


def _check_publishable(job: Job, actions: Actions) -> None:
    if actions.publish and job.profile == "quick":
        raise UsageError("a quick run cannot be published; use profile=paper or publish=false.")


def _publish(folder: RunFolder, actions: Actions) -> None:
    target = RunFolder(actions.results_dir / folder.job().name)
    if target.path.resolve() == folder.path.resolve():
        return
    if target.path.exists() and not target.started:
        raise UsageError(f"{target.path} exists and is not a run; choose another results_dir.")
    staged = target.path.with_name(f".partial-{target.path.name}")
    shutil.rmtree(staged, ignore_errors=True)
    shutil.copytree(folder.path, staged, ignore=shutil.ignore_patterns(".*", "report.md"))
    shutil.rmtree(target.path, ignore_errors=True)
    staged.rename(target.path)


def _latest_runs(job: Job, actions: Actions) -> list[RunFolder]:
    latest = []
    for name in EXPERIMENTS:
        runs = folders.readable_runs(actions.output_dir / name)
        latest += [run for run, its in runs if run.finished and its.profile == job.profile][:1]
    return latest
