"""A results folder's masks in the order in which to check them, each with the photograph that it was made from."""

import logging
import math
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from skinrepro.batch.correcting.correction import Correction, draft_of
from skinrepro.batch.outputs import CORRECTED, DIGEST_PREFIX, MASK_ENDING, Measurements
from skinrepro.batch.receipts import Receipt
from skinrepro.batch.tables import Cells
from skinrepro.data.groups import group_by_name
from skinrepro.data.photographs import photographs
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import at_home, file_digest
from skinrepro.support.notebook import typed_path
from skinrepro.support.sheets import as_cell

_ANY_PICTURE = "picture"  # a file name that says nothing of a patient
_log = logging.getLogger(__name__)


def confidence_in(row: Cells) -> float:
    """A row's confidence, or NaN if it has none."""
    try:
        return float(row.get("confidence", "").replace(",", "."))
    except ValueError:
        return math.nan


def _urgency(row: Cells) -> tuple[bool, float]:
    """What to sort by: the least confident first, then those without a confidence, then the corrected ones."""
    confidence = confidence_in(row)
    return row.get("method") == CORRECTED, math.inf if math.isnan(confidence) else confidence


def _image_in(row: Cells) -> Path:
    """The path in a row, without the apostrophe that keeps a spreadsheet from running it."""
    cell = row.get("image", "")
    is_escaped = cell.startswith("'") and as_cell(cell[1:]) == cell
    return at_home(cell[1:] if is_escaped else cell)


class ResultsFolder:
    """The masks that `segment` has written into a folder.

    Args:
        results: That folder.
        photos: The folder of the photographs. It is needed only if they have been moved.
        dataset: Where the saved masks go with their photographs, ready for `finetune`. By default it lies beside
            the results, and has their name with "-corrected".

    Attributes:
        rows: Each mask's row of measurements.csv by its file name, least confident first.
    """

    def __init__(self, results: str | Path, photos: str | Path = "", dataset: str | Path = "") -> None:
        self.folder = typed_path(results)
        self._photos = typed_path(photos) if photos else None
        in_full = Path(os.path.abspath(self.folder))  # noqa: PTH100 (unlike `resolve`, it follows no link)
        self.dataset = typed_path(dataset) if dataset else in_full.with_name(f"{in_full.name}-corrected")
        if self.dataset.resolve().is_relative_to(self.folder.resolve()):
            raise UsageError(f"{self.dataset} lies in the results, whose masks it would double. Choose another folder.")

        names = {as_cell(path.name): path.name for path in self.folder.glob(f"*{MASK_ENDING}")}
        all_rows = Measurements(self.folder).rows()
        own_rows = [row for row in all_rows if row.get("mask") in names]
        if not own_rows:
            raise InputError(f"{self.folder} holds no masks with a measurements.csv. `skinrepro segment` writes them.")
        if len(own_rows) < len(all_rows):
            _log.warning("Passed over %d row(s) with no mask in this folder.", len(all_rows) - len(own_rows))
        self.rows = {names[row["mask"]]: row for row in sorted(own_rows, key=_urgency)}

    def has_draft(self, name: str) -> bool:
        """Whether a mask has edits that are not saved."""
        return draft_of(self.folder / name).exists()

    @cached_property
    def _given_photographs(self) -> list[Path]:
        return photographs([self._photos]) if self._photos else []

    def _places_to_look(self, image: Path) -> Iterator[Path]:
        """A row's path counts from wherever `segment` was run, which is mostly a folder above the results."""
        yield image
        for folder in (self.folder, *self.folder.absolute().parents):
            yield folder / image
        yield from (path for path in self._given_photographs if path.name == image.name)

    def _photograph_of(self, name: str) -> Path:
        """The very file that the mask was made from: another of the same name would get a wrong mask."""
        row = self.rows[name]
        receipt = Receipt.in_file(self.folder / name)
        digest = receipt.photograph if receipt else row.get("image_digest", "").removeprefix(DIGEST_PREFIX)
        for path in self._places_to_look(_image_in(row)):
            if path.is_file() and (not digest or file_digest(path) == digest):
                return path
        raise InputError(f"{_image_in(row)} has been moved or changed. Give the folder that it is in now as `photos`.")

    def _name_in_dataset(self, name: str) -> Path:
        """The photograph's name, below any of its folders that name a patient or a lesion, who must share a split."""
        image = _image_in(self.rows[name])
        shared = set.intersection(*(set(_image_in(row).parents) for row in self.rows.values()))
        own_folders = [folder.name for folder in reversed(image.parents) if folder not in shared]
        telling = [folder for folder in own_folders if group_by_name(Path(folder, _ANY_PICTURE)) != _ANY_PICTURE]
        return Path(*telling, image.stem)

    def open(self, name: str) -> Correction:
        """One mask by its file name, with any edits that were left unsaved."""
        if name not in self.rows:
            raise UsageError(f"{self.folder} has no mask {name!r}. Expected a name such as {next(iter(self.rows))}.")
        return Correction(self.folder / name, self._photograph_of(name), self.dataset, self._name_in_dataset(name))
