"""Read a table of pairs as a person or a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from pathlib import Path

import charset_normalizer
from dateutil import parser as dates

from skinrepro.imaging.measurements import checked_scale
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import at_home

MAX_BYTES = 20 * 10**6
_OPTIONAL = [f"{side}_{name}" for side in ("before", "after") for name in ("mm_per_pixel", "mask", "date")]
_COLUMNS = ["before", "after", "lesion_id", "true_change_mm", "diagnosis", *_OPTIONAL]
_SLIPS = {"mm_per_pixel": ["before_mm_per_pixel"], "scale": ["before_mm_per_pixel"]}
_SLIPS |= {
    name: [f"{side}_mm_per_pixel"] for side in ("before", "after") for name in (f"{side}_scale", f"scale_{side}")
}
_EMPTY = {"", "-", "na", "n/a", "nan", "null", "none", "#n/a"}


@dataclass(frozen=True)
class Shot:
    """One photograph, and what the user says of it."""

    name: str  # as typed
    path: Path
    mm_per_pixel: float | None = None
    mask: Path | None = None
    taken: date | None = None


@dataclass(frozen=True)
class Pair:
    before: Shot
    after: Shot
    lesion_id: str = ""
    true_change_mm: float | None = None
    diagnosis: str = ""

    def __post_init__(self) -> None:
        if self.before.taken and self.after.taken and self.after.taken < self.before.taken:
            raise UsageError(
                f"after ({self.after.taken}) is dated earlier than before ({self.before.taken}). Swap them."
            )


def _number(text: str) -> float | None:
    try:
        return None if text.lower() in _EMPTY else float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        raise InputError(f"{text!r} is not a number. Write it like 0.02, without a unit.") from None


def parse_date(text: str) -> date | None:
    """A date in any common spelling, unless day and month could be swapped."""
    if text.lower() in _EMPTY:
        return None
    orders = (False,) if re.match(r"\d{4}", text) else (True,) if re.match(r"\d+\.\d+\.", text) else (False, True)
    try:
        readings = {dates.parse(text, dayfirst=first).date() for first in orders}
    except (ValueError, OverflowError):
        readings = set()
    if len(readings) != 1 or len(re.findall(r"\d+|[^\W\d]+", text)) < 3:
        raise UsageError(f"the date {text!r} is ambiguous or unreadable. Write it as YYYY-MM-DD.")
    return readings.pop()


def _path(text: str, folder: Path) -> Path:
    spellings = [unicodedata.normalize(form, text.replace("\\", "/")) for form in ("NFC", "NFD")]
    paths = [folder / at_home(spelling) for spelling in spellings]
    return next((path for path in paths if path.exists()), paths[0])


def _shot(cells: dict[str, str], side: str, folder: Path) -> Shot:
    if not cells.get(side):
        raise InputError(f"the cell under {side!r} is empty.")
    scale, mask, taken = (cells.get(f"{side}_{name}", "") for name in ("mm_per_pixel", "mask", "date"))
    own_mask = None if mask.lower() in _EMPTY else _path(mask, folder)
    return Shot(cells[side], _path(cells[side], folder), checked_scale(_number(scale)), own_mask, parse_date(taken))


def _column(heading: str) -> str:
    name = re.sub(r"[\W_]+", "_", heading.lower()).strip("_")
    return re.sub(r"^(mm_per_pixel|mask|date)_(before|after)$", r"\2_\1", name)


def _table(text: str) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The headings and the numbered rows below them. The separator is the one that reveals `before` and `after`."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=separator != "\t")
        for row in reader:
            if {"before", "after"} <= set(headings := [_column(cell) for cell in row]):
                rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
                return headings, [(n, row) for n, row in rows if any(row) and list(map(_column, row)) != headings]
    raise InputError("no row has the headings `before` and `after`. Save the sheet as CSV, with those two columns.")


def _check_headings(headings: list[str]) -> None:
    for heading in filter(None, headings):
        if heading in _COLUMNS and headings.count(heading) > 1:
            raise InputError(f"two columns are called {heading!r}.")
        meant = _SLIPS.get(heading) or get_close_matches(heading, [*_OPTIONAL, "lesion_id"], 1, 0.85)
        if heading not in _COLUMNS and meant and meant[0] not in headings:
            raise InputError(f"the column {heading!r} would be ignored. Call it {meant[0]!r}, or remove it.")


def _pair(headings: list[str], row: list[str], folder: Path) -> Pair:
    if any(row[len(headings) :]):
        raise InputError("there are more cells than headings. Put quotes around names and numbers with a comma.")
    cells = dict(zip(headings, row, strict=False))
    shots = _shot(cells, "before", folder), _shot(cells, "after", folder)
    return Pair(
        *shots,
        cells.get("lesion_id", ""),
        _number(cells.get("true_change_mm", "")),
        cells.get("diagnosis", ""),
    )


def read_pairs(path: Path) -> list[Pair]:
    """The pairs in a CSV file. Paths in it are absolute, or relative to the file."""
    where, pairs = str(path), []
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"over the limit of {MAX_BYTES // 10**6} MB for a table.")
        text = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
        headings, rows = _table(str(text))
        _check_headings(headings)
        for line, row in rows:
            where = f"{path}, line {line}"
            pairs.append(_pair(headings, row, path.absolute().parent))
    except (InputError, OSError, csv.Error) as error:
        raise InputError(f"{where}: {error}") from None
    if not pairs:
        raise InputError(f"{path}: there are no pairs below the headings.")
    return pairs
