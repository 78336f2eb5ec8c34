"""What the tables and lists in a dataset's folder say of its images: whose they are, and in which split."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from skinrepro.data.folders import SUFFIXES
from skinrepro.support.errors import InputError
from skinrepro.support.sheets import read_cells, read_text

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_HEADINGS = {  # in lower case, without anything but letters
    "patient": re.compile(r"(patient|subject|participant|person)(id|no|nr|number|code)?|pid"),
    "lesion": re.compile(r"lesion(id|no|nr|number|code)?"),
    "split": re.compile(r"split|subset|partition"),
}
_MAY_HAVE_HEADING = re.compile(rb"patient|subject|participant|person|pid|lesion|split|subset|partition", re.IGNORECASE)
_TITLE_ROWS = 10  # so many may stand above the headings
_NO_VALUE = ("", "na", "n/a", "nan", "none", "unknown", "-", "-1")


@dataclass
class Facts:
    """Each image's group and split by its case-folded id, as far as the `files` give them."""

    groups: dict[str, str] = field(default_factory=dict)
    splits: dict[str, str] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)


def _image_key(cell: str) -> str:
    path = PurePosixPath(cell.strip().replace("\\", "/"))
    return (path.stem if path.suffix.lower() in SUFFIXES else path.name).casefold()


def _known_columns(row: list[str]) -> dict[str, int]:
    headings = [re.sub(r"[^a-z]", "", cell.lower()) for cell in row]
    return {
        kind: column
        for kind, pattern in _HEADINGS.items()
        for column, heading in enumerate(headings)
        if pattern.fullmatch(heading)
    }


def _by_image(table: Path, ids: set[str]) -> dict[str, dict[str, str]]:
    """Each listed image's patient, lesion and split. The images' column is the one that names most of them."""
    rows, _ = read_cells(table)
    first = next((number for number, row in enumerate(rows[:_TITLE_ROWS]) if _known_columns(row)), None)
    if first is None:
        return {}
    columns = _known_columns(rows[first])
    width = len(rows[first])
    rows = [row + [""] * (width - len(row)) for row in rows[first + 1 :]]

    def images_named(column: int) -> tuple[int, bool]:
        return len({_image_key(row[column]) for row in rows} & ids), column not in columns.values()

    image = max(range(width), key=images_named)
    listed = {}
    for row in rows:
        cells = {kind: row[column].strip().casefold() for kind, column in columns.items()}
        listed[_image_key(row[image])] = {kind: cell for kind, cell in cells.items() if cell not in _NO_VALUE}
    return listed if ids & set(listed) else {}


def _add_table(facts: Facts, table: Path, ids: set[str]) -> None:
    listed = _by_image(table, ids)
    for cells in listed.values():
        if not any(letter.isdigit() for letter in cells.get("lesion", "")):  # such as "melanoma": a diagnosis
            cells.pop("lesion", None)
    patient_of = {cells["lesion"]: cells["patient"] for cells in listed.values() if {"lesion", "patient"} <= set(cells)}
    for image, cells in listed.items():
        patient = cells.get("patient") or patient_of.get(cells.get("lesion", ""))
        if patient or "lesion" in cells:
            facts.groups[image] = f"patient {patient}" if patient else f"lesion {cells['lesion']}"
        if "split" in cells:
            if cells["split"] not in SPLIT_NAMES:
                raise InputError(
                    f"{table} puts {image} in the split {cells['split']!r}. Write train, validation or test."
                )
            facts.splits[image] = SPLIT_NAMES[cells["split"]]
    if any(listed.values()):
        facts.files.append(table)


def _add_list(facts: Facts, path: Path, ids: set[str]) -> None:
    listed = {_image_key(line) for line in read_text(path).splitlines()} & ids
    facts.splits |= dict.fromkeys(listed, SPLIT_NAMES[path.stem.lower()])
    if listed:
        facts.files.append(path)


def facts_in(files: Iterable[Path], ids: set[str]) -> Facts:
    """Read those files that are tables of the images, or lists such as train.txt.

    Args:
        files: Everything in the dataset's folder that is no picture.
        ids: The images' case-folded ids.
    """
    facts = Facts()
    for path in filter(Path.is_file, files):
        if path.suffix.lower() == ".txt" and path.stem.lower() in SPLIT_NAMES:
            _add_list(facts, path, ids)
        elif path.suffix.lower() in _TABLE_SUFFIXES or path.name.lower().endswith("_metadata"):
            with path.open("rb") as file:
                beginning = file.read(4000).replace(b"\0", b"")  # UTF-16 has a zero after each of these letters
            if _MAY_HAVE_HEADING.search(beginning):
                _add_table(facts, path, ids)
    return facts
