"""Vesal's Table 2, and how much of a two-stage score is the box's doing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch

from skinrepro.data.datasets import Sample
from skinrepro.experiments.detection import DETECTORS, EDGES, batches, is_phantom_set
from skinrepro.experiments.scoring import labelled, scored
from skinrepro.imaging.masks import box_of
from skinrepro.imaging.sizes import Size
from skinrepro.imaging.stacks import Stack
from skinrepro.learning.boxes import jittered
from skinrepro.learning.device import seeded
from skinrepro.methods import METHODS, methods_of
from skinrepro.runs import Run
from skinrepro.runs.results import Results
from skinrepro.support.errors import InputError
from skinrepro.two_stage.box_scores import box_iou, scores_in_box
from skinrepro.two_stage.pipeline import NO_BOX, TwoStage

TRUE_BOX = "two-stage-true-box"
JITTERS = (0.03, 0.06, 0.12, 0.2)  # how far the true box's edges are shaken, as shares of its sides
_ON_CROPS = ("skinnet-crops", "skinnet-crops-tuned")

BoxesById = dict[str, np.ndarray]


def recorded_boxes(run: Run, detector: str, fold: int, dataset: str, samples: Sequence[Sample]) -> BoxesById:
    """The boxes that `find_boxes` stored for one test set's samples, in pixels of the run's size."""
    rows = Results(run.folder)["detections"]
    of_detector = (rows["detector"] == detector) & (rows["fold"] == fold)
    of_test_set = (rows["dataset"] == dataset) & (rows["split"] == "test")  # ids may recur in another set
    rows = rows[of_detector & of_test_set]
    edges_px = rows[EDGES].to_numpy() * np.tile(run.profile.size, 2)
    boxes = dict(zip(rows["image_id"], edges_px, strict=True))
    for sample in samples:
        if sample.id not in boxes:
            raise InputError(f"No box is recorded for {sample.id}. Run 02_detector.ipynb with the same images first.")
    return boxes


def _true_boxes(data: Stack) -> np.ndarray:
    return np.array([box_of(mask) for mask in data.masks])


def _method_rows(run: Run, method: str, fold: int, dataset: str, samples: Sequence[Sample]) -> pd.DataFrame:
    """One method's scores. Its boxes are the detector's recorded ones, the true ones, or none."""
    *detectors, skinnet = ("skinnet-crops",) if method == TRUE_BOX else METHODS[method].networks
    detected = recorded_boxes(run, detectors[0], fold, dataset, samples) if detectors else {}
    model = TwoStage(run.trained(skinnet, fold))

    rows = []
    for some, data in batches(samples, run.profile.size, method, model.skinnet):
        if detectors:
            boxes = np.array([detected[sample.id] for sample in some])
        elif method == TRUE_BOX:
            boxes = _true_boxes(data)
        else:
            boxes = None
        for sample, outline in zip(some, model.within(data.images, boxes), strict=True):
            rows.append(scored(sample, outline) | {"no_box": outline.note == NO_BOX})
    return pd.DataFrame(rows)


def score_networks(run: Run) -> pd.DataFrame:
    """Score each of Vesal's methods, and SkinNet given the true box, on every test set and in every fold.

    Returns:
        A row for each method, dataset, fold and image, as stored in the run's segmentation table.
    """
    methods = [method.name for method in methods_of("vesal")] + [TRUE_BOX]
    parts = []
    for dataset, samples in run.test_sets.items():
        for method in methods:
            for fold in run.folds:
                rows = _method_rows(run, method, fold, dataset, samples)
                rows = rows.assign(synthetic=is_phantom_set(run, dataset))
                parts.append(labelled(rows, method=method, dataset=dataset, fold=fold))
    rows = pd.concat(parts)
    run.write("segmentation", rows, part="networks")
    return rows


def _shaken_boxes(true: np.ndarray, size: Size) -> dict[str, np.ndarray]:
    """For each of the jitters, a shaken copy of the boxes (N, 4) that stays inside the frame."""
    shaken = {}
    for amount in JITTERS:
        boxes = jittered(torch.tensor(true), amount).numpy()
        shaken[f"jitter {amount}"] = boxes.clip(0, np.tile(size, 2))
    return shaken


def _box_rows(model: TwoStage, samples: Sequence[Sample], data: Stack, boxes: np.ndarray) -> list[dict[str, Any]]:
    """How good each box is, and how good the mask that SkinNet finds in it."""
    height, width = data.masks.shape[1:]
    ious = box_iou(boxes, data.masks)
    outlines = model.within(data.images, boxes)
    rows = []
    for sample, truth, box, iou, outline in zip(samples, data.masks, boxes, ious, outlines, strict=True):
        scores = scores_in_box(outline.mask((width, height)), truth, box)
        rows.append({"image_id": sample.id, "iou": iou, **scores})
    return rows


def box_study(run: Run) -> pd.DataFrame:
    """Give each crop-trained SkinNet of fold 0 the true box, boxes shaken more and more, and both detectors' boxes.

    Returns:
        A row for each network, kind of box and test image, as stored in results/box_study.csv.
    """
    samples = run.dataset.split("test")
    size = run.profile.size
    models = {name: TwoStage(run.trained(name)) for name in _ON_CROPS}
    detected = {name: recorded_boxes(run, name, 0, run.dataset.name, samples) for name in DETECTORS}

    parts = []
    with seeded(run.record["seed"]):
        for some, data in batches(samples, size, "box study"):
            true = _true_boxes(data)
            given = {"true": true} | _shaken_boxes(true, size)
            for detector, by_id in detected.items():
                given[detector] = np.array([by_id[sample.id] for sample in some])
            for kind, boxes in given.items():
                for network, model in models.items():
                    rows = pd.DataFrame(_box_rows(model, some, data, boxes))
                    parts.append(labelled(rows, network=network, box=kind))

    rows = pd.concat(parts, ignore_index=True)
    run.write("box_study", rows)
    return rows
