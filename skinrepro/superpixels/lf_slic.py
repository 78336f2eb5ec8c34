"""LF-SLIC segmentation from image to mask, keeping every step for inspection."""

from dataclasses import dataclass

import numpy as np

from skinrepro.images import resize, scaled, size_of
from skinrepro.masks import main_piece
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
    return resize(image, scaled(size_of(image), settings.long_side))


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
