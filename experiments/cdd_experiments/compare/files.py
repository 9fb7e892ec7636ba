"""From a CSV, TSV or Parquet file to a table of text. Headers are read before any row."""

import collections
import contextlib
import csv
import dataclasses
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from cdd_experiments.compare.config import MAX_BYTES, MAX_FILE_COLUMNS, MAX_ROWS, MAX_VALUES
from cdd_experiments.compare.text import folded, quoted
from cdd_experiments.experiment import UsageError

TEXT = pd.StringDtype("pyarrow")
_SEPARATORS = ",;\t|"
_HEAD_CHARACTERS = 2**21
_HEAD_ROWS = 100
_CELLS_PER_CHUNK = 2**20
_WORKBOOKS = {".xls", ".xlsx", ".xlsm", ".xlsb", ".ods", ".numbers"}
_TOTAL = r"(?:(?:grand |sub)?totals?|sum|summe|gesamt):?"


@dataclasses.dataclass(frozen=True)
class Table:
    """Some columns of a file, as text.

    Attributes:
        cells: by folded header; the index is the row number that a spreadsheet would show.
        typed: the columns that the file itself declares to be numbers.
        title_rows: how many rows with text in them lie above the header.
    """

    name: str
    cells: pd.DataFrame
    typed: frozenset[str] = frozenset()
    title_rows: int = 0


@dataclasses.dataclass(frozen=True)
class DelimitedFile:
    """A CSV or TSV file, and its layout.

    Attributes:
        headers: by position, less the columns that have neither a name nor a value near the top.
        width: more cells than any row near the top has, so that a surplus cell is seen.
    """

    name: str
    headers: dict[int, str]
    separator: str
    header_row: int
    title_rows: int
    width: int

    def read(self, keys: Sequence[str], most_rows: int) -> Table:
        wanted = {i: folded(name) for i, name in self.headers.items() if folded(name) in keys}
        parts, rows, last_row = [], 0, None
        for chunk in self._chunks():
            filled = chunk != ""
            self._check_surplus(chunk, filled)
            chunk = chunk[filled.any(axis=1)]
            rows += len(chunk)
            _check_rows(self.name, rows, most_rows)
            parts.append(chunk[list(wanted)].rename(columns=wanted))
            last_row = chunk.iloc[-1] if len(chunk) else last_row
        if last_row is None:
            raise UsageError(f"{quoted(self.name)} has a header but no rows under it.")
        table = Table(self.name, pd.concat(parts), title_rows=self.title_rows)
        self._check_not_a_total(last_row, table)
        return table

    def _chunks(self) -> Iterator[pd.DataFrame]:
        with _reading(self.name), _opened(self.name) as stream:
            collections.deque(itertools.islice(_rows(stream, self.separator), self.header_row), 0)
            try:
                for chunk in pd.read_csv(
                    stream,
                    sep=self.separator,
                    names=range(self.width),
                    dtype=TEXT,
                    na_filter=False,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    chunksize=_CELLS_PER_CHUNK // self.width,
                ):
                    chunk.index += self.header_row + 1
                    yield chunk.apply(lambda column: column.fillna("").str.strip())
            except pd.errors.ParserError as error:
                if found := re.search(r"fields in line (\d+)", str(error)):
                    raise self._surplus(self.header_row + int(found[1])) from None
                if found := re.search(r"inside string starting at row (\d+)", str(error)):
                    raise UsageError(
                        f"row {self.header_row + int(found[1]) + 1} of {quoted(self.name)} opens "
                        "a quotation mark that is never closed; close or remove it."
                    ) from None
                raise

    def _check_surplus(self, chunk: pd.DataFrame, filled: pd.DataFrame) -> None:
        surplus = filled.drop(columns=list(self.headers)).any(axis=1)
        if surplus.any():
            raise self._surplus(chunk.index[surplus.argmax()])

    def _surplus(self, row: int) -> UsageError:
        return UsageError(
            f"row {row} of {quoted(self.name)} has more cells than the header in row "
            f"{self.header_row}; name every column, and put quotes round any value that "
            f"contains {self.separator!r}."
        )

    def _check_not_a_total(self, row: pd.Series, table: Table) -> None:
        for position in row.index[row.astype(TEXT).str.lower().str.fullmatch(_TOTAL)]:
            # A word that recurs in its column is one of its categories.
            column = table.cells.get(folded(self.headers[position]))
            if column is None or (column == row[position]).sum() == 1:
                raise UsageError(
                    f"row {row.name} of {quoted(self.name)} looks like a row of totals "
                    f"({quoted(row[position])}); delete it."
                )


@dataclasses.dataclass(frozen=True)
class ParquetFile:
    name: str
    headers: dict[int, str]

    def read(self, keys: Sequence[str], most_rows: int) -> Table:
        names = [name for name in self.headers.values() if folded(name) in keys]
        with _reading(self.name), parquet.ParquetFile(_path(self.name)) as file:
            _check_rows(self.name, file.metadata.num_rows, most_rows)
            table = file.read(names)
        cells = pd.DataFrame({folded(name): self._as_text(name, table[name]) for name in names})
        cells.index += 1
        numeric = pa.types.is_floating, pa.types.is_decimal
        typed = [f.name for f in table.schema if any(test(f.type) for test in numeric)]
        return Table(self.name, cells, frozenset(map(folded, typed)))

    def _as_text(self, name: str, column: pa.ChunkedArray) -> pd.Series:
        # Numbers survive this exactly, and then meet the same checks as those of a CSV file.
        try:
            return pd.Series(column.cast(pa.large_string()), dtype=TEXT).fillna("").str.strip()
        except pa.ArrowException:
            raise UsageError(
                f"column {quoted(name)} of {quoted(self.name)} holds {quoted(str(column.type))}, "
                "not numbers or text; leave it out with experiment.ignore."
            ) from None


File = DelimitedFile | ParquetFile


def open_file(name: str, targets: Sequence[str]) -> File:
    """Reads a file's header. The targets' names tell it from any title above it."""
    with _reading(name):
        path = _path(name)
        if not path.is_file():
            problem = "is not a file" if path.exists() else f"is not in {quoted(str(Path.cwd()))}"
            problem = "does not exist" if path.is_absolute() and not path.exists() else problem
            raise UsageError(f"{quoted(name)} {problem}; name a CSV, TSV or Parquet file.")
        if path.suffix.lower() in _WORKBOOKS:
            raise UsageError(f"{quoted(name)} is a workbook; save the sheet as CSV UTF-8.")
        if path.suffix.lower() in {".parquet", ".pq"}:
            names = parquet.read_schema(path).names
            _check_columns(name, len(names))
            kept = [header for header in names if not header.startswith("__index_level_")]
            return ParquetFile(name, dict(enumerate(kept)))
        if (size := path.stat().st_size) > MAX_BYTES:
            raise UsageError(
                f"{quoted(name)} has {size:,} bytes; the limit is {MAX_BYTES:,}, so save a sample "
                "of its rows, or save it as Parquet."
            )
        with _opened(name) as stream:
            return _delimited(name, stream.read(_HEAD_CHARACTERS), set(map(folded, targets)))


def _delimited(name: str, head: str, targets: set[str]) -> DelimitedFile:
    if "\0" in head:
        raise _not_text(name)

    def likeness_to_a_header(row: list[str]) -> tuple[bool, int]:
        keys = [folded(cell) for cell in row]
        if targets.intersection(keys):
            return True, max(i for i, key in enumerate(keys) if key)
        return False, sum(any(map(str.isalpha, key)) for key in set(keys))

    splits = {}
    for separator in _SEPARATORS:
        # Under the wrong separator, a long line can pass the csv module's limit for one cell.
        with contextlib.suppress(csv.Error):
            rows = _rows(io.StringIO(head, newline=""), separator)
            splits[separator] = [[c.strip() for c in r] for r in itertools.islice(rows, _HEAD_ROWS)]
    places = [(s, i) for s, rows in splits.items() for i, row in enumerate(rows) if any(row)]
    if not places:
        problem = "has an overlong cell or an unclosed quote" if head.strip() else "is empty"
        raise UsageError(f"{quoted(name)} {problem}; it needs a header and rows under it.")
    separator, top = max(places, key=lambda at: likeness_to_a_header(splits[at[0]][at[1]]))
    header, *body = splits[separator][top:]
    width = max(map(len, [header, *body]))
    _check_columns(name, width)
    headers = {
        i: cell or f"unnamed_{i + 1}"
        for i, cell in enumerate(header)
        if cell or any(any(row[i : i + 1]) for row in body)
    }
    titles = sum(map(any, splits[separator][:top]))
    return DelimitedFile(name, headers, separator, top + 1, titles, width + 1)


def _rows(stream: TextIO, separator: str) -> Iterator[list[str]]:
    return csv.reader(stream, delimiter=separator, skipinitialspace=True)


def _path(name: str) -> Path:
    # A shell leaves the tilde of key=~/file alone.
    return Path(name).expanduser() if name.startswith("~/") else Path(name)


def _opened(name: str) -> TextIO:
    return _path(name).open(encoding="utf-8-sig")


@contextlib.contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise _not_text(name) from None
    except (OSError, pa.ArrowException, pd.errors.ParserError) as error:
        cause = getattr(error, "strerror", None) or str(error).strip()
        raise UsageError(
            f"{quoted(name)} cannot be read ({quoted(cause)}); check it, or export it again."
        ) from None


def _not_text(name: str) -> UsageError:
    return UsageError(
        f"{quoted(name)} is not UTF-8 text; save it as CSV UTF-8, uncompressed. "
        "A Parquet file's name must end in .parquet."
    )


def _check_columns(name: str, columns: int) -> None:
    if columns > MAX_FILE_COLUMNS:
        raise UsageError(
            f"{quoted(name)} has over {MAX_FILE_COLUMNS:,} columns, which is the limit; "
            "save only those that you need, with a row for each observation."
        )


def _check_rows(name: str, rows: int, most_rows: int) -> None:
    if rows > most_rows:
        raise UsageError(
            f"{quoted(name)} has over {most_rows:,} rows, which takes the samples past the limit "
            f"of {MAX_ROWS:,} rows or {MAX_VALUES:,} values in all; use a random subset."
        )
