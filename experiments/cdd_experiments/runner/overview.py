"""The one-screen summary of several runs, with a link to the page of each."""

import os
from pathlib import Path

from cdd_experiments.experiment import Section
from cdd_experiments.reporting.presentation import markdown_table
from cdd_experiments.runner import pages
from cdd_experiments.runner.registry import IN_THE_PAPER
from cdd_experiments.runner.store import RunFolder

_INTRODUCTION = f"""\
# Results

We test the claims of {pages.PAPER}, and measure our own methods beside their rivals. \
{pages.SIGNATURE} from the stored runs. Each link leads to a result's figures, method and limits."""
_KEY = (
    "vN and LogDet are the paper's divergences, on correntropy (C) or covariance (Σ) matrices. A "
    "claim that holds only with settings *fitted* to the paper's results earns *partly* at best."
)


def overview(sections: dict[RunFolder, Section], base: Path) -> str:
    """Returns the summary, for a file in the folder `base`."""
    paper, ours, others = [], [], []
    for run, section in sections.items():
        job, verdicts = run.job(), pages.tally(section.claims)
        address = Path(os.path.relpath(run.path / pages.NAME, base)).as_posix()
        title = job.module.TITLE
        # A finding says what the result is about, so the title's first words are enough beside it.
        link = f"[{title.partition(':')[0] if section.finding else title}]({address})"
        if job.name in IN_THE_PAPER and verdicts:
            paper.append([link, verdicts, section.finding])
        elif job.name in IN_THE_PAPER or job.name.endswith("_search"):
            others.append(f"[{title}]({address})")
        else:
            claims = f" The paper's claims here: {verdicts}." if verdicts else ""
            ours.append([link, f"{section.finding}{claims}".strip()])
    parts = [_INTRODUCTION]
    if any(run.job().profile == "quick" for run in sections):
        parts.append(f"**{pages.QUICK}**")
    if paper:
        parts += [
            markdown_table(["In the paper", "Verdicts on its claims", "What we found"], paper),
            _KEY,
        ]
    if ours:
        parts.append(markdown_table(["Our study", "What we found"], ours))
    if others:
        parts.append(f"These pages test no claim: {'; '.join(others)}.")
    return "\n\n".join(parts) + "\n"
