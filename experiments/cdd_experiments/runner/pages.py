"""The page of one run: its finding, its main figure, its verdicts and how it was computed."""

import re
from collections import Counter

from cdd_experiments.experiment import Claim, ReadsUserFiles, Section
from cdd_experiments.reporting.presentation import markdown_table, picture
from cdd_experiments.runner.own_experiment import OwnExperiment
from cdd_experiments.runner.registry import PUBLISHED
from cdd_experiments.runner.store import RunFolder

NAME = "report.md"
QUICK = "Quick profile: small sizes and stand-in data. These are not the paper's results."
# Only a file with these words in it is ever overwritten.
SIGNATURE = "`cdd` writes this page"
PAPER = "Yu et al., *Measuring the Discrepancy between Conditional Distributions*, IJCAI 2020"
# A page explains each term that it uses, since a reader may arrive there first.
_TERMS = {
    r"\b(vN|LogDet)\([CΣ]\)|\bvariants?\b": "The paper's statistic has four *variants*. vN is the "
    "von Neumann divergence and LogDet the log-determinant one. Each compares either correntropy "
    "matrices (C) or covariance matrices (Σ).",
    r"\b[Rr]eadings?\b[^.]*\b(literal|plain|raw)\b": "A *reading* is one named way to fill in the "
    "settings that the paper leaves open, such as how the data is scaled.",
    r"Silverman": "*Silverman's width* is the rule of thumb by which the paper sets the kernel's "
    "width.",
    r"\bladder\b": "The *ladder* is our way to test several kernel widths at once, with "
    '`width="ladder"`.',
    r"\bAlgorithm 1\b": "*Algorithm 1* is the paper's permutation test, which is "
    "`permutation_test` here.",
    r"\b(KCI|RCIT|RCoT)\b": "KCI is the kernel test of conditional independence. RCIT and RCoT "
    "approximate it with random features.",
    r"\bGCM\b": "GCM is the generalised covariance measure, a test that correlates the "
    "residuals of two regressions.",
    r"\bMMD\b": "MMD is the maximum mean discrepancy, a kernel distance between two samples.",
    r"\b(CCMTL|MSSL|MTRL)\b": "MTRL is multitask relationship learning, MSSL is multitask sparse "
    "structure learning, and CCMTL is convex clustering multitask learning. Each fits many "
    "related regressions together.",
    r"\b(MIM|MIFS|FOU)\b": "MIM chooses the columns that share most information with the label. "
    "MIFS subtracts what a column shares with those already chosen, and FOU adds back what it "
    "shares with them within each class.",
    r"\bcells?\b": "A *cell* is one independent piece of a run, such as one entry of a table.",
}


def page(run: RunFolder, section: Section) -> str:
    job = run.job()
    figures = _figures(run, section)
    opening = [f"# {job.module.TITLE}", f"**{QUICK}**" if job.profile == "quick" else ""]
    if isinstance(job.module, ReadsUserFiles):
        # Such a text opens with its own verdict, and ends with the key to its figure.
        body = [section.finding, section.text.strip(), *figures]
    else:
        body = [section.finding or _counted(section.claims), *figures[:1]]
        body += _under("The claims", _claims(section.claims, job.name in PUBLISHED))
        body += _under("Method and measurements", section.text.strip())
        body += _under("More figures", "\n\n".join(figures[1:]))
        body += _under("Terms", _terms("\n".join(body)) if job.name in PUBLISHED else "")
    parts = [*opening, *body, *_under("This run", _provenance(run, section))]
    return "\n\n".join(filter(None, parts)) + "\n"


def tally(claims: list[Claim]) -> str:
    """Returns the number of claims with each verdict, as in "1 reproduced, 2 partly"."""
    counts: Counter[str] = Counter(claim.verdict for claim in claims)
    verdicts = "reproduced", "partly", "not reproduced"
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in verdicts if counts[verdict])


def _counted(claims: list[Claim]) -> str:
    return f"The verdicts on the claims are: {counts}." if (counts := tally(claims)) else ""


def _under(heading: str, text: str) -> list[str]:
    return [f"## {heading}", text] if text else []


def _figures(run: RunFolder, section: Section) -> list[str]:
    """Returns the figures that the text does not show, those with captions first."""
    drawn = sorted(path.stem for path in run.path.glob("[!.]*.png"))
    shown = re.findall(r"^!\[.*\]\((.*)\.png\)$", section.text, re.MULTILINE)
    return [
        picture(name, section.captions.get(name, ""))
        for name in dict.fromkeys([*section.captions, *drawn])
        if name in drawn and name not in shown
    ]


def _claims(claims: list[Claim], of_the_paper: bool) -> str:
    if not claims:
        return ""
    rows = [[claim.stated, claim.ours, f"**{claim.verdict}**", claim.reason] for claim in claims]
    table = markdown_table(["Claim", "What we measured", "Verdict", "Why"], rows)
    source = f"These are claims of {PAPER}. The rules that decide the verdicts are ours.\n\n"
    return source + table if of_the_paper else table


def _terms(text: str) -> str:
    return "\n".join(f"- {meaning}" for term, meaning in _TERMS.items() if re.search(term, text))


def _provenance(run: RunFolder, section: Section) -> str:
    job, record = run.job(), run.record()
    usual = {"profile": "paper", "seed": 0, "dtype": "float32"}
    changed = [f" {key}={value}" for key in usual if (value := getattr(job, key)) != usual[key]]
    seconds = sum(record["seconds"].values())
    time = f"{seconds / 60:.0f} min" if seconds >= 120 else f"{seconds:.0f} s"
    machines = dict.fromkeys(
        f"{used['device']}, Python {used['versions']['python']}, JAX {used['versions']['jax']}"
        for used in record["environments"]
    )
    files = ", ".join(f"[{name}]({name})" for name in [*section.tables, *section.records])
    configs = "--config-dir=FOLDER " * isinstance(job.module, OwnExperiment)
    return (
        f"`cdd {configs}experiment={job.name}{''.join(changed)}` with "
        f"[these settings](config.yaml) computed for {time} in all, "
        f"in {job.dtype} ({'; '.join(machines)}). "
        f"{SIGNATURE} from [the stored rows](rows.csv)."
        + (f" It also writes {files}." if files else "")
    )
