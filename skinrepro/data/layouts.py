"""Find the images and masks in a folder, and pair them by id.

One rule reads every layout: ISIC's, both of PH2's, and a user's `images/` and `masks/`.
A picture is a mask if its name or its folder says so; its id is its name without that ending.
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from skinrepro.data.catalogue import TEST_SETS
from skinrepro.data.datasets import FOLDS, SPLITS, Dataset, Sample, shuffled
from skinrepro.data.folders import find_pictures
from skinrepro.data.manifests import official_images
from skinrepro.data.names import is_by_product, is_mask, mask_id
from skinrepro.support.errors import InputError
from skinrepro.support.files import at_home

_SPLIT_FOLDERS = {name: name for name in SPLITS} | {"training": "train", "val": "validation"}


def _pair(folder: Path) -> tuple[list[Sample], list[str]]:
    pictures = [path for path in find_pictures(folder) if not is_by_product(path)]
    images, masks = defaultdict(list), defaultdict(list)
    for path in pictures:
        if not is_mask(path):
            images[path.stem.casefold()].append(path)
    for path in filter(is_mask, pictures):
        masks[(path.stem if path.stem.casefold() in images else mask_id(path)).casefold()].append(path)
    samples, problems = [], []
    for key in sorted({*images, *masks}):
        names = ", ".join(str(path.relative_to(folder)) for path in images[key] + masks[key])
        if len(images[key]) > 1 or len(masks[key]) > 1:
            problems.append(f"{names}: several images or masks share one id")
        elif not masks[key]:
            problems.append(f"{names}: an image with no mask")
        elif not images[key]:
            problems.append(f"{names}: a mask with no image")
        else:
            samples.append(Sample(images[key][0].stem, images[key][0], masks[key][0]))
    return samples, problems


def _own_splits(samples: list[Sample], folder: Path) -> list[Sample]:
    """The splits that the user's folders name, or else 70% / 10% / 20% in an order that the ids fix."""
    result, trained = [], 0
    samples = shuffled(samples)
    folders = [[part.lower() for part in s.image.relative_to(folder).parts[:-1]] for s in samples]
    named = [next((_SPLIT_FOLDERS[p] for p in parts if p in _SPLIT_FOLDERS), None) for parts in folders]
    turns = ["train", "test", "validation", *["train"] * 4, "test", "train", "train"]
    for index, sample in enumerate(samples):
        split = (named[index] or "train") if any(named) else turns[index % len(turns)]
        result.append(replace(sample, split=split, fold=trained % FOLDS if split == "train" else -1))
        trained += split == "train"
    return sorted(result, key=lambda sample: sample.id)


def open_dataset(folder: str | Path) -> Dataset:
    """Pair a folder's images and masks. ISIC 2017 keeps its official splits; PH2 is all test."""
    root = at_home(folder)
    if not root.is_dir():
        raise InputError(f"{root}: no such folder. `skinrepro data download` fetches ISIC 2017.")
    samples, problems = _pair(root)
    if not samples:
        raise InputError(
            f"{root}: found no image with a mask. Expected ISIC's or PH2's folders, or images/NAME.jpg "
            "beside masks/NAME.png. `skinrepro data download --from FOLDER` unpacks ISIC's zips."
        )
    official = official_images()
    if all(s.id in official.index and s.image.parent.name.lower() != "images" for s in samples):
        name, splits, folds = "isic2017", official["split"].to_dict(), official["fold"].to_dict()
        samples = [replace(s, split=splits[s.id], fold=int(folds[s.id])) for s in samples]
    elif known := [entry.name for entry in TEST_SETS.values() if entry.holds(s.id for s in samples)]:
        name = known[0]
    else:
        name, samples = "own", _own_splits(samples, root)
    return Dataset(name, tuple(samples), tuple(problems))
