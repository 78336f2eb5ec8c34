"""changes.csv: its columns, which row a new result replaces, and a row as the page and the terminal tell it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from skinrepro.batch.tables import Cells, ResultTable
from skinrepro.change.result import CHANGED, NO_CHANGE_SEEN, NOT_ASSESSED, Comparison
from skinrepro.data.dates import parse_date
from skinrepro.data.pairs import Pair
from skinrepro.support.errors import InputError
from skinrepro.support.sheets import as_cell

Row = dict[str, Any]  # values by column

FINDINGS = (CHANGED, NOT_ASSESSED, NO_CHANGE_SEEN)  # as ranked: what nobody has assessed is never at the bottom

UNREADABLE = "unreadable: "  # starts the reason of a pair that could not be compared at all
_NO_FINDING = "this row has no finding, because only the size was looked at. Compare the pair again"

_ABOUT_THE_PAIR = ("lesion_id", "days", "before_date", "after_date", "own_masks", "weights", "trained_on", "pair_id")
COLUMNS = (*Comparison().row(), *_ABOUT_THE_PAIR)


@dataclass(frozen=True)
class Entry:
    """A row of changes.csv, which a spreadsheet may have respelt."""

    cells: Cells

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Entry:
        return cls({column: as_cell(value) for column, value in row.items()})

    def text(self, column: str) -> str:
        """A cell without the apostrophe that keeps a spreadsheet from running it."""
        cell = self.cells.get(column, "")
        return cell[1:] if as_cell(cell[1:]) == cell else cell

    def number(self, column: str) -> float | None:
        try:
            value = float(self.text(column).replace(",", "."))
        except ValueError:
            return None
        return value if math.isfinite(value) else None

    def day(self, column: str) -> date | None:
        try:
            return parse_date(self.text(column))
        except InputError:
            return None

    @property
    def names(self) -> tuple[str, str]:
        """Of the earlier and the later photograph."""
        return self.text("before"), self.text("after")

    @property
    def finding(self) -> str:
        finding = self.text("finding").strip().lower()
        return finding if finding in FINDINGS else NOT_ASSESSED

    @property
    def changes(self) -> str:
        return self.text("changes")

    @property
    def reason(self) -> str:
        if self.text("finding") or self.failed:
            return self.text("reason")
        return "; ".join(filter(None, (_NO_FINDING, self.text("reason"))))

    @property
    def failed(self) -> bool:
        return self.text("reason").startswith(UNREADABLE)

    @property
    def registered(self) -> bool:
        return self.text("registered").lower() == "true"

    @property
    def size(self) -> tuple[float, float] | None:
        """The change of the diameter and its uncertainty, in per cent, if the pictures surely show one lesion."""
        change = self.number("diameter_change_percent")
        doubt = self.number("diameter_uncertainty_percent")
        if change is None or doubt is None or change <= -100:
            return None
        return (change, doubt) if self.registered or self.finding == CHANGED else None

    def sentence(self) -> str:
        """One line for the terminal, which leads with the finding."""
        details = [self.changes]
        if self.size and self.finding != NOT_ASSESSED:
            details.append("diameter {:+.1f}% ± {:.1f}".format(*self.size))
        details.append(self.reason)
        if self.text("own_masks"):
            details.append(f"your own masks were used ({self.text('own_masks')})")
        before, after = self.names
        return f"{self.finding}: {before} -> {after}: {'; '.join(filter(None, details))}".removesuffix(": ")


def _label(entry: Entry) -> tuple[str, ...]:
    return *entry.names, entry.text("lesion_id")


def _corrects(new: Entry, failed: Entry) -> bool:
    """Whether a result is of the failed pair with one name put right."""
    shares_a_name = any(ours == theirs for ours, theirs in zip(new.names, failed.names, strict=True))
    return shares_a_name and new.text("lesion_id") == failed.text("lesion_id")


class ChangesTable(ResultTable):
    """A row is known by its `pair_id`, which follows the photographs' content, so equal names do not clash.

    A row without one, such as that of a missing file, is known by its names and its lesion.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path, key=("before", "after"), columns=COLUMNS)
        self._ids_by_label: dict[tuple[str, ...], str] = {}

    def key_of(self, row: Cells) -> tuple[str, ...]:
        entry = Entry(row)
        pair_id = entry.text("pair_id") or self._ids_by_label.get(_label(entry))
        return (pair_id,) if pair_id else _label(entry)

    def entries(self) -> list[Entry]:
        return [entry for entry in map(Entry, self.rows()) if any(entry.names)]

    def add(self, rows: Sequence[Row], asked: Sequence[Pair]) -> None:
        """Merge rows into the file. An error never replaces a result, and a result replaces the error that it mends.

        Args:
            rows: Results and errors.
            asked: Every pair of this call. The error of one of these is not mended by another.
        """
        with self.ledger.locked():
            old = self.entries()
            results = [entry for entry in map(Entry.of, rows) if not entry.failed]
            known_ids = {entry.text("pair_id") for entry in old}
            newcomers = [entry for entry in results if entry.text("pair_id") not in known_ids]
            self._ids_by_label = {_label(entry): entry.text("pair_id") for entry in newcomers}

            has_a_result = {_label(entry) for entry in [*old, *results] if not entry.failed}
            kept = [row for row in rows if row["pair_id"] or _label(Entry.of(row)) not in has_a_result]

            still_asked = {(pair.before.name, pair.after.name) for pair in asked}
            still_asked -= {result.names for result in results}
            errors = [entry for entry in old if entry.failed and entry.names not in still_asked]
            mended = [error for error in errors if any(_corrects(result, error) for result in results)]
            self.merge(kept, drop=[self.key_of(error.cells) for error in mended])
