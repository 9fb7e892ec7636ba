"""Running, merging, redrawing and publishing."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from tqdm import tqdm

from cdd_experiments.experiment import UsageError
from cdd_experiments.reporting.looks import Look
from cdd_experiments.runner import cells, folders, reports
from cdd_experiments.runner.config import Actions, Job
from cdd_experiments.runner.registry import PUBLISHED
from cdd_experiments.runner.store import CHECKPOINTS, RunFolder
from cdd_experiments.runner.sweeps.folder import SweepFolder


def execute(
    job: Job,
    actions: Actions,
    reuse: bool = False,
    on_stored: Callable[[Path], None] | None = None,
) -> Path | None:
    """Does what `actions` ask, and returns the folder of the run, if there is one.

    With `reuse`, as in a sweep, a finished job is not recomputed. `on_stored` is given the
    run's folder once its rows are stored, and before they are drawn, which may fail.
    """
    stored = actions.redraw or actions.merge
    if actions.redraw and actions.redraw.resolve() == actions.results_dir.resolve():
        print(f"Report: {_redraw_results(actions).resolve()}")
        return None
    if stored and (sweep := SweepFolder(stored)).started:
        if actions.publish:
            raise UsageError(f"{stored} is a sweep; publish one of its runs with redraw=FOLDER.")
        finish_sweep(sweep, actions.look, gather=actions.merge is not None)
        return None
    if folder := _drawn_run(job, actions, reuse, on_stored):
        print(f"Report: {_report(folder, actions).resolve()}")
        return folder.path
    return actions.run_dir


def finish_sweep(sweep: SweepFolder, look: Look, gather: bool = True) -> None:
    """Joins the rows of a sweep's jobs if asked to, and writes its figures and report."""
    # A single run need not wait for these imports.
    from cdd_experiments.runner.sweeps import gathering, report

    if gather:
        gathering.gather(sweep)
    if summary := report.draw(sweep, look):
        print(summary)


def _drawn_run(
    job: Job, actions: Actions, reuse: bool, on_stored: Callable[[Path], None] | None
) -> RunFolder | None:
    stored = actions.redraw or actions.merge
    if stored is None:
        _check_publishable(job, actions)
        return cells.run(job, actions, reuse, on_stored)
    folder = RunFolder(stored)
    _check_publishable(folder.job(), actions)
    if actions.merge:
        return cells.merge(folder, actions.look)
    summary = reports.draw(folder, actions.look)
    if folder.job().name not in PUBLISHED:
        print(summary)
    return folder


def _report(folder: RunFolder, actions: Actions) -> Path:
    """Updates and returns the widest report that the run belongs in."""
    job = folder.job()
    published = RunFolder(actions.results_dir / job.name)
    in_place = folder.path.resolve() == published.path.resolve() and job.profile != "quick"
    if job.name in PUBLISHED and (actions.publish or in_place):
        with _report_lock(actions.results_dir):
            if not in_place:
                _publish(folder, published)
            return _report_results(actions.results_dir)
    if job.name not in PUBLISHED or actions.redraw or actions.merge or actions.run_dir:
        return folder.path / "report.md"
    report = actions.output_dir / f"report-{job.profile}.md"
    with _report_lock(actions.output_dir):
        latest = {name: folders.latest(actions.output_dir / name, job) for name in PUBLISHED}
        reports.write_report(report, list(filter(None, (latest | {job.name: folder}).values())))
    return report


def _report_lock(parent: Path) -> FileLock:
    """Returns the lock on a report that the jobs of a parallel sweep all rewrite."""
    return FileLock(parent / ".report.lock")


def _published_runs(results_dir: Path) -> list[RunFolder]:
    return [run for name in PUBLISHED if (run := RunFolder(results_dir / name)).finished]


def _report_results(results_dir: Path) -> Path:
    reports.write_report(results_dir / "README.md", _published_runs(results_dir))
    return results_dir / "README.md"


def _redraw_results(actions: Actions) -> Path:
    results_dir = actions.results_dir
    if not (runs := _published_runs(results_dir)):
        raise UsageError(f"{results_dir} holds no runs; run this in a clone, or set results_dir.")
    for run in tqdm(runs, "redraw", unit="run", delay=1):
        reports.draw(run, actions.look)
    return _report_results(results_dir)


def _check_publishable(job: Job, actions: Actions) -> None:
    if not actions.publish:
        return
    if job.name not in PUBLISHED:
        raise UsageError(
            f"{job.name} has your own data or code, and is never published; drop publish."
        )
    if job.profile == "quick":
        raise UsageError("a quick run cannot be published; use profile=paper or publish=false.")
    published = RunFolder(actions.results_dir / job.name)
    if published.path.exists() and not published.started:
        raise UsageError(f"{published.path} exists and is not a run; choose another results_dir.")
    reports.check_replaceable(actions.results_dir / "README.md")


def _publish(folder: RunFolder, published: RunFolder) -> None:
    """Copies a run over the published one. If cut short, the same command completes it."""
    ignored = shutil.ignore_patterns(".*", CHECKPOINTS)
    shutil.copytree(folder.path, published.path, ignore=ignored, dirs_exist_ok=True)
    for figure in [*published.path.glob("*.png"), *published.path.glob("*.pdf")]:
        if not (folder.path / figure.name).exists():
            figure.unlink()
