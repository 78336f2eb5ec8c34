"""Navarro's Fig. 8: how well SP-SIFT, SIFT and SURF match an image to a distorted copy of it."""

from typing import Any

import pandas as pd

from skinrepro.data.check import checked_dataset
from skinrepro.data.datasets import Sample
from skinrepro.experiments.scoring import labelled, picture, rows_of, spread_out
from skinrepro.imaging.sizes import size_of
from skinrepro.runs import Run
from skinrepro.sp_sift.distortions import KINDS, distort
from skinrepro.sp_sift.features import DESCRIBERS
from skinrepro.sp_sift.matching import judge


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
