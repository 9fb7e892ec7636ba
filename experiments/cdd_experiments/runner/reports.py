"""Figures, tables and Markdown reports, from stored runs alone."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

from matplotlib.figure import Figure

from cdd_experiments.experiment import UsageError
from cdd_experiments.reporting.fitting import fitted
from cdd_experiments.reporting.looks import Look
from cdd_experiments.runner import pages
from cdd_experiments.runner.overview import overview
from cdd_experiments.runner.pages import QUICK
from cdd_experiments.runner.store import RunFolder, replacing, write_text


def save_figures(
    plot: Callable[[], Mapping[str, Figure]], folder: Path, quick: bool, look: Look
) -> None:
    def marked() -> Mapping[str, Figure]:
        figures = plot()
        for figure in figures.values() if quick else []:
            figure.text(0.5, 1, QUICK, ha="center", va="bottom", color="firebrick")
        return figures

    for name, figure, caution in fitted(marked, look):
        if caution:
            print(f"The figure {folder / name}.png {caution}")
        for path, options in look.files(folder, name).items():
            with replacing(path) as temporary:
                figure.savefig(temporary, **options)


def draw(folder: RunFolder, look: Look) -> str:
    """Writes a run's figures, tables and page; returns a summary for the terminal."""
    job, stored = folder.job(), folder.load()
    quick = job.profile == "quick"
    save_figures(lambda: job.module.plot(stored), folder.path, quick, look)
    section = job.module.report(stored)
    for name, table in section.tables.items():
        write_text(folder.path / name, f"{QUICK}\n\n{table}" if quick else table)
    for name, record in section.records.items():
        labelled = {"notice": QUICK, **record} if quick else record
        text = json.dumps(labelled, indent=2, ensure_ascii=False, allow_nan=False)
        write_text(folder.path / name, text + "\n")
    check_replaceable(folder.path / pages.NAME)
    write_text(folder.path / pages.NAME, pages.page(folder, section))
    lines = [f"- {claim.stated} [{claim.verdict}] {claim.ours}" for claim in section.claims]
    found = [QUICK] if quick else [section.finding, *lines]
    return "\n".join(filter(None, [*found, section.summary]))


def check_replaceable(path: Path) -> None:
    if path.exists() and pages.SIGNATURE.encode() not in path.read_bytes():
        raise UsageError(f"{path} was not written by cdd; move it, or choose another folder.")


def write_report(path: Path, runs: list[RunFolder]) -> None:
    """Writes the summary of these runs, and the page of any that has none to link to."""
    check_replaceable(path)
    sections = {run: run.job().module.report(run.load()) for run in runs}
    for run, section in sections.items():
        if not (run.path / pages.NAME).exists():
            write_text(run.path / pages.NAME, pages.page(run, section))
    write_text(path, overview(sections, path.parent))
