"""The date of a visit: as typed, in a file's name, or in a photograph's EXIF data."""

import re
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

from dateutil import parser
from PIL import ExifTags

from skinrepro.imaging.decoding import opened
from skinrepro.support.errors import InputError, UsageError

_YEARS = range(1970, 2070)  # any other year is a slip, or a birthday
_CAMERA_DATE = re.compile(r"^(\d{4}):(\d\d?):(\d\d?)")  # dateutil would take 2024:03:01 for a time
# dateutil fills in whatever a date lacks. With two fillings that share nothing, a gap shows as two readings.
_FILLINGS = (datetime(2000, 1, 1), datetime(2004, 3, 20))

_YEAR = r"(?:19[7-9]|20[0-6])\d"
_MONTH = r"(?:0[1-9]|1[0-2])"
_DAY = r"(?:0[1-9]|[12]\d|3[01])"
_MONTH_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_GAP = r"[-_. ]"
_CLOCK = rf"(?:(?:{_GAP}|T| at )?(?P<clock>(?:[01]\d|2[0-3]){_GAP}?[0-5]\d{_GAP}?[0-5]\d)(?:\d{{3}})?)?"
_SPELLINGS_IN_NAMES = (  # the surest first: lesion_3_2024_03_01 is not from 3 March
    rf"{_YEAR}(?P<gap>{_GAP})\d\d?(?P=gap)\d\d?",
    rf"{_YEAR}{_MONTH}{_DAY}",
    rf"{_YEAR}{_GAP}{_MONTH_NAME}{_GAP}\d\d?",
    rf"(?<![a-z])\d\d?{_GAP}?{_MONTH_NAME}{_GAP}?{_YEAR}",
    rf"(?<![a-z]){_MONTH_NAME}{_GAP}?\d\d?,?{_GAP}{_YEAR}",
    rf"(?<![a-z])\d\d?(?P<gap>{_GAP})\d\d?(?P=gap){_YEAR}",
)
_DATES_IN_NAMES = [
    re.compile(rf"(?<!\d)(?P<day>{spelling}){_CLOCK}(?!\d)", re.IGNORECASE) for spelling in _SPELLINGS_IN_NAMES
]


class _FixedCentury(parser.parserinfo):
    """dateutil would choose the century of a two-digit year by today's date."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        if century_specified or year >= 100:
            return year
        return _YEARS.start + (year - _YEARS.start) % 100


def _possible_orders(text: str) -> list[_FixedCentury]:
    """The orders of day, month and year in which people write a date of this form."""
    if re.match(r"\d{4}\D|\d{8}", text):
        return [_FixedCentury(yearfirst=True)]
    if re.match(r"\d+\. ?\d+\.", text):
        return [_FixedCentury(dayfirst=True)]
    orders = [_FixedCentury(), _FixedCentury(dayfirst=True)]
    if re.match(r"\d\d-?\d\d-?\d\d\b", text):
        orders.append(_FixedCentury(yearfirst=True))
    return orders


def parse_date(text: str) -> date:
    """A whole date in any common spelling. A time of day after it is ignored.

    Raises:
        UsageError: It is no date, it lacks its day, month or year, or it can be read in two ways, as 01/02/2024 can.
    """
    spelling = _CAMERA_DATE.sub(r"\1-\2-\3", text.strip())
    readings = set()
    for order in _possible_orders(spelling):
        for filling in _FILLINGS:
            with suppress(ValueError, ArithmeticError):
                readings.add(parser.parse(spelling, order, default=filling, ignoretz=True).date())
    if len(readings) != 1 or min(readings).year not in _YEARS:
        raise UsageError(f"the date {text!r} is ambiguous, incomplete or unreadable. Write it as YYYY-MM-DD.")
    return readings.pop()


def find_date(name: str) -> re.Match[str] | None:
    """Where a file's or folder's name spells a date. Of two, the last: the first may be a patient's birthday.

    The match has the groups `day`, for `parse_date`, and `clock`, which is None without a time of day.
    """
    for pattern in _DATES_IN_NAMES:
        if matches := list(pattern.finditer(name)):
            return matches[-1]
    return None


def exif_moment(photograph: Path) -> datetime | None:
    """When the camera says that it took the photograph.

    The tag `DateTime` is not used, nor the file's own date: editing or copying a file changes them.
    """
    try:
        with opened(photograph) as picture:
            tags = picture.getexif()
            tags_of_the_shot = dict(tags) | tags.get_ifd(ExifTags.IFD.Exif)
        text = str(tags_of_the_shot.get(ExifTags.Base.DateTimeOriginal, ""))
        return datetime.fromisoformat(_CAMERA_DATE.sub(r"\1-\2-\3", text.strip("\0 "))).replace(tzinfo=None)
    except InputError, ValueError:
        return None
