"""Find the images and masks in a folder, and pair them by id.

One rule reads every layout: ISIC's, both of PH2's, and a user's `images/` and `masks/`.
A picture is a mask if its name or its folder says so; its id is its name without that ending.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from skinrepro.data.manifests import official_images
from skinrepro.errors import InputError
from skinrepro.files import at_home, fingerprint, stamp
from skinrepro.images import find_pictures

FOLDS = 5
SPLITS = ("train", "validation", "test")
_MASK_ENDING = re.compile(r"[_-](segmentation|lesion|mask)$", re.IGNORECASE)
_MASK_FOLDERS = {"masks", "trainy"}
_IMAGE_FOLDERS = {"images", "trainx"}
_SPLIT_FOLDERS = {name: name for name in SPLITS} | {"training": "train", "val": "validation"}


@dataclass(frozen=True)
class Sample:
    """One image with its true mask."""

    id: str
    image: Path
    mask: Path
    split: str = "test"
    fold: int = -1  # a training image is held out in this fold


@dataclass(frozen=True)
class Dataset:
    name: str
    samples: tuple[Sample, ...]
    problems: tuple[str, ...] = field(default=())  # files that could not be paired

    def split(self, name: str) -> list[Sample]:
        return [sample for sample in self.samples if sample.split == name]

    def training(self, fold: int) -> list[Sample]:
        return [sample for sample in self.split("train") if sample.fold != fold]

    def held_out(self, fold: int) -> list[Sample]:
        return [sample for sample in self.split("train") if sample.fold == fold]

    def validation(self, fold: int) -> list[Sample]:
        """The validation images or, if there are none, those held out in this fold."""
        return self.split("validation") or self.held_out(fold)

    def subset(self, counts: tuple[int, ...]) -> "Dataset":
        """At most so many training, validation and test images, spread over the ids and the folds."""
        kept: list[Sample] = []
        for split, count in zip(SPLITS, counts, strict=True):
            by_fold = defaultdict(list)
            for sample in _shuffled(self.split(split)):
                by_fold[sample.fold].append(sample)
            turns = [(turn, fold, s) for fold, group in by_fold.items() for turn, s in enumerate(group)]
            kept += [sample for *_, sample in sorted(turns, key=lambda turn: turn[:2])[:count]]
        return replace(self, samples=tuple(sorted(kept, key=lambda sample: sample.id)))

    def fingerprint(self) -> str:
        return fingerprint([(s.id, s.split, s.fold, stamp(s.image), stamp(s.mask)) for s in self.samples])


def _shuffled(samples: list[Sample]) -> list[Sample]:
    return sorted(samples, key=lambda sample: fingerprint(sample.id))


def is_by_product(path: Path) -> bool:
    """ISIC's superpixel maps and PH2's colour regions, which are neither images nor lesion masks."""
    return path.stem.lower().endswith(("_superpixels", "_roi")) or path.parent.name.lower().endswith("_roi")


def is_mask(path: Path) -> bool:
    folder = path.parent.name.lower()
    return folder in _MASK_FOLDERS or (folder not in _IMAGE_FOLDERS and bool(_MASK_ENDING.search(path.stem)))


def mask_id(path: Path) -> str:
    return _MASK_ENDING.sub("", path.stem)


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
    samples = _shuffled(samples)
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
    elif all(re.fullmatch(r"IMD\d{3}", sample.id) for sample in samples):
        name = "ph2"
    else:
        name, samples = "own", _own_splits(samples, root)
    return Dataset(name, tuple(samples), tuple(problems))
