"""What the text in a column means: numbers, categories, or something that cannot be used."""

import calendar
from collections.abc import Sequence

import numpy as np
import pandas as pd
from tqdm import tqdm

from cdd_experiments.compare import units
from cdd_experiments.compare.files import Table
from cdd_experiments.compare.findings import Note
from cdd_experiments.compare.matching import Roles
from cdd_experiments.compare.text import quoted
from cdd_experiments.compare.totals import check_totals
from cdd_experiments.experiment import UsageError

# Among numbers these stand for a missing value. Among text they may be names, such as Namibia's.
MISSING_MARKS = ["na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", ".", "\\n"]
_LARGEST = 1e100
_THOUSANDS = r"[1-9][0-9]{0,2}(?:(?:,[0-9]{3})+|(?:[ '][0-9]{3})+)"
_LAKHS = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
_NUMBER = rf"[+-]?(?:(?:[0-9]+|{_THOUSANDS}|{_LAKHS})(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_MONTH = rf"(?:{'|'.join([*calendar.month_name[1:], *calendar.month_abbr[1:], 'sept'])})\.?"
_DATE = (
    r"(?:(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d|\d{4}))(?:[t ,].*)?"
    rf"|(?:[a-z]+, )?(?:\d\d?\.?[- ])?{_MONTH}[- ,]+\d.*|\d\d?[- ]{_MONTH}"
    r"|(?:19|20)\d\d[-/](?:0[1-9]|1[0-2])|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?)"
)


def interpret(tables: Sequence[Table], roles: Roles) -> tuple[pd.DataFrame, list[Note]]:
    """Returns floats or text in each column, with NA where missing, indexed by (file, row)."""
    files, notes = range(len(tables)), [note for table in tables for note in table.notes]
    cells = pd.concat([table.cells for table in tables], keys=files)
    keys = [key for key in roles.used if not roles.is_category(key)]
    with tqdm(keys, "reading numbers", leave=False, unit="column", delay=1) as shown:
        found = {key: _numerals(cells[key], tables, roles, notes) for key in shown}
    numerals = {key: readings for key, readings in found.items() if readings is not None}
    parts, seen = zip(*(_numbers(numerals, i, tables, roles) for i in files), strict=True)
    texts = {key: _categories(cells[key]) for key in roles.used if key not in numerals}
    values = pd.concat([pd.concat(parts, keys=files), pd.DataFrame(texts, cells.index)], axis=1)
    return values, [*notes, *(note for some in seen for note in some)]


def first(chosen: pd.Series, tables: Sequence[Table], key: str | None = None) -> str:
    """Says where the first chosen row is and, given a column, what it holds."""
    file, row = chosen.idxmax()
    cell = "" if key is None else f"{quoted(tables[file].cells[key][row])} in "
    return f"{cell}row {row} of {quoted(tables[file].name)}"


def _numerals(
    cells: pd.Series, tables: Sequence[Table], roles: Roles, notes: list[Note]
) -> pd.DataFrame | None:
    """Returns `_readings` of the bare numbers, or None if under half of the cells are numbers."""
    key, cells = str(cells.name), cells[~cells.str.lower().isin(["", *MISSING_MARKS])]
    if cells.empty:
        raise UsageError(f"{roles.column(key)} has no values; {roles.how_to_omit(key)}.")
    if (with_digits := cells[cells.str.contains("[0-9\uff10-\uff19]")]).empty:
        return None
    readings = _readings(cells)
    if not (numeric := readings.notna().any(axis=1)).all():
        if numeric.mean() < 0.5:
            _check_not_dates(pd.Series(cells.unique()), key, roles)
        text, kind = units.bare(cells)
        readings = _readings(text)
        numeric = readings.notna().any(axis=1)
        if kind == "code" or (kind and numeric.all()):
            notes.append(Note(kind=kind, column=roles.names[key], names=[with_digits.iloc[0]]))
    if numeric.mean() < 0.5:
        return None
    if not numeric.all():
        raise UsageError(
            f"{roles.column(key)} holds numbers such as {quoted(cells[numeric].iloc[0])}, but has "
            f"{first(~numeric, tables, key)}; correct or empty that cell, or if these are "
            f"categories add {roles.how_to_categorise(key)}."
        )
    if (wild := (readings.abs() > _LARGEST).any(axis=1)).any():
        cell = first(wild, tables, key)
        raise UsageError(f"{roles.column(key)} has {cell}, which is too large; correct that cell.")
    return readings


def _readings(text: pd.Series) -> pd.DataFrame:
    """Returns each cell's value with a decimal `point` and with a `comma`; NaN if it has none."""
    respelt = {"point": text, "comma": text.str.replace(".", " ").str.replace(",", ".")}
    fitting = {mark: t.where(t.str.fullmatch(_NUMBER)) for mark, t in respelt.items()}
    plain = {mark: t.str.replace("[, ']", "", regex=True) for mark, t in fitting.items()}
    return pd.DataFrame(plain).astype("float64[pyarrow]").astype(np.float64)


def _check_not_dates(distinct: pd.Series, key: str, roles: Roles) -> None:
    if (dates := distinct.str.fullmatch(_DATE, case=False)).mean() >= 0.5:
        raise UsageError(
            f"{roles.column(key)} holds dates or times, such as {quoted(distinct[dates].iloc[0])}; "
            f"{roles.how_to_omit(key)}, or turn it into a number or a category such as the weekday."
        )


def _numbers(
    numerals: dict[str, pd.DataFrame], file: int, tables: Sequence[Table], roles: Roles
) -> tuple[pd.DataFrame, list[Note]]:
    """Returns one file's numbers, by the mark that a column shows, or else the other columns."""
    table, asked, numbers, notes = tables[file], roles.config.decimal, {}, []
    own = {key: both[both.index.get_level_values(0) == file] for key, both in numerals.items()}
    marks = {key: list(own[key].dropna(axis=1)) for key in own if key not in table.typed}
    shown = {fits[0] for fits in marks.values() if len(fits) == 1} if asked == "auto" else {asked}
    for key, both in own.items():
        if not (fits := marks.get(key, ["point"])):
            raise UsageError(
                f"{roles.column(key)} mixes decimal marks: {first(both.comma.isna(), tables, key)}"
                f" and {first(both.point.isna(), tables, key)}; use one throughout."
            )
        in_doubt = len(fits) == 2 and (differ := both.point != both.comma).any()
        if in_doubt and len(shown) != 1:
            raise UsageError(
                f"{roles.column(key)} has {first(differ, tables, key)}, where the mark could be "
                "for decimals or for thousands; add experiment.decimal=point or "
                "experiment.decimal=comma to say which marks decimals."
            )
        numbers[key] = both[min(shown) if in_doubt else fits[0]].droplevel(0)
        if in_doubt and asked == "auto":
            cell, value = table.cells[key][row := differ.idxmax()[1]], f"{numbers[key][row]:.15g}"
            notes.append(Note(kind="mark", column=roles.names[key], names=[cell], value=value))
    frame = pd.DataFrame(numbers, table.cells.index)
    return frame, [*notes, *check_totals(table, frame)]


def _categories(cells: pd.Series) -> pd.Series:
    labels = cells.mask(cells == "").str.replace("[\u00a0\u202f]", " ", regex=True)
    distinct = pd.Series(labels.dropna().unique())
    lower = distinct.str.lower()
    # Spreadsheets write TRUE, pandas True and Parquet true; an integer with gaps gains ".0".
    tidy = distinct.mask(lower.isin(["true", "false"]), lower).str.normalize("NFC")
    if lower.str.fullmatch(r"-?[0-9]+(?:\.0)?").all():
        tidy = tidy.str.removesuffix(".0")
    return labels.map(dict(zip(distinct, tidy, strict=True))).astype(object)
