"""What the text in a column means: numbers, categories, or something that cannot be used."""

import dataclasses
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from cdd_experiments.compare.files import Table
from cdd_experiments.compare.findings import Note
from cdd_experiments.compare.matching import Roles
from cdd_experiments.compare.text import quoted
from cdd_experiments.experiment import UsageError

# Among numbers these stand for a missing value. Among text they may be names, such as Namibia's.
MISSING_MARKS = ["na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", ".", "\\n"]
_LARGEST = 1e100


def _number_pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:(?:[{thousands}][0-9]{{3}})+|(?:[ '][0-9]{{3}})+)"
    lakhs = rf"[1-9][0-9]?(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"
    digits = rf"(?:[0-9]+|{grouped}|{lakhs})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return rf"[+-]?(?:{digits})(?:[eE][+-]?[0-9]+)?"


_NUMBER = {"point": _number_pattern(".", ","), "comma": _number_pattern(",", ".")}
_THOUSANDS = {"point": "[, ']", "comma": "[. ']"}
_DIGITS = r"[+-]?[0-9.,][0-9.,' ]*"
_WITH_UNIT = rf"(?:[+-]?[$€£¥₹] ?{_DIGITS}|{_DIGITS}(?:[$€£¥₹%]| [a-zA-Z°µ][a-zA-Z²³/]*))"
_TYPOGRAPHY = {"\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "\u2019": "'"}
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sept?(?:ember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\.?"
)
_DATE = "|".join(
    [
        r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d|\d{4}))(?:[t ,].*)?",
        r"(?:19|20)\d\d[-/](?:0[1-9]|1[0-2])",
        rf"(?:[a-z]+, )?(?:\d\d?\.?[- ])?{_MONTH}[- ,]+\d.*",
        rf"\d\d?[- ]{_MONTH}",
        r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?",
    ]
)


@dataclasses.dataclass(frozen=True)
class _Numerals:
    """The cells of a numeric column, bare of any unit, and which fit each decimal mark."""

    text: pd.Series
    fits: pd.DataFrame


def interpret(tables: Sequence[Table], roles: Roles) -> tuple[pd.DataFrame, list[Note]]:
    """Returns floats or text in each column, with NA where missing, indexed by (file, row)."""
    cells = pd.concat([table.cells for table in tables], keys=range(len(tables)))
    columns, numerals = {}, {}
    for key in roles.used:
        found = None if roles.is_category(key) else _numerals(cells[key], tables, roles)
        if found is None:
            columns[key] = _categories(cells[key], roles)
        else:
            numerals[key] = found
    decided = [_decimal_marks(numerals, file, tables, roles) for file in range(len(tables))]
    marks, notes = zip(*decided, strict=True)
    for key, found in numerals.items():
        parts = [_floats(_of_file(found.text, file), m[key]) for file, m in enumerate(marks)]
        columns[key] = numbers = pd.concat(parts).reindex(cells.index)
        if (wild := numbers.abs() > _LARGEST).any():
            raise UsageError(
                f"{roles.column(key)} has {_first(cells[key][wild], tables)}, which is too large "
                "to compute with; correct or empty that cell."
            )
    return pd.DataFrame(columns), [note for some in notes for note in some]


def is_numeric(column: pd.Series) -> bool:
    return bool(column.dtype == np.float64)


def place(position: tuple[int, int], tables: Sequence[Table]) -> str:
    file, row = position
    return f"row {row} of {quoted(tables[file].name)}"


def _first(cells: pd.Series, tables: Sequence[Table]) -> str:
    return f"{quoted(cells.iloc[0])} in {place(cells.index[0], tables)}"


def _of_file(values: pd.Series | pd.DataFrame, file: int) -> pd.Series | pd.DataFrame:
    return values[values.index.get_level_values(0) == file]


def _numerals(cells: pd.Series, tables: Sequence[Table], roles: Roles) -> _Numerals | None:
    """Returns None for text. A column that is at least half numbers must be all numbers."""
    key = str(cells.name)
    text = cells = cells[~cells.str.lower().isin(["", *MISSING_MARKS])]
    if cells.empty:
        raise UsageError(f"{roles.column(key)} has no values; {roles.how_to_omit(key)}.")
    fits = _fits(text)
    if not fits.any(axis=1).all():
        for typeset, plain in _TYPOGRAPHY.items():
            text = text.str.replace(typeset, plain, regex=False)
        # Accounts write -5 as (5) or 5-.
        text = text.str.replace(r"^\(([^()]*)\)$|^([^-]+)-$", r"-\1\2", regex=True)
        text = _without_unit(text)
        fits = _fits(text)
    numeric = fits.any(axis=1)
    if numeric.mean() < 0.5:
        return None
    if not numeric.all():
        raise UsageError(
            f"{roles.column(key)} holds numbers such as {quoted(cells[numeric].iloc[0])}, but has "
            f"{_first(cells[~numeric], tables)}; correct or empty that cell, or if these are "
            f"categories add {roles.how_to_categorise(key)}."
        )
    return _Numerals(text, fits)


def _fits(text: pd.Series) -> pd.DataFrame:
    fits = {mark: text.str.fullmatch(pattern) for mark, pattern in _NUMBER.items()}
    return pd.DataFrame(fits, dtype=bool)


def _without_unit(text: pd.Series) -> pd.Series:
    """Strips a unit that most cells share, and blanks the rest: 12% and 0.12 do not mix."""
    with_unit = text[text.str.fullmatch(_WITH_UNIT)]
    units = with_unit.str.replace("[-+0-9.,' ]", "", regex=True)
    counts = units.value_counts()
    if counts.empty or counts.iloc[0] < len(text) / 2:
        return text
    unit = counts.index[0]
    bare = with_unit[units == unit].str.replace(f" ?{re.escape(unit)} ?", "", regex=True)
    return bare.reindex(text.index, fill_value="")


def _decimal_marks(
    numerals: dict[str, _Numerals], file: int, tables: Sequence[Table], roles: Roles
) -> tuple[dict[str, str], list[Note]]:
    """Returns each column's mark in one file: from its cells, or else from the other columns."""
    marks, undecided, asked = {}, {}, roles.config.decimal
    for key, found in numerals.items():
        text, fits = _of_file(found.text, file), _of_file(found.fits, file)
        possible = [mark for mark in _NUMBER if fits[mark].all()]
        if key in tables[file].typed:
            marks[key] = "point"
        elif not possible:
            raise UsageError(
                f"{roles.column(key)} mixes decimal marks: {_first(text[~fits['comma']], tables)} "
                f"and {_first(text[~fits['point']], tables)}; use one throughout."
            )
        elif len(possible) == 1:
            marks[key] = possible[0]
        else:
            undecided[key] = text[text.str.contains("[.,]")]
    shown = {mark for key, mark in marks.items() if key not in tables[file].typed}
    notes = []
    for key, marked in undecided.items():
        if len(shown) == 1 and asked == "auto":
            marks[key] = next(iter(shown))
            if not marked.empty:
                example = marked.iloc[:1]
                reading = f"{_floats(example, marks[key]).iloc[0]:.15g}"
                names = [example.iloc[0]]
                notes.append(Note(kind="mark", column=roles.names[key], names=names, value=reading))
        elif asked == "auto" and not marked.empty:
            raise UsageError(
                f"{roles.column(key)} has {_first(marked, tables)}, where the mark could be for "
                "decimals or for thousands; add experiment.decimal=point or "
                "experiment.decimal=comma to say which marks decimals."
            )
        else:
            marks[key] = "comma" if asked == "comma" else "point"
    return marks, notes


def _floats(text: pd.Series, mark: str) -> pd.Series:
    plain = text.str.replace(_THOUSANDS[mark], "", regex=True).str.replace(",", ".", regex=False)
    return plain.astype("float64[pyarrow]").astype(np.float64)


def _categories(cells: pd.Series, roles: Roles) -> pd.Series:
    key = str(cells.name)
    labels = cells.mask(cells == "")
    distinct = pd.Series(labels.dropna().unique())
    lower = distinct.str.lower()
    if not roles.is_category(key) and (dates := lower.str.fullmatch(f"(?:{_DATE})")).mean() >= 0.5:
        raise UsageError(
            f"{roles.column(key)} holds dates or times, such as {quoted(distinct[dates].iloc[0])}; "
            f"{roles.how_to_omit(key)}, or turn it into a number or a category such as the weekday."
        )
    # Spreadsheets write TRUE, pandas True and Parquet true; an integer with gaps gains ".0".
    tidy = distinct.mask(lower.isin(["true", "false"]), lower).str.normalize("NFC")
    if lower.str.fullmatch(r"-?[0-9]+(?:\.0)?").all():
        tidy = tidy.str.removesuffix(".0")
    return labels.map(dict(zip(distinct, tidy, strict=True))).astype(object)
