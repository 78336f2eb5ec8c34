"""One mask being corrected. Every edit is at once in a draft on disk; only `save` touches the mask and its row."""

from dataclasses import replace
from pathlib import Path

from skinrepro.batch.correcting.dataset import add_to_dataset
from skinrepro.batch.correcting.edits import Edit, Ruler, as_record, from_record
from skinrepro.batch.correcting.keeping import keep_earlier
from skinrepro.batch.measuring import Row, measured_row, scale_in, upright_mask
from skinrepro.batch.outputs import CORRECTED, Measurements
from skinrepro.batch.receipts import Receipt
from skinrepro.batch.tables import Cells
from skinrepro.imaging.decoding import picture_size
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.sizes import size_of
from skinrepro.support.errors import InputError
from skinrepro.support.files import file_digest, read_json, write_json
from skinrepro.support.ownership import STATE_FOLDER
from skinrepro.support.sheets import as_cell


def draft_of(mask_file: Path) -> Path:
    """Where a mask's unsaved edits are kept."""
    return mask_file.parent / f"{STATE_FOLDER}-drafts" / f"{mask_file.stem}.json"


class Correction:
    """A mask of a results folder with the edits that are not saved yet. `ResultsFolder.open` makes one.

    Args:
        mask_file: The mask, beside its measurements.csv.
        photograph: The picture file that it was made from.
        dataset: The folder into which a saved mask also goes, with its photograph.
        name_in_dataset: What both are called there.

    Attributes:
        mask: bool (H, W), with the edits made.
        edits: Those since the last save, oldest first.
        row: The mask's row of measurements.csv as it was last read.
    """

    def __init__(self, mask_file: Path, photograph: Path, dataset: Path, name_in_dataset: Path) -> None:
        self.mask_file = mask_file
        self.photograph = photograph
        self._dataset = dataset
        self._name_in_dataset = name_in_dataset
        self._photograph_digest = file_digest(photograph)
        self._table = Measurements(mask_file.parent)
        self.edits = self._edits_in_draft()
        self._read()

    def _edits_in_draft(self) -> list[Edit]:
        draft = draft_of(self.mask_file)
        return [from_record(record) for record in read_json(draft)] if draft.exists() else []

    def _row_on_disk(self) -> Cells:
        name = as_cell(self.mask_file.name)
        return next((row for row in self._table.rows() if row.get("mask") == name), {})

    def _read(self) -> None:
        """Take the mask and its row as they are on disk, and make the edits on them."""
        digest = file_digest(self.mask_file)
        saved = upright_mask(self.mask_file, self.photograph)
        if size_of(saved) != picture_size(self.photograph):
            raise InputError(f"{self.mask_file} has another size than {self.photograph}. Restore it, or resize it.")
        self._digest = digest
        self._saved = saved
        self.row = self._row_on_disk()
        self._replay()

    def _replay(self) -> None:
        self.mask = self._saved
        for edit in self.edits:
            self.mask = edit.applied_to(self.mask)

    def _take_up_other_windows_edits(self) -> bool:
        """The draft is shared by all editors of the folder. Return whether it had changed."""
        drafted = self._edits_in_draft()
        if list(map(as_record, drafted)) == list(map(as_record, self.edits)):
            return False
        self.edits = drafted
        self._read()
        return True

    def _store_draft(self, edits: list[Edit]) -> None:
        if edits:
            write_json(draft_of(self.mask_file), [as_record(edit) for edit in edits])
        else:
            draft_of(self.mask_file).unlink(missing_ok=True)
        self.edits = edits

    @property
    def ruler(self) -> Ruler | None:
        """The latest ruler among the unsaved edits."""
        return next((edit for edit in reversed(self.edits) if isinstance(edit, Ruler)), None)

    @property
    def mm_per_pixel(self) -> float | None:
        """The ruler's scale, or else the one that the row was measured with."""
        return self.ruler.mm_per_pixel if self.ruler else scale_in(self.row)

    def apply(self, edit: Edit) -> None:
        """Make one edit, and add it to the draft."""
        self._take_up_other_windows_edits()
        edited = edit.applied_to(self.mask)
        self._store_draft([*self.edits, edit])
        self.mask = edited

    def undo(self) -> None:
        """Take back the latest unsaved edit, if there is one."""
        self._take_up_other_windows_edits()
        self._store_draft(self.edits[:-1])
        self._replay()

    def save(self) -> Row:
        """Write the mask, measure its row again and mark it as corrected, and add the mask to the dataset.

        The mask that it replaces is kept in the results folder's `.skinrepro-earlier/`.

        Returns:
            The new row.

        Raises:
            InputError: If another program has changed the mask meanwhile. The edits are then made on that mask, so
                that the result can be looked at before it is saved.
        """
        folder = self.mask_file.parent
        with self._table.ledger.locked():
            if file_digest(self.photograph) != self._photograph_digest:
                raise InputError(
                    f"{self.photograph} has changed since its mask was opened. Restore it, and save again."
                )
            if self._take_up_other_windows_edits() or file_digest(self.mask_file) != self._digest:
                self._read()
                raise InputError(
                    f"{self.mask_file.name} was changed elsewhere. Look at it as it is now, and save again."
                )
            self.row = self._row_on_disk()

            # No digest of pixels equals this word, so `segment` will never take the mask for one that it may replace.
            receipt = Receipt.in_file(self.mask_file) or Receipt(self._photograph_digest)
            receipt = replace(receipt, photograph=self._photograph_digest, pixels=CORRECTED, row={})
            keep_earlier(self.mask_file, folder)
            write_image(self.mask_file, self.mask, receipt.as_tag())
            self._digest = file_digest(self.mask_file)

            row = measured_row(self.photograph, self.mask, self.mask_file, folder, self.mm_per_pixel)
            row |= {"method": CORRECTED, "mask": self.mask_file.name, "image": self.row.get("image") or row["image"]}
            self._table.merge([row])
        add_to_dataset(self._dataset, self._name_in_dataset, self.photograph, self.mask, receipt)

        self._store_draft([])  # last, so that a save that fails can be repeated
        self._saved = self.mask
        self.row = self._row_on_disk()
        return row
