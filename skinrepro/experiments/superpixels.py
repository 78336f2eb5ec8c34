"""Navarro's section IV-A: Table I, the choice of α, and a test of the paper's central idea."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skinrepro.data.cache import stack
from skinrepro.data.check import checked_dataset
from skinrepro.data.datasets import Sample
from skinrepro.experiments.scoring import rows_of, score_method, spread_out, with_truth
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.learning.records import FORMAT, weights_file
from skinrepro.methods import Family, methods_of, segmenter
from skinrepro.runs import Run
from skinrepro.superpixels.lf_slic import Steps, classify, lf_slic, working_copy
from skinrepro.superpixels.quality import best_jaccard, boundary_recall
from skinrepro.superpixels.refined.fitting import fit_voters
from skinrepro.superpixels.settings import PUBLISHED, LfSlicSettings
from skinrepro.support.ownership import Ledger

Row = dict[str, Any]

ALPHAS = (0.70, 0.75, 0.80, 0.85, 0.91, 0.95, 0.99)  # the paper's range, and its choice of 0.91
READINGS = {  # other ways to read the text, each on the same superpixels
    "bandwidth as one length": replace(PUBLISHED, bandwidth="length"),
    "M counts a region's superpixels": replace(PUBLISHED, m_counts="superpixels"),
    "bound as printed": replace(PUBLISHED, bound="printed"),
    "mean shift only once": replace(PUBLISHED, regroup=False),
    "every piece kept": replace(PUBLISHED, single_lesion=False),
}
SHARPER_LONG_SIDE = 1024
TREES_SIZE = (256, 192)  # of the images that the shipped trees were fitted on


def score_superpixel_methods(run: Run) -> pd.DataFrame:
    """Navarro's Table I: score that paper's family of methods, and the baselines that give them a scale.

    Returns:
        A row for each method, test set and image. The rows are also stored, in the tables "segmentation" and
        "baselines". A method with weights runs with the shipped ones.
    """
    navarro = _score_family(run, "navarro")
    run.write("segmentation", navarro, part="superpixels")
    baselines = _score_family(run, "baseline")
    run.write("baselines", baselines, part="superpixels")
    return pd.concat([navarro, baselines])


def _score_family(run: Run, family: Family) -> pd.DataFrame:
    parts = []
    for dataset, samples in run.test_sets.items():
        for method in methods_of(family):
            parts.append(score_method(segmenter(method.name), samples, method=method.name, dataset=dataset, fold=0))
    rows = pd.concat(parts)
    if run.record["synthetic"]:  # a further test set is real even then
        rows["synthetic"] = rows["dataset"] == run.dataset.name
    return rows


def alpha_sweep(run: Run) -> pd.DataFrame:
    """The paper's tuning of α (section IV-A, "System setup"), on training and validation images.

    Returns:
        The accuracy and the JI for each image and α, at the working size. They are also stored, as "alpha".
    """
    samples = []
    for split in ("train", "validation"):
        samples += spread_out(run.dataset.split(split), run.profile.study_images)
    rows = rows_of(_at_each_alpha, samples, "α sweep")
    run.write("alpha", rows)
    return rows


def _at_each_alpha(sample: Sample) -> list[Row]:
    image, truth = with_truth(sample)
    truth = working_copy(truth, PUBLISHED)
    steps = lf_slic(image)
    rows = []
    for alpha in ALPHAS:
        _, mask = classify(steps.graph, steps.artifacts, replace(PUBLISHED, alpha=alpha))
        scores = score(mask, truth)
        rows.append(
            {"split": sample.split, "alpha": alpha, "image_id": sample.id, "AC": scores["AC"], "JI": scores["JI"]}
        )
    return rows


def ablation(run: Run, sharper: str = "") -> pd.DataFrame:
    """Does seeding on features help? LF-SLIC against plain SLIC, and other readings of it, on validation images.

    Args:
        run: Its validation images are segmented at the working size.
        sharper: A dataset folder with larger validation images, which are segmented at up to 1024 px.

    Returns:
        A row for each variant, resolution and image. They are also stored, as "ablation".
    """
    count = run.profile.study_images
    own = spread_out(run.dataset.validation(0), count)
    large = spread_out(checked_dataset(sharper).split("validation"), count) if sharper else []

    own_rows = rows_of(partial(_variants, full_size=False), own, "ablation")
    parts = [own_rows.assign(synthetic=run.record["synthetic"])]
    if large:
        large_rows = rows_of(partial(_variants, full_size=True), large, "ablation")
        parts.append(large_rows.assign(synthetic=False))
    rows = pd.concat(parts, ignore_index=True)
    run.write("ablation", rows)
    return rows


def _variants(sample: Sample, full_size: bool) -> list[Row]:
    """One image's rows. The other readings are tried only at the working size."""
    image, truth = with_truth(sample, SHARPER_LONG_SIDE)
    settings = replace(PUBLISHED, long_side=max(size_of(image))) if full_size else PUBLISHED
    guided = lf_slic(image, settings)
    plain = lf_slic(image, replace(settings, seeding="grid", remove_artifacts=False))
    truth = resize(truth, size_of(guided.image))

    def relabelled(steps: Steps, artifacts: np.ndarray, reading: LfSlicSettings = settings) -> np.ndarray:
        _, mask = classify(steps.graph, artifacts, reading)
        return mask

    plain_masks = {
        "plain SLIC": relabelled(plain, guided.artifacts),
        "plain SLIC, artifacts left in": plain.mask,
    }
    guided_masks = {
        "LF-SLIC": guided.mask,
        "LF-SLIC, artifacts left in": relabelled(guided, np.zeros_like(guided.artifacts)),
    }
    if not full_size:
        for name, reading in READINGS.items():
            guided_masks[name] = relabelled(guided, guided.artifacts, reading)
    plain_rows = _variant_rows(sample, truth, plain.graph.labels, plain_masks)
    return plain_rows + _variant_rows(sample, truth, guided.graph.labels, guided_masks)


def _variant_rows(sample: Sample, truth: np.ndarray, labels: np.ndarray, masks: dict[str, np.ndarray]) -> list[Row]:
    """A row for each mask that was made from the superpixels in `labels`."""
    shared = {
        "resolution": max(labels.shape),
        "image_id": sample.id,
        "superpixels": labels.max() + 1,
        "boundary_recall": boundary_recall(labels, truth),
        "best_JI": best_jaccard(labels, truth),
    }
    return [{"variant": name, **shared, "JI": score(mask, truth)["JI"]} for name, mask in masks.items()]


def refit_trees(run: Run) -> Path:
    """Fit the trees of `lf-slic-refined` as the shipped ones were: on the run's training images outside fold 0.

    Returns:
        The weights file. `--method lf-slic-refined --weights` takes it, or the run's folder.
    """
    samples = run.dataset.training(0)
    data = stack(samples, TREES_SIZE)
    voters = fit_voters(data.images, data.masks)

    about = {
        "dataset": run.dataset.name,
        "synthetic": run.record["synthetic"],
        "fold": 0,
        "size": TREES_SIZE,
        "training_images": len(samples),
        "training_ids": sorted(sample.id for sample in samples),
    }
    path = weights_file(run.folder, "lf-slic-refined")
    with Ledger(run.folder).replacing(path):
        voters.save(path, {"format": FORMAT, "about": about})
    return path
