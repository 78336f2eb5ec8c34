"""A pair's own folder: the masks that were measured, the page's pictures, and a record of what they came from."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from skinrepro.batch.comparing.table import Row
from skinrepro.imaging.decoding import TAG_NAME, opened
from skinrepro.imaging.encoding import write_image
from skinrepro.support.errors import InputError
from skinrepro.support.files import read_json, write_bytes, write_json
from skinrepro.support.ownership import STATE_FOLDER, Ledger

SIDES = ("before", "after")
PICTURES = ("before", "after", "changes", "border", "small")


def _seal(pixels: np.ndarray) -> str:
    """A digest of a mask's 8-bit pixels, which is stored in its PNG."""
    return hashlib.sha256(pixels.tobytes()).hexdigest()[:16]


def _is_sealed(path: Path) -> bool:
    """Whether a mask is still the kit's own. It must not pass for the user's in a copy without the hidden ledger."""
    try:
        with opened(path) as picture:
            return picture.info.get(TAG_NAME) == _seal(np.asarray(picture))
    except InputError:
        return False


class PairFolder:
    """OUT/pairs/PAIR_ID. It has a ledger of its own, so the thousandth pair is stored as quickly as the first."""

    def __init__(self, out: Path, pair_id: str) -> None:
        self.path = out / "pairs" / pair_id
        self._ledger = Ledger(self.path)
        self._record = self.path / f"{STATE_FOLDER}-result.json"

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
            return None if self._ledger.is_untouched(path) or _is_sealed(path) else path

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
            for name in PICTURES:
                self._store_picture(self.picture(name), pictures.get(name))
            for side in SIDES:
                if not self.corrected_mask(side):
                    self._store_mask(self.mask(side), masks.get(side))
            written = [self.picture(name).name for name in pictures] + [self.mask(side).name for side in masks]
            write_json(self._record, {"inputs": inputs, "row": row, "files": written})

    def _store_picture(self, path: Path, content: bytes | None) -> None:
        if content is None:
            self._ledger.remove(path)
            return
        with self._ledger.replacing(path):
            write_bytes(path, content)

    def _store_mask(self, path: Path, mask: np.ndarray | None) -> None:
        """In place of a mask that is known to be the kit's own."""
        path.unlink(missing_ok=True)
        if mask is not None:
            pixels = mask * np.uint8(255)
            with self._ledger.replacing(path):
                write_image(path, pixels, tag=_seal(pixels))
