from dataclasses import replace

import numpy as np
import pytest

from skinrepro.data.phantoms import phantom
from skinrepro.imaging.scores import score
from skinrepro.superpixels.labelling import LESION
from skinrepro.superpixels.lf_slic import classify, lf_slic
from skinrepro.superpixels.settings import PUBLISHED


def test_it_finds_most_phantoms():
    some = [phantom(seed, (256, 171 + 5 * seed)) for seed in range(15)]
    assert np.median([score(lf_slic(drawn.image).mask, drawn.mask)["JI"] for drawn in some]) > 0.7


def test_seeds_are_drawn_around_sift_points_and_skin_starts_at_the_border(drawn):
    steps = lf_slic(drawn.image)
    assert len(steps.anchors) > 0
    assert np.array_equal(steps.rounds[0] != LESION, steps.graph.on_border)
    assert not np.array_equal(steps.seeds, lf_slic(drawn.image, replace(PUBLISHED, seed=1)).seeds)


def test_an_image_with_no_sift_point_gets_a_grid():
    steps = lf_slic(np.full((100, 150, 3), 150, np.uint8))
    assert len(steps.anchors) == 0
    assert len(steps.seeds) == pytest.approx(150, rel=0.1)
    assert not steps.mask.any()


def test_one_artifact_pixel_turns_its_whole_superpixel_into_skin(drawn):
    graph = lf_slic(drawn.image).graph
    every_piece = replace(PUBLISHED, single_lesion=False)
    artifacts = np.zeros(graph.labels.shape, bool)
    _, untouched = classify(graph, artifacts, every_piece)

    y, x = np.argwhere(untouched)[0]
    artifacts[y, x] = True
    _, mask = classify(graph, artifacts, every_piece)

    assert np.array_equal(mask, untouched & (graph.labels != graph.labels[y, x]))
