"""Joining the rows of a sweep's jobs, and finding which jobs have none."""

import csv
import os
from pathlib import Path

import pandas as pd
from hydra.core.override_parser.overrides_parser import OverridesParser

from cdd_experiments.experiment import UsageError
from cdd_experiments.runner.store import RunFolder, replacing, write_text
from cdd_experiments.runner.sweeps import measures
from cdd_experiments.runner.sweeps.folder import Entry, Note, Record, SweepFolder

JOB = "job"
# These keys say how a run is split, and change none of its numbers.
_NOT_COMPARED = "part", "parts"


def gather(sweep: SweepFolder) -> None:
    """Writes rows.csv and summary.csv, and each job's state in sweep.json."""
    plan = sweep.plan()
    notes = {tuple(note.overrides): note for note in sweep.notes()}
    if not notes:
        raise UsageError(f"no job of the sweep in {sweep.path} has started; repeat its command.")
    jobs = list(dict.fromkeys([*map(tuple, plan.jobs), *notes]))
    entries = []
    summaries: dict[str | None, pd.DataFrame] = {}
    for number, (job, values) in enumerate(zip(jobs, _swept(jobs), strict=True)):
        entry = Entry(number=number, values=values, status="not started")
        if note := notes.get(job):
            entry = _looked_up(sweep, entry, note, summaries)
        entries.append(entry)
    if sweep.gathered:
        _check_nothing_is_lost(sweep, entries, [notes.get(job) for job in jobs])
    keys = [key for key in entries[0].values if key not in _NOT_COMPARED]
    runs = distinct_runs(entries)
    _join_rows(sweep, runs, keys)
    tables = [summaries[e.run].assign(**_labels(e, keys)) for e in runs]
    columns = [JOB, *keys, *measures.COLUMNS]
    summary = pd.concat(tables)[columns] if tables else pd.DataFrame(columns=columns)
    write_text(sweep.path / "summary.csv", summary.to_csv(index=False, lineterminator="\n"))
    sweep.save(Record(arguments=plan.arguments, jobs=entries))


def _check_nothing_is_lost(
    sweep: SweepFolder, entries: list[Entry], notes: list[Note | None]
) -> None:
    """Refuses to replace rows that were joined earlier, if they could not be joined again."""
    joined = {before.run for before in sweep.record().jobs if before.run}
    kept = "so the sweep's rows are left as they are"
    for entry, note in zip(entries, notes, strict=True):
        if note and note.run in joined and not entry.run:
            if _run(sweep, note.run).finished:
                raise UsageError(f"job {entry.number} cannot be read, {kept}: {entry.problem}")
            raise UsageError(
                f"job {entry.number} has lost its run, {note.run}, {kept}; restore that folder, "
                "or repeat the sweep's command."
            )
    if joined and not any(entry.run for entry in entries):
        raise UsageError(f"no job of this command has rows, {kept}; correct the command.")


def distinct_runs(entries: list[Entry]) -> list[Entry]:
    """Returns a finished job for each run, without the keys that the parts of one run differ in."""
    runs: dict[object, Entry] = {}
    for entry in entries:
        if entry.status == "finished" and entry.run:
            values = {key: v for key, v in entry.values.items() if key not in _NOT_COMPARED}
            runs.setdefault(
                (entry.run, *values.values()), entry.model_copy(update={"values": values})
            )
    return list(runs.values())


def _swept(jobs: list[tuple[str, ...]]) -> list[dict[str, str]]:
    """Returns each job's value of each key on which the jobs differ."""
    parser, settings = OverridesParser.create(), []
    for job in jobs:
        values = {}
        for override in parser.parse_overrides(list(job)):
            value = override.value()
            text = value if isinstance(value, str) else override.get_value_element_as_str()
            # pandas would read "null" or nothing as NaN.
            values[override.get_key_element().lstrip("+~")] = (
                "none" if value in (None, "") else text
            )
        settings.append(values)
    keys = dict.fromkeys(key for values in settings for key in values)
    swept = [key for key in keys if len({values.get(key) for values in settings}) > 1]
    return [{key: values.get(key, "default") for key in swept} for values in settings]


def _looked_up(
    sweep: SweepFolder, entry: Entry, note: Note, summaries: dict[str | None, pd.DataFrame]
) -> Entry:
    """Returns the entry with its job's state, and adds its run's summary to `summaries`."""

    def state(status: str, problem: str = "", **others: object) -> Entry:
        return entry.model_copy(update={"status": status, "problem": problem, **others})

    if note.error and note.run is None:
        return state("failed", note.error)
    if not note.ended:
        return state("unfinished", "it was killed, or is still running.")
    if note.run is None:
        return state("finished")
    run = _run(sweep, note.run)
    if run.started and not run.finished:
        return state("unfinished", "its run has cells that other jobs have yet to compute.")
    try:
        job = run.job()
        if note.run not in summaries:
            summaries[note.run] = measures.summary(job, run.load())
    except UsageError as error:
        return state("failed", str(error))
    quick = job.profile == "quick"
    return state("finished", note.error or "", run=note.run, experiment=job.name, quick=quick)


def _run(sweep: SweepFolder, link: str) -> RunFolder:
    return RunFolder(Path(os.path.normpath(sweep.path.resolve() / link)))


def _join_rows(sweep: SweepFolder, runs: list[Entry], keys: list[str]) -> None:
    """Copies the rows as text, one at a time, so that no digit changes and any number fit."""
    folders = [_run(sweep, str(entry.run)) for entry in runs]

    def renamed(column: str) -> str:
        return f"row.{column}" if column in [JOB, *keys] else column

    columns = dict.fromkeys(renamed(c) for run in folders for c in run.record()["columns"])
    with (
        replacing(sweep.path / "rows.csv") as temporary,
        temporary.open("w", encoding="utf-8", newline="") as joined,
    ):
        writer = csv.DictWriter(joined, [JOB, *keys, *columns], lineterminator="\n")
        writer.writeheader()
        for entry, run in zip(runs, folders, strict=True):
            labels, own = _labels(entry, keys), list(map(renamed, run.record()["columns"]))
            with (run.path / "rows.csv").open(encoding="utf-8", newline="") as file:
                rows = csv.DictReader(file, own)
                next(rows)
                writer.writerows(labels | row for row in rows)


def _labels(entry: Entry, keys: list[str]) -> dict[str, object]:
    return {JOB: entry.number, **{key: measures.inert(entry.values[key]) for key in keys}}
