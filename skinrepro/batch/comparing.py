"""`skinrepro compare`: pairs of files in, changes.csv and a self-contained page out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skinrepro.change.comparison import Comparison, compare
from skinrepro.data.pairs import Pair
from skinrepro.imaging import drawing
from skinrepro.imaging.encoding import encoded
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import at_home
from skinrepro.support.pages import data_uri, write_page
from skinrepro.support.parallel import each
from skinrepro.support.sheets import write_csv

GAINED, LOST = (213, 94, 0), (0, 114, 178)
UNREADABLE = "unreadable: "
_TEMPLATE = Path(__file__).parent / "templates" / "changes.html"


@dataclass(frozen=True)
class Outcome:
    pair: Pair
    result: Comparison  # without its frame, so that a long list stays small
    pictures: dict[str, str]  # data URIs: before, after, moved

    def row(self) -> dict[str, Any]:
        dates = self.pair.before.taken, self.pair.after.taken
        days = (dates[1] - dates[0]).days if dates[0] and dates[1] else None
        return self.result.row() | {"lesion_id": self.pair.lesion_id, "days": days}


def pictures_of(result: Comparison) -> dict[str, np.ndarray]:
    """Both visits aligned, each with its border, and a map of where the border moved."""
    if result.frame is None:
        return {}
    images, (first, second) = result.frame.images * result.frame.in_view[..., None], result.frame.lesions
    moved = drawing.tint(drawing.tint(images[1], second & ~first, GAINED, 0.8), first & ~second, LOST, 0.8)
    pictures = {
        "before": drawing.contour(images[0], first, drawing.WHITE),
        "after": drawing.contour(images[1], second, drawing.WHITE),
    }
    return pictures | ({"moved": moved} if result.border_seen_percent is not None else {})


def compare_pair(pair: Pair, mm_per_pixel: float | None = None) -> Outcome:
    before, after = pair.before, pair.after
    try:
        result = compare(
            before.path,
            after.path,
            mm_per_pixel,
            before_mm_per_pixel=before.mm_per_pixel,
            after_mm_per_pixel=after.mm_per_pixel,
            before_mask=before.mask,
            after_mask=after.mask,
        )
    except InputError as error:
        result = Comparison(reason=f"{UNREADABLE}{error}")
    pictures = {name: data_uri(encoded(pixels), "jpeg") for name, pixels in pictures_of(result).items()}
    return Outcome(pair, replace(result, before=before.name, after=after.name, frame=None), pictures)


def timeline(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    """Each visit's diameter against the first's, chained through the measured pairs. A break leaves a gap."""
    shots = list({shot.path: shot for o in outcomes for shot in (o.pair.before, o.pair.after)}.values())
    if all(shot.taken for shot in shots):
        shots.sort(key=lambda shot: str(shot.taken))
    else:
        shots.sort(key=lambda shot: any(o.pair.after.path == shot.path for o in outcomes))
    known = {shots[0].path: (0.0, 0.0)}  # the log of the factor, and its variance
    for outcome in list(outcomes) * len(outcomes):
        change, doubt = outcome.result.diameter_change_percent, outcome.result.diameter_uncertainty_percent
        ends = outcome.pair.before.path, outcome.pair.after.path
        for sign, (start, end) in ((1, ends), (-1, ends[::-1])):
            if change is not None and doubt is not None and start in known and end not in known:
                known[end] = (
                    known[start][0] + sign * np.log1p(change / 100),
                    known[start][1] + (doubt / (100 + change)) ** 2,
                )
    visits = [{"name": shot.name, "date": shot.taken or "", "change": None} for shot in shots]
    for visit, shot in zip(visits, shots, strict=True):
        if shot.path in known:
            factor, variance = np.exp(known[shot.path][0]), known[shot.path][1]
            visit |= {"change": 100 * (factor - 1), "doubt": 100 * factor * np.sqrt(variance)}
    return visits


def _timelines(outcomes: Sequence[Outcome]) -> dict[str, list[dict[str, Any]]]:
    """A lesion's pairs are those with its id or, without ids, those that share a photograph."""
    lesions, owner = defaultdict(list), dict[Path, str]()
    for outcome in outcomes:
        paths = outcome.pair.before.path, outcome.pair.after.path
        name = outcome.pair.lesion_id or next((owner[p] for p in paths if p in owner), outcome.pair.before.name)
        owner |= dict.fromkeys(paths, name)
        lesions[name].append(outcome)
    return {name: visits for name, own in lesions.items() if len(visits := timeline(own)) > 2}


def compare_pairs(pairs: Sequence[Pair], out: str | Path, mm_per_pixel: float | None = None) -> pd.DataFrame:
    """Write changes.csv and changes.html into `out`, and return the rows, one for each pair in order."""
    table = at_home(out) / "changes.csv"
    if table.exists() and not table.read_bytes().startswith(b"before,after,registered,"):
        raise UsageError(
            f"{table} is not as this kit wrote it, so it is left alone. Move it, or choose another folder."
        )
    outcomes = each(lambda pair: compare_pair(pair, mm_per_pixel), pairs, "comparing")
    rows = pd.DataFrame([outcome.row() for outcome in outcomes]).astype({"days": "Int64"})
    write_csv(table, rows)
    write_page(table.with_suffix(".html"), _TEMPLATE, outcomes=outcomes, timelines=_timelines(outcomes))
    return rows
