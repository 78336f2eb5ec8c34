"""Navarro's Table I, the α sweep, and a test of the paper's central idea."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from skinrepro.data.cache import stack
from skinrepro.data.check import checked_dataset
from skinrepro.data.datasets import Sample
from skinrepro.experiments.scoring import rows_of, score_method, spread_out, with_truth
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.methods import segmenter
from skinrepro.runs import Run
from skinrepro.superpixels.lf_slic import Steps, classify, lf_slic, working_copy
from skinrepro.superpixels.quality import best_jaccard, boundary_recall
from skinrepro.superpixels.refined.voting import Voters, fit_voters
from skinrepro.superpixels.settings import PUBLISHED

ALPHAS = (0.70, 0.75, 0.80, 0.85, 0.91, 0.95, 0.99)
READINGS = {  # other ways to read the text, each on the same superpixels
    "bandwidth as one length": replace(PUBLISHED, bandwidth="length"),
    "M counts a region's superpixels": replace(PUBLISHED, m_counts="superpixels"),
    "bound as printed": replace(PUBLISHED, bound="printed"),
    "mean shift only once": replace(PUBLISHED, regroup=False),
    "every piece kept": replace(PUBLISHED, single_lesion=False),
}


def score_superpixel_methods(run: Run) -> pd.DataFrame:
    """Score both LF-SLIC methods, and the two thresholds that give them a scale."""
    parts = []
    for table, methods in (
        ("segmentation", ("lf-slic", "lf-slic-refined")),
        ("baselines", ("otsu", "threshold")),
    ):
        rows = pd.concat(
            score_method(segmenter(method), samples, method=method, dataset=dataset, fold=0)
            for dataset, samples in run.test_sets.items()
            for method in methods
        )
        run.write(table, rows, part="superpixels")
        parts.append(rows)
    return pd.concat(parts)


def alpha_sweep(run: Run) -> pd.DataFrame:
    """The paper's tuning of α, on training and validation images."""

    def sweep(sample: Sample) -> list[dict[str, Any]]:
        image, truth = with_truth(sample)
        steps, truth = lf_slic(image), working_copy(truth, PUBLISHED)
        masks = {alpha: classify(steps.graph, steps.artifacts, replace(PUBLISHED, alpha=alpha))[1] for alpha in ALPHAS}
        scores = {alpha: score(mask, truth) for alpha, mask in masks.items()}
        return [
            {"split": sample.split, "alpha": a, "image_id": sample.id, "AC": s["AC"], "JI": s["JI"]}
            for a, s in scores.items()
        ]

    samples = [
        s for split in ("train", "validation") for s in spread_out(run.dataset.split(split), run.profile.study_images)
    ]
    rows = rows_of(sweep, samples, "α sweep")
    run.write("alpha", rows)
    return rows


def _variants(sample: Sample, readings: bool) -> list[dict[str, Any]]:
    image, truth = with_truth(sample, 1024)
    settings = PUBLISHED if readings else replace(PUBLISHED, long_side=max(size_of(image)))
    guided = lf_slic(image, settings)
    plain = lf_slic(image, replace(settings, seeding="grid", remove_artifacts=False))
    truth, none = resize(truth, size_of(guided.image)), np.zeros_like(guided.artifacts)

    def rows(steps: Steps, masks: dict[str, np.ndarray]) -> list[dict[str, Any]]:
        labels = steps.graph.labels
        shared = {"resolution": max(labels.shape), "image_id": sample.id, "superpixels": labels.max() + 1}
        shared |= {"boundary_recall": boundary_recall(labels, truth), "best_JI": best_jaccard(labels, truth)}
        return [{"variant": name, **shared, "JI": score(mask, truth)["JI"]} for name, mask in masks.items()]

    masks = {"LF-SLIC": guided.mask, "LF-SLIC, artifacts left in": classify(guided.graph, none, settings)[1]}
    masks |= {name: classify(guided.graph, guided.artifacts, other)[1] for name, other in READINGS.items() if readings}
    gridded = {
        "plain SLIC": classify(plain.graph, guided.artifacts, settings)[1],
        "plain SLIC, artifacts left in": plain.mask,
    }
    return rows(plain, gridded) + rows(guided, masks)


def ablation(run: Run, sharper: str = "") -> pd.DataFrame:
    """LF-SLIC against plain SLIC on the validation images: at the working size, and at up to 1024 px on `sharper`."""
    count = run.profile.study_images
    own = spread_out(run.dataset.validation(0), count)
    large = spread_out(checked_dataset(sharper).split("validation"), count) if sharper else []
    rows = rows_of(lambda job: _variants(*job), [(s, True) for s in own] + [(s, False) for s in large], "ablation")
    run.write("ablation", rows)
    return rows


def refit_trees(run: Run) -> Voters:
    """Fit the trees of `lf-slic-refined` as the shipped ones were: on the training images outside fold 0."""
    data = stack(run.dataset.training(0), (256, 192))
    voters = fit_voters(data.images, data.masks)
    voters.save(run.folder / "weights" / "lf-slic-refined.safetensors")
    return voters
