"""A lesion's visits in order, each with its diameter against an earlier visit, and where they lie in a chart."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from skinrepro.batch.comparing.table import Entry

_SCALES_PERCENT = (10, 20, 30, 50, 100)  # beyond the last, a point sits on the chart's edge, with its number
_DATE_ROOM = 0.27  # the share of the time axis that a date's label needs
_NUMBER_ROOM = 0.11


@dataclass(frozen=True)
class Point:
    """One visit.

    Attributes:
        name: Its photograph.
        day: Its date, if known.
        across: Its place on the time axis, from 0 to 1.
        start: The photograph that its diameter is counted from. None if no measured pair has this visit.
        change: Of the diameter since `start`, in per cent.
        doubt: The uncertainty of `change`, in percentage points.
    """

    name: str
    day: date | None
    across: float
    start: str | None = None
    change: float = 0.0
    doubt: float = 0.0


class _Growth(NamedTuple):
    """A diameter's factor as a logarithm, so that steps add up. Of two, the surer sorts first."""

    variance: float
    log_factor: float

    def then(self, step: _Growth) -> _Growth:
        return _Growth(self.variance + step.variance, self.log_factor + step.log_factor)


def _days(entries: Sequence[Entry]) -> dict[str, date | None]:
    """Each photograph's date. Rows that disagree leave it undated."""
    said: dict[str, set[date | None]] = {}
    for entry in entries:
        for side in ("before", "after"):
            said.setdefault(entry.text(side), set()).add(entry.day(f"{side}_date"))
    known = {name: days - {None} for name, days in said.items()}
    return {name: days.pop() if len(days) == 1 else None for name, days in known.items()}


def _in_order(entries: Sequence[Entry], days: dict[str, date | None]) -> list[str]:
    """Every "before" ahead of its "after", and otherwise by date and name, so the order of the rows has no say."""
    waiting = sorted(days, key=lambda name: (days[name] or date.max, name))
    order = []
    while waiting:
        not_yet = {after for before, after in (entry.names for entry in entries) if before in waiting}
        first = next((name for name in waiting if name not in not_yet), waiting[0])
        order.append(first)
        waiting.remove(first)
    return order


def _steps(entries: Sequence[Entry]) -> list[tuple[str, str, _Growth]]:
    """Each measured pair in both directions, as (from, to, growth)."""
    steps = []
    for entry in entries:
        if entry.size:
            change, doubt = entry.size
            before, after = entry.names
            log_factor = math.log1p(change / 100)
            variance = (doubt / (100 + change)) ** 2
            steps.append((before, after, _Growth(variance, log_factor)))
            steps.append((after, before, _Growth(variance, -log_factor)))
    return steps


def _chained(start: str, steps: list[tuple[str, str, _Growth]]) -> dict[str, _Growth]:
    """The growth since `start` of every visit that measured pairs join to it, each by the surest route."""
    reached = {start: _Growth(0.0, 0.0)}
    while True:
        routes = [
            (reached[here].then(growth), there)
            for here, there, growth in steps
            if here in reached and there not in reached
        ]
        if not routes:
            return reached
        growth, there = min(routes)
        reached[there] = growth


def _places(days: list[date | None]) -> list[float]:
    """In proportion to time if every visit is dated, and otherwise evenly."""
    times = [day.toordinal() for day in days if day]
    if len(times) < len(days) or len(set(times)) == 1:
        times = list(range(len(days)))
    span = max(max(times) - min(times), 1)
    return [(time - min(times)) / span for time in times]


def timeline(entries: Sequence[Entry]) -> list[Point]:
    """One lesion's visits. After a pair without a size, the count starts again from the next measured visit."""
    days = _days(entries)
    order = _in_order(entries, days)
    across = dict(zip(order, _places([days[name] for name in order]), strict=True))
    steps = _steps(entries)

    points: dict[str, Point] = {}
    for start in order:
        if start in points:
            continue
        reached = _chained(start, steps)
        if len(reached) == 1:
            points[start] = Point(start, days[start], across[start])
            continue
        for name, growth in reached.items():
            factor = math.exp(growth.log_factor)
            doubt = 100 * factor * math.sqrt(growth.variance)
            points[name] = Point(name, days[name], across[name], start, 100 * (factor - 1), doubt)
    return [points[name] for name in order]


def shared_scale(timelines: Iterable[Sequence[Point]]) -> int:
    """How many per cent every chart of a page shows above and below zero."""
    reach = max((abs(point.change) + point.doubt for points in timelines for point in points), default=0)
    return next((scale for scale in _SCALES_PERCENT if reach <= scale), _SCALES_PERCENT[-1])


def _with_room(points: Sequence[Point], room: float) -> list[Point]:
    """The last point, and those before it whose labels would not run into each other."""
    kept = [points[-1]]
    for point in points[:-1]:
        if all(abs(point.across - other.across) >= room for other in kept):
            kept.append(point)
    return kept


def labelled(points: Sequence[Point]) -> dict[str, list[Point]]:
    """Which visits have room for their date, and which for their number. The table below a chart has them all."""
    return {"dates": _with_room(points, _DATE_ROOM), "numbers": _with_room(points, _NUMBER_ROOM)}
