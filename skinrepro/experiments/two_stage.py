"""Vesal's Table 2, and how much of a two-stage score is the box's doing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch

from skinrepro.data.datasets import Sample
from skinrepro.experiments.detection import EDGES, batches
from skinrepro.experiments.scoring import labelled, scored
from skinrepro.imaging.masks import box_of
from skinrepro.learning.boxes import jittered
from skinrepro.methods import METHODS, methods_of
from skinrepro.runs import Run
from skinrepro.runs.results import Results
from skinrepro.support.errors import InputError
from skinrepro.two_stage.box_scores import box_iou, scores_in_box
from skinrepro.two_stage.pipeline import TwoStage

TRUE_BOX = "two-stage-true-box"
JITTERS = (0.03, 0.06, 0.12, 0.2)


def recorded_boxes(run: Run, detector: str, fold: int, samples: Sequence[Sample]) -> dict[str, np.ndarray]:
    """The boxes that the detector notebook stored, by image id, in pixels of the run's size."""
    rows = Results(run.folder)["detections"]
    rows = rows[(rows["detector"] == detector) & (rows["fold"] == fold)]
    boxes = dict(zip(rows["image_id"], rows[EDGES].to_numpy() * (run.profile.size * 2), strict=True))
    if absent := [sample.id for sample in samples if sample.id not in boxes]:
        raise InputError(f"No box is recorded for {absent[0]}. Run 02_detector.ipynb with the same images first.")
    return boxes


def _method_rows(run: Run, method: str, fold: int, samples: Sequence[Sample]) -> pd.DataFrame:
    *detector, skinnet = ("skinnet-crops",) if method == TRUE_BOX else METHODS[method].networks
    stored = recorded_boxes(run, detector[0], fold, samples) if detector else {}
    model, rows = TwoStage(run.trained(skinnet, fold)), []
    for some, data in batches(samples, run.profile.size, method):
        boxes = np.array([stored[s.id] if stored else box_of(m) for s, m in zip(some, data.masks, strict=True)])
        outlines = model.within(data.images, boxes if model.skinnet.settings.crops else None)
        rows += [scored(s, outline) | {"no_box": bool(outline.note)} for s, outline in zip(some, outlines, strict=True)]
    return pd.DataFrame(rows)


def score_networks(run: Run) -> pd.DataFrame:
    """Score the four network methods, and SkinNet given the true box, in every fold."""
    rows = pd.concat(
        labelled(_method_rows(run, method, fold, samples), method=method, dataset=dataset, fold=fold)
        for dataset, samples in run.test_sets.items()
        for method in (*(entry.name for entry in methods_of("vesal")), TRUE_BOX)
        for fold in run.folds
    )
    run.write("segmentation", rows, part="networks")
    return rows


def box_study(run: Run) -> pd.DataFrame:
    """Give each crop-trained SkinNet the true box, boxes shaken more and more, and both detectors' boxes."""
    samples, size, rows = run.dataset.split("test"), run.profile.size, list[dict[str, Any]]()
    models = {name: TwoStage(run.trained(name)) for name in ("skinnet-crops", "skinnet-crops-tuned")}
    detected = {name: recorded_boxes(run, name, 0, samples) for name in ("detector", "detector-tuned")}
    torch.manual_seed(run.record["seed"])
    for some, data in batches(samples, size, "box study"):
        true = torch.tensor(np.array([box_of(mask) for mask in data.masks]))
        given = {"true": true.numpy()}
        given |= {f"jitter {amount}": jittered(true, amount).numpy().clip(0, size * 2) for amount in JITTERS}
        given |= {name: np.array([boxes[sample.id] for sample in some]) for name, boxes in detected.items()}
        for kind, boxes in given.items():
            overlaps = box_iou(boxes, data.masks)
            for network, model in models.items():
                for n, outline in enumerate(model.within(data.images, boxes)):
                    row = {"network": network, "box": kind, "image_id": some[n].id, "iou": overlaps[n]}
                    rows.append(row | scores_in_box(outline.mask(size), data.masks[n], boxes[n]))
    run.write("box_study", pd.DataFrame(rows))
    return pd.DataFrame(rows)
