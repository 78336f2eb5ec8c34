"""Give each image its split and fold. Neither depends on which other images there are."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from skinrepro.data.catalogue import TEST_SETS
from skinrepro.data.datasets import FOLDS, NO_FOLD, Sample
from skinrepro.data.folders import some_of
from skinrepro.data.groups import group_by_name
from skinrepro.data.manifests import official_splits
from skinrepro.data.names import original_id
from skinrepro.data.tables import Facts
from skinrepro.support.errors import InputError
from skinrepro.support.files import fingerprint

_SPLIT_WORD = re.compile(
    r"(?<![a-z])(?:(?P<train>train|training|trainval|imagestr)|(?P<validation>val|valid|validation)"
    r"|(?P<test>test|testing|imagests))(?:set|data|images|imgs?|x)?(?![a-z])"
)
_PLAIN_NAME = re.compile(r"(images?|imgs?|data|set|input|[\W\d_])*")  # what else a split's folder may be called
_CHALLENGE_FOLDER = re.compile(r"isic-?20\d\d_|isbi20\d\d_")
_TENTHS = ("train",) * 7 + ("validation",) + ("test",) * 2


def _split_folder(path: Path) -> tuple[str, Path] | None:
    """The innermost folder above a file whose name says one split, with that split."""
    for folder in path.parents:
        named = {str(word.lastgroup) for word in _SPLIT_WORD.finditer(folder.name.lower())}
        if len(named) == 1:
            return named.pop(), folder
    return None


def _is_plainly_a_split(folder: Path) -> bool:
    """train/ and test_images/ are. my_training_copy/ may only hold a dataset, and so does PH2's trainx/."""
    name = folder.name.lower()
    is_plain = _PLAIN_NAME.fullmatch(_SPLIT_WORD.sub("", name)) and name != "trainx"
    return bool(is_plain or _CHALLENGE_FOLDER.match(name))


def _own_split(image_id: str) -> str | None:
    """The split that an image has in the public dataset that it is from."""
    if image_id in official_splits():
        return official_splits()[image_id][0]
    is_only_tested = any(entry.is_all_test and entry.holds([image_id]) for entry in TEST_SETS.values())
    return "test" if is_only_tested else None


def _given_split(sample: Sample, root: Path, facts: Facts) -> str | None:
    """The split that the user's folders or tables give, or else the one that the image's own dataset gives."""
    by_folder, folder = _split_folder(sample.image.relative_to(root)) or (None, Path())
    if by_folder and _is_plainly_a_split(folder):
        return by_folder
    return facts.splits.get(sample.id.casefold()) or _own_split(original_id(sample.id)) or by_folder


def _require_every_folder_named(samples: list[Sample], root: Path) -> None:
    """Beside train/ and test/, a folder such as holdout/ is surely meant as a split, and must not be guessed."""
    images = [sample.image.relative_to(root) for sample in samples]
    named = {image: _split_folder(image) for image in images}
    own = {found[1] for found in named.values() if found and not _CHALLENGE_FOLDER.match(found[1].name.lower())}
    unnamed = {image.parent.as_posix() for image in images if named[image] is None}
    if own and unnamed:
        raise InputError(
            f"{root}: {some_of(sorted(unnamed))} names no split, but lies beside {min(own).as_posix()}, which does. "
            "Move its images into a folder called train, validation or test."
        )


def _drawn(group: str, purpose: str, count: int) -> int:
    """A number below `count` that looks random, and that the group's name fixes."""
    return int(fingerprint(purpose, group), 16) % count


def with_splits(samples: list[Sample], root: Path, facts: Facts) -> tuple[list[Sample], list[str]]:
    """The samples with their splits and folds, and a note on any lesion or patient that is in several splits.

    A split that folders, tables or official ids give is kept. Any other image follows its group, which is drawn into
    training, validation or test with chances of 70%, 10% and 20%.

    Args:
        samples: Paired files below `root`.
        root: The dataset's folder.
        facts: What its tables say. Images that they do not list are grouped by their names.
    """
    _require_every_folder_named(samples, root)
    members = defaultdict(list)
    for sample in samples:
        in_table = facts.groups.get(sample.id.casefold()) or facts.groups.get(original_id(sample.id).casefold())
        members[in_table or group_by_name(sample.image.relative_to(root))].append(sample)

    result, divided = [], []
    for group, together in members.items():
        drawn = _TENTHS[_drawn(group, "split", len(_TENTHS))]
        placed = [_placed(sample, _given_split(sample, root, facts) or drawn, group) for sample in together]
        if len({sample.split for sample in placed}) > 1:
            divided.append(group)
        result += placed

    note = f"These are in more than one split, as their folders or ids ask, which flatters scores: {some_of(divided)}"
    return sorted(result, key=lambda sample: sample.id), [note] if divided else []


def _placed(sample: Sample, split: str, group: str) -> Sample:
    if split != "train":
        return replace(sample, split=split, fold=NO_FOLD)
    _, fold = official_splits().get(original_id(sample.id), ("", NO_FOLD))
    return replace(sample, split=split, fold=_drawn(group, "fold", FOLDS) if fold == NO_FOLD else fold)
