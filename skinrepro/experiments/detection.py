"""The detector's boxes, the rows from which its accuracy is read, and the depth of its base network."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from skinrepro.data.cache import stack
from skinrepro.data.datasets import Sample
from skinrepro.data.manifests import official_images
from skinrepro.experiments.scoring import labelled
from skinrepro.experiments.training import curves, shipped_curves, train_on
from skinrepro.imaging.boxes import paired_iou
from skinrepro.imaging.sizes import Size
from skinrepro.imaging.stacks import Stack
from skinrepro.learning import weights
from skinrepro.learning.boxes import picture_size, true_boxes
from skinrepro.learning.device import as_batch, autocast
from skinrepro.learning.network import Network, resized
from skinrepro.learning.records import read_weights_record, weights_file
from skinrepro.runs import Run, shipped_weights
from skinrepro.runs.tables import HELD_OUT_FIFTH
from skinrepro.support.errors import UsageError
from skinrepro.support.parallel import progress
from skinrepro.two_stage.box_scores import box_iou
from skinrepro.two_stage.detector import Detector
from skinrepro.two_stage.settings import DetectorSettings

DETECTORS = ("detector", "detector-tuned")
EDGES = ["left", "top", "right", "bottom"]  # stored as shares of the image's sides
_BATCH = 16
_BATCH_PIXELS = 512 * 512  # of the network's input. Larger batches spend their time on getting memory


def batches(
    samples: Sequence[Sample], size: Size, what: str, network: Network | None = None
) -> Iterator[tuple[Sequence[Sample], Stack]]:
    """A few samples at a time, with their images and masks.

    Args:
        samples: All of them.
        size: Of the images and masks.
        what: The label of the progress bar.
        network: What the batches are for. One with a large input gets fewer samples at a time.
    """
    count = _BATCH
    if network:
        fitting = _BATCH_PIXELS // math.prod(network.settings.size)
        count = min(max(fitting, 1), _BATCH)
    for start in progress(range(0, len(samples), count), what):
        some = samples[start : start + count]
        yield some, stack(some, size)


def is_phantom_set(run: Run, dataset: str) -> bool:
    """Whether one of a run's test sets is synthetic. Those that the user adds are real, even in a phantom run."""
    return run.record["synthetic"] and dataset == run.dataset.name


def _as_text(values: Tensor, in_use: Tensor) -> str:
    return " ".join(f"{value:.2f}" for value in values[in_use].tolist())


@torch.inference_mode()
def _detection_rows(detector: Detector, data: Stack) -> pd.DataFrame:
    """For each image, its box and score, and its proposals' IoUs and lesion scores as lists separated by spaces."""
    images = as_batch(data.images, detector.device)
    with autocast(detector.device):
        proposals, refined = detector.regions(images)
        found = detector.final_boxes(images, refined).cpu().numpy()
    truth = true_boxes(resized(as_batch(data.masks, detector.device), detector.settings.size))
    proposal_ious = paired_iou(truth[:, None], proposals.boxes)

    boxes = found[:, :4]
    rows = pd.DataFrame(boxes / np.tile(picture_size(images), 2), columns=EDGES)
    return rows.assign(
        score=found[:, 4].astype(float),
        iou=box_iou(boxes, data.masks),
        proposal_ious=list(map(_as_text, proposal_ious, proposals.valid, strict=True)),
        proposal_scores=list(map(_as_text, refined.scores, proposals.valid, strict=True)),
    )


def _detections(path: Path, samples: Sequence[Sample], size: Size) -> pd.DataFrame:
    """A row for each image: the box that these weights find, its score and IoU, and the proposals behind it."""
    detector = cast(Detector, weights.load(path, DetectorSettings))
    parts = []
    for some, data in batches(samples, size, path.stem, detector):
        parts.append(labelled(_detection_rows(detector, data), image_id=[sample.id for sample in some]))
    return pd.concat(parts)


def _paper_split(run: Run, epochs: int) -> Iterator[pd.DataFrame]:
    """The paper judges its detector on a 70/20/10 split of the training set, which needs a detector of its own."""
    if run.uses_shipped_weights:
        if shipped_weights.has_recorded_images(run.record):
            run.write("training", shipped_curves("detector-70"), part="detector-70")
            yield shipped_weights.recorded_rows("detections", detector="detector-70")
        return

    part_of = official_images()["detection_split"]
    parts = {}
    for part in ("train", "validation", "test"):
        parts[part] = [sample for sample in run.dataset.split("train") if part_of.get(sample.id) == part]
    if not all(parts.values()):  # the images are not ISIC 2017's
        return

    path = train_on(run, "detector-70", run.study_settings(epochs), parts["train"])
    run.write("training", curves("detector-70", [path]), part="detector-70")
    for part, split in (("validation", "20% of training"), ("test", "10% of training")):
        rows = _detections(path, parts[part], run.profile.size).assign(synthetic=run.record["synthetic"])
        yield labelled(rows, detector="detector-70", dataset=run.dataset.name, fold=0, split=split)


def _held_out_fifth(run: Run) -> Iterator[pd.DataFrame]:
    """The fully trained detector on the fifth of the training set that it has not seen: nearly the paper's split."""
    path = run.trained("detector")
    seen = set(read_weights_record(path)["about"]["training_ids"])
    unseen = [sample for sample in run.dataset.split("train") if sample.id not in seen]
    if unseen:
        rows = _detections(path, unseen, run.profile.size).assign(synthetic=False)
        yield labelled(rows, detector="detector", dataset=run.dataset.name, fold=0, split=HELD_OUT_FIFTH)


def find_boxes(run: Run, epochs: int = 0) -> pd.DataFrame:
    """Run both detectors over the validation and test images, and store results/detections.csv.

    Args:
        run: Its detectors must be trained.
        epochs: For the detector of the paper's own split, if the profile has one. 0 is the profile's number.

    Returns:
        A row for each detector, fold and image. Every later analysis of boxes works from these.
    """
    sets = [(dataset, "test", samples) for dataset, samples in run.test_sets.items()]
    if validation := run.dataset.split("validation"):
        sets.append((run.dataset.name, "validation", validation))

    parts = []
    for name in DETECTORS:
        for fold in run.folds:
            for dataset, split, samples in sets:
                rows = _detections(run.trained(name, fold), samples, run.profile.size)
                rows = rows.assign(synthetic=is_phantom_set(run, dataset))
                parts.append(labelled(rows, detector=name, dataset=dataset, fold=fold, split=split))
    if run.profile.study_detector and run.dataset.name == "isic2017":
        parts += _held_out_fifth(run)
    if run.profile.detection_split:
        parts += _paper_split(run, epochs)

    rows = pd.concat(parts)
    run.write("detections", rows)
    return rows


def _stages_in(depths: str) -> list[int]:
    words = depths.replace(",", " ").split()
    if not set(words) <= {"1", "2", "3", "4"}:
        raise UsageError(f"depths is {depths!r}; expected ResNet stages from 1 to 4, such as 2,3,4.")
    return [int(word) for word in words]


def depth_experiment(run: Run, depths: str, epochs: int = 0) -> pd.DataFrame:
    """Vary the depth of the base network, as the paper did to choose it (section 2, "The Base Network").

    Args:
        run: Gives the published detector's settings, and fold 0's images.
        depths: The ResNet stages after which to cut, such as "2,3,4". Each needs a training. "" does nothing,
            but a run on the shipped weights and the recorded run's images then gets the recorded rows.
        epochs: Of each training. 0 is the profile's number.

    Returns:
        The box's IoU for each depth and validation image, as stored in results/depth.csv.
    """
    if run.uses_shipped_weights and not depths and shipped_weights.has_recorded_images(run.record):
        rows = shipped_weights.recorded_rows("depth")
        run.write("depth", rows)
        return rows

    settings = cast(DetectorSettings, run.study_settings(epochs))
    own = weights_file(run.folder, "detector")
    already_trained = weights.settings_in(own, DetectorSettings) if own.exists() else None
    width, height = settings.size
    schedule = {"epochs": settings.schedule.epochs, "input": f"{width}×{height}"}
    parts = []
    for stage in _stages_in(depths):
        variant = replace(settings, base_stages=stage)
        name = "detector" if variant == already_trained else f"detector-depth{stage}"
        path = train_on(run, name, variant, run.dataset.training(0))
        rows = _detections(path, run.dataset.validation(0), run.profile.size)
        parts.append(labelled(rows[["image_id", "iou"]], base_stages=stage, **schedule))

    rows = pd.concat(parts) if parts else pd.DataFrame()
    run.write("depth", rows)
    return rows
