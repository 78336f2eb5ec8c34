"""Figs. 1 to 3 of Vesal et al. Each is drawn from whichever samples it is given, with the run's networks.

torch is imported only when a picture is drawn, so that tables and charts do not wait for it.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from skinrepro.data.datasets import Sample
from skinrepro.imaging import drawing
from skinrepro.imaging.masks import box_of
from skinrepro.imaging.outline import mask_by
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.methods import segmenter
from skinrepro.report.examples import Example, small_to_large
from skinrepro.report.style import picture_grid
from skinrepro.runs import Run
from skinrepro.two_stage.settings import DetectorSettings


def _detected_boxes(run: Run, examples: list[Example]) -> np.ndarray:
    """The published detector's box for each example (N, 4), in that example's pixels. No box is all zeros."""
    from skinrepro.learning import weights
    from skinrepro.two_stage import pipeline

    detector = weights.load(run.trained("detector"), DetectorSettings)
    size = run.profile.size
    images = np.stack([resize(example.image, size) for example in examples])
    as_shares = pipeline.detect(detector, images)[:, :4] / np.tile(size, 2)
    return as_shares * np.tile([size_of(example.image) for example in examples], 2)


def architecture(samples: Sequence[Sample], run: Run) -> Figure:
    """Fig. 1: the detector's parts. It shows no image."""
    from skinrepro.report.architecture import detector_diagram

    return detector_diagram()


def detections(samples: Sequence[Sample], run: Run) -> Figure:
    """Fig. 2: the true box in green and the detected one in red."""
    from skinrepro.two_stage.box_scores import box_iou

    examples = small_to_large(samples)
    pictures = []
    for (image, truth), box in zip(examples, _detected_boxes(run, examples), strict=True):
        painted = drawing.box(image, box_of(truth), drawing.GREEN)
        painted = drawing.box(painted, box, drawing.RED)
        title = f"IoU {box_iou(box[None], truth[None])[0]:.2f}" if box.any() else "no box"
        pictures.append((title, painted))
    return picture_grid(pictures, columns=4)


def two_stage_masks(samples: Sequence[Sample], run: Run) -> Figure:
    """Fig. 3: the two-stage method's mask beside that of SkinNet alone."""
    examples = small_to_large(samples)
    pictures = []
    for (image, truth), box in zip(examples, _detected_boxes(run, examples), strict=True):
        two_stage = mask_by(segmenter("two-stage", run.weights), image)
        alone = mask_by(segmenter("skinnet", run.weights), image)
        painted = drawing.box(image, box)
        painted = drawing.contour(painted, truth, drawing.GREEN)
        painted = drawing.contour(painted, alone, drawing.YELLOW)
        painted = drawing.contour(painted, two_stage, drawing.RED)
        title = f"two-stage {score(two_stage, truth)['JI']:.2f}, alone {score(alone, truth)['JI']:.2f}"
        pictures.append((title, painted))
    return picture_grid(pictures, columns=4)
