"""Images with true masks, in splits and folds."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from skinrepro.support.files import fingerprint, stamp

FOLDS = 5
SPLITS = ("train", "validation", "test")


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
            for sample in shuffled(self.split(split)):
                by_fold[sample.fold].append(sample)
            turns = [(turn, fold, s) for fold, group in by_fold.items() for turn, s in enumerate(group)]
            kept += [sample for *_, sample in sorted(turns, key=lambda turn: turn[:2])[:count]]
        return replace(self, samples=tuple(sorted(kept, key=lambda sample: sample.id)))

    def fingerprint(self) -> str:
        return fingerprint([(s.id, s.split, s.fold, stamp(s.image), stamp(s.mask)) for s in self.samples])


def shuffled(samples: list[Sample]) -> list[Sample]:
    return sorted(samples, key=lambda sample: fingerprint(sample.id))
