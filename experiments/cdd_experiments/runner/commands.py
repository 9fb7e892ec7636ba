"""Running, redrawing and publishing."""

import shutil
import time

import jax
from tqdm import tqdm

from cdd_experiments.experiment import Cell, ReadsUserFiles, UsageError
from cdd_experiments.registry import PUBLISHED
from cdd_experiments.runner import folders, provenance, reports
from cdd_experiments.runner.config import Actions, Job
from cdd_experiments.runner.store import CHECKPOINTS, RunFolder


def execute(job: Job, actions: Actions, reuse: bool = False) -> None:
    """With `reuse`, a finished run of the same job counts, as a resumed sweep needs."""
    if actions.redraw:
        folder = RunFolder(actions.redraw)
        job = folder.job()
        _check_publishable(job, actions)
        summary = reports.draw(folder)
        if job.name not in PUBLISHED:
            print(summary)
    else:
        _check_publishable(job, actions)
        folder = _run(job, actions, reuse)

    if job.name not in PUBLISHED:
        print(f"Report: {(folder.path / 'report.md').resolve()}")
        return
    published = RunFolder(actions.results_dir / job.name)
    in_place = folder.path.resolve() == published.path.resolve() and job.profile != "quick"
    if actions.publish and not in_place:
        _publish(folder, published)
    if actions.publish or in_place:
        runs = [RunFolder(actions.results_dir / name) for name in PUBLISHED]
        report = actions.results_dir / "README.md"
        reports.write_report(report, [run for run in runs if run.finished])
    elif actions.redraw or actions.run_dir:
        report = folder.path / "report.md"
    else:
        report = actions.output_dir / f"report-{job.profile}.md"
        latest = {name: folders.latest(actions.output_dir / name, job) for name in PUBLISHED}
        reports.write_report(report, list(filter(None, (latest | {job.name: folder}).values())))
    print(f"Report: {report.resolve()}")


def _run(job: Job, actions: Actions, reuse: bool) -> RunFolder:
    data = None
    if isinstance(job.module, ReadsUserFiles):
        data = job.module.read(job.experiment, job.profile == "quick", job.seed)
        job = job.model_copy(update={"data_sha256": data.sha256})
    cells = [Cell(labels, job.seed, data) for labels in job.module.cells(job.experiment)]
    environment = provenance.environment()
    with folders.claimed(job, actions, environment, reuse) as folder:
        print(f"Run folder: {folder.path}", flush=True)
        if folder.started and folder.record()["environments"] != [environment]:
            print("It holds cells from other code, packages or hardware; run.json lists each.")
        if folder.finished:
            print("It is finished already, so nothing is computed.")
        else:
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
            output = job.module.run(job.experiment, folder.with_checkpoints(cell))
            folder.save(cell, output, time.perf_counter() - start)


def _check_publishable(job: Job, actions: Actions) -> None:
    if not actions.publish:
        return
    if job.name not in PUBLISHED:
        raise UsageError(f"{job.name} runs on your own data and is never published; drop publish.")
    if job.profile == "quick":
        raise UsageError("a quick run cannot be published; use profile=paper or publish=false.")
    target = RunFolder(actions.results_dir / job.name)
    if target.path.exists() and not target.started:
        raise UsageError(f"{target.path} exists and is not a run; choose another results_dir.")
    reports.check_replaceable(actions.results_dir / "README.md")


def _publish(folder: RunFolder, target: RunFolder) -> None:
    """Copies a run over the published one. If cut short, the same command completes it."""
    ignored = shutil.ignore_patterns(".*", "report.md", CHECKPOINTS)
    shutil.copytree(folder.path, target.path, ignore=ignored, dirs_exist_ok=True)
