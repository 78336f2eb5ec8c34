"""The data check: name what is missing, unpaired, unreadable or mis-sized, before any training."""

from pathlib import Path

import pandas as pd

from skinrepro.data.datasets import SPLITS, Dataset, Sample
from skinrepro.data.layouts import open_dataset
from skinrepro.data.manifests import official_images
from skinrepro.imaging.decoding import picture_size
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.sizes import size_of
from skinrepro.support.errors import InputError
from skinrepro.support.parallel import each


def _problem(sample: Sample) -> str:
    try:
        image, mask = picture_size(sample.image), picture_size(sample.mask)
        if image != mask and image != size_of(read_mask(sample.mask, of=sample.image)):
            return f"{sample.image.name} is {image[0]}×{image[1]}, but {sample.mask.name} is {mask[0]}×{mask[1]}"
    except InputError as error:
        return str(error)
    return ""


def problems(dataset: Dataset) -> list[str]:
    return [*dataset.problems, *filter(None, each(_problem, dataset.samples, "checking"))]


def missing(dataset: Dataset) -> list[str]:
    """The official ISIC 2017 ids that this copy lacks. A partial copy is fine to work with."""
    present = {sample.id for sample in dataset.samples}
    return [i for i in official_images().index if i not in present] if dataset.name == "isic2017" else []


def require_sound(dataset: Dataset) -> None:
    if found := problems(dataset):
        more = f"\n  and {len(found) - 20} more, which `skinrepro data check` lists" if len(found) > 20 else ""
        raise InputError("Fix or remove these files first:\n  " + "\n  ".join(found[:20]) + more)


def counts(dataset: Dataset) -> pd.DataFrame:
    """One row: the number of images in each split."""
    row = {split: len(dataset.split(split)) for split in SPLITS}
    return pd.DataFrame([{"dataset": dataset.name, **row, "total": len(dataset.samples)}])


def checked_dataset(folder: str | Path) -> Dataset:
    dataset = open_dataset(folder)
    require_sound(dataset)
    return dataset
