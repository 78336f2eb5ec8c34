"""The corrected masks with their photographs, as images/ and masks/, which `finetune` reads as a dataset."""

import itertools
from pathlib import Path

import numpy as np

from skinrepro.batch.correcting.keeping import keep_earlier
from skinrepro.batch.receipts import Receipt
from skinrepro.imaging.decoding import read_image
from skinrepro.imaging.encoding import write_image
from skinrepro.support.ownership import Ledger


def _place_in(dataset: Path, wanted: Path, photograph_digest: str) -> Path:
    """The name below images/ and masks/ that this photograph already has; or else NAME, NAME-2 or the next free."""
    masks = {path.stem.casefold(): path for path in dataset.glob("masks/**/*.*")}
    images = {path.stem.casefold() for path in dataset.glob("images/**/*.*")}
    further_names = (f"{wanted.name}-{number}" for number in itertools.count(2))
    for name in itertools.chain([wanted.name], further_names):
        mask = masks.get(name.casefold())
        if mask is None and name.casefold() not in images:
            return wanted.with_name(name)
        receipt = Receipt.in_file(mask) if mask else None
        if mask and receipt and receipt.photograph == photograph_digest:
            return mask.relative_to(dataset / "masks").with_suffix("")
    raise AssertionError("the names never end")


def add_to_dataset(dataset: Path, name: Path, photograph: Path, mask: np.ndarray, receipt: Receipt) -> None:
    """Store a mask with an upright JPEG copy of its photograph, which has none of the original's metadata.

    Args:
        dataset: The folder. It may hold other images, and none of them is replaced.
        name: What to call both files, without a suffix, and with any folder that names the patient.
        photograph: The picture file.
        mask: bool (H, W), upright. It takes the place of an earlier one of the same photograph.
        receipt: Goes into the mask, and says which photograph it is of.
    """
    ledger = Ledger(dataset)
    with ledger.locked():
        place = _place_in(dataset, name, receipt.photograph)
        mask_file = dataset / "masks" / f"{place}.png"
        image_file = dataset / "images" / f"{place}.jpg"
        if mask_file.exists() and not ledger.is_untouched(mask_file):
            keep_earlier(mask_file, dataset)
        write_image(mask_file, mask, receipt.as_tag())  # first, as it claims the name
        ledger.note(mask_file)
        if not image_file.exists():
            write_image(image_file, read_image(photograph))
