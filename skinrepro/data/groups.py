"""Which images show one patient or one lesion, as their names say. Those must share a split."""

import re
from pathlib import Path

from skinrepro.data.names import original_id

_PATIENT = re.compile(r"(?<![a-z0-9])(?:patient|participant|pat|pid|pt|p|subject|subj|sub|case)[_ -]?0*(\d+)(?![0-9])")
_UP_TO_LESION = re.compile(
    r"(?P<patient>.*?)[_ -]*(?<![a-z])(?P<lesion>(?:lesion|mole|nevus)[_ -]?\d{1,5})(?!\d|([-_.]\d\d){2})"
)
_DATE = (
    r"(19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d([T_ -]?\d\d[-_.:]?\d\d([-_.:]?\d\d)?)?|[0-3]?\d[-_.][0-3]?\d[-_.](19|20)\d\d"
)
_VISIT = (
    r"(visit|session|ses|view|shot|day|week|month|v|t|aug|rot)[_ -]?\d+"
    r"|before|after|baseline|follow[_ -]?up|copy|flip\w*"
)
_OCCASION = re.compile(rf"(?<![a-z0-9])({_DATE}|{_VISIT})(?![a-z0-9])", re.IGNORECASE)
_EXPORT_ENDING = re.compile(r"(_(jpe?g|png|bmp))?\.rf\.[0-9a-f]+$")  # Roboflow's copies of one picture
_SAYS_NOTHING = re.compile(  # what cameras and people put before the date of any photograph
    r"(img|image|dsc|pxl|photo|pic|scan|capture|screenshot|whatsapp image.*|skin|derm\w*"
    r"|lesion|mole|na?evus|nv|melanoma|mel|benign|malignant|keratosis|bcc)?"
)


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
