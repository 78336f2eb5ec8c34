"""A table of results that grows over many calls, and that its user may have edited in between."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import Any

from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import atomic, fingerprint, read_json, write_json
from skinrepro.support.ownership import STATE_FOLDER, Ledger, set_aside
from skinrepro.support.sheets import Dialect, as_cell, read_cells

Cells = dict[str, str]  # a row as text, by heading
_SAVE_EVERY_SECONDS = 5.0
_WORK_PER_SAVE = 20  # a long table is saved more seldom, so that saving stays a twentieth of the work


class ResultTable:
    """A CSV file into which rows are merged by a key.

    Cells are handled as text, so the rows of earlier calls and the columns that a user added stay exactly as typed.
    If a row is replaced in which the user changed one of the kit's own cells, the file is first kept under another
    name.

    Args:
        path: The CSV file.
        key: The columns that say which result a row is.
        columns: Every column that the kit may write, in order. Any other is the user's.
    """

    def __init__(self, path: Path, key: Sequence[str], columns: Sequence[str]) -> None:
        self.path = path
        self.key = tuple(key)
        self.columns = tuple(columns)
        self.ledger = Ledger(path.parent)
        self._as_written = path.with_name(f"{STATE_FOLDER}-{path.stem}-rows.json")

    def key_of(self, row: Cells) -> tuple[str, ...]:
        return tuple(row.get(name, "") for name in self.key)

    def _read(self) -> tuple[list[str], list[Cells], Dialect]:
        """The headings, the rows and the dialect. A file that is no such table is refused."""
        if not self.path.exists():
            return [], [], Dialect()
        try:
            lines, dialect = read_cells(self.path)
        except InputError:
            lines, dialect = [], Dialect()
        headings = lines[0] if lines else []
        while headings and not headings[-1]:  # a spreadsheet may add empty columns
            headings.pop()
        is_ours = {*self.key, *self.columns[:3]} <= set(headings)
        is_regular = len(set(headings)) == len(headings) and not any(any(line[len(headings) :]) for line in lines)
        if not (is_ours and is_regular):
            raise UsageError(
                f"{self.path} is not a table of this kit with one heading for each column, so it is left alone. "
                "Move it, or choose another folder."
            )
        return headings, [dict(zip(headings, line, strict=False)) for line in lines[1:]], dialect

    def rows(self) -> list[Cells]:
        """What the file holds now. Call it before any work, to refuse a foreign file at once."""
        return self._read()[1]

    def _digest(self, row: Cells) -> str:
        """Of the kit's own cells, whichever way a spreadsheet has respelt their numbers."""
        return fingerprint({name: _plain(row[name]) for name in self.columns if row.get(name)})

    def merge(self, new_rows: Iterable[Mapping[str, Any]], drop: Iterable[tuple[str, ...]] = ()) -> None:
        """Replace the rows that have the same keys, and add the others at the end.

        Args:
            new_rows: Values by column.
            drop: The keys of rows that the new ones make obsolete. A row with a user's cells in it stays.
        """
        spelt = [{name: as_cell(value) for name, value in row.items()} for row in new_rows]
        new = {self.key_of(row): row for row in spelt}
        obsolete = set(drop) - set(new)
        with self.ledger.locked():
            headings, old_rows, dialect = self._read()
            as_written = set(read_json(self._as_written)) if self._as_written.exists() else set()

            merged = []
            loses_an_edit = False
            for old in old_rows:
                key = self.key_of(old)
                own_cells = {name: cell for name, cell in old.items() if name not in self.columns}
                if key in new:
                    digest = self._digest(old)
                    loses_an_edit |= digest not in as_written and digest != self._digest(new[key])
                    merged.append(own_cells | new[key])
                elif key not in obsolete or any(own_cells.values()):
                    merged.append(old)
            present = {self.key_of(row) for row in old_rows}
            merged += [row for key, row in new.items() if key not in present]

            used = {name for row in spelt for name in row}
            headings += [name for name in self.columns if name in used and name not in headings]
            self._write(headings, merged, dialect, keep_old=loses_an_edit)
            write_json(self._as_written, sorted(as_written | {self._digest(row) for row in spelt}))

    def _write(self, headings: list[str], rows: list[Cells], dialect: Dialect, keep_old: bool) -> None:
        """In the file's own encoding, so that a user's text keeps its bytes even if it was read in the wrong one."""
        text = io.StringIO()
        writer = csv.DictWriter(text, headings, delimiter=dialect.separator, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        try:
            content = text.getvalue().encode(dialect.encoding)
        except UnicodeEncodeError:
            content = text.getvalue().encode(errors="backslashreplace")
            keep_old |= not dialect.encoding.startswith("utf_8")
        with atomic(self.path) as temporary:
            temporary.write_bytes(content)
            if keep_old:
                set_aside(self.path)


def _plain(cell: str) -> str:
    """A cell with "1,50", "1.5" and "TRUE" each spelt in one way."""
    try:
        return repr(float(cell.replace(",", ".")))
    except ValueError:
        return cell.lower() if cell.lower() in ("true", "false") else cell


@contextmanager
def saving_as_it_goes(save: Callable[[list], None]) -> Iterator[Callable[[Any], None]]:
    """Yield a function that collects finished results and hands them to `save` in lists, every few seconds.

    The rest are saved when the block ends, even by an error or by Ctrl-C.
    """
    waiting: list[Any] = []
    due = monotonic() + _SAVE_EVERY_SECONDS

    def add(result: Any) -> None:
        nonlocal due
        waiting.append(result)
        started = monotonic()
        if started >= due:
            save(waiting)
            waiting.clear()
            due = monotonic() + max(_SAVE_EVERY_SECONDS, _WORK_PER_SAVE * (monotonic() - started))

    try:
        yield add
    finally:
        if waiting:
            save(waiting)
