"""`skinrepro measure`: the measurements of masks as they were drawn or corrected."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skinrepro.batch.analysis import Analysis
from skinrepro.batch.mask_folders import masks_in
from skinrepro.batch.outputs import COLUMNS, DIGEST_PREFIX, Measurements, overlay_of, write_overlay
from skinrepro.batch.receipts import Receipt, pixels_digest
from skinrepro.batch.tables import Cells, saving_as_it_goes
from skinrepro.data.names import bare_id, mask_id
from skinrepro.data.photographs import photographs
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.measurements import checked_scale
from skinrepro.imaging.outline import Outline, read_for_segmenting
from skinrepro.imaging.sizes import size_of
from skinrepro.support.errors import InputError
from skinrepro.support.files import at_home, file_digest, shown_path
from skinrepro.support.parallel import each_finished
from skinrepro.support.sheets import as_cell

Row = dict[str, Any]
AS_DRAWN = "as drawn"
CORRECTED = "corrected"
_log = logging.getLogger(__name__)


def _scale_in(row: Cells) -> float | None:
    """The scale with which a row was measured, if it had one."""
    try:
        return float(row["diameter_mm"].replace(",", ".")) / float(row["diameter_px"].replace(",", "."))
    except (KeyError, ValueError):
        return None


@dataclass(frozen=True)
class _Work:
    """What is the same for every mask of one call."""

    photographs: dict[str, list[Path]]  # by case-folded stem
    out: Path
    earlier: dict[str, Cells]  # the rows that measurements.csv already has, by mask
    mm_per_pixel: float | None

    def _name(self, mask: Path) -> str:
        return mask.name if mask.parent.resolve() == self.out.resolve() else shown_path(mask)

    def _photograph_of(self, mask: Path, receipt: Receipt | None, earlier: Cells) -> Path:
        """By the name in the mask's row, or else by the mask's own. A receipt settles which of two it is."""
        named_in_row = Path(earlier.get("image", "").replace("\\", "/")).stem
        names = (named_in_row, mask_id(mask), bare_id(mask.stem), mask_id(mask).rpartition("-")[0] if receipt else "")
        candidates = next(filter(None, (self.photographs.get(name.casefold()) for name in names)), [])
        if receipt:
            candidates = [path for path in candidates if file_digest(path) == receipt.photograph]
        elif len(candidates) > 1:
            candidates = [path for path in candidates if shown_path(path) == earlier.get("image")] or candidates
        if not candidates or (len(candidates) > 1 and not receipt):
            raise InputError(
                f"{mask}: {'several photographs have its name' if candidates else 'found no photograph of it'}."
            )
        return candidates[0]

    def _measure(self, path: Path) -> Row:
        name = self._name(path)
        earlier = self.earlier.get(as_cell(name), {})
        receipt = Receipt.in_file(path)
        photograph = self._photograph_of(path, receipt, earlier)
        mask = read_mask(path, of=photograph)
        image, size = read_for_segmenting(photograph)
        if size_of(mask) != size:
            raise InputError(f"{path} is {mask.shape[1]}×{mask.shape[0]}, but {photograph} is {size[0]}×{size[1]}.")

        scale = self.mm_per_pixel or _scale_in(earlier)
        analysis = Analysis.of(image, size, Outline(mask.astype(np.float32)), scale)
        row = {"image": shown_path(photograph), "method": AS_DRAWN, "mask": name, **analysis.row()}
        row["image_digest"] = f"{DIGEST_PREFIX}{file_digest(photograph)}"
        if earlier and receipt and receipt.pixels == pixels_digest(mask):  # still the method's own mask
            row |= {"method": earlier["method"], "confidence": receipt.row["confidence"], "note": receipt.row["note"]}
            row |= {column: earlier[column] for column in ("weights", "trained_on") if column in earlier}
        elif earlier and earlier["method"] != AS_DRAWN:
            row["method"] = CORRECTED
        write_overlay(overlay_of(self.out / path.name), analysis.overlay)
        return row

    def row_of(self, path: Path) -> Row:
        try:
            return self._measure(path)
        except InputError as error:
            return {"mask": self._name(path), "status": "unreadable", "note": str(error)}


def measure_files(
    photos: str | Path, masks: str | Path, out: str | Path, mm_per_pixel: float | None = None
) -> pd.DataFrame:
    """Measure masks exactly as they are, and write their rows into measurements.csv, and their overlays.

    Args:
        photos: A folder of photographs, or one file.
        masks: A folder of masks, or one file. Each is paired with its photograph by name.
        out: The folder for the results. If `segment` wrote the masks there, the rows of those that were edited since
            are measured again and marked as corrected.
        mm_per_pixel: The photographs' scale. Without it, a row that had a scale keeps it.

    Returns:
        A row for each mask. Those with the status "unreadable" say why, and are not written.
    """
    checked_scale(mm_per_pixel)
    photos, masks, out = at_home(photos), at_home(masks), at_home(out)
    by_id, listing = masks_in(masks)
    if not by_id:
        raise InputError(f"{masks}: found no masks.")
    by_stem = defaultdict(list)
    for path in photographs([photos]):
        by_stem[path.stem.casefold()].append(path)
    if photos.is_file() and masks.is_file():
        by_stem[mask_id(masks).casefold()] = [photos]
    for note in listing.notes():
        _log.warning(note)

    table = Measurements(out)
    earlier = {row["mask"]: row for row in table.rows() if row.get("mask")}
    work = _Work(dict(by_stem), out, earlier, mm_per_pixel)
    rows = []
    with saving_as_it_goes(table.merge) as add:
        for _, row in each_finished(work.row_of, listing.pictures, "measuring"):
            rows.append(row)
            if "image" in row:
                add(row)
    result = pd.DataFrame(rows)
    return result[[name for name in COLUMNS if name in result]]
