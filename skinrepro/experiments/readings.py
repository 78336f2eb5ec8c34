"""Sweeps over the settings that Navarro et al. leave open. A claim fails only if no reading of them reaches it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from skinrepro.data.check import checked_dataset
from skinrepro.data.datasets import Sample
from skinrepro.experiments.matching import counted, distortion_seed
from skinrepro.experiments.scoring import picture, rows_of, spread_out, with_truth
from skinrepro.imaging.masks import touches_frame
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import size_of
from skinrepro.runs import Run
from skinrepro.sp_sift import features
from skinrepro.sp_sift.distortions import distort
from skinrepro.superpixels.lf_slic import classify, lf_slic, working_copy
from skinrepro.superpixels.quality import boundary_recall
from skinrepro.superpixels.seeds import lf_superpixels
from skinrepro.superpixels.settings import PUBLISHED

Row = dict[str, Any]

# Every combination of these is tried on each kind of superpixels. The first of each is the kit's own reading.
LABELLING = {
    "bandwidth": ("vector", "length"),
    "sigma": ("distance", "channels"),
    "m_counts": ("regions", "superpixels"),
    "bound": ("standard", "printed"),
    "alpha": (PUBLISHED.alpha, round(1 - PUBLISHED.alpha, 2)),  # 0.91 may be the confidence, not the significance
    "regroup": (True, False),
}
OURS = "ours"
SUPERPIXELS: dict[str, dict[str, Any]] = {
    OURS: {},
    "75 seeds": {"n_segments": 75},
    "300 seeds": {"n_segments": 300},
    "spread 0.1": {"spread": 0.1},
    "compactness 20": {"compactness": 20.0},
}
DESCRIPTOR_SUPERPIXELS: dict[str, dict[str, Any]] = {
    "30 seeds": {"n_segments": 30},
    "75 seeds": {"n_segments": 75},
    OURS: {},
    "300 seeds": {"n_segments": 300},
    "compactness 20": {"compactness": 20.0},
    "compactness 40": {"compactness": 40.0},
    "seeds on a grid": {"grid_share": 1.0},
}
SWEEP_SIDE = 1024  # SP-SIFT's sweep describes each image 18 times, so larger ones are reduced to this
_SHARE_OF_STUDY = 4  # a sweep does much for each image, so it takes a quarter as many as the other studies


def _sweep_images(run: Run, samples: list[Sample]) -> list[Sample]:
    return spread_out(samples, max(run.profile.study_images // _SHARE_OF_STUDY, 2))


def _lf_slic_rows(sample: Sample) -> list[Row]:
    image, truth = with_truth(sample)
    truth = working_copy(truth, PUBLISHED)
    rows = []
    for name, changes in SUPERPIXELS.items():
        settings = replace(PUBLISHED, **changes)
        steps = lf_slic(image, settings)
        on_grid = lf_superpixels(steps.image, replace(settings, seeding="grid")).labels
        shared = {
            "image_id": sample.id,
            "touches_frame": touches_frame(truth),
            "superpixels": name,
            "recall_gain": boundary_recall(steps.graph.labels, truth) - boundary_recall(on_grid, truth),
        }
        for values in product(*LABELLING.values()):
            reading: dict[str, Any] = dict(zip(LABELLING, values, strict=True))
            _, mask = classify(steps.graph, steps.artifacts, replace(settings, **reading))
            scores = score(mask, truth)
            rows.append({**shared, **reading, "JI": scores["JI"], "AC": scores["AC"]})
    return rows


def lf_slic_sweep(run: Run) -> pd.DataFrame:
    """Segment some validation images under every reading of LF-SLIC's open settings.

    Returns:
        A row for each image, kind of superpixels and reading of the labelling. `recall_gain` is the superpixels'
        boundary recall less that of plain SLIC. The rows are also stored, as "lf_slic_sweep".
    """
    rows = rows_of(_lf_slic_rows, _sweep_images(run, run.dataset.validation(0)), "readings of LF-SLIC")
    run.write("lf_slic_sweep", rows)
    return rows


def _sp_sift_rows(numbered: tuple[int, Sample], seed: int) -> list[Row]:
    number, sample = numbered
    image = picture(sample, SWEEP_SIDE)
    distorted, transform = distort(image, "viewpoint", distortion_seed(seed, number))

    describers: dict[tuple[str, str], Callable] = {("SIFT", ""): features.sift, ("SURF", ""): features.surf}
    for name, changes in DESCRIPTOR_SUPERPIXELS.items():
        describers["SP-SIFT", name] = partial(features.sp_sift, settings=replace(PUBLISHED, **changes))
    rows = []
    for (kind, superpixels), describe in describers.items():
        counts = counted(describe(image), describe(distorted), transform, size_of(image))
        rows.append({"features": kind, "superpixels": superpixels, "image_id": sample.id, **counts})
    return rows


def sp_sift_sweep(run: Run, sharper: str = "") -> pd.DataFrame:
    """Match some validation images under a new viewpoint, with SP-SIFT on several kinds of superpixels.

    Args:
        run: Its validation images are used, unless there are sharper ones.
        sharper: A dataset folder with larger validation images.

    Returns:
        The counts TP, FP and FN for each image and describer. They are also stored, as "sp_sift_sweep".
    """
    dataset = checked_dataset(sharper) if sharper else run.dataset
    samples = _sweep_images(run, dataset.validation(0) or list(dataset.samples))
    rows = rows_of(partial(_sp_sift_rows, seed=run.record["seed"]), list(enumerate(samples)), "readings of SP-SIFT")
    rows = rows.assign(images=Path(sharper).name or "validation", synthetic=run.record["synthetic"] and not sharper)
    run.write("sp_sift_sweep", rows)
    return rows
