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
from skinrepro.batch.outputs import COLUMNS, CORRECTED, DIGEST_PREFIX, Measurements, overlay_of, write_overlay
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
_OF_THE_METHOD = ("method", "confidence", "note", "weights", "trained_on")  # these cannot be read off a mask
_log = logging.getLogger(__name__)


def scale_in(row: Cells) -> float | None:
    """The millimetres per pixel with which a row of measurements.csv was measured, if it had a scale."""
    try:
        return float(row["diameter_mm"].replace(",", ".")) / float(row["diameter_px"].replace(",", "."))
    except KeyError, ValueError, ZeroDivisionError:
        return None


def measured_row(photograph: Path, mask: np.ndarray, mask_file: Path, out: Path, mm_per_pixel: float | None) -> Row:
    """Measure a mask exactly as it is, and write its overlay.

    Args:
        photograph: The picture file that it belongs to.
        mask: bool (H, W), upright and at the photograph's full size.
        mask_file: Where the mask is kept. It names the overlay.
        out: The results folder.
        mm_per_pixel: The photograph's scale, if it is known.

    Returns:
        Its row of measurements.csv, without `method` and `mask`.
    """
    image, size = read_for_segmenting(photograph)
    if size_of(mask) != size:
        raise InputError(f"{mask_file} is {mask.shape[1]}×{mask.shape[0]}, but {photograph} is {size[0]}×{size[1]}.")
    analysis = Analysis.of(image, size, Outline(mask.astype(np.float32)), mm_per_pixel)
    write_overlay(overlay_of(out / mask_file.name), analysis.overlay)
    digest = f"{DIGEST_PREFIX}{file_digest(photograph)}"
    return {"image": shown_path(photograph), **analysis.row(), "image_digest": digest}


def upright_mask(path: Path, photograph: Path) -> np.ndarray:
    """A mask that lies on its photograph as a viewer shows it. The kit's own are written so, and need no guess."""
    receipt = Receipt.in_file(path)
    if receipt is None:
        return read_mask(path, of=photograph)
    mask = read_mask(path, may_be_inverted=True)
    is_as_written = receipt.pixels in (pixels_digest(mask), CORRECTED)
    return mask if is_as_written else read_mask(path)  # another program may have inverted it, which is refused


def _is_the_methods_own(mask: np.ndarray, receipt: Receipt, earlier: Cells) -> bool:
    """Whether a mask is still as `segment` wrote it. Format 1 recorded only its area."""
    if receipt.pixels:
        return receipt.pixels == pixels_digest(mask)
    has_its_area = earlier.get("area_px", "").partition(".")[0] == str(np.count_nonzero(mask) or "")
    return has_its_area and earlier["method"] != CORRECTED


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
        names = [named_in_row, mask_id(mask), bare_id(mask.stem)]
        if receipt:  # `segment` numbers namesakes, as in NAME-2_segmentation.png
            names.append(mask_id(mask).rpartition("-")[0])
        known = [name.casefold() for name in names if name.casefold() in self.photographs]
        candidates = self.photographs[known[0]] if known else []
        if receipt:
            candidates = [path for path in candidates if file_digest(path) == receipt.photograph]
        elif len(candidates) > 1:
            candidates = [path for path in candidates if shown_path(path) == earlier.get("image")] or candidates
        if not candidates:
            raise InputError(f"{mask}: found no photograph of it.")
        if len(candidates) > 1 and not receipt:
            raise InputError(f"{mask}: several photographs have its name.")
        return candidates[0]

    def _measure(self, path: Path) -> Row:
        name = self._name(path)
        earlier = self.earlier.get(as_cell(name), {})
        receipt = Receipt.in_file(path)
        photograph = self._photograph_of(path, receipt, earlier)
        mask = upright_mask(path, photograph)
        row = measured_row(photograph, mask, path, self.out, self.mm_per_pixel or scale_in(earlier))
        row |= {"method": AS_DRAWN, "mask": name}
        if earlier and receipt and _is_the_methods_own(mask, receipt, earlier):
            row |= {column: earlier[column] for column in _OF_THE_METHOD if column in earlier}
            row |= {column: receipt.row[column] for column in _OF_THE_METHOD if column in receipt.row}
        elif earlier and earlier["method"] != AS_DRAWN:
            row["method"] = CORRECTED
        return row

    def row_of(self, path: Path) -> Row:
        """A mask's row. What goes wrong with this one mask is put into the row, and costs no other."""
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
    photos = at_home(photos)
    masks = at_home(masks)
    out = at_home(out)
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
