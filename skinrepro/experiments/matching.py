"""Navarro's section IV-B and Fig. 8: how well SP-SIFT, SIFT and SURF match an image to a distorted copy of it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from skinrepro.data.check import checked_dataset
from skinrepro.data.datasets import Sample
from skinrepro.experiments.scoring import labelled, picture, rows_of, spread_out
from skinrepro.imaging.sizes import Size, size_of
from skinrepro.runs import Run
from skinrepro.sp_sift.distortions import KINDS, distort
from skinrepro.sp_sift.features import DESCRIBERS, Features
from skinrepro.sp_sift.matching import judge

LONG_SIDE = 1024  # larger images are reduced to this
_SEEDS_PER_RUN = 100_000  # more than any set has images, so that runs with different seeds share no distortion


def matching_experiment(run: Run, sharper: str = "") -> pd.DataFrame:
    """Distort each image in one of the four ways, as the paper does, and judge each kind of feature's matches.

    Args:
        run: Its test images are used.
        sharper: A dataset folder with larger images, some of which are used as well.

    Returns:
        The counts TP, FP and FN for each image and kind of feature. They are also stored, as "matching".
    """
    large = spread_out(checked_dataset(sharper).samples, run.profile.study_images) if sharper else []
    seed = run.record["seed"]

    own_rows = _match_all(run.dataset.split("test"), seed, name=f"test, {run.record['image_size']}")
    parts = [own_rows.assign(synthetic=run.record["synthetic"])]
    if large:
        width, height = size_of(picture(large[0], LONG_SIDE))
        large_rows = _match_all(large, seed, name=f"sharper copy, {width}×{height}")
        parts.append(large_rows.assign(synthetic=False))
    rows = pd.concat(parts)
    run.write("matching", rows)
    return rows


def distortion_seed(run_seed: int, image_number: int) -> int:
    return _SEEDS_PER_RUN * run_seed + image_number


def counted(first: Features, second: Features, transform: np.ndarray, size: Size) -> dict[str, int]:
    """The correct matches (TP), the wrong ones (FP), and the features in view that found none (FN)."""
    judged = judge(first, second, transform, size)
    return {"TP": int(judged.correct.sum()), "FP": int((~judged.correct).sum()), "FN": judged.unmatched}


def _match_all(samples: Sequence[Sample], seed: int, name: str) -> pd.DataFrame:
    rows = rows_of(partial(_match_one, seed=seed), list(enumerate(samples)), "matching")
    return labelled(rows, images=name)


def _match_one(numbered: tuple[int, Sample], seed: int) -> list[dict[str, Any]]:
    """One image's rows. The images take the kinds of distortion in turn."""
    number, sample = numbered
    image = picture(sample, LONG_SIDE)
    kind = KINDS[number % len(KINDS)]
    distorted, transform = distort(image, kind, distortion_seed(seed, number))

    rows = []
    for name, describe in DESCRIBERS.items():
        counts = counted(describe(image), describe(distorted), transform, size_of(image))
        rows.append({"features": name, "distortion": kind, "image_id": sample.id, **counts})
    return rows
