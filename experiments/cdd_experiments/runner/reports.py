"""Figures, tables and Markdown reports, from stored runs alone."""

import json
import os
import re
from collections import Counter
from pathlib import Path

import matplotlib

from cdd_experiments.experiment import Section, UsageError, Verdict
from cdd_experiments.reporting.presentation import STYLE, markdown_table
from cdd_experiments.runner.registry import IN_THE_PAPER, PUBLISHED
from cdd_experiments.runner.store import RunFolder, replacing, write_text

QUICK = "Quick profile: small sizes and stand-in data. These are not the paper's results."
_SIGNATURE = "`cdd` writes this page"
_INTRODUCTION = f"""\
# Results

Claims are those of Yu et al., *Measuring the Discrepancy between Conditional Distributions*,
IJCAI 2020. {_SIGNATURE}: each number of ours, and each verdict, is computed from the
`rows.csv` of the run that it links to.

The paper leaves some settings open, such as how the data is scaled. A *reading* is one named way to
fill them in, and several results are given under more than one. A *fitted* reading was chosen to
match the paper's numbers. A *cell* is one independent piece of a run, such as one entry of a table.
"""
_OWN_DATA_INTRODUCTION = f"# Your data\n\n{_SIGNATURE} from the files in this folder.\n"


def draw(folder: RunFolder) -> str:
    """Writes a run's figures, tables and report; returns a summary for the terminal."""
    job, stored = folder.job(), folder.load()
    quick = job.profile == "quick"
    with matplotlib.rc_context(STYLE):
        for name, figure in job.module.plot(stored).items():
            if quick:
                figure.text(0.5, 1, QUICK, ha="center", va="bottom", color="firebrick")
            # Without a date, redrawing leaves a committed PDF unchanged.
            for suffix, metadata in (".png", None), (".pdf", {"CreationDate": None}):
                with replacing(folder.path / f"{name}{suffix}") as temporary:
                    figure.savefig(temporary, metadata=metadata)
    section = job.module.report(stored)
    for name, table in section.tables.items():
        write_text(folder.path / name, f"{QUICK}\n\n{table}" if quick else table)
    for name, record in section.records.items():
        labelled = {"notice": QUICK, **record} if quick else record
        text = json.dumps(labelled, indent=2, ensure_ascii=False, allow_nan=False)
        write_text(folder.path / name, text + "\n")
    write_report(folder.path / "report.md", [folder])
    lines = [f"- {claim.stated} [{claim.verdict}] {claim.ours}" for claim in section.claims]
    return "\n".join(filter(None, [*([QUICK] if quick else lines), section.summary]))


def check_replaceable(path: Path) -> None:
    if path.exists() and _SIGNATURE.encode() not in path.read_bytes():
        raise UsageError(f"{path} was not written by cdd; move it, or choose another folder.")


def write_report(path: Path, runs: list[RunFolder]) -> None:
    check_replaceable(path)
    own_data = any(run.job().name not in PUBLISHED for run in runs)
    introduction = _OWN_DATA_INTRODUCTION if own_data else _INTRODUCTION
    sections = {run: run.job().module.report(run.load()) for run in runs}
    overview = [_overview(sections)] if len(runs) > 1 else []
    chapters = [_chapter(run, section, path.parent) for run, section in sections.items()]
    write_text(path, "\n".join([introduction, *overview, *chapters]))


def _overview(sections: dict[RunFolder, Section]) -> str:
    """Returns a table with a row for each run, the paper's tables and figures first."""
    rows = []
    for run in sorted(sections, key=lambda run: run.job().name not in IN_THE_PAPER):
        title = run.job().module.TITLE
        anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        counts = Counter(claim.verdict for claim in sections[run].claims)
        targets = counts["met"] + counts["missed"]
        met = f"{counts['met']} of {targets}" if targets else ""
        rows.append([f"[{title}](#{anchor})", _command(run), _time(run), _verdict(counts), met])
    header = ["Result", "Command", "Time", "The paper's claims", "Our targets met"]
    return markdown_table(header, rows) + "\n"


def _verdict(counts: Counter[Verdict]) -> str:
    found = {v: counts[v] for v in ("reproduced", "partly", "not reproduced") if counts[v]}
    if len(found) > 1:
        mostly_not = counts["not reproduced"] > sum(found.values()) / 2
        overall = "mostly not reproduced" if mostly_not else "partly"
        return f"**{overall}** ({', '.join(f'{count} {v}' for v, count in found.items())})"
    return f"**{next(iter(found))}**" if found else "none to test"


def _command(run: RunFolder) -> str:
    job, usual = run.job(), {"profile": "paper", "seed": 0, "dtype": "float32"}
    changed = [f" {key}={value}" for key in usual if (value := getattr(job, key)) != usual[key]]
    return f"`cdd experiment={job.name}{''.join(changed)}`"


def _time(run: RunFolder) -> str:
    seconds = sum(run.record()["seconds"].values())
    return f"{seconds / 60:.0f} min" if seconds >= 120 else f"{seconds:.0f} s"


def _chapter(run: RunFolder, section: Section, base: Path) -> str:
    job, record = run.job(), run.record()
    link = Path(os.path.relpath(run.path, base)).as_posix()
    machines = dict.fromkeys(
        f"{used['device']}, Python {used['versions']['python']}, JAX {used['versions']['jax']}"
        for used in record["environments"]
    )
    parts = [
        f"## {job.module.TITLE}",
        f"**{QUICK}**" if job.profile == "quick" else "",
        f"{_command(run)} with [these settings]({link}/config.yaml): "
        f"{_time(run)} over all cells, in {job.dtype} "
        f"({'; '.join(machines)}). [Rows]({link}/rows.csv).",
        _claims(section),
        section.text.strip(),
        *(f"![{path.stem}]({link}/{path.name})" for path in sorted(run.path.glob("[!.]*.png"))),
        ", ".join(f"[{name}]({link}/{name})" for name in [*section.tables, *section.records]),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _claims(section: Section) -> str:
    rows = [[c.stated, c.ours, f"**{c.verdict}**", c.reason] for c in section.claims]
    return markdown_table(["Claim", "Ours", "Verdict", "Why"], rows) if rows else ""
