"""Navarro's Table II on simulated growth, and the checks of `compare` on real pairs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd

from skinrepro.batch.comparing import UNREADABLE, compare_pair
from skinrepro.change import growth
from skinrepro.change.comparison import Comparison, compare, compare_visits
from skinrepro.change.visit import WORKING_SIDE, Visit
from skinrepro.data.check import checked_dataset
from skinrepro.data.datasets import Sample
from skinrepro.data.manifests import published
from skinrepro.data.pairs import Pair, read_pairs
from skinrepro.data.phantoms import with_lens_marks
from skinrepro.experiments.scoring import rows_of, spread_out, with_truth
from skinrepro.imaging.decoding import picture_size, read_image
from skinrepro.imaging.geometry import diameter
from skinrepro.imaging.masks import touches_frame
from skinrepro.imaging.sizes import shrink
from skinrepro.runs import Run
from skinrepro.sp_sift.evolution import evolution
from skinrepro.support.errors import InputError
from skinrepro.support.files import fingerprint


def magnitudes() -> dict[str, float]:
    """The paper's three true changes, in millimetres."""
    values = published().query("item == 'navarro-table-2' and metric == 'true mm' and row != 'overall'")
    return dict(zip(values["row"], values["value"], strict=True))


def _ours(result: Comparison) -> dict[str, Any]:
    row = {"pipeline": "compare", "registered": result.registered, "matches": result.matched_patches}
    return row | {
        "percent": result.diameter_change_percent,
        "uncertainty": result.diameter_uncertainty_percent,
        "reason": result.reason,
    }


def _theirs(before: np.ndarray, after: np.ndarray) -> dict[str, Any]:
    result = evolution(before, after)
    row = {
        "pipeline": "as published",
        "registered": result.aligned_mask is not None,
        "matches": len(result.alignment.matches),
    }
    return row | {
        "percent": 100 * result.change_px / max(diameter(result.before_mask), 1),
        "diameter_px": diameter(result.before_mask),
    }


def _simulate(number: int, sample: Sample) -> list[dict[str, Any]]:
    image, mask = with_truth(sample, WORKING_SIDE)
    first, rows, kind = Visit.of(image), [], growth.KINDS[number // 2 % len(growth.KINDS)]
    for step, (category, mm) in enumerate(magnitudes().items()):
        second = growth.follow_up(image, mask, 1 + mm / ASSUMED_MM, kind, seed=10 * number + step)
        if mask.any() and not (touches_frame(mask) or touches_frame(second.mask) or touches_frame(second.unmoved_mask)):
            labels: dict[str, Any] = {
                "image_id": sample.id,
                "half": ("tuning", "held out")[number % 2],
                "category": category,
            }
            labels |= {"growth": kind, "true_percent": second.true_percent}
            rows += [
                labels | _ours(compare_visits(first, Visit.of(second.image))),
                labels | _theirs(image, second.image),
            ]
    return rows


def simulated_growth(run: Run, sharper: str = "") -> pd.DataFrame:
    """Grow real lesions by the paper's three amounts. Cases in which the lesion leaves the frame are left out."""
    samples = checked_dataset(sharper).samples if sharper else run.dataset.validation(0)
    rows = rows_of(
        lambda job: _simulate(*job), list(enumerate(spread_out(samples, run.profile.study_images))), "growth"
    )
    rows = rows.drop(columns="diameter_px", errors="ignore").assign(images=Path(sharper).name or "validation")
    run.write("growth", rows)
    return rows


def half_of(pair: Pair) -> str:
    """Lesions, not pairs, are split between tuning and checking."""
    return ("tuning", "held out")[int(fingerprint(pair.lesion_id or pair.before.name), 16) % 2]


def _likeness(result: Comparison) -> float:
    """How well the aligned visits' coarse detail correlates in the red channel, which registration hardly uses."""
    if result.frame is None:
        return float("nan")
    reds = result.frame.images[..., 0].astype(np.float32)
    detail = [
        (cv2.GaussianBlur(red, (0, 0), 4) - cv2.GaussianBlur(red, (0, 0), 12))[result.frame.in_view] for red in reds
    ]
    return float(np.corrcoef(detail)[0, 1])


def _repeat(pair: Pair) -> list[dict[str, Any]]:
    images = [shrink(read_image(shot.path), WORKING_SIDE) for shot in (pair.before, pair.after)]
    labels = {"before": pair.before.path.stem, "after": pair.after.path.stem, "lesion_id": pair.lesion_id}
    labels |= {"half": half_of(pair), "diagnosis": pair.diagnosis}
    result = compare(images[0], images[1])
    return [labels | _ours(result) | {"likeness": _likeness(result)}, labels | _theirs(*images)]


def _strangers(number: int, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
    """Two different lesions: as they are, or through one dermatoscope's vignette, dust and ruler."""
    first = pairs[number]
    others = [p for p in (*pairs[number:], *pairs[:number]) if p.lesion_id != first.lesion_id]
    if not others:
        return []
    images = [shrink(read_image(shot.path), WORKING_SIDE) for shot in (first.before, others[0].after)]
    marked = number % 2 == 1
    before, after = (with_lens_marks(image, number) if marked else image for image in images)
    result = compare(before, after)
    names = {"before": first.before.path.stem, "after": others[0].after.path.stem}
    return [names | {"half": half_of(first), "same_marks": marked, "registered": result.registered}]


def repeat_control(run: Run, table: str) -> pd.DataFrame:
    """Real pairs with no true growth, so any change is false; and pairs of different lesions drawn from them."""
    pairs = read_pairs(Path(table)) if table else []
    pairs = pairs[: run.profile.study_images] if run.record["profile"] == "demo" else pairs
    rows = rows_of(_repeat, pairs, "repeat pairs").drop(columns="diameter_px", errors="ignore")
    run.write("repeats", rows)
    run.write("strangers", rows_of(lambda number: _strangers(number, pairs), range(len(pairs)), "different lesions"))
    return rows


def _real(pair: Pair) -> list[dict[str, Any]]:
    result = compare_pair(pair).result
    if result.reason.startswith(UNREADABLE):
        raise InputError(result.reason)
    before, after = (shrink(read_image(shot.path), WORKING_SIDE) for shot in (pair.before, pair.after))
    theirs, mm = (
        _theirs(before, after),
        (pair.before.mm_per_pixel or np.nan) * picture_size(pair.before.path)[0] / before.shape[1],
    )
    theirs["change_mm"] = theirs["percent"] / 100 * theirs.pop("diameter_px") * mm
    labels = {"before": pair.before.name, "after": pair.after.name, "true_change_mm": pair.true_change_mm}
    return [labels | _ours(result) | {"change_mm": result.diameter_change_mm}, labels | theirs]


def real_follow_ups(run: Run, table: str) -> pd.DataFrame:
    """Both pipelines on a user's pairs, beside `true_change_mm` where the table has it."""
    rows = rows_of(_real, read_pairs(Path(table)) if table else [], "follow-up pairs")
    run.write("follow_ups", rows)
    return rows


ASSUMED_MM = 6.0  # every simulated lesion is taken to be this wide at first: the paper's critical diameter
