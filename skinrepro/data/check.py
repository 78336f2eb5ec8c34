"""The data check: name what is missing, unpaired, unreadable, ambiguous or mis-sized, before any training."""

from pathlib import Path

import pandas as pd

from skinrepro.data.datasets import SPLITS, Dataset, Sample
from skinrepro.data.layouts import open_dataset
from skinrepro.data.manifests import official_splits
from skinrepro.imaging.decoding import picture_size
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.sizes import size_of
from skinrepro.support.errors import InputError
from skinrepro.support.files import cache_folder, write_text
from skinrepro.support.parallel import each

ALL_EMPTY = "Every mask is empty. In a mask, the lesion is white or painted, and the skin is black or transparent."
_PROBLEMS_SHOWN = 20


def _examine(sample: Sample) -> tuple[str, bool]:
    """What is wrong with a sample, or ""; and whether its mask is empty."""
    try:
        width, height = picture_size(sample.image)
        mask = read_mask(sample.mask, of=sample.image)
    except InputError as error:
        return str(error), False
    if size_of(mask) != (width, height):
        return (
            f"{sample.image.name} is {width}×{height}, but {sample.mask.name} is {mask.shape[1]}×{mask.shape[0]}",
            False,
        )
    return "", not mask.any()


def problems(dataset: Dataset) -> list[str]:
    """Everything that stands in the way of using the dataset. Every mask is read, unless it has passed before."""
    passed = cache_folder() / "checked" / dataset.quick_key()
    if passed.exists():
        return list(dataset.problems)
    findings = each(_examine, dataset.samples, "checking")
    found = [problem for problem, _ in findings if problem]
    if all(is_empty for _, is_empty in findings):
        found.append(ALL_EMPTY)
    if not found:
        write_text(passed, "")
    return [*dataset.problems, *found]


def missing(dataset: Dataset) -> list[str]:
    """The official ISIC 2017 ids that this copy lacks. A partial copy is fine to work with."""
    if dataset.name != "isic2017":
        return []
    present = {sample.id for sample in dataset.samples}
    return [image_id for image_id in official_splits() if image_id not in present]


def require_sound(dataset: Dataset) -> None:
    """Raise an InputError that lists the dataset's problems, if it has any."""
    found = problems(dataset)
    if not found:
        return
    lines = found[:_PROBLEMS_SHOWN]
    if len(found) > len(lines):
        lines.append(f"and {len(found) - len(lines)} more, which `skinrepro data check` lists")
    raise InputError("\n  ".join(["Fix or remove these files first:", *lines]))


def checked_dataset(folder: str | Path) -> Dataset:
    """Open a folder as a dataset, and refuse it if anything in it is wrong."""
    dataset = open_dataset(folder)
    require_sound(dataset)
    return dataset


def counts(dataset: Dataset) -> pd.DataFrame:
    """One row: the number of images in each split."""
    row = {split: len(dataset.split(split)) for split in SPLITS}
    return pd.DataFrame([{"dataset": dataset.name, **row, "total": len(dataset.samples)}])
