"""From a CSV, TSV or Parquet file to a table of text. Headers are read before any row."""

import contextlib
import csv
import dataclasses
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from tqdm import tqdm

from cdd_experiments.compare.config import MAX_BYTES, MAX_FILE_COLUMNS, MAX_ROWS, MAX_VALUES
from cdd_experiments.compare.findings import Note
from cdd_experiments.compare.text import folded, quoted
from cdd_experiments.experiment import UsageError

TEXT = pd.StringDtype("pyarrow")
_HEAD_CHARACTERS = 2**21
_HEAD_ROWS = 100
_CELLS_PER_CHUNK = 2**18
_PLAIN_TYPES = r"(dictionary<values=)?(large_)?(string|u?int|double|date)"
# No cell of the head can pass this limit, even under the wrong separator.
csv.field_size_limit(8 * _HEAD_CHARACTERS)


@dataclasses.dataclass(frozen=True)
class Table:
    """Some columns of a file, as text.

    Attributes:
        cells: by folded header; the index is the row number that a spreadsheet would show.
        typed: the columns that the file itself declares to be numbers.
    """

    name: str
    cells: pd.DataFrame
    typed: frozenset[str] = frozenset()
    notes: Sequence[Note] = ()


class DelimitedFile:
    """A CSV or TSV file. `headers` omits columns with neither a name nor a value near the top."""

    def __init__(self, name: str, path: Path, targets: Sequence[str]) -> None:
        with path.open(encoding="utf-8-sig") as stream:
            head = stream.read(_HEAD_CHARACTERS)
        if "\0" in head:
            raise UnicodeError

        def likeness_to_a_header(place: tuple[str, int]) -> tuple[bool, int]:
            keys = [folded(cell) for cell in splits[place[0]][place[1]]]
            if set(map(folded, targets)).intersection(keys):
                return True, max(i for i, key in enumerate(keys) if key)
            return False, sum(any(map(str.isalpha, key)) for key in set(keys))

        splits = {s: list(islice(_rows(io.StringIO(head), s), _HEAD_ROWS)) for s in ",;\t|"}
        places = [(s, i) for s, rows in splits.items() for i, row in enumerate(rows) if any(row)]
        if not places:
            raise UsageError(f"{quoted(name)} is empty; it needs a header and rows under it.")
        self.name, self.path = name, path
        self.separator, self.top = max(places, key=likeness_to_a_header)
        above, rows = splits[self.separator][: self.top], splits[self.separator][self.top :]
        filled = {i for row in rows for i, cell in enumerate(row) if cell}
        self.headers = {i: c or f"unnamed_{i + 1}" for i, c in enumerate(rows[0]) if i in filled}
        titles = sum(map(any, above))
        self.notes = [Note(kind="title", names=[name], count=titles)] if titles else []

    def read(self, keys: Sequence[str], spare: Sequence[str], most_rows: int) -> Table:
        keys, parts = [*keys, *spare], []
        wanted = {folded(name): i for i, name in self.headers.items() if folded(name) in keys}
        progress = tqdm(None, "reading rows", leave=False, unit="row", unit_scale=True, delay=1)
        with progress, _reading(self.name), self.path.open(encoding="utf-8-sig") as stream:
            rows = islice(self._body(stream), most_rows + 1)
            # Arrow holds text in a fraction of the memory that Python's strings take.
            while chunk := dict(islice(rows, _CELLS_PER_CHUNK // len(self.headers))):
                columns = {key: [row[i] for row in chunk.values()] for key, i in wanted.items()}
                parts.append(pd.DataFrame(columns, list(chunk), dtype=TEXT))
                progress.update(len(chunk))
        _check_rows(self.name, sum(map(len, parts)), most_rows)
        return Table(self.name, pd.concat(parts), notes=self.notes)

    def _body(self, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
        """Yields the numbered rows under the header that are not empty, padded to its width."""
        width, number, row = max(self.headers) + 1, 0, list[str]()
        unnamed = set(range(width)).difference(self.headers)
        try:
            # The added line is read as an empty row, unless a quotation mark is still open.
            for number, row in enumerate(_rows(chain(lines, ["\n"]), self.separator), 1):
                if number <= self.top + 1 or not any(row):
                    continue
                if "\n" in (text := self.separator.join(row)):
                    self._check_line_breaks(number, text)
                row += [""] * (width - len(row))
                if any(row[width:]) or (unnamed and any(row[i] for i in unnamed)):
                    raise UsageError(
                        f"row {number} of {quoted(self.name)} has more cells than the header; name "
                        f"every column, and quote any value that contains {self.separator!r}."
                    )
                yield number, row
        except csv.Error:
            raise self._stray_quote(number + 1, "is never closed") from None
        if row:
            raise self._stray_quote(number, "is never closed")

    def _check_line_breaks(self, number: int, text: str) -> None:
        """Refuses a row if each of its lines is a whole row, and notes the first that may be."""
        lines, needed = text.split("\n"), len(self.headers) - 1
        # Prose and addresses have a space after a comma.
        if all(len(re.findall(f"[{self.separator}](?! )", s)) >= needed for s in lines if s):
            raise self._stray_quote(number, f"joins {len(lines):,} rows into one")
        noted = any(note.kind == "line breaks" for note in self.notes)
        if not noted and text.count(self.separator) >= 2 * needed:
            self.notes.append(Note(kind="line breaks", names=[self.name], count=number))

    def _stray_quote(self, number: int, problem: str) -> UsageError:
        place = f"row {number} of {quoted(self.name)}"
        return UsageError(f"{place} opens a quotation mark that {problem}; close or remove it.")


class ParquetFile:
    def __init__(self, name: str, path: Path) -> None:
        names = [n for n in parquet.read_schema(path).names if not n.startswith("__index_level_")]
        self.name, self.path, self.headers = name, path, dict(enumerate(names))

    def read(self, keys: Sequence[str], spare: Sequence[str], most_rows: int) -> Table:
        with _reading(self.name), parquet.ParquetFile(self.path) as file:
            _check_rows(self.name, file.metadata.num_rows, most_rows)
            # A spare column must never be a reason to refuse the file.
            plain = [f.name for f in file.schema_arrow if re.match(_PLAIN_TYPES, str(f.type))]
            names = [name for name in self.headers.values() if folded(name) in keys]
            names += [name for name in plain if folded(name) in spare and plain.count(name) == 1]
            table = file.read(names)
        cells = {}
        for name in names:
            try:
                # Numbers survive this exactly, and then meet the checks of a CSV file's.
                text = pd.Series(table[name].cast(pa.large_string()), dtype=TEXT)
            except pa.ArrowException:
                raise UsageError(
                    f"column {quoted(name)} of {quoted(self.name)} holds neither numbers nor text, "
                    f"but {quoted(str(table[name].type))}; leave it out with experiment.ignore."
                ) from None
            cells[folded(name)] = text.fillna("").str.strip().set_axis(text.index + 1)
        typed = [f.name for f in table.schema if re.search("float|^double|^decimal", str(f.type))]
        return Table(self.name, pd.DataFrame(cells), frozenset(map(folded, typed)))


def open_file(name: str, targets: Sequence[str]) -> DelimitedFile | ParquetFile:
    """Reads a file's header. The targets' names tell it from any title above it."""
    with _reading(name):
        # A shell leaves the tilde of key=~/file alone.
        path = Path(name).expanduser() if name.startswith("~/") else Path(name)
        if not path.is_file():
            folder = quoted(str(path.absolute().parent))
            raise UsageError(f"{quoted(name)} is not a file in {folder}; check its name.")
        if path.suffix.lower() in {".xls", ".xlsx", ".xlsm", ".xlsb", ".ods", ".numbers"}:
            raise UsageError(f"{quoted(name)} is a workbook; save the sheet as CSV UTF-8.")
        typed = path.suffix.lower() in {".parquet", ".pq"}
        if not typed and path.stat().st_size > MAX_BYTES:
            raise _over(name, MAX_BYTES, "bytes; save a sample of its rows, or save it as Parquet")
        file = ParquetFile(name, path) if typed else DelimitedFile(name, path, targets)
    if len(file.headers) > MAX_FILE_COLUMNS:
        raise _over(name, MAX_FILE_COLUMNS, "columns; save only those that you need")
    return file


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    # Unlike faster readers, this returns blank and overlong rows, so messages can number rows.
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return (list(map(str.strip, row)) for row in rows)


@contextlib.contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise UsageError(
            f"{quoted(name)} is not UTF-8 text, or has NUL bytes; save it as CSV UTF-8, "
            "uncompressed. A Parquet file's name must end in .parquet."
        ) from None
    except (OSError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or str(error).strip()
        raise UsageError(
            f"{quoted(name)} cannot be read ({quoted(cause)}); check it, or export it again."
        ) from None


def _check_rows(name: str, rows: int, most_rows: int) -> None:
    if not rows:
        raise UsageError(f"{quoted(name)} has a header but no rows under it.")
    if rows > most_rows:
        in_all = f"the samples may have {MAX_ROWS:,} rows and {MAX_VALUES:,} values in all"
        raise _over(name, most_rows, f"rows, since {in_all}; use a random subset")


def _over(name: str, limit: int, what: str) -> UsageError:
    return UsageError(f"{quoted(name)} is over the limit of {limit:,} {what}.")
