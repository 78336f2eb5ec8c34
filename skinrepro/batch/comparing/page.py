"""changes.html, made from the rows of changes.csv and the pictures in the pairs' folders."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from skinrepro.batch.comparing.folder import PairFolder
from skinrepro.batch.comparing.lesions import ranked_lesions
from skinrepro.batch.comparing.pictures import LEGEND
from skinrepro.batch.comparing.table import FINDINGS, Entry
from skinrepro.batch.comparing.timelines import labelled, shared_scale
from skinrepro.support.errors import UsageError
from skinrepro.support.files import read_json, write_json
from skinrepro.support.ownership import STATE_FOLDER, Ledger
from skinrepro.support.pages import data_uri, write_page

EMBEDDED_PAIRS = 50  # about 7 MB. The pictures of further pairs are linked, so that a long page opens quickly
_TEMPLATE = Path(__file__).parent / "templates" / "changes.html"
_MARKS_OF_OUR_PAGE = (b"<title>Lesion change</title>", b"This is not a diagnostic device")
_PAIR_ID = re.compile(r"[\w-]{1,120}")  # a cell that was edited into anything else names no folder


class ChangesPage:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._ledger = Ledger(path.parent)
        self._left_out = path.with_name(f"{STATE_FOLDER}-left-out.json")

    def refuse_if_foreign(self) -> None:
        """A page of the kit's own is no obstacle: if it was edited, or has no ledger, it is set aside in its turn."""
        if not self.path.exists():
            return
        content = self.path.read_bytes() if self.path.is_file() else b""
        if not all(mark in content for mark in _MARKS_OF_OUR_PAGE):
            raise UsageError(
                f"{self.path} is not a page of this kit, so it is left alone. Move it, or choose another folder."
            )

    def _source(self, embedded: set[str], entry: Entry, name: str) -> str | None:
        """The `src` of one of a pair's pictures, if it has that picture."""
        pair_id = entry.text("pair_id")
        path = PairFolder(self.path.parent, pair_id).picture(name)
        if not (_PAIR_ID.fullmatch(pair_id) and path.is_file()):
            return None
        if pair_id in embedded or name == "small":
            return data_uri(path.read_bytes(), "jpeg")
        return path.relative_to(self.path.parent).as_posix()

    def _all_left_out(self, news: dict[str, list[str]]) -> dict[str, list[str]]:
        """What was left out of each folder, when it was last compared."""
        left_out = read_json(self._left_out) if self._left_out.exists() else {}
        if news:
            left_out |= news
            write_json(self._left_out, left_out)
        return {folder: sentences for folder, sentences in left_out.items() if sentences}

    def write(self, entries: Sequence[Entry], left_out: dict[str, list[str]]) -> None:
        """Write the page for a whole table. `left_out` is as for `compare_pairs`."""
        lesions = ranked_lesions(entries)
        pair_ids = [entry.text("pair_id") for lesion in lesions for entry in lesion.entries]
        with self._ledger.replacing(self.path):
            write_page(
                self.path,
                _TEMPLATE,
                lesions=lesions,
                findings=FINDINGS,
                source=partial(self._source, set(pair_ids[:EMBEDDED_PAIRS])),
                has_linked_pictures=len(pair_ids) > EMBEDDED_PAIRS,
                legend=LEGEND,
                scale=shared_scale(lesion.visits for lesion in lesions if len(lesion.visits) > 2),
                labelled=labelled,
                left_out=self._all_left_out(left_out),
                kept_pages=sorted(path.name for path in self.path.parent.glob(f"{self.path.stem}.kept-*.html")),
            )
