"""Read a table of pairs as a person or a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from skinrepro.data.dates import parse_date
from skinrepro.imaging.measurements import checked_scale
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import at_home, shown_path
from skinrepro.support.sheets import read_text

MAX_BYTES = 20 * 10**6
_SEPARATORS = ",;\t|"
_OPTIONAL = [
    "lesion_id",
    "before_mm_per_pixel",
    "after_mm_per_pixel",
    "before_mask",
    "after_mask",
    "before_date",
    "after_date",
]
_COLUMNS = ["before", "after", *_OPTIONAL, "true_change_mm", "diagnosis"]
_SLIPS = {  # headings that are too unlike the right one for a spelling check to notice
    "mm_per_pixel": "before_mm_per_pixel",
    "scale": "before_mm_per_pixel",
    "before_scale": "before_mm_per_pixel",
    "after_scale": "after_mm_per_pixel",
}
_MISSPELT_LIKENESS = 0.85  # about one wrong letter in seven
_EMPTY = {"", "-", "na", "n/a", "nan", "null", "none", "#n/a"}
_END = "\0"  # put on a line below the table: a cell that takes it in has a quote that is never closed
_PICTURE_NAME = re.compile(r"\.(jpe?g|jfif|png|bmp|tiff?|webp|avif|hei[cf])\b", re.IGNORECASE)


@dataclass(frozen=True)
class Shot:
    """One photograph, and what the user says of it.

    Attributes:
        name: The file as the user gave it, for tables and pages.
        path: Where it is read from.
        mm_per_pixel: Its scale, at full size.
        mask: A mask of its lesion, of the same size.
        taken: The day of the visit.
    """

    name: str
    path: Path
    mm_per_pixel: float | None = None
    mask: Path | None = None
    taken: date | None = None


@dataclass(frozen=True)
class Pair:
    """Two visits of one lesion. `true_change_mm` and `diagnosis` are only for scoring the methods in notebook 07."""

    before: Shot
    after: Shot
    lesion_id: str = ""
    true_change_mm: float | None = None
    diagnosis: str = ""

    def __post_init__(self) -> None:
        if self.days is not None and self.days < 0:
            raise UsageError(
                f"after ({self.after.taken}) is dated earlier than before ({self.before.taken}). Swap them."
            )

    @property
    def days(self) -> int | None:
        """The days between the visits, if both are dated."""
        if self.before.taken is None or self.after.taken is None:
            return None
        return (self.after.taken - self.before.taken).days


class _Row(NamedTuple):
    line: int  # where it starts: a quoted cell may hold line breaks
    cells: list[str]


class _LineError(InputError):
    def __init__(self, line: int, problem: object) -> None:
        super().__init__(f"line {line}: {problem}")


def _unclosed_quote(line: int) -> _LineError:
    return _LineError(
        line, 'a quote (") is not closed, so its cell would take in all that follows. Close or remove it.'
    )


def _rows(text: str, separator: str) -> Iterator[_Row]:
    lines = io.StringIO(f"{text}\n{_END}", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    line = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(f"\n{_END}"):
                raise _unclosed_quote(line)
            yield _Row(line, [cell.strip() for cell in cells])
            line = reader.line_num + 1
    except csv.Error:  # a cell has outgrown the reader's limit
        raise _unclosed_quote(line) from None


def _column(heading: str) -> str:
    """The column that a heading stands for: "Date (after)" is `after_date`."""
    name = re.sub(r"[\W_]+", "_", heading.lower()).strip("_")
    return re.sub(r"^(mm_per_pixel|scale|mask|date)_(before|after)$", r"\2_\1", name)


def _columns(row: _Row) -> list[str]:
    return [_column(cell) for cell in row.cells]


def _table(text: str) -> tuple[list[str], list[_Row]]:
    """The columns, and the rows below their headings. The separator is the one that reveals `before` and `after`."""
    problem = InputError("no row has the headings `before` and `after`. Save the sheet as CSV, with those two columns.")
    for separator in _SEPARATORS:
        rows = _rows(text, separator)
        try:
            columns = next((names for names in map(_columns, rows) if {"before", "after"} <= set(names)), None)
        except _LineError as error:
            problem = error
            continue
        if columns:
            return columns, [row for row in rows if any(row.cells) and _columns(row) != columns]
    raise problem


def _check_columns(columns: list[str]) -> None:
    """A column of the user's own is ignored, unless it looks like a slip for one of ours."""
    for column in filter(None, columns):
        if column in _COLUMNS:
            if columns.count(column) > 1:
                raise InputError(f"two columns are called {column!r}. Rename or remove one.")
            continue
        alike = get_close_matches(column, _OPTIONAL, n=1, cutoff=_MISSPELT_LIKENESS)
        meant = _SLIPS.get(column) or next(iter(alike), None)
        if meant and meant not in columns:
            raise InputError(f"the column {column!r} would be ignored. Call it {meant!r}, or remove it.")


def _took_in_a_row(column: str, cell: str) -> bool:
    """Whether a stray quote was closed by another, further down. Only a note may have line breaks of its own."""
    further_lines = cell.splitlines()[1:]
    if column in _COLUMNS:
        return bool(further_lines)
    return any(len(_PICTURE_NAME.findall(line)) >= 2 for line in further_lines)


def _number(text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return float(unicodedata.normalize("NFKC", text).replace(",", ".").replace("−", "-"))
    except ValueError:
        raise InputError(f"{text!r} is not a number. Write it like 0.02, without a unit.") from None


def _path(text: str, folder: Path) -> Path:
    """Windows writes backslashes, and macOS may store é as two characters."""
    spellings = [unicodedata.normalize(form, text.replace("\\", "/")) for form in ("NFC", "NFD")]
    paths = [folder / at_home(spelling) for spelling in spellings]
    return next((path for path in paths if path.exists()), paths[0])


def _filled(cells: dict[str, str], column: str) -> str | None:
    text = cells.get(column, "")
    return None if text.lower() in _EMPTY else text


def _shot(cells: dict[str, str], side: str, folder: Path) -> Shot:
    name = cells.get(side)
    if not name:
        raise InputError(f"the cell under {side!r} is empty. Name a photograph, or remove the row.")
    mask = _filled(cells, f"{side}_mask")
    taken = _filled(cells, f"{side}_date")
    return Shot(
        name=shown_path(name) if Path(name).is_absolute() else name,
        path=_path(name, folder),
        mm_per_pixel=checked_scale(_number(_filled(cells, f"{side}_mm_per_pixel"))),
        mask=_path(mask, folder) if mask else None,
        taken=parse_date(taken) if taken else None,
    )


def _pair(columns: list[str], row: _Row, folder: Path) -> Pair:
    if any(_took_in_a_row(column, cell) for column, cell in zip(columns, row.cells, strict=False)):
        raise _unclosed_quote(row.line)
    cells = dict(zip(columns, row.cells, strict=False))
    try:
        if any(row.cells[len(columns) :]):
            raise InputError("there are more cells than headings. Put quotes around names and numbers with a comma.")
        return Pair(
            before=_shot(cells, "before", folder),
            after=_shot(cells, "after", folder),
            lesion_id=cells.get("lesion_id", ""),
            true_change_mm=_number(_filled(cells, "true_change_mm")),
            diagnosis=cells.get("diagnosis", ""),
        )
    except (InputError, OSError) as error:
        raise _LineError(row.line, error) from None


def read_pairs(path: Path) -> list[Pair]:
    """The pairs in a CSV file, in its order. docs/compare.md lists the columns.

    Args:
        path: The table. The paths in it are absolute, or relative to it.

    Raises:
        InputError: Something in it is unreadable or ambiguous. The message names the line.
    """
    path = at_home(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"over the limit of {MAX_BYTES // 10**6} MB for a table. Split it.")
        columns, rows = _table(read_text(path))
        _check_columns(columns)
        if not rows:
            raise InputError("there are no pairs below the headings.")
        return [_pair(columns, row, path.absolute().parent) for row in rows]
    except InputError as error:
        raise InputError(f"{shown_path(path)}: {error}") from None
    except OSError as error:
        raise InputError(f"{shown_path(path)}: cannot be read ({error.strerror}).") from None
