"""Navarro's Fig. 8: how well SP-SIFT, SIFT and SURF match an image to a distorted copy of it."""

from typing import Any

import numpy as np
import pandas as pd

from skinrepro.change.distortions import KINDS, distort
from skinrepro.change.features import DESCRIBERS, Features, matched_points
from skinrepro.change.geometry import apply
from skinrepro.data.layouts import Sample
from skinrepro.experiments.scoring import checked_dataset, labelled, picture, rows_of, spread_out
from skinrepro.images import Size, size_of
from skinrepro.runs import Run

CORRECT_PX = 3.0


def judge(first: Features, second: Features, transform: np.ndarray, size: Size) -> tuple[np.ndarray, np.ndarray, int]:
    """The matches (M, 2, 2) of the features that stay in view, which are correct, and how many found no match."""
    expected = apply(transform, first.points)
    stays = ((expected >= 0) & (expected < size)).all(1)
    points = matched_points(Features(first.points[stays], first.descriptors[stays]), second)
    miss = np.linalg.norm(apply(transform, points[:, 0]) - points[:, 1], axis=1)
    return points, miss <= CORRECT_PX, int(stays.sum()) - len(points)


def _match_one(number: int, sample: Sample, seed: int) -> list[dict[str, Any]]:
    image, kind, rows = picture(sample, 1024), KINDS[number % len(KINDS)], []
    distorted, transform = distort(image, kind, 100_000 * seed + number)
    for name, describe in DESCRIBERS.items():
        _, correct, unmatched = judge(describe(image), describe(distorted), transform, size_of(image))
        counts = {"TP": int(correct.sum()), "FP": int((~correct).sum()), "FN": unmatched}
        rows.append({"features": name, "distortion": kind, "image_id": sample.id, **counts})
    return rows


def matching_experiment(run: Run, sharper: str = "") -> pd.DataFrame:
    """As in the paper, each image gets one of the four distortions. Images are used at up to 1024 px."""
    sets = {f"test, {run.record['image_size']}": run.dataset.split("test")}
    if sharper:
        samples = spread_out(checked_dataset(sharper).samples, run.profile.study_images)
        sets["sharper copy, {}×{}".format(*size_of(picture(samples[0], 1024)))] = samples
    rows = pd.concat(
        labelled(
            rows_of(lambda job: _match_one(job[0], job[1], run.record["seed"]), list(enumerate(samples)), "matching"),
            images=name,
        )
        for name, samples in sets.items()
    )
    run.write("matching", rows)
    return rows
