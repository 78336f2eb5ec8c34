"""Which images show one patient or one lesion, as a table or their names say. Those must share a split."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from skinrepro.data.folders import SUFFIXES
from skinrepro.data.names import original_id
from skinrepro.support.sheets import read_cells, read_text

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_IMAGE_HEADINGS = (
    "image_id",
    "isic_id",
    "image",
    "image_name",
    "img_id",
    "file",
    "filename",
    "file_name",
    "name",
    "id",
)
_PATIENT_HEADINGS = ("patient_id", "patient", "subject_id", "subject")
_LESION_HEADINGS = ("lesion_id", "lesion", "group")
_NAMES_OWNERS = re.compile("patient|subject|lesion|group", re.IGNORECASE)
_NO_VALUE = ("", "na", "n/a", "nan", "none", "unknown", "-", "-1")

_PATIENT = re.compile(r"(?<![a-z0-9])(?:patient|pat|pt|p|subject|subj|case)[_ -]?0*(\d+)(?![0-9])")
_UP_TO_LESION = re.compile(r"(?P<patient>.*?)[_ -]*(?<![a-z])(?P<lesion>(?:lesion|mole|nevus)[_ -]?\d{1,5})(?![0-9-])")
_DATE = (
    r"(19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d([T_ -]?\d\d[-_.:]?\d\d([-_.:]?\d\d)?)?|[0-3]?\d[-.][0-3]?\d[-.](19|20)\d\d"
)
_VISIT = (
    r"(visit|session|view|shot|day|week|month|v|t|aug|rot)[_ -]?\d+|before|after|baseline|follow[_ -]?up|copy|flip\w*"
)
_OCCASION = re.compile(rf"(?<![a-z0-9])({_DATE}|{_VISIT})(?![a-z0-9])", re.IGNORECASE)
_EXPORT_ENDING = re.compile(r"(_(jpe?g|png|bmp))?\.rf\.[0-9a-f]+$")  # Roboflow's copies of one picture
_SAYS_NOTHING = re.compile(r"(img|image|dsc|pxl|photo|pic|scan|screenshot|skin|derm\w*|lesion|mole|nevus)?")


def _column(headings: list[str], candidates: tuple[str, ...]) -> int | None:
    return next((headings.index(name) for name in candidates if name in headings), None)


def _image_key(cell: str) -> str:
    path = PurePosixPath(cell.strip().replace("\\", "/"))
    return (path.stem if path.suffix.lower() in SUFFIXES else path.name).casefold()


def _groups_in(table: Path) -> dict[str, str]:
    if not _NAMES_OWNERS.search(read_text(table)[:2000]):
        return {}
    rows, _ = read_cells(table)
    for number, row in enumerate(rows[:10]):  # a title may stand above the headings
        headings = [re.sub(r"\W+", "_", cell.strip().lower()) for cell in row]
        image = _column(headings, _IMAGE_HEADINGS)
        owners = {"patient": _column(headings, _PATIENT_HEADINGS), "lesion": _column(headings, _LESION_HEADINGS)}
        if image is not None and any(column is not None for column in owners.values()):
            return _read_groups(rows[number + 1 :], image, owners)
    return {}


def _read_groups(rows: list[list[str]], image: int, owners: dict[str, int | None]) -> dict[str, str]:
    """Each image's patient or, failing that, its lesion."""
    groups: dict[str, str] = {}
    for row in rows:
        for kind, column in owners.items():
            if column is not None and len(row) > max(column, image):
                owner = row[column].strip().casefold()
                if owner not in _NO_VALUE:
                    groups.setdefault(_image_key(row[image]), f"{kind} {owner}")
    return groups


def groups_in_tables(files: Iterable[Path]) -> dict[str, str]:
    """Each image's group by its case-folded id, from those files that are tables of images and their owners."""
    groups: dict[str, str] = {}
    for path in files:
        if path.is_file() and (path.suffix.lower() in _TABLE_SUFFIXES or path.name.lower().endswith("_metadata")):
            groups |= _groups_in(path)
    return groups


def group_by_name(image: Path) -> str:
    """The patient or lesion that a file's name or folders name, or else the image itself.

    It depends on nothing but this one path, so adding images never changes it.

    Args:
        image: Relative to the dataset's folder, such as images/p12_back_2024-03-01.jpg.
    """
    name = _EXPORT_ENDING.sub("", original_id(image.stem).casefold())
    parts = [*(folder.casefold() for folder in image.parts[:-1]), name]
    for part in parts:
        patient = _PATIENT.search(part)
        if patient:
            return f"patient {patient[1]}"
    for part in parts:
        found = _UP_TO_LESION.match(part)
        if found:
            names_a_patient = any(letter.isdigit() for letter in _OCCASION.sub("", found["patient"]))
            return _OCCASION.sub("", found["patient"] if names_a_patient else found[0]).strip("_ -")

    subject = _OCCASION.sub("", name).strip("_ -")
    return name if _SAYS_NOTHING.fullmatch(subject) else subject
