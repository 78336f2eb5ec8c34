"""LF-SLIC segmentation from image to mask (Navarro, section III-A), keeping every step for inspection."""

from dataclasses import dataclass

import numpy as np

from skinrepro.imaging.masks import main_piece
from skinrepro.imaging.outline import Outline, outline_of_mask
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of, with_long_side
from skinrepro.imaging.thresholds import otsu
from skinrepro.superpixels.artifacts import find_artifacts
from skinrepro.superpixels.graph import Graph
from skinrepro.superpixels.labelling import LESION, label_rounds
from skinrepro.superpixels.seeds import lf_superpixels
from skinrepro.superpixels.settings import PUBLISHED, LfSlicSettings


@dataclass(frozen=True)
class Steps:
    """What each step of LF-SLIC made. Everything is at the working size (H, W).

    Attributes:
        image: The resized image (H, W, 3).
        anchors: Its SIFT points (A, 2), as (x, y).
        seeds: SLIC's starting centres (S, 2), the green points of Fig. 2.
        graph: The superpixels.
        artifacts: The pixels (H, W) that the Hough transform voted for.
        rounds: For each round of Fig. 3, every superpixel's skin region, or -1 for lesion.
        mask: The lesion (H, W).
    """

    image: np.ndarray
    anchors: np.ndarray
    seeds: np.ndarray
    graph: Graph
    artifacts: np.ndarray
    rounds: list[np.ndarray]
    mask: np.ndarray


def lf_slic(image: np.ndarray, settings: LfSlicSettings = PUBLISHED) -> Steps:
    """Segment a lesion as section III-A does: seeds, superpixels, labelling and artifact removal.

    Args:
        image: RGB uint8 (H, W, 3), of any size. The paper assumes one lesion, wholly inside the frame.
        settings: By default, our reading of the paper.

    Returns:
        The mask and the steps that led to it, at the working size. `skinrepro.segment(image, "lf-slic")` gives the
        mask at the image's own size.
    """
    image = working_copy(image, settings)
    anchors, seeds, labels = lf_superpixels(image, settings)
    graph = Graph.of(image, labels)
    artifacts = find_artifacts(image) if settings.remove_artifacts else np.zeros(labels.shape, bool)
    rounds, mask = classify(graph, artifacts, settings)
    return Steps(image, anchors, seeds, graph, artifacts, rounds, mask)


def working_copy(image: np.ndarray, settings: LfSlicSettings) -> np.ndarray:
    """An image or mask at the size at which LF-SLIC works: `settings.long_side` pixels on its long side."""
    return resize(image, with_long_side(size_of(image), settings.long_side))


def classify(graph: Graph, artifacts: np.ndarray, settings: LfSlicSettings) -> tuple[list[np.ndarray], np.ndarray]:
    """Label superpixels as skin or lesion. Call it again on the same superpixels to try another α.

    Args:
        graph: The superpixels.
        artifacts: A mask (H, W). A superpixel that holds any of its pixels is "re-classified into the N set".
        settings: Those of the labelling, and `single_lesion`.

    Returns:
        The rounds of labelling, and the lesion's mask (H, W).
    """
    rounds = label_rounds(graph, settings)
    is_lesion = rounds[-1] == LESION
    is_lesion[graph.labels[artifacts]] = False
    mask = is_lesion[graph.labels]
    if settings.single_lesion:
        mask = main_piece(mask)
    return rounds, mask


def lf_slic_outline(image: np.ndarray) -> Outline:
    """The `lf-slic` method. It gives no chances, so its confidence is its agreement with a plain threshold."""
    steps = lf_slic(image)
    agreement = score(steps.mask, otsu(steps.image))["JI"]
    return outline_of_mask(steps.mask, agreement)
