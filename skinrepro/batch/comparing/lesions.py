"""The rows of changes.csv gathered by lesion, and the lesions ranked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from scipy.cluster.hierarchy import DisjointSet

from skinrepro.batch.comparing.table import FINDINGS, Entry
from skinrepro.batch.comparing.timelines import Point, timeline
from skinrepro.change.result import NO_CHANGE_SEEN, NOT_ASSESSED


def _rank_of(entry: Entry) -> tuple[int, float]:
    """Sorts first what changed most."""
    return FINDINGS.index(entry.finding), -(entry.number("change_score") or 0)


@dataclass(frozen=True)
class Lesion:
    """A row of the page's table: one lesion's pairs and visits."""

    name: str
    entries: list[Entry]  # in the order of time
    visits: list[Point]

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Lesion:
        visits = timeline(entries)
        place = {visit.name: number for number, visit in enumerate(visits)}
        in_order = sorted(entries, key=lambda entry: ([place[name] for name in entry.names], entry.text("pair_id")))
        return cls(entries[0].text("lesion_id") or visits[0].name, in_order, visits)

    @property
    def leading(self) -> Entry:
        """The pair that gives the lesion its finding. So "no change seen" is said only if it holds for every pair."""
        return min(self.entries, key=_rank_of)

    @property
    def finding(self) -> str:
        return self.leading.finding

    @property
    def unassessed(self) -> int:
        """How many of its pairs were not assessed."""
        return sum(entry.finding == NOT_ASSESSED for entry in self.entries)

    @property
    def visits_by_name(self) -> dict[str, Point]:
        return {visit.name: visit for visit in self.visits}

    @property
    def last_seen(self) -> date | None:
        return self.visits[-1].day

    @property
    def overall(self) -> Point | None:
        """The last visit, if measured pairs join it to the first and the lesion was assessed."""
        is_joined = self.visits[-1].start == self.visits[0].name
        return self.visits[-1] if is_joined and self.finding != NOT_ASSESSED else None

    @property
    def size(self) -> tuple[float, float] | None:
        """The change of the diameter and its uncertainty: overall, or else in the largest assessed step."""
        if self.overall:
            return self.overall.change, self.overall.doubt
        if self.finding == NOT_ASSESSED:
            return None
        steps = [entry.size for entry in self.entries if entry.size and entry.finding != NOT_ASSESSED]
        return max(steps, key=lambda step: abs(step[0]), default=None)

    @property
    def adds_up(self) -> bool:
        """Whether steps that each showed no change come to more than their uncertainty together."""
        if self.finding != NO_CHANGE_SEEN or self.overall is None or len(self.visits) < 3:
            return False
        return abs(self.overall.change) > self.overall.doubt


def ranked_lesions(entries: Sequence[Entry]) -> list[Lesion]:
    """The changed lesions by their score, then those not assessed, then the rest.

    A lesion's pairs are those with its id or, without ids, those that share a photograph.
    """
    unnamed = [entry for entry in entries if not entry.text("lesion_id")]
    photographs = DisjointSet(name for entry in unnamed for name in entry.names)
    for entry in unnamed:
        photographs.merge(*entry.names)

    groups = defaultdict(list)
    for entry in entries:
        lesion_id = entry.text("lesion_id")
        groups[lesion_id, None if lesion_id else photographs[entry.text("before")]].append(entry)

    def rank(lesion: Lesion) -> tuple:
        finding, score = _rank_of(lesion.leading)
        return finding, not lesion.adds_up, score, lesion.name

    return sorted(map(Lesion.of, groups.values()), key=rank)
