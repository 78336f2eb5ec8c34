"""Paint known changes into real second photographs, and see which of them `compare` finds."""

import numpy as np
import pandas as pd

from skinrepro.change.comparison import compare_visits
from skinrepro.change.frame import well_within
from skinrepro.change.growth import follow_up
from skinrepro.change.painting import PAINTERS, paint
from skinrepro.change.visit import Visit
from skinrepro.data.pairs import Pair
from skinrepro.data.phantoms import phantom
from skinrepro.experiments.change import HALVES, half_of, pairs_in
from skinrepro.experiments.pipelines import Row, by_compare
from skinrepro.experiments.scoring import rows_of
from skinrepro.imaging.geometry import diameter, resizing, warp
from skinrepro.runs import Run

STRENGTHS = (0.3, 0.6, 1.0, 1.5)
CLEARLY_VISIBLE = 1.0  # from this strength on
DEMO_PAIRS = 2
PHANTOM_PAIRS = 16  # outside the demo profile
MARGIN_PX = 12  # a patch is centred at least this far within what both photographs show


def _shared_view(before: Visit, after: Visit) -> np.ndarray | None:
    """What both visits show, in the second; None if the unpainted pair can't be registered."""
    at_full_size = compare_visits(before, after).before_to_after
    if at_full_size is None:
        return None
    before_to_after = resizing(after.full_size, after.size) @ at_full_size @ resizing(before.size, before.full_size)
    return well_within(after.in_view & warp(before.in_view, before_to_after, after.size), MARGIN_PX)


def _painted_rows(labels: Row, number: int, before: Visit, after: Visit) -> list[Row]:
    """Every kind of change once. The strengths take turns, so that four pairs in a row have them all."""
    allowed = _shared_view(before, after)
    if allowed is None or not (after.with_margin & allowed).any():
        return []
    rows = []
    for turn, kind in enumerate(PAINTERS, start=number):
        strength = STRENGTHS[turn % len(STRENGTHS)]
        image, lesion = paint(after.image, after.with_margin, kind, strength, seed=number, allowed=allowed)
        truth = {
            "kind": kind,
            "strength": strength,
            "true_percent": 100 * (diameter(lesion) / diameter(after.with_margin) - 1),
        }
        rows.append(labels | truth | by_compare(before, Visit.of(image)))
    return rows


def _real_pair(numbered: tuple[int, Pair]) -> list[Row]:
    number, pair = numbered
    labels = {
        "before": pair.before.path.stem,
        "after": pair.after.path.stem,
        "half": half_of(pair),
        "diagnosis": pair.diagnosis,
    }
    return _painted_rows(labels, number, Visit.of(pair.before.path), Visit.of(pair.after.path))


def _phantom_pair(number: int) -> list[Row]:
    drawn = phantom(number)
    retaken = follow_up(drawn.image, drawn.mask, 1, seed=number).image
    labels = {"before": f"phantom {number}", "after": f"phantom {number}, retaken", "half": HALVES[1]}
    return _painted_rows(labels, 2 * number + number // 2, Visit.of(drawn.image), Visit.of(retaken))


def painted_changes(run: Run, table: str = "") -> pd.DataFrame:
    """Compare each pair with each kind of change in its second photograph, and write results/painted.csv.

    Args:
        run: The demo profile takes only two pairs.
        table: Real pairs in which nothing changed, as for `skinrepro compare --pairs`. Without it, the pairs are
            phantoms, each retaken by a simulated camera.
    """
    is_demo = run.record["profile"] == "demo"
    pairs = pairs_in(table)
    if pairs:
        numbered = list(enumerate(pairs[:DEMO_PAIRS] if is_demo else pairs))
        rows = rows_of(_real_pair, numbered, "painted changes")
    else:
        rows = rows_of(_phantom_pair, range(DEMO_PAIRS if is_demo else PHANTOM_PAIRS), "painted changes")
    rows = rows.drop(columns=["change_mm", "zoom", "likeness"], errors="ignore")
    run.write("painted", rows.assign(synthetic=not pairs))
    return rows
