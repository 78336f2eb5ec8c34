"""The public datasets that the kit knows by their files' names. A new test set is one entry here."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from skinrepro.data.datasets import Sample
from skinrepro.data.manifests import official_splits


@dataclass(frozen=True)
class TestSet:
    """A public dataset on which a run can score the methods, beside its own test images.

    Attributes:
        name: Its name in result files, and the parameter of notebook 01 that takes its folder.
        title: Its name in tables.
        id_pattern: A regular expression that each of its ids matches in full.
        example: One of its file names, for messages.
        is_all_test: Whether its images are test images even when it is opened on its own.
    """

    name: str
    title: str
    id_pattern: str
    example: str
    is_all_test: bool = False

    def holds(self, ids: Iterable[str]) -> bool:
        """Whether all these ids are of this dataset."""
        return all(re.fullmatch(self.id_pattern, image_id) for image_id in ids)


_ENTRIES = (
    TestSet("ph2", "PH2", r"IMD\d{3}", "IMD002.bmp", is_all_test=True),
    # HAM10000 is numbered from ISIC_0024306 to ISIC_0036064, with its test set. No id of ISIC 2017 is that high.
    TestSet("ham10000", "HAM10000", r"ISIC_00(2[4-9]|3[0-6])\d{3}", "ISIC_0024306.jpg"),
)
TEST_SETS = {entry.name: entry for entry in _ENTRIES}

_CHALLENGES = {"isic2016": "ISBI2016_ISIC_Part1", "isic2018": "ISIC2018_Task1"}  # how their folders' names begin
_TITLES = {
    "isic2016": "ISIC 2016",
    "isic2017": "ISIC 2017",
    "isic2018": "ISIC 2018",
    "own": "own images",
    "phantoms": "SYNTHETIC phantoms",
}


def title_of(name: str) -> str:
    """How a dataset is called in tables and captions."""
    return TEST_SETS[name].title if name in TEST_SETS else _TITLES[name]


def name_of(samples: Sequence[Sample]) -> str:
    """Which dataset these samples are. They are "isic2017" only if each is in its official split."""
    for name, beginning in _CHALLENGES.items():
        if all(sample.image.parent.name.startswith(beginning) for sample in samples):
            return name
    official = official_splits()
    if all(sample.id in official and official[sample.id][0] == sample.split for sample in samples):
        return "isic2017"
    ids = [sample.id for sample in samples]
    return next((entry.name for entry in TEST_SETS.values() if entry.holds(ids)), "own")
