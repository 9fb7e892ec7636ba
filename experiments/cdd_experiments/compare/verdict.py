"""The verdict in plain words, for the terminal, the report and the JSON file."""

from cdd_experiments.compare.config import Config
from cdd_experiments.compare.findings import POOR_OVERLAP, Column, Description, Findings, Note
from cdd_experiments.compare.text import Quote, code_span, counted, listed, quoted
from cdd_experiments.experiment import Section, Stored

_NOTES = {
    "title": "Skipped {rows} above the header of {names}.",
    "mark": "In {column}, {names} was read as {value}, going by the file's other columns; "
    "experiment.decimal overrides that.",
    "no group": "Dropped {rows} with no value of {names}.",
    "missing": "Values were missing in {names}. If the reason depends on the target, dropping "
    "those rows can itself look like a change.",
    "constant": "Left out, for having one value throughout: {names}.",
    "one sample": "In {column}, only one sample has {names}.",
    "spelling": "In {column}, {names} count as different categories.",
    "missing mark": "In {column}, {names} counts as a category; only an empty cell is missing.",
}


def report(stored: Stored) -> Section:
    findings, config = Findings.of(stored), stored.config
    plain = paragraphs(findings, config, quoted)
    record = {
        "changed": findings.pvalue <= config.level,
        "level": config.level,
        "permutations": config.permutations,
        "poor_overlap": findings.overlap < POOR_OVERLAP,
        **findings.model_dump(),
        "verdict": "\n".join(plain),
    }
    text = "\n\n".join(paragraphs(findings, config, code_span))
    return Section([], text, records={"compare.json": record}, summary="\n".join(plain))


def paragraphs(findings: Findings, config: Config, quote: Quote) -> list[str]:
    """Returns the verdict, with every piece of the user's text passed through `quote`."""
    data = findings.data
    targets = listed([target.name for target in data.targets], quote)
    inputs = listed([column.name for column in data.inputs], quote)
    first, second = (_sample(data, side, quote) for side in (0, 1))
    figures = f"p = {findings.pvalue:.3g}"
    # A p-value is a multiple of 1 / (permutations + 1), so only the smallest is under 1.5 of them.
    if findings.pvalue < 1.5 / (config.permutations + 1):
        figures += f", the smallest that {config.permutations:,} permutations can give"
    question = f"{targets} between {first} and {second}, at the same {inputs}"
    figures = f"({figures}; level {config.level:g})"
    if findings.pvalue <= config.level:
        found = [change for change in findings.changes if change.pvalue <= config.level]
        lines = [
            f"- {_change(change.name, findings, config.level, quote)} (p = {change.pvalue:.3g})."
            for change in found
        ]
        verdict = [
            f"Changed: there is a difference in {question} {figures}.",
            "\n".join(lines),
        ]
        if len(found) > 1:
            verdict.append("The strongest sign is first; one change can cause several of them.")
    else:
        verdict = [
            f"No change found in {question} {figures}.",
            "That is not proof that nothing changed: a small change, or one where the samples "
            "have few rows in common, can go unseen.",
        ]
    notes = [_note(note, quote) for note in data.notes]
    return [*verdict, _overlap(findings, quote), *_what_was_read(data, quote), *notes]


def _sample(data: Description, side: int, quote: Quote) -> str:
    name = quote(data.samples[side].name)
    return f"{quote(data.group)} = {name}" if data.group else name


def _change(kind: str, findings: Findings, level: float, quote: Quote) -> str:
    second = _sample(findings.data, 1, quote)
    if kind == "mean":
        shift = findings.largest_shift
        if shift.category is not None:
            often = "more often" if shift.size > 0 else "less often"
            label = f"{quote(shift.target)} is {often} {quote(shift.category)}"
            return f"Class shares: {label} in {second}"
        return (
            f"Mean: {quote(shift.target)} is {'higher' if shift.size > 0 else 'lower'} in {second}"
            f", by about {abs(shift.size):.2g} s.d. of its unexplained scatter"
        )
    if kind == "spread" and (spread := findings.spread):
        names = listed(spread.targets, quote)
        if len(spread.targets) == 1:
            return f"Spread: {names} scatters {'more' if spread.increased else 'less'} in {second}"
        direction = "higher" if spread.increased else "lower"
        return f"Spread: the covariance of {names} is {direction} in {second}"
    if kind == "shape":
        return "Shape: the scatter has another skew or other tails"
    if columns := [column.name for column in findings.columns if column.pvalue <= level]:
        return f"Dependence: the difference varies with {listed(columns, quote)}"
    return "Dependence: the difference varies with the columns together; no single one stands out"


def _overlap(findings: Findings, quote: Quote) -> str:
    # Rounded down, so that a poor overlap never prints as the threshold itself.
    overlap = f"{int(findings.overlap * 100 + 1e-6) / 100:.2f}"
    if findings.overlap >= POOR_OVERLAP:
        return f"Overlap: {overlap} (1: the samples cover the same inputs; 0: none in common)."
    return (
        f"Warning: the overlap is only {overlap}, under {POOR_OVERLAP}. The inputs almost tell the "
        f"samples apart, {quote(findings.most_different_input)} most of all, so this verdict rests "
        "on few rows and may be wrong either way. Leave out any column that only marks the sample."
    )


def _what_was_read(data: Description, quote: Quote) -> list[str]:
    sizes = [
        f"{sample.rows:,} in {_sample(data, side, quote)}"
        + (f" ({sample.dropped_rows:,} dropped for missing values)" if sample.dropped_rows else "")
        for side, sample in enumerate(data.samples)
    ]

    def sized(column: Column) -> str:
        return f"{quote(column.name)} ({len(column.outputs)})"

    lines = [f"Rows: {' and '.join(sizes)}."]
    if texts := [sized(c) for c in [*data.targets, *data.inputs] if c.categories]:
        lines.append(f"Read as categories: {listed(texts, str, most=20)}.")
    return lines


def _note(note: Note, quote: Quote) -> str:
    return _NOTES[note.kind].format(
        rows=counted(note.count, "row"),
        names=listed(note.names, quote),
        column=quote(note.column),
        value=note.value,
    )
