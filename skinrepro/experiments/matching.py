"""Navarro's section IV-B and Fig. 8: how well SP-SIFT, SIFT and SURF match an image to a distorted copy of it."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from skinrepro.data.check import checked_dataset
from skinrepro.data.datasets import Sample
from skinrepro.experiments.scoring import labelled, rows_of, spread_out
from skinrepro.imaging.decoding import picture_size, read_reduced
from skinrepro.imaging.sizes import Size, size_of, span_of
from skinrepro.runs import Run
from skinrepro.sp_sift.distortions import KINDS, distort
from skinrepro.sp_sift.features import DESCRIBERS, Features
from skinrepro.sp_sift.matching import judge

_LARGE_PIXELS = 10**6  # a larger image takes seconds, so a set with such images is thinned out
_PIXELS_AT_ONCE = 25 * 10**6  # SIFT needs about 300 bytes for each, so this bounds the memory whatever the cores
_SEEDS_PER_RUN = 100_000  # more than any set has images, so that runs with different seeds share no distortion


def matching_experiment(run: Run, sharper: str = "", originals: str = "") -> pd.DataFrame:
    """Distort each image in one of the four ways, as the paper does, and judge each kind of feature's matches.

    Images are matched at their own size, unless the profile limits it.

    Args:
        run: Its test images are used.
        sharper: A dataset folder with larger images, some of which are used as well.
        originals: A folder with full-size images. These are few and slow, so each gets all four distortions.

    Returns:
        The counts TP, FP and FN for each image, distortion and kind of feature, with the set of the largest images
        last. They are also stored, as "matching".
    """
    parts = [_match_all(run, run.dataset.split("test"), "test").assign(synthetic=run.record["synthetic"])]
    if sharper:
        samples = spread_out(checked_dataset(sharper).samples, run.profile.study_images)
        parts.append(_match_all(run, samples, "sharper copy").assign(synthetic=False))
    if originals:
        count = max(run.profile.study_images // len(KINDS), 1)  # as many distorted copies as the other sets get
        samples = spread_out(checked_dataset(originals).samples, count)
        parts.append(_match_all(run, samples, "originals", every_kind=True).assign(synthetic=False))

    parts.sort(key=lambda part: (part["width"] * part["height"]).median())
    rows = pd.concat(parts)
    run.write("matching", rows)
    return rows


def distortion_seed(run_seed: int, image_number: int) -> int:
    return _SEEDS_PER_RUN * run_seed + image_number


def counted(first: Features, second: Features, transform: np.ndarray, size: Size) -> dict[str, int]:
    """The correct matches (TP), the wrong ones (FP), and the features in view that found none (FN)."""
    judged = judge(first, second, transform, size)
    return {"TP": int(judged.correct.sum()), "FP": int((~judged.correct).sum()), "FN": judged.unmatched}


def _match_all(run: Run, samples: Sequence[Sample], name: str, every_kind: bool = False) -> pd.DataFrame:
    """The rows of one set of images, labelled with its name and the sizes at which they were matched."""
    long_side = run.profile.matching_side
    most_pixels = max(math.prod(picture_size(sample.image)) for sample in samples)
    if long_side:
        most_pixels = min(most_pixels, long_side**2)
    elif most_pixels > _LARGE_PIXELS:
        samples = spread_out(samples, run.profile.study_images)

    match_one = partial(_match_one, seed=run.record["seed"], long_side=long_side, every_kind=every_kind)
    numbered = list(enumerate(samples))
    at_once = max(_PIXELS_AT_ONCE // most_pixels, 1)
    groups = [numbered[start : start + at_once] for start in range(0, len(numbered), at_once)]
    rows = pd.concat(rows_of(match_one, group, "matching") for group in groups)
    sizes = zip(rows["width"], rows["height"], strict=True)
    return labelled(rows, images=f"{name}, {span_of(sizes)}")


def _match_one(
    numbered: tuple[int, Sample], seed: int, long_side: int | None, every_kind: bool
) -> list[dict[str, Any]]:
    """One image's rows. Unless each gets every kind of distortion, the images take the kinds in turn."""
    number, sample = numbered
    image, _ = read_reduced(sample.image, long_side)
    width, height = size_of(image)
    undistorted = {name: describe(image) for name, describe in DESCRIBERS.items()}

    in_turn = KINDS[number % len(KINDS)]
    kinds = KINDS if every_kind else (in_turn,)

    rows = []
    for kind in kinds:
        distorted, transform = distort(image, kind, distortion_seed(seed, number))
        for name, describe in DESCRIBERS.items():
            counts = counted(undistorted[name], describe(distorted), transform, (width, height))
            labels = {"features": name, "distortion": kind, "image_id": sample.id, "width": width, "height": height}
            rows.append(labels | counts)
    return rows
