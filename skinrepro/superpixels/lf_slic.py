"""LF-SLIC segmentation from image to mask, keeping every step for inspection."""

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
    """Everything is at the working size."""

    image: np.ndarray
    anchors: np.ndarray  # SIFT points (x, y)
    seeds: np.ndarray
    graph: Graph
    artifacts: np.ndarray  # the pixels that Hough's transform voted for
    rounds: list[np.ndarray]  # in each round, every superpixel's skin region, or -1 for lesion
    mask: np.ndarray


def working_copy(image: np.ndarray, settings: LfSlicSettings) -> np.ndarray:
    return resize(image, with_long_side(size_of(image), settings.long_side))


def lf_slic(image: np.ndarray, settings: LfSlicSettings = PUBLISHED) -> Steps:
    """Seeds, superpixels, labelling and artifact removal, as in Navarro's section III-A."""
    image = working_copy(image, settings)
    anchors, seeds, labels = lf_superpixels(image, settings)
    graph = Graph.of(image, labels)
    artifacts = find_artifacts(image) if settings.remove_artifacts else np.zeros(labels.shape, bool)
    return Steps(image, anchors, seeds, graph, artifacts, *classify(graph, artifacts, settings))


def classify(graph: Graph, artifacts: np.ndarray, settings: LfSlicSettings) -> tuple[list[np.ndarray], np.ndarray]:
    """The rounds of labelling and the mask. Call it again on the same superpixels to try another α."""
    rounds = label_rounds(graph, settings)
    lesion = rounds[-1] == LESION
    lesion[graph.labels[artifacts]] = False
    return rounds, main_piece(lesion[graph.labels]) if settings.single_lesion else lesion[graph.labels]


def lf_slic_outline(image: np.ndarray) -> Outline:
    """The `lf-slic` method. It gives no chances, so its confidence is its agreement with a plain threshold."""
    steps = lf_slic(image)
    agreement = score(steps.mask, otsu(steps.image))["JI"]
    return outline_of_mask(steps.mask, agreement)
