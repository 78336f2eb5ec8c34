"""Images with true masks, in splits and folds."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from skinrepro.imaging.mask_files import values_beside
from skinrepro.support.files import cache_folder, file_digest, fingerprint, stamp, write_text
from skinrepro.support.parallel import each

FOLDS = 5
SPLITS = ("train", "validation", "test")
NO_FOLD = -1


@dataclass(frozen=True)
class Sample:
    """One image with its true mask. A training image is held out in the fold of its number."""

    id: str
    image: Path
    mask: Path
    split: str = "test"
    fold: int = NO_FOLD

    def stamps(self) -> tuple:
        """What changes when either file does, or the way in which the mask is read."""
        return stamp(self.image), stamp(self.mask), values_beside(self.mask)


def shuffled(samples: Iterable[Sample]) -> list[Sample]:
    """The samples in an order that looks random, and that their ids fix."""
    return sorted(samples, key=lambda sample: fingerprint(sample.id))


def with_even_folds(samples: Iterable[Sample]) -> tuple[Sample, ...]:
    """The samples by id, with the training images dealt into the folds in turn. Only for sets that never grow."""
    samples = shuffled(samples)
    training = [sample for sample in samples if sample.split == "train"]
    folds = {sample.id: place % FOLDS for place, sample in enumerate(training)}
    dealt = [replace(sample, fold=folds.get(sample.id, NO_FOLD)) for sample in samples]
    return tuple(sorted(dealt, key=lambda sample: sample.id))


@dataclass(frozen=True)
class Dataset:
    """Samples in the order of their ids.

    Attributes:
        name: "isic2017", "ph2", "own" or another name that `catalogue.title_of` knows.
        samples: Every image that has a mask.
        problems: Files that could not be paired or given a split.
        notes: What else the user should know, such as which files were passed over.
    """

    name: str
    samples: tuple[Sample, ...]
    problems: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def split(self, name: str) -> list[Sample]:
        return [sample for sample in self.samples if sample.split == name]

    def training(self, fold: int) -> list[Sample]:
        """The training images outside a fold."""
        return [sample for sample in self.split("train") if sample.fold != fold]

    def held_out(self, fold: int) -> list[Sample]:
        """The training images in a fold."""
        return [sample for sample in self.split("train") if sample.fold == fold]

    def validation(self, fold: int) -> list[Sample]:
        """The validation images or, if there are none, those held out in this fold."""
        return self.split("validation") or self.held_out(fold)

    def subset(self, counts: tuple[int, ...]) -> Dataset:
        """At most so many training, validation and test images, taken from the folds in turn."""
        kept: list[Sample] = []
        for split, count in zip(SPLITS, counts, strict=True):
            taken_from = Counter[int]()
            turns = {}
            for sample in shuffled(self.split(split)):
                turns[sample] = taken_from[sample.fold], sample.fold
                taken_from[sample.fold] += 1
            kept += sorted(turns, key=turns.__getitem__)[:count]
        return replace(self, samples=tuple(sorted(kept, key=lambda sample: sample.id)))

    def quick_key(self) -> str:
        """A digest that changes whenever a file is touched or moved. It names what is cached about the dataset."""
        return fingerprint([(sample.id, sample.split, sample.fold, sample.stamps()) for sample in self.samples])

    def fingerprint(self) -> str:
        """A digest of the ids, the splits and the files' content. A copy elsewhere has the same."""
        cached = cache_folder() / "fingerprints" / self.quick_key()
        if not cached.exists():
            write_text(cached, fingerprint(each(_content, self.samples, "fingerprinting")))
        return cached.read_text()


def _content(sample: Sample) -> tuple:
    files = file_digest(sample.image), file_digest(sample.mask), values_beside(sample.mask)
    return sample.id, sample.split, sample.fold, *files
