"""`skinrepro segment`: masks, overlays and measurements for files and folders."""

import hashlib
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from skinrepro.data.photographs import photographs
from skinrepro.imaging import drawing
from skinrepro.imaging.decoding import read_tag
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.masks import touches_frame
from skinrepro.imaging.measurements import checked_scale, measure
from skinrepro.imaging.outline import Segmenter, read_for_segmenting
from skinrepro.imaging.sizes import shrink, size_of
from skinrepro.methods import segmenter
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import at_home
from skinrepro.support.parallel import each
from skinrepro.support.sheets import as_text, read_csv, write_csv


@dataclass(frozen=True)
class _Job:
    source: Path
    mask: Path
    tag: str  # stored in the mask: a digest of its photograph


def _tag(source: Path) -> str:
    try:
        with source.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return ""  # reported when the picture is read


def _is_free(mask: Path, tag: str) -> bool:
    """A name may be used if nothing has it but an earlier result for the same photograph."""
    try:
        return not mask.exists() or read_tag(mask) == tag
    except InputError:
        return False


def _plan(sources: list[Path], out: Path) -> list[_Job]:
    jobs, taken = [], {str(source).casefold() for source in sources}
    for source in sources:
        tag = _tag(source)
        stems = itertools.chain([source.stem], (f"{source.stem}-{n}" for n in itertools.count(2)))
        masks = (out / f"{stem}_segmentation.png" for stem in stems)
        mask = next(mask for mask in masks if str(mask).casefold() not in taken and _is_free(mask, tag))
        taken.add(str(mask).casefold())
        jobs.append(_Job(source, mask, tag))
    return jobs


def _segment(job: _Job, find: Segmenter, mm_per_pixel: float | None) -> dict[str, Any]:
    try:
        image, size = read_for_segmenting(job.source)
    except InputError as error:
        return {"status": "unreadable", "note": str(error)}
    outline = find(image)
    mask, overlay = outline.mask(size), job.mask.name.removesuffix("segmentation.png") + "overlay.jpg"
    write_image(job.mask, mask, job.tag)
    write_image(job.mask.parent / "overlays" / overlay, drawing.contour(image, outline.mask(size_of(image))))
    notes = [outline.note, "the lesion is cut by the frame" * touches_frame(mask)]
    row = {
        "mask": job.mask.name,
        "status": "ok" if mask.any() else "no lesion found",
        "confidence": outline.confidence,
    }
    row |= {"width_px": size[0], "height_px": size[1], **measure(shrink(image, 256), mask, mm_per_pixel)}
    return row | {"note": "; ".join(filter(None, notes))}


def _earlier_rows(table: Path) -> pd.DataFrame:
    try:
        rows = read_csv(table) if table.exists() else pd.DataFrame(columns=["image", "method", "mask"])
    except ValueError:
        rows = pd.DataFrame()
    if not {"image", "method", "mask"} <= set(rows.columns):
        raise UsageError(
            f"{table} is not as this kit wrote it, so it is left alone. Move it, or choose another folder."
        )
    return rows


def segment_files(
    paths: Iterable[str | Path] | str | Path,
    out: str | Path,
    method: str = "default",
    weights: str | Path | None = None,
    mm_per_pixel: float | None = None,
) -> pd.DataFrame:
    """Write each photograph's mask and overlay into `out`, and its row into measurements.csv.

    Returns this call's rows. A file that cannot be read gets the status "unreadable", and the rest go on.
    Rows that earlier calls wrote for other photographs stay in the file.
    """
    checked_scale(mm_per_pixel)
    folder, sources = (
        at_home(out).absolute(),
        photographs([paths] if isinstance(paths, str | Path) else paths),
    )
    earlier, find, jobs = (
        _earlier_rows(folder / "measurements.csv"),
        segmenter(method, weights),
        _plan(sources, folder),
    )
    results = each(lambda job: _segment(job, find, mm_per_pixel), jobs, "segmenting")
    starts = [{"image": str(job.source), "method": method, "mask": ""} for job in jobs]
    rows = pd.DataFrame([start | result for start, result in zip(starts, results, strict=True)])
    retried = earlier["mask"].isna() & earlier["image"].isin(rows["image"])
    kept = earlier[~retried & ~earlier["mask"].isin(rows["mask"].map(as_text))]
    write_csv(folder / "measurements.csv", pd.concat([kept, rows]) if len(kept) else rows)
    return rows
