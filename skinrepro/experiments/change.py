"""Navarro's Table II on simulated growth, and the checks of `compare` on real pairs in which nothing grew."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from skinrepro.change import growth
from skinrepro.change.comparison import compare_visits
from skinrepro.change.visit import WORKING_SIDE, Visit
from skinrepro.data.check import checked_dataset
from skinrepro.data.datasets import Sample
from skinrepro.data.manifests import published
from skinrepro.data.pairs import Pair, read_pairs
from skinrepro.data.phantoms import with_lens_marks
from skinrepro.experiments.pipelines import Row, rows_of_pipelines
from skinrepro.experiments.scoring import rows_of, spread_out, with_truth
from skinrepro.imaging.decoding import read_reduced
from skinrepro.imaging.masks import touches_frame
from skinrepro.runs import Run
from skinrepro.support.files import fingerprint
from skinrepro.support.notebook import typed_path

ASSUMED_MM = 6.0  # every simulated lesion is taken to be this wide at first: the paper's critical diameter
HALVES = ("tuning", "held out")


def magnitudes() -> dict[str, float]:
    """The paper's three true changes (Table II), in millimetres."""
    values = published().query("item == 'navarro-table-2' and metric == 'true mm' and row != 'overall'")
    return dict(zip(values["row"], values["value"], strict=True))


def _simulate(numbered: tuple[int, Sample]) -> list[Row]:
    number, sample = numbered
    image, mask = with_truth(sample, WORKING_SIDE)
    if not mask.any() or touches_frame(mask):
        return []
    first = Visit.of(image)
    kind = growth.KINDS[number // 2 % len(growth.KINDS)]  # each half gets every kind

    rows = []
    for step, (category, change_mm) in enumerate(magnitudes().items()):
        second = growth.follow_up(image, mask, 1 + change_mm / ASSUMED_MM, kind, seed=10 * number + step)
        if touches_frame(second.mask) or touches_frame(second.unmoved_mask):
            continue
        labels = {
            "image_id": sample.id,
            "half": HALVES[number % 2],
            "category": category,
            "growth": kind,
            "true_percent": second.true_percent,
        }
        rows += rows_of_pipelines(labels, first, Visit.of(second.image))
    return rows


def simulated_growth(run: Run, sharper: str = "") -> pd.DataFrame:
    """Grow lesions by the paper's three amounts, and write results/growth.csv.

    Cases in which the lesion leaves the frame are left out.

    Args:
        run: Its validation images are used.
        sharper: A folder with a larger copy of them, to be used in their place.
    """
    samples = checked_dataset(sharper).samples if sharper else run.dataset.validation(0)
    numbered = list(enumerate(spread_out(samples, run.profile.study_images)))
    rows = rows_of(_simulate, numbered, "growth").assign(images=Path(sharper).name or "validation")
    run.write("growth", rows)
    return rows


def half_of(pair: Pair) -> str:
    """Whether a pair is for tuning or held out. Lesions, not pairs, are split."""
    return HALVES[int(fingerprint(pair.lesion_id or pair.before.name), 16) % 2]


def pairs_in(table: str) -> list[Pair]:
    """The pairs that a notebook's parameter names; none if it is empty."""
    return read_pairs(typed_path(table)) if table else []


def write_real(run: Run, table: str, rows: pd.DataFrame) -> None:
    """Store rows about photographs that the user gave. They are real, even in a run on phantoms."""
    run.write(table, rows.assign(synthetic=False))


def _repeat(pair: Pair) -> list[Row]:
    labels = {
        "before": pair.before.path.stem,
        "after": pair.after.path.stem,
        "lesion_id": pair.lesion_id,
        "half": half_of(pair),
        "diagnosis": pair.diagnosis,
    }
    before, after = Visit.of(pair.before.path), Visit.of(pair.after.path)
    rows = rows_of_pipelines(labels, before, after)
    for row in rows:
        if row["pipeline"] == "compare":
            row["finding_when_swapped"] = compare_visits(after, before).finding
    return rows


def _strangers(pairs: Sequence[Pair], number: int) -> list[Row]:
    """Two different lesions: as they are, or through one dermatoscope's vignette, dust and ruler."""
    first = pairs[number]
    following = [*pairs[number:], *pairs[:number]]
    other = next((pair for pair in following if pair.lesion_id != first.lesion_id), None)
    if other is None:
        return []

    same_marks = number % 2 == 1
    visits = []
    for shot in (first.before, other.after):
        image, _ = read_reduced(shot.path, WORKING_SIDE)
        visits.append(Visit.of(with_lens_marks(image, number) if same_marks else image))
    row = {
        "before": first.before.path.stem,
        "after": other.after.path.stem,
        "half": half_of(first),
        "same_marks": same_marks,
        "registered": compare_visits(visits[0], visits[1]).registered,
    }
    return [row]


def repeat_control(run: Run, table: str) -> pd.DataFrame:
    """Measure real pairs in which nothing grew, so that any change is false, and write results/repeats.csv.

    Pairs of different lesions are drawn from the same photographs. None should be registered (strangers.csv).

    Args:
        run: The demo profile takes only the first few pairs.
        table: A table of pairs, as for `skinrepro compare --pairs`. Without one, nothing is written.
    """
    pairs = pairs_in(table)
    if run.record["profile"] == "demo":
        pairs = pairs[: run.profile.study_images]
    rows = rows_of(_repeat, pairs, "repeat pairs")
    write_real(run, "repeats", rows)
    write_real(run, "strangers", rows_of(partial(_strangers, pairs), range(len(pairs)), "different lesions"))
    return rows
