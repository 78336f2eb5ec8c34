"""The folder that `segment` writes into: which name each mask gets, and what may be replaced there."""

import itertools
import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from skinrepro.batch.receipts import Receipt, pixels_digest
from skinrepro.batch.tables import Cells, ResultTable
from skinrepro.data.names import mask_id
from skinrepro.imaging.decoding import opened
from skinrepro.imaging.encoding import encoded, write_image
from skinrepro.imaging.measurements import SHAPE, SIZES_MM, SIZES_PX, TIGHT_SIZES
from skinrepro.support.errors import InputError
from skinrepro.support.files import at_home, bytes_digest, scratch_beside, write_bytes
from skinrepro.support.ownership import set_aside
from skinrepro.support.sheets import as_cell

DIGEST_PREFIX = "sha256:"  # keeps a spreadsheet from taking a digest for a number
CORRECTED = "corrected"  # the method in the row of a mask that a person has edited
MASK_ENDING = "_segmentation.png"
_LONGEST_STEM = 220  # bytes; with its ending, a name must stay under the file systems' limit of 255
COLUMNS = (
    *("image", "method", "mask", "status", "confidence", "width_px", "height_px"),
    *(*SIZES_PX, *SIZES_MM, *TIGHT_SIZES, *SHAPE, "note", "weights", "trained_on", "image_digest"),
)
_log = logging.getLogger(__name__)


class Measurements(ResultTable):
    """measurements.csv. A row belongs to its mask or, where none could be made, to its photograph."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "measurements.csv", ("mask", "image"), COLUMNS)

    def key_of(self, row: Cells) -> tuple[str, ...]:
        return (row["mask"], "") if row.get("mask") else ("", row.get("image", ""))


@dataclass(frozen=True)
class Job:
    """One photograph to segment, with the digest of its file and the mask's name as planned."""

    source: Path
    digest: str
    mask: Path


def overlay_of(mask: Path) -> Path:
    return mask.parent / "overlays" / f"{mask_id(mask)}_overlay.jpg"


class Outputs:
    """The masks and overlays in one folder. Several threads and several processes may write to it at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.table = Measurements(folder)
        self._rows = {row.get("mask"): row for row in self.table.rows()}
        self._planned: set[str] = set()

    def _names(self, source: Path, digest: str) -> Iterator[Path]:
        """NAME_segmentation.png, then NAME-2_segmentation.png and so on, less those planned for other photographs."""
        base = os.fsdecode(os.fsencode(source.stem)[:_LONGEST_STEM])
        for number in itertools.count(1):
            stem = base if number == 1 else f"{base}-{number}"
            mask = self.folder / f"{stem}{MASK_ENDING}"
            if str(mask.absolute()).casefold() not in self._planned and not self._is_of_another(mask, source, digest):
                yield mask

    def _is_of_another(self, mask: Path, source: Path, digest: str) -> bool:
        """Whether the table has this mask's name for another photograph, even if the mask itself has been moved."""
        row = self._rows.get(as_cell(mask.name))
        if row is None:
            return False
        earlier = at_home(row.get("image", ""))
        is_elsewhere = earlier.is_file() and not (source.is_file() and earlier.samefile(source))
        known_digest = row.get("image_digest", "").removeprefix(DIGEST_PREFIX)
        if known_digest:
            return is_elsewhere or known_digest != digest
        return is_elsewhere or (not mask.exists() and not earlier.is_file())

    def plan(self, sources: list[Path], digests: list[str]) -> list[Job]:
        """Give each photograph the first name that is free or holds an earlier mask of the same photograph."""
        self._planned |= {str(source.absolute()).casefold() for source in sources}
        jobs = []
        for source, digest in zip(sources, digests, strict=True):
            mask = next(name for name in self._names(source, digest) if not name.exists() or _is_of(name, digest))
            self._planned.add(str(mask.absolute()).casefold())
            jobs.append(Job(source, digest, mask))
        return jobs

    def _is_unedited(self, mask: Path, receipt: Receipt) -> bool:
        try:
            with opened(mask) as picture:
                pixels = np.asarray(picture)
        except InputError:
            return False
        lesion = pixels == 255
        if pixels.ndim != 2 or np.count_nonzero(pixels) != np.count_nonzero(lesion):
            return False
        if receipt.pixels:
            return pixels_digest(lesion) == receipt.pixels
        row = self._rows.get(as_cell(mask.name), {})
        if row.get("method") == CORRECTED:  # `measure` has given the row the edited mask's area
            return False
        area = row.get("area_px")  # all that format 1 recorded of a mask
        return area is not None and area.partition(".")[0] == str(np.count_nonzero(lesion) or "")

    def _own_receipt(self, mask: Path, digest: str) -> Receipt | None:
        """The receipt in a mask, if the kit made that mask from this photograph and nobody has edited it."""
        receipt = Receipt.in_file(mask)
        is_own = receipt is not None and receipt.photograph == digest and self._is_unedited(mask, receipt)
        return receipt if is_own else None

    def _place_for(self, job: Job) -> tuple[Path, Receipt | None]:
        """Where the job's mask may go, and the receipt of the mask that it would replace."""
        for mask in itertools.chain([job.mask], self._names(job.source, job.digest)):
            if not mask.exists():
                return mask, None
            receipt = self._own_receipt(mask, job.digest)
            if receipt:
                return mask, receipt
        raise AssertionError("the names never end")

    def finished(self, job: Job, recipe: str) -> tuple[Path, Receipt] | None:
        """The mask that an earlier call made of this photograph with this very recipe, if it is still there."""
        mask, receipt = self._place_for(job)
        if receipt and receipt.recipe == recipe and overlay_of(mask).exists():
            return mask, receipt
        return None

    def store(self, job: Job, mask: np.ndarray, overlay: np.ndarray, receipt: Receipt) -> Path:
        """Write a mask and its overlay, and return the mask's path. It is the planned one, unless that is now taken."""
        receipt = replace(receipt, pixels=pixels_digest(mask))
        with scratch_beside(job.mask) as temporary:
            write_image(temporary, mask, receipt.as_tag())
            with self.table.ledger.locked():
                path, _ = self._place_for(job)
                write_overlay(overlay_of(path), overlay)
                temporary.replace(path)
        if path != job.mask:
            _log.warning("%s was edited or taken, so it is left alone. The new mask is %s.", job.mask.name, path.name)
        return path


def _is_of(mask: Path, digest: str) -> bool:
    receipt = Receipt.in_file(mask)
    return receipt is not None and receipt.photograph == digest


def write_overlay(path: Path, overlay: np.ndarray) -> None:
    """Write a JPEG file that ends in its own digest. One that was drawn on no longer does, and is set aside."""
    content = encoded(overlay, quality=92)
    digest = bytes_digest(content).encode()
    if path.exists():
        earlier = path.read_bytes()
        is_unedited = bytes_digest(earlier[: -len(digest)]).encode() == earlier[-len(digest) :]
        if not is_unedited and earlier != content:
            set_aside(path)
    write_bytes(path, content + digest)
