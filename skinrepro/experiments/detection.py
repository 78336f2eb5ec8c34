"""The detector's boxes, its accuracy in both readings, and the depth of its base network."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import pandas as pd
import torch

from skinrepro.data.cache import stack
from skinrepro.data.datasets import Sample
from skinrepro.data.manifests import official_images
from skinrepro.experiments.scoring import labelled
from skinrepro.experiments.training import train_on
from skinrepro.imaging.sizes import Size
from skinrepro.imaging.stacks import Stack
from skinrepro.learning import weights
from skinrepro.learning.device import as_batch, autocast
from skinrepro.runs import Run
from skinrepro.support.errors import UsageError
from skinrepro.support.parallel import progress
from skinrepro.two_stage.box_scores import box_iou
from skinrepro.two_stage.detector import Detector
from skinrepro.two_stage.pipeline import detect
from skinrepro.two_stage.settings import DetectorSettings

DETECTORS = ("detector", "detector-tuned")
EDGES = ["left", "top", "right", "bottom"]  # stored as shares of the image's sides


def batches(samples: Sequence[Sample], size: Size, what: str) -> Iterator[tuple[Sequence[Sample], Stack]]:
    for start in progress(range(0, len(samples), 16), what):
        yield samples[start : start + 16], stack(samples[start : start + 16], size)


def _found(path: Path, samples: Sequence[Sample], size: Size) -> pd.DataFrame:
    """Each image's box, score and IoU; and its proposals' IoUs and lesion scores, as space-separated lists."""
    detector, parts = cast(Detector, weights.load(path, DetectorSettings)), []
    for some, data in batches(samples, size, path.stem):
        found = detect(detector, data.images)
        with torch.inference_mode(), autocast(detector.device):
            judged = detector.judge_proposals(*(as_batch(part, detector.device) for part in (data.images, data.masks)))
        rows = pd.DataFrame(found / [*size, *size, 1], columns=[*EDGES, "score"]).assign(
            iou=box_iou(found[:, :4], data.masks)
        )
        for column, name in enumerate(("proposal_ious", "proposal_scores")):
            rows[name] = [" ".join(f"{value:.2f}" for value in regions[:, column].tolist()) for regions in judged]
        parts.append(labelled(rows, image_id=[sample.id for sample in some]))
    return pd.concat(parts)


def _paper_split(run: Run, epochs: int) -> Iterator[pd.DataFrame]:
    """The paper judges its detector on a 70/20/10 split of the training set, which needs a detector of its own."""
    part_of, training = official_images()["detection_split"], run.dataset.split("train")
    parts = {name: [s for s in training if part_of.get(s.id) == name] for name in ("train", "validation", "test")}
    if all(parts.values()):
        path = train_on(run, "detector-70", run.settings("detector", epochs), parts["train"])
        for name, split in (("validation", "20% of training"), ("test", "10% of training")):
            rows = _found(path, parts[name], run.profile.size)
            yield labelled(rows, detector="detector-70", dataset=run.dataset.name, fold=0, split=split)


def find_boxes(run: Run, epochs: int = 0) -> pd.DataFrame:
    """Run both detectors over the validation and test images. Later analyses work from these rows."""
    sets = {(name, "test"): samples for name, samples in run.test_sets.items()}
    sets[run.dataset.name, "validation"] = run.dataset.split("validation")
    parts = [
        labelled(
            _found(run.trained(name, fold), samples, run.profile.size),
            detector=name,
            dataset=dataset,
            fold=fold,
            split=split,
        )
        for name in DETECTORS
        for fold in run.folds
        for (dataset, split), samples in sets.items()
        if samples
    ]
    rows = pd.concat([*parts, *(_paper_split(run, epochs) if run.profile.detection_split else [])])
    run.write("detections", rows)
    return rows


def depth_experiment(run: Run, depths: str, epochs: int = 0) -> pd.DataFrame:
    """Train the published detector with its base network cut after each of these ResNet stages ("2,3,4")."""
    stages = depths.replace(",", " ").split()
    if not set(stages) <= set("1234"):
        raise UsageError(f"depths is {depths!r}; expected ResNet stages from 1 to 4, such as 2,3,4.")
    settings, parts = cast(DetectorSettings, run.settings("detector", epochs)), []
    for stage in map(int, stages):
        name = "detector" if stage == settings.base_stages else f"detector-depth{stage}"
        path = train_on(run, name, replace(settings, base_stages=stage), run.dataset.training(0))
        rows = _found(path, run.dataset.validation(0), run.profile.size)
        parts.append(labelled(rows[["image_id", "iou"]], base_stages=stage, epochs=settings.schedule.epochs))
    rows = pd.concat(parts) if parts else pd.DataFrame()
    run.write("depth", rows)
    return rows
