"""The shipped model: its scores, its retraining, fine-tuning, the same lesions at other sizes, and plain skin."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from skinrepro.compact.segmenter import SHIPPED_MODEL
from skinrepro.compact.settings import CompactSettings
from skinrepro.data.cache import stack
from skinrepro.data.check import checked_dataset
from skinrepro.data.datasets import Sample
from skinrepro.experiments.scoring import (
    labelled,
    rows_of,
    score_method,
    spread_out,
    with_truth,
)
from skinrepro.imaging.decoding import read_image
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.masks import grow
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.learning import weights
from skinrepro.learning.records import read_weights_record, weights_file
from skinrepro.learning.training import train
from skinrepro.methods import segment, segmenter
from skinrepro.runs import Run
from skinrepro.support.errors import InputError


def score_shipped(run: Run) -> pd.DataFrame:
    rows = pd.concat(
        score_method(segmenter(), samples, method="default", dataset=dataset, fold=0)
        for dataset, samples in run.test_sets.items()
    )
    run.write("segmentation", rows, part="shipped")
    return rows


def held_out_scores(run: Run) -> pd.DataFrame:
    """Scores and confidences on the validation images."""
    models = {"default": segmenter(), "retrained in this run": segmenter("default", run.trained("compact"))}
    models["lf-slic-refined"] = segmenter("lf-slic-refined")
    samples = run.dataset.validation(0)
    rows = pd.concat(score_method(find, samples, method=method, split="validation") for method, find in models.items())
    rows = rows[["method", "split", "image_id", "JI", "confidence"]]
    run.write("held_out", rows)
    return rows


def _at_two_sizes(sample: Sample) -> list[dict[str, Any]]:
    image, truth, rows = read_image(sample.image), read_mask(sample.mask, of=sample.image), []
    for method in ("default", "lf-slic-refined"):
        full, small = (
            segment(image, method),
            resize(segment(resize(image, (256, 192)), method), size_of(truth)),
        )
        scores = {
            "JI": score(full, truth)["JI"],
            "JI_at_256": score(small, truth)["JI"],
            "agreement": score(full, small)["JI"],
        }
        rows.append({"method": method, "image_id": sample.id, "split": sample.split, **scores})
    return rows


def other_sizes(run: Run, folders: list[str]) -> pd.DataFrame:
    """Segment each image of these datasets as it is and squeezed to 256×192, and compare the two masks."""
    parts = []
    for folder in filter(None, folders):
        samples = spread_out(checked_dataset(folder).samples, run.profile.study_images)
        parts.append(labelled(rows_of(_at_two_sizes, samples, "other sizes"), copy=Path(folder).name))
    rows = pd.concat(parts) if parts else pd.DataFrame()
    run.write("sizes", rows)
    return rows


def _corners(sample: Sample) -> list[dict[str, Any]]:
    """The ninths in the image's corners, if they keep 5% of its width away from the lesion."""
    image, truth = with_truth(sample)
    (width, height), near, rows = size_of(image), grow(truth, 0.05 * image.shape[1]), []
    downs = {"top": slice(height // 3), "bottom": slice(-height // 3, None)}
    acrosses = {"left": slice(width // 3), "right": slice(-width // 3, None)}
    for method, down, across in product(("default", "lf-slic-refined"), downs, acrosses):
        if not near[window := (downs[down], acrosses[across])].any():
            outline = segmenter(method)(image[window].copy())
            found = {"outlined": outline.mask(size_of(outline.level)).any(), "confidence": outline.confidence}
            rows.append({"method": method, "image_id": sample.id, "corner": f"{down} {across}", **found})
    return rows


def plain_skin(run: Run, sharper: str = "") -> pd.DataFrame:
    """Segment pieces of the validation images that hold no lesion, so that every outline is false."""
    samples = checked_dataset(sharper).samples if sharper else run.dataset.validation(0)
    rows = rows_of(_corners, spread_out(samples, run.profile.study_images), "plain skin")
    rows = rows.assign(images=Path(sharper).name or "validation")
    run.write("plain_skin", rows)
    return rows


def fine_tune(run: Run, folder: str, epochs: int = 0) -> pd.DataFrame:
    """Train the shipped model further on a user's images and masks, and score both on the images held back."""
    if not folder:
        return pd.DataFrame()
    dataset, path = checked_dataset(folder), weights_file(run.folder, "fine-tuned")
    training, held_back = dataset.split("train"), dataset.split("test")
    if len(training) < 2 or not held_back:
        raise InputError(f"{folder}: fine-tuning needs at least 2 training images and 1 test image.")
    settings, size = weights.settings_in(SHIPPED_MODEL, CompactSettings), (256, 192)
    schedule = replace(settings.schedule, epochs=epochs or 10, learning_rate=4e-4, seed=run.record["seed"])
    data = stack(training, size), stack(dataset.split("validation") or training, size)
    about = {"dataset": dataset.name, "fold": 0, "training_images": len(training), "size": size}
    train(replace(settings, schedule=schedule), data, path, about, start=SHIPPED_MODEL)
    models = {"default": segmenter(), "fine-tuned": segmenter("default", path)}
    rows = pd.concat(score_method(find, held_back, method=name) for name, find in models.items())
    run.write("fine_tuning", rows)
    return rows


def export(source: Path, target: Path) -> None:
    """Store a trained network in fp16, as the package ships it."""
    weights.save(target, weights.load(source, CompactSettings), read_weights_record(source), half=True)
