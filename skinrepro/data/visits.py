"""Sort a clinic's folder of photographs into lesions, and each lesion's visits into order."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise
from pathlib import Path

from skinrepro.data.dates import exif_moment, parse_date
from skinrepro.data.labels import Label, label_of, spelt_alike
from skinrepro.data.pairs import Pair, Shot
from skinrepro.data.photographs import list_photographs
from skinrepro.support.errors import InputError
from skinrepro.support.files import shown_path

_COUNTER = re.compile(r"(.+?)[-_ ]+(?:\d{1,4}|[a-z])", re.IGNORECASE)  # back_2, back-b
_COUNTED_THINGS = {"lesion", "mole", "naevus", "nevus", "spot", "patient", "case", "p", "id"}  # mole_2 is another mole
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Photo:
    shot: Shot
    label: Label
    dated_by: str  # "names", "EXIF data", or nothing
    clock: str  # the time of day as six digits, if known


@dataclass(frozen=True)
class Series:
    """One lesion's visits in order. `how` says in words how they were grouped and ordered."""

    lesion_id: str
    shots: list[Shot]
    how: str


@dataclass
class Grouping:
    """A folder's lesions, and for each photograph that belongs to none, the reason."""

    series: list[Series] = field(default_factory=list)
    unplaced: dict[str, str] = field(default_factory=dict)

    def pairs(self) -> list[Pair]:
        """Each visit with the next."""
        return [Pair(before, after, one.lesion_id) for one in self.series for before, after in pairwise(one.shots)]

    def leave_out(self, photos: Iterable[_Photo], why: str) -> None:
        self.unplaced |= {photo.shot.name: why for photo in photos}

    def add(self, lesion: str, photos: list[_Photo], grouped_by: str) -> None:
        """Order one lesion's photographs: by their visits' numbers if all have one of their own, or else by date."""
        numbers = {photo.label.visit for photo in photos} - {None}
        if len(numbers) == len(photos):
            in_order = sorted(photos, key=lambda photo: photo.label.visit or 0)
            ordered_by = "the visits in their names"
        else:
            in_order = self._by_date(photos)
            ordered_by = "the dates in their " + " and ".join(sorted({photo.dated_by for photo in in_order}))

        days = [photo.shot.taken for photo in in_order if photo.shot.taken]
        if days != sorted(days):
            self.leave_out(in_order, f"the visits in the names of {lesion} contradict their dates")
        elif len(in_order) < 2:
            self.leave_out(in_order, f"no other visit of {lesion} was found")
        else:
            how = f"grouped by {grouped_by}, ordered by {ordered_by}"
            self.series.append(Series(lesion, [photo.shot for photo in in_order], how))

    def _by_date(self, photos: list[_Photo]) -> list[_Photo]:
        """Of several photographs from one day, all count if their times are known, and otherwise one."""
        by_day = defaultdict(list)
        for photo in photos:
            if photo.shot.taken:
                by_day[photo.shot.taken].append(photo)
            elif photo.label.day:
                self.leave_out([photo], f"its date {photo.label.day} is ambiguous or wrong; write it as YYYY-MM-DD")
            elif photo.label.visit is not None:
                self.leave_out([photo], "it has no date, and not every photograph of its lesion has a visit of its own")
            else:
                self.leave_out([photo], "neither its name nor its EXIF data has a date")

        in_order = []
        for day in sorted(by_day):
            first, *others = by_day[day]
            clocks = {photo.clock for photo in by_day[day]} - {""}
            if len(clocks) == len(by_day[day]):
                in_order += sorted(by_day[day], key=lambda photo: photo.clock)
            else:
                in_order.append(first)
                self.leave_out(others, f"{first.shot.name} is from the same day, and nothing says which came first")
        return in_order


def _day_in(label: Label) -> date | None:
    """The date in a name, unless it has none or it can be read in two ways."""
    try:
        return parse_date(label.day.replace("_", "-").replace(" ", "-").replace(",", ""))
    except InputError:
        return None


def listed_visits(paths: Iterable[Path]) -> list[Shot]:
    """Photographs in the order given, dated by their names if those dates are in that order too."""
    shots = [Shot(shown_path(path), path, taken=_day_in(label_of(Path(path.name)))) for path in paths]
    days = [shot.taken for shot in shots if shot.taken]
    if days == sorted(days):
        return shots
    _log.warning("The dates in the names are not in order. The photographs are compared as given, without dates.")
    return [replace(shot, taken=None) for shot in shots]


def _photo(path: Path, folder: Path) -> _Photo:
    relative = path.relative_to(folder)
    label = label_of(relative)
    day = _day_in(label)
    dated_by = "names" if day else ""
    clock = label.clock

    moment = exif_moment(path)
    if moment and not day:
        day = moment.date()
        dated_by = "EXIF data"
    if moment and not clock and moment.date() == day:
        clock = f"{moment:%H%M%S}"

    mask = path.with_name(f"{path.stem}_mask.png")
    shot = Shot(relative.as_posix(), path, mask=mask if mask.is_file() else None, taken=day)
    return _Photo(shot, label, dated_by, clock)


def _grouped(photos: Iterable[_Photo], name_of: Callable[[Label], str]) -> dict[str, list[_Photo]]:
    """Photographs by a name, under the first of its spellings."""
    groups = defaultdict(list)
    for photo in photos:
        groups[spelt_alike(name_of(photo.label))].append(photo)
    return {name_of(group[0].label): group for group in groups.values()}


def _without_counter(label: Label) -> str:
    counted = _COUNTER.fullmatch(label.lesion)
    if not (counted and label.name) or spelt_alike(counted[1]).rpartition(" ")[2] in _COUNTED_THINGS:
        return label.lesion
    return counted[1]


_LOOSER_NAMES: dict[str, Callable[[Label], str]] = {
    "name without its last number or letter": _without_counter,
    "subfolder": lambda label: "/".join(label.folders),
}


def _are_visits(photos: list[_Photo]) -> bool:
    """back_1 and back_2 may be two visits or two lesions. They count as visits if the camera gives each its own day."""
    days = {photo.shot.taken for photo in photos if photo.dated_by == "EXIF data" and photo.label.visit is None}
    return len(days) == len(photos) > 1


def group_visits(folder: Path, lesion_id: str = "") -> Grouping:
    """Group the photographs below a folder by lesion, and order each lesion's visits.

    A lesion's name is what is left of a photograph's path without its date, its visit's number and a camera's
    counter. docs/compare.md has examples. NAME_mask.png beside a photograph is taken as its mask.

    Args:
        folder: The clinic's folder.
        lesion_id: If given, every photograph shows this one lesion, whatever its name.
    """
    folder = folder.absolute()
    listing = list_photographs(folder)
    for note in listing.notes():
        _log.warning(note)
    photos = [_photo(path, folder) for path in listing.pictures]
    grouping = Grouping(unplaced={path.relative_to(folder).as_posix(): why for path, why in listing.unreadable.items()})
    if lesion_id:
        grouping.add(lesion_id, photos, "the lesion's id that was given")
        return grouping

    nameless = [photo for photo in photos if not photo.label.lesion]
    only_dated = [photo for photo in nameless if not photo.label.from_a_camera]
    grouping.leave_out(
        [photo for photo in nameless if photo.label.from_a_camera],
        "a camera's name does not say which lesion it shows. Rename it, or put it in a subfolder for its lesion",
    )
    if only_dated:
        grouping.add(folder.resolve().name, only_dated, "folder")

    alone = []
    for lesion, group in _grouped(
        [photo for photo in photos if photo.label.lesion], lambda label: label.lesion
    ).items():
        if len(group) > 1:
            grouping.add(lesion, group, "name" if group[0].label.name else "subfolder")
        else:
            alone += group

    for grouped_by, name_of in _LOOSER_NAMES.items():
        taken = {spelt_alike(series.lesion_id) for series in grouping.series}
        for lesion, group in _grouped(alone, name_of).items():
            if lesion and spelt_alike(lesion) not in taken and _are_visits(group):
                grouping.add(lesion, group, grouped_by)
                alone = [photo for photo in alone if photo not in group]
    for photo in alone:
        grouping.leave_out([photo], f"no other visit of {photo.label.lesion} was found")
    return grouping
