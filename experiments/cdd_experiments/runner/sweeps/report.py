"""A sweep's report and figures, from its own folder alone."""

import io
import re
import shlex
from typing import Any, get_args
from urllib.parse import quote

import pandas as pd

from cdd_experiments.compare.text import code_span, counted
from cdd_experiments.reporting.looks import Format, Look
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.runner.pages import QUICK
from cdd_experiments.runner.reports import save_figures
from cdd_experiments.runner.store import reading, whole_text, write_text
from cdd_experiments.runner.sweeps import figure
from cdd_experiments.runner.sweeps.folder import Entry, SweepFolder
from cdd_experiments.runner.sweeps.gathering import JOB, distinct_runs

_INTERVALS = (
    "Each entry is a mean over a job's rows, with its 95% interval: Wilson's for a rate, and "
    "otherwise Student's over the replicates. The intervals take the replicates to be independent. "
    "Jobs with one seed may share their random draws, so overlapping intervals do not show that "
    "two jobs are alike. Each job's own report has the details that these means pool."
)
_REMEDY = "Remove the cause, and repeat the command to compute only what is missing."


def draw(sweep: SweepFolder, look: Look) -> str:
    """Writes the figures and report.md; returns a summary for the terminal."""
    record = sweep.record()
    with reading(sweep.path / "summary.csv", "join the sweep's rows again with merge=") as path:
        texts = dict.fromkeys(["measure", "group", "series"], str)
        text, gaps = io.StringIO(whole_text(path)), {"low": [""], "high": [""]}
        summary = pd.read_csv(text, dtype=texts, keep_default_na=False, na_values=gaps)
        summary = summary[[JOB, *texts, "mean", "low", "high"]]
    runs = distinct_runs(record.jobs)
    missing = [job for job in record.jobs if job.status != "finished"]
    undrawn = [_line(job) for job in record.jobs if job.status == "finished" and job.problem]
    count = f"{len(record.jobs) - len(missing)} of {counted(len(record.jobs), 'job')} finished."
    comparisons, figures = [], set()
    for name in dict.fromkeys(str(run.experiment) for run in runs):
        own = [run for run in runs if run.experiment == name]
        points = summary[summary[JOB].isin([run.number for run in own])]
        if len(own) > 1 and len(points):
            figures.add(stem := "sweep-" + re.sub(r"[^\w-]", "_", name))
            _save_figure(sweep, stem, points, own, look)
            comparisons += [f"## {code_span(name)}", *_comparison(stem, points, own)]
    for path in sweep.path.glob("sweep-*.*"):
        if path.suffix[1:] in get_args(Format) and path.stem not in figures:
            path.unlink()
    parts = [
        "# A sweep",
        f"**{QUICK}**" if any(run.quick for run in runs) else "",
        _block(shlex.join(["cdd", *record.arguments])),
        f"{count} [rows.csv](rows.csv) holds their rows, with a column for each swept key, and "
        "[summary.csv](summary.csv) holds their means.",
        _jobs(record.jobs),
        *([f"## Jobs with no rows\n\n{_REMEDY}", _block(*map(_line, missing))] if missing else []),
        *(["## Jobs that were not drawn", _block(*undrawn)] if undrawn else []),
        *comparisons,
        _INTERVALS if comparisons else "",
    ]
    write_text(sweep.path / "report.md", "\n\n".join(filter(None, parts)) + "\n")
    # One job has nothing to be compared with, and has printed its own report.
    if len(record.jobs) == 1:
        return ""
    lines = [f"Sweep: {count}", *undrawn, *map(_line, missing), *([_REMEDY] if missing else [])]
    return "\n".join([*lines, f"Sweep's report: {(sweep.path / 'report.md').resolve()}"])


def _save_figure(
    sweep: SweepFolder, stem: str, points: pd.DataFrame, runs: list[Entry], look: Look
) -> None:
    quick = any(run.quick for run in runs)
    save_figures(lambda: {stem: figure.plot(points, runs)}, sweep.path, quick, look)


def _comparison(stem: str, points: pd.DataFrame, runs: list[Entry]) -> list[str]:
    parts = [f"![The jobs side by side]({quote(stem)}.png)"]
    if stand_ins := figure.stand_ins(points):
        key = (f"- {code_span(shown)} stands for {code_span(name)}." for name, shown in stand_ins)
        parts += ["The figure's font cannot draw some names:", "\n".join(key)]
    if len(figure.drawable(points)) < len(points):
        parts.append("The figure has room for only the first of the entries below.")
    by_number = {run.number: run for run in runs}
    for measure, own in points.groupby("measure", sort=False):
        series = list(own["series"].unique())
        header = ["Group", "Job", *map(code_span, [*runs[0].values, *series])]
        rows = []
        for group, of_group in own.groupby("group", sort=False):
            for number, of_job in of_group.groupby(JOB):
                entries = {point.series: _entry(point) for point in of_job.itertuples()}
                values = map(code_span, by_number[number].values.values())
                rows.append(
                    [code_span(group), number, *values, *(entries.get(s, "") for s in series)]
                )
        title = measure if re.fullmatch(r"[A-Za-z0-9 ,'-]+", measure) else code_span(measure)
        parts += [f"### {title}", markdown_table(header, rows)]
    return parts


def _entry(point: Any) -> str:
    interval = "" if pd.isna(point.low) else f" [{point.low:.3g}, {point.high:.3g}]"
    return f"{point.mean:.3g}{interval}"


def _jobs(jobs: list[Entry]) -> str:
    def state(job: Entry) -> str:
        if job.status != "finished":
            return f"**{job.status}**"
        if job.problem:
            return "finished, but **not drawn**"
        return f"[finished]({quote(job.run)}/report.md)" if job.run else "finished"

    rows = ([job.number, *map(code_span, job.values.values()), state(job)] for job in jobs)
    return markdown_table(["Job", *map(code_span, jobs[0].values), "State"], rows)


def _line(job: Entry) -> str:
    values = " ".join(f"{key}={value}" for key, value in job.values.items())
    verbs = {"failed": "failed", "finished": "stored its rows, and then failed"}
    state = verbs.get(job.status, f"is {job.status}")
    name = f"Job {job.number} ({values})" if values else f"Job {job.number}"
    return f"{name} {state}: {job.problem}" if job.problem else f"{name} {state}."


def _block(*lines: str) -> str:
    """Returns Markdown that shows the lines as they are."""
    fence = "`" * (1 + max([2, *map(len, re.findall("`+", "\n".join(lines)))]))
    return "\n".join([f"{fence}text", *lines, fence])
