"""The public datasets that the kit knows by their images' names. A new test set is one entry here."""

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class TestSet:
    """A public dataset on which the methods are only ever scored.

    Attributes:
        name: Its name in result files, and the notebook parameter that takes its folder.
        title: Its name in tables.
        id_pattern: A regular expression that each of its ids matches in full.
        example: One of its file names, for messages.
    """

    name: str
    title: str
    id_pattern: str
    example: str

    def holds(self, ids: Iterable[str]) -> bool:
        """Whether all these ids are of this dataset."""
        return all(re.fullmatch(self.id_pattern, image_id) for image_id in ids)


_ENTRIES = (
    TestSet("ph2", "PH2", r"IMD\d{3}", "IMD002.bmp"),
    # HAM10000 is numbered from ISIC_0024306 to ISIC_0036064, with its test set. No id of ISIC 2017 is that high.
    TestSet("ham10000", "HAM10000", r"ISIC_00(2[4-9]|3[0-6])\d{3}", "ISIC_0024306.jpg"),
)
TEST_SETS = {entry.name: entry for entry in _ENTRIES}

_TITLES = {"isic2017": "ISIC 2017", "own": "own images", "phantoms": "SYNTHETIC phantoms"}


def title_of(name: str) -> str:
    """How a dataset is called in tables and captions."""
    return TEST_SETS[name].title if name in TEST_SETS else _TITLES[name]
