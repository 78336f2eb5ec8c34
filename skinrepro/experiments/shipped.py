"""The shipped model: its scores, its retraining, fine-tuning, other sizes, plain skin, and other things."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import skimage.data
from matplotlib.cbook import get_sample_data
from PIL import Image
from sklearn.datasets import load_sample_image

from skinrepro.batch.analysis import analyse
from skinrepro.data.check import checked_dataset
from skinrepro.data.datasets import Sample
from skinrepro.experiments import fine_tuning
from skinrepro.experiments.detection import is_phantom_set
from skinrepro.experiments.scoring import labelled, rows_of, score_method, spread_out, with_truth
from skinrepro.imaging.decoding import as_image, read_image
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.masks import grow
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.learning.records import weights_file
from skinrepro.methods import methods_of, segment, segmenter
from skinrepro.runs import Run

_COMPARED = ("default", "lf-slic-refined")  # the network, and the best method that has none
_OF_SCIKIT_IMAGE = ("clock", "colorwheel", "horse", "hubble_deep_field", "logo", "moon", "page")
_CLEARANCE = 0.05  # skin counts as plain this far from the lesion, as a share of the image's width


def score_shipped(run: Run) -> pd.DataFrame:
    """Score each of the kit's own methods in the registry on every test set.

    Returns:
        A row for each method, dataset and image, as stored in the run's segmentation table.
    """
    parts = []
    for dataset, samples in run.test_sets.items():
        for method in methods_of("kit"):
            find = segmenter(method.name, run.folder if method.needs_weights else None)
            rows = score_method(find, samples, method=method.name, dataset=dataset, fold=0)
            parts.append(rows.assign(synthetic=is_phantom_set(run, dataset)))
    rows = pd.concat(parts)
    run.write("segmentation", rows, part="shipped")
    return rows


def held_out_scores(run: Run) -> pd.DataFrame:
    """Scores and confidences on the validation images, as stored in results/held_out.csv."""
    models = {
        "default": segmenter("default"),
        "tight": segmenter("tight"),
        "lf-slic-refined": segmenter("lf-slic-refined"),
    }
    if not run.uses_shipped_weights:
        models["retrained in this run"] = segmenter("default", run.trained("compact"))
    samples = run.dataset.validation(0)
    parts = [score_method(find, samples, method=method, split="validation") for method, find in models.items()]
    rows = pd.concat(parts)[["method", "split", "image_id", "JI", "confidence"]]
    run.write("held_out", rows)
    return rows


def _at_two_sizes(sample: Sample) -> list[dict[str, Any]]:
    image = read_image(sample.image)
    truth = read_mask(sample.mask, of=sample.image)
    small_image = resize(image, fine_tuning.TRAINING_SIZE)
    rows = []
    for method in _COMPARED:
        from_full = segment(image, method)
        from_small = resize(segment(small_image, method), size_of(truth))
        scores = {
            "JI": score(from_full, truth)["JI"],
            "JI_at_256": score(from_small, truth)["JI"],
            "agreement": score(from_full, from_small)["JI"],
        }
        rows.append({"method": method, "image_id": sample.id, "split": sample.split, **scores})
    return rows


def other_sizes(run: Run, folders: list[str]) -> pd.DataFrame:
    """Segment images as they are and squeezed to 256×192, and compare the two masks.

    Args:
        run: Its profile limits the number of images from each folder.
        folders: Datasets of larger images. An empty name is passed over.

    Returns:
        A row for each folder, method and image, as stored in results/sizes.csv.
    """
    parts = []
    for folder in filter(None, folders):
        samples = spread_out(checked_dataset(folder).samples, run.profile.study_images)
        rows = rows_of(_at_two_sizes, samples, "other sizes")
        parts.append(labelled(rows, copy=Path(folder).name).assign(synthetic=False))
    rows = pd.concat(parts) if parts else pd.DataFrame()
    run.write("sizes", rows)
    return rows


def _plain_corners(image: np.ndarray, truth: np.ndarray) -> dict[str, np.ndarray]:
    """The ninths in the image's corners, by name, if they are clear of the lesion."""
    width, height = size_of(image)
    near_lesion = grow(truth, _CLEARANCE * width)
    top = slice(height // 3)
    bottom = slice(-height // 3, None)
    left = slice(width // 3)
    right = slice(-width // 3, None)
    windows = {
        "top left": (top, left),
        "top right": (top, right),
        "bottom left": (bottom, left),
        "bottom right": (bottom, right),
    }
    return {name: image[window].copy() for name, window in windows.items() if not near_lesion[window].any()}


def _false_outlines(sample: Sample) -> list[dict[str, Any]]:
    corners = _plain_corners(*with_truth(sample))
    rows = []
    for method in _COMPARED:
        for corner, skin in corners.items():
            outline = segmenter(method)(skin)
            found = {"outlined": outline.mask(size_of(outline.level)).any(), "confidence": outline.confidence}
            rows.append({"method": method, "image_id": sample.id, "corner": corner, **found})
    return rows


def plain_skin(run: Run, sharper: str = "") -> pd.DataFrame:
    """Segment pieces of images that hold no lesion, so that every outline is false.

    Args:
        run: Gives the validation images, and limits their number.
        sharper: A dataset of larger images to use instead.

    Returns:
        A row for each method and clear corner, as stored in results/plain_skin.csv.
    """
    samples = checked_dataset(sharper).samples if sharper else run.dataset.validation(0)
    rows = rows_of(_false_outlines, spread_out(samples, run.profile.study_images), "plain skin")
    rows = rows.assign(images=Path(sharper).name or "validation", synthetic=run.record["synthetic"] and not sharper)
    run.write("plain_skin", rows)
    return rows


def _sample_pictures() -> dict[str, np.ndarray]:
    """Pictures that come with the kit's libraries, less those that the shipped model was trained on."""
    pictures = {name: getattr(skimage.data, name)() for name in _OF_SCIKIT_IMAGE}
    pictures |= {name: load_sample_image(f"{name}.jpg") for name in ("china", "flower")}
    pictures["portrait"] = read_image(str(get_sample_data("grace_hopper.jpg", asfileobj=False)))
    return {name: as_image(Image.fromarray(pixels)) for name, pixels in pictures.items()}


def other_pictures(run: Run) -> pd.DataFrame:
    """Segment pictures that are no dermoscopy, so that every "ok" is false.

    Returns:
        A row for each picture, as stored in results/other_pictures.csv.
    """
    rows = pd.DataFrame(
        {"picture": name, "status": analyse(image).status} for name, image in _sample_pictures().items()
    )
    run.write("other_pictures", rows.assign(synthetic=False))
    return rows


def fine_tune(run: Run, folder: str, epochs: int = 0) -> pd.DataFrame:
    """Train the shipped model further on a user's images and masks, and score both models on those held back.

    Args:
        run: The weights become its weights/fine-tuned-fold0.safetensors.
        folder: The dataset. Its test images are held back. "" does nothing.
        epochs: 0 means `fine_tuning.EPOCHS`.

    Returns:
        A row for each model and test image that neither was trained on, as stored in results/fine_tuning.csv.
    """
    if not folder:
        return pd.DataFrame()
    path = weights_file(run.folder, "fine-tuned")
    rows = fine_tuning.fine_tune(folder, path, epochs, run.record["seed"]).assign(synthetic=False)
    run.write("fine_tuning", rows)
    return rows
