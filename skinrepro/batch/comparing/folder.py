"""A pair's own folder: the masks that were measured, the page's pictures, and a record of what they came from."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from skinrepro.batch.comparing.table import Row
from skinrepro.imaging.encoding import write_image
from skinrepro.support.files import read_json, write_bytes, write_json
from skinrepro.support.ownership import STATE_FOLDER, Ledger

SIDES = ("before", "after")
PICTURES = ("before", "after", "changes", "border", "small")


class PairFolder:
    """OUT/pairs/PAIR_ID. It has a ledger of its own, so the thousandth pair is stored as quickly as the first."""

    def __init__(self, out: Path, pair_id: str) -> None:
        self.path = out / "pairs" / pair_id
        self._ledger = Ledger(self.path)
        self._record = self.path / STATE_FOLDER / "result.json"

    def picture(self, name: str) -> Path:
        """The ending keeps `segment` and `compare` from taking it for a photograph."""
        return self.path / f"{name}_overlay.jpg"

    def mask(self, side: str) -> Path:
        return self.path / f"{side}_mask.png"

    def corrected_mask(self, side: str) -> Path | None:
        """The mask of "before" or "after", if the user has changed it or put it there."""
        path = self.mask(side)
        if not path.is_file():
            return None
        with self._ledger.locked():
            return None if self._ledger.is_untouched(path) else path

    def row_from(self, inputs: str) -> Row | None:
        """The stored row, if it was made from inputs with this digest and none of its files has been deleted."""
        if not self._record.is_file():
            return None
        record = read_json(self._record)
        is_whole = all((self.path / name).is_file() for name in record["files"])
        return record["row"] if record["inputs"] == inputs and is_whole else None

    def store(self, inputs: str, row: Row, pictures: Mapping[str, bytes], masks: Mapping[str, np.ndarray]) -> None:
        """Replace the folder's result. A corrected mask stays as it is.

        Args:
            inputs: A digest of all that the result depends on.
            row: Its row of changes.csv.
            pictures: JPEG files' content, by the names in `PICTURES`.
            masks: The measured masks (H, W), by side.
        """
        with self._ledger.locked():
            self._record.unlink(missing_ok=True)  # if the rest is cut short, nothing is taken for finished
            written = []
            for name in PICTURES:
                self._ledger.remove(self.picture(name))
                if name in pictures:
                    with self._ledger.replacing(self.picture(name)) as path:
                        write_bytes(path, pictures[name])
                    written.append(path.name)
            for side in SIDES:
                if self.corrected_mask(side):
                    continue
                self._ledger.remove(self.mask(side))
                if side in masks:
                    with self._ledger.replacing(self.mask(side)) as path:
                        write_image(path, masks[side])
                    written.append(path.name)
            write_json(self._record, {"inputs": inputs, "row": row, "files": written})
