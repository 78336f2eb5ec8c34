"""The images of a run: choosing them when it starts, and finding the very same ones later."""

from dataclasses import replace
from pathlib import Path

from skinrepro.data import check, synthetic
from skinrepro.data.catalogue import TEST_SETS
from skinrepro.data.datasets import FOLDS, Dataset, Sample, shuffled, with_even_folds
from skinrepro.data.layouts import open_dataset, paired_files
from skinrepro.runs.record import Record
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import at_home, cache_folder, fingerprint, stamp, write_text

_PHANTOMS_AT_MOST = (400, 50, 100)
_FORMAT_1_FOLDERS = {
    "train": "train",
    "training": "train",
    "val": "validation",
    "validation": "validation",
    "test": "test",
}
_FORMAT_1_TURNS = ("train", "test", "validation", "train", "train", "train", "train", "test", "train", "train")


def chosen_images(data: str | Path, counts: tuple[int, ...]) -> Dataset:
    """At most so many training, validation and test images of a folder; or phantoms, if `data` is empty."""
    if not data:
        return synthetic.phantom_dataset(tuple(map(min, counts, _PHANTOMS_AT_MOST, strict=True)))
    return open_dataset(data).subset(counts)


def require_trainable(dataset: Dataset, folds: int) -> None:
    """Refuse a dataset that has faulty files, or too few images to train so many folds and test them."""
    check.require_sound(dataset)
    if not 1 <= folds <= FOLDS:
        raise UsageError(f"folds is {folds}; expected 1 to {FOLDS}.")
    can_validate = all(dataset.validation(fold) for fold in range(folds))
    if not (dataset.split("train") and can_validate and dataset.split("test")):
        found = check.counts(dataset).iloc[0]
        raise InputError(
            f"A run needs training, validation and test images, and this folder has {found['train']}, "
            f"{found['validation']} and {found['test']}. Add images, or sort them into train/, validation/ and test/. "
            "A set that is only for testing goes beside the run's own data, as the parameter `ph2` or `ham10000`."
        )
    for fold in range(folds):
        count = len(dataset.training(fold))
        if count < 2:
            raise InputError(
                f"A network needs at least 2 training images outside its fold, and fold {fold} leaves {count} of "
                f"{len(dataset.split('train'))}. Add images."
            )


def checked_test_set(name: str, folder: str | Path) -> Dataset:
    """A folder that must hold the further test set of this name."""
    if name not in TEST_SETS:
        raise UsageError(f"There is no test set {name!r}. Choose from {', '.join(TEST_SETS)}.")
    dataset = check.checked_dataset(folder)
    entry = TEST_SETS[name]
    if not entry.holds(sample.id for sample in dataset.samples):
        raise InputError(f"{folder} does not look like {entry.title}: its images are named {entry.example} and so on.")
    return dataset


def remember_place(images_fingerprint: str, folder: str | Path) -> None:
    """Note in this machine's cache where some images lie, so that a run finds them after it has been moved."""
    write_text(cache_folder() / "places" / images_fingerprint, str(at_home(folder).resolve()))


def place_of(run_folder: Path, stored: str, images_fingerprint: str) -> Path:
    """Where the folder lies whose path a run has stored."""
    place = run_folder / at_home(stored)
    remembered = cache_folder() / "places" / images_fingerprint
    if not place.is_dir() and remembered.exists():
        place = Path(remembered.read_text(encoding="utf-8"))
    if not place.is_dir():
        raise InputError(f"The run's images are no longer in {stored}. Run 01_data.ipynb with their present folder.")
    return place


def _format_1_own_splits(samples: list[Sample], root: Path) -> list[Sample]:
    """The splits that folders name, or else 70% / 10% / 20%, dealt out in turn."""
    samples = shuffled(samples)
    named = []
    for sample in samples:
        folders = [part.lower() for part in sample.image.relative_to(root).parts[:-1]]
        named.append(next((_FORMAT_1_FOLDERS[name] for name in folders if name in _FORMAT_1_FOLDERS), None))
    if any(named):
        splits = [name or "train" for name in named]
    else:
        splits = [_FORMAT_1_TURNS[place % len(_FORMAT_1_TURNS)] for place in range(len(samples))]
    return [replace(sample, split=split) for sample, split in zip(samples, splits, strict=True)]


def has_format_1_splits(record: Record) -> bool:
    """Whether a run on a user's own images began in format 1. It keeps its splits, or its weights would not fit."""
    return record["dataset"] == "own" and (record["format"] == 1 or "splits_of_format" in record)


def images_of(record: Record, data: str | Path) -> Dataset:
    """The images in `data`, chosen and split as this run does it."""
    counts = tuple(record["at_most"])
    if not has_format_1_splits(record):
        return chosen_images(data, counts)
    root = at_home(data)
    samples, problems, _ = paired_files(root)
    return Dataset("own", with_even_folds(_format_1_own_splits(samples, root)), tuple(problems)).subset(counts)


def are_the_runs(dataset: Dataset, record: Record) -> bool:
    """Whether these are the very images, in the very splits, that the run began with."""
    if record["format"] > 1:
        return dataset.fingerprint() == record["fingerprint"]
    if record["synthetic"]:
        return True  # format 1 knew phantoms only by their place in the cache; their seeds fix them
    stamps = [(s.id, s.split, s.fold, stamp(s.image), stamp(s.mask)) for s in dataset.samples]
    return fingerprint(stamps) == record["fingerprint"]
