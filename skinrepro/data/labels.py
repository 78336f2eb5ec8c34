"""What the name of a clinic's photograph, and of the folders above it, says: which lesion, and which visit."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from skinrepro.data.dates import find_date

_NO_LETTER_BEFORE = r"(?<![^\W\d_])"
_NO_LETTER_AFTER = r"(?![^\W\d_])"
_CAMERAS = r"img|images?|dsc[nf]?|pxl|pict?|pictures?|photos?|camera|cimg|dcim|gopr|screenshot|whatsapp image"
_CAMERA_NAME = re.compile(
    rf"{_NO_LETTER_BEFORE}(?:{_CAMERAS})(?:[-_ ]*(?:e|wa)?\d+)?{_NO_LETTER_AFTER}"  # IMG_0001, IMG-WA0001, PXL_
    r"|^p[\dabc]\d{6}$|^\d{3}(?:apple|canon|nikon|msdcf|olymp|_pana|_fuji|media)$",  # P1010001, and a card's folders
    re.IGNORECASE,
)
_VISIT_NUMBER = re.compile(rf"{_NO_LETTER_BEFORE}(?:visit[-_ ]?|v)(\d{{1,3}})(?![^\W_])", re.IGNORECASE)
_VISIT_WORDS = {"before": 1, "baseline": 1, "after": 2, "followup": 2}
_VISIT_WORD = re.compile(rf"{_NO_LETTER_BEFORE}(before|baseline|after|follow[-_ ]?up)$", re.IGNORECASE)
_COPY_NUMBER = re.compile(r" ?\(\d\d?\)$")  # what a file manager adds to a name that is taken
_LEFT_OVER = "-_. ,()"


@dataclass(frozen=True)
class Label:
    """A path, taken apart.

    Attributes:
        folders: What the folders' names say besides a date, a visit or a camera.
        name: What the file's name says besides those.
        day: The date, as it is spelt.
        clock: The time of day after it, as six digits.
        visit: The visit's number.
        from_a_camera: The file's name is one that a camera made up.
    """

    folders: tuple[str, ...] = ()
    name: str = ""
    day: str = ""
    clock: str = ""
    visit: int | None = None
    from_a_camera: bool = False

    @property
    def lesion(self) -> str:
        """The lesion's name. A folder's name is not repeated if the file's name has it too."""
        own_words = f" {spelt_alike(self.name)} "
        folders = [folder for folder in self.folders if f" {spelt_alike(folder)} " not in own_words]
        return "/".join(filter(None, [*folders, self.name]))


def spelt_alike(name: str) -> str:
    """One spelling for "P12-Back", "p12_back" and "p12/back"."""
    return " ".join(re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFC", name).casefold()))


def _without(text: str, found: re.Match[str]) -> str:
    sides = text[: found.start()], text[found.end() :]
    return "_".join(filter(None, (side.strip(_LEFT_OVER) for side in sides)))


def _label_of_one(text: str) -> Label:
    """Of a single file's or folder's name."""
    day = clock = ""
    if found := find_date(text):
        day = found["day"]
        clock = re.sub(r"\D", "", found["clock"] or "")
        text = _without(text, found)

    visit = None
    if found := _VISIT_NUMBER.search(text):
        visit = int(found[1])
        text = _without(text, found)
    elif found := _VISIT_WORD.search(text):
        visit = _VISIT_WORDS[spelt_alike(found[1]).replace(" ", "")]
        text = _without(text, found)

    camera = _CAMERA_NAME.search(text)
    if camera:
        text = _without(text, camera)
    return Label(name=text, day=day, clock=clock, visit=visit, from_a_camera=bool(camera or (clock and not text)))


def label_of(relative: Path) -> Label:
    """Read a photograph's path below the clinic's folder. The date or visit nearest to the file counts."""
    file = _label_of_one(_COPY_NUMBER.sub("", relative.stem))
    folders = [_label_of_one(part) for part in relative.parent.parts]
    nearest_first = [file, *reversed(folders)]
    dated = next((label for label in nearest_first if label.day), file)
    numbered = next((label for label in nearest_first if label.visit is not None), file)
    return Label(
        folders=tuple(folder.name for folder in folders if folder.name),
        name=file.name,
        day=dated.day,
        clock=dated.clock,
        visit=numbered.visit,
        from_a_camera=file.from_a_camera,
    )
