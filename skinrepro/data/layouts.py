"""Open a folder as a dataset: find its images and masks, pair them by id, and give them their splits.

One rule reads every layout: ISIC's of 2016 to 2018, HAM10000's, both of PH2's, and a user's `images/` and `masks/`.
"""

import re
from collections import defaultdict
from pathlib import Path

from skinrepro.data.catalogue import name_of
from skinrepro.data.datasets import Dataset, Sample
from skinrepro.data.folders import Listing, list_pictures, some_of
from skinrepro.data.names import (
    bare_id,
    is_by_product,
    is_public_id,
    mask_id,
    masks_among,
    original_id,
    place_in_dataset,
)
from skinrepro.data.splits import with_splits
from skinrepro.data.tables import facts_in
from skinrepro.support.errors import InputError
from skinrepro.support.notebook import hint, typed_path

_OTHER_TASK = re.compile(r"(ISIC2018_Task3|ISBI2016_ISIC_Part[23])", re.IGNORECASE)  # the challenges' other tasks


def _files_by_id(listing: Listing, root: Path) -> tuple[dict[str, list[Path]], dict[str, list[Path]]]:
    """The images and the masks, each by case-folded id."""
    are_masks = masks_among(listing.pictures, root)
    images, masks = defaultdict(list), defaultdict(list)
    for path in listing.pictures:
        if path not in are_masks:
            images[path.stem.casefold()].append(path)
    for path in sorted(are_masks):
        readings = [name.casefold() for name in (path.stem, mask_id(path), bare_id(path.stem))]
        owner = next((name for name in readings if name in images), readings[-1])
        masks[owner].append(path)
    return images, masks


def _namesakes(images: list[Path], masks: list[Path], root: Path) -> list[Sample]:
    """Several images of one name, as train/images/1.jpg and test/images/1.jpg, each with a mask in its own place."""
    image_at = {place_in_dataset(path, root): path for path in images}
    mask_at = {place_in_dataset(path, root): path for path in masks}
    is_clear = 1 < len(images) == len(image_at) == len(masks) and set(image_at) == set(mask_at)
    if not is_clear or is_public_id(images[0].stem):  # one public image in two places is a copy, not a namesake
        return []
    return [Sample("-".join([*place, image.stem]), image, mask_at[place]) for place, image in image_at.items()]


def _pair(listing: Listing, root: Path) -> tuple[list[Sample], list[str]]:
    """The samples, and a message for each id that does not have one image and one mask."""
    images, masks = _files_by_id(listing, root)
    samples, problems = [], []
    for key in sorted({*images, *masks}):
        names = ", ".join(path.relative_to(root).as_posix() for path in images[key] + masks[key])
        namesakes = _namesakes(images[key], masks[key], root)
        if namesakes:
            samples += namesakes
        elif len(images[key]) > 1 or len(masks[key]) > 1:
            problems.append(f"{names}: several images or masks share one id")
        elif not masks[key]:
            problems.append(f"{names}: an image with no mask")
        elif not images[key]:
            problems.append(f"{names}: a mask with no image")
        else:
            (image,), (mask,) = images[key], masks[key]
            samples.append(Sample(image.stem, image, mask))
    return samples, problems


def _of_other_tasks(listing: Listing, root: Path) -> list[Path]:
    """Pictures for ISIC's classification tasks, unless they are the only images of some masks, as HAM10000's may be."""
    others = {path for path in listing.pictures if _OTHER_TASK.search(path.relative_to(root).as_posix())}
    if not others:
        return []
    images, masks = _files_by_id(Listing([path for path in listing.pictures if path not in others]), root)
    wanted = set(masks) - set(images)
    return sorted(path for path in others if path.stem.casefold() not in wanted)


def paired_files(root: Path) -> tuple[list[Sample], list[str], Listing]:
    """A folder's samples before they have splits, its problems, and the account of its files."""
    if not root.is_dir():
        fetcher = hint(notebook="`download_to` in notebook 01", otherwise="`skinrepro data download`")
        raise InputError(f"{root}: no such folder. {fetcher} fetches ISIC 2017.")
    listing = list_pictures(root)
    listing.pass_over([path for path in listing.pictures if is_by_product(path)], "overlays or maps")
    listing.pass_over(_of_other_tasks(listing, root), "meant for another of ISIC's tasks")
    samples, problems = _pair(listing, root)
    if not samples:
        first_problem = f" For instance, {problems[0]}." if problems else ""
        unpacker = hint(
            notebook="`zips` with `download_to` in notebook 01", otherwise="`skinrepro data download --from FOLDER`"
        )
        raise InputError(
            f"{root}: found no image with a mask.{first_problem} Expected ISIC's, HAM10000's or PH2's folders, or "
            f"images/NAME.jpg beside masks/NAME.png. {unpacker} unpacks ISIC's zips."
        )
    problems += [f"{path.relative_to(root)}: {cause}" for path, cause in listing.unreadable.items()]
    return samples, problems, listing


def open_dataset(folder: str | Path) -> Dataset:
    """Pair a folder's images and masks. No picture is decoded; `check.checked_dataset` also reads the masks."""
    root = typed_path(folder)
    samples, problems, listing = paired_files(root)
    other_files = [path for paths in listing.passed_over.values() for path in paths if not path.name.startswith(".")]
    ids = {name.casefold() for sample in samples for name in (sample.id, original_id(sample.id))}
    facts = facts_in(other_files, ids)
    samples, notes = with_splits(samples, root, facts)
    for paths in listing.passed_over.values():
        paths[:] = [path for path in paths if path not in facts.files]
    if facts.files:
        notes.append(f"Took patients, lesions or splits from {some_of([path.name for path in facts.files])}")
    return Dataset(name_of(samples), tuple(samples), tuple(problems), (*listing.notes(), *notes))
