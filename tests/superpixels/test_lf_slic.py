from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest
from sklearn.cluster import MeanShift
from sklearn.metrics import adjusted_rand_score

from skinrepro.data.phantoms import phantom
from skinrepro.imaging.masks import grow
from skinrepro.imaging.scores import score
from skinrepro.superpixels import artifacts
from skinrepro.superpixels.graph import Graph
from skinrepro.superpixels.labelling import grubbs_bound, mean_shift
from skinrepro.superpixels.lf_slic import lf_slic
from skinrepro.superpixels.refined import cleaning, trees, voting
from skinrepro.superpixels.settings import PUBLISHED


def test_grubbs_bound_matches_the_two_sided_table():
    assert grubbs_bound(np.array([10, 20, 100]), 0.05) == pytest.approx([2.290, 2.708, 3.384], abs=2e-3)


def test_mean_shift_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    points = rng.uniform(0, 30, (4, 5))[rng.integers(4, size=200)] + rng.normal(0, 1, (200, 5))
    assert adjusted_rand_score(mean_shift(points / 5), MeanShift(bandwidth=5).fit(points).labels_) == 1


def test_the_graph_of_a_painted_scene():
    labels = np.kron(np.arange(9).reshape(3, 3), np.ones((4, 4), np.int32))
    graph = Graph.of(np.dstack([labels * 10] * 3).astype(np.uint8), labels)
    assert sorted(graph.edges[graph.edges[:, 0] == 0, 1]) == [1, 3, 4]  # 8-connected
    assert np.flatnonzero(~graph.on_border).tolist() == [4]
    assert graph.bandwidth().tolist() == [4, 4, 40, 40, 40]


def test_skin_starts_at_the_border_and_only_grows(drawn):
    steps = lf_slic(drawn.image)
    assert np.array_equal(steps.rounds[0] >= 0, steps.graph.on_border) and len(steps.anchors) > 0
    assert all(((a >= 0) <= (b >= 0)).all() and (a < 0).sum() > (b < 0).sum() for a, b in pairwise(steps.rounds))
    assert not np.array_equal(steps.seeds, lf_slic(drawn.image, replace(PUBLISHED, seed=1)).seeds)


def test_it_finds_most_phantoms():
    some = [phantom(seed, (256, 171 + 5 * seed)) for seed in range(15)]
    assert np.median([score(lf_slic(p.image).mask, p.mask)["JI"] for p in some]) > 0.7


def test_an_image_with_no_sift_point_gets_a_grid():
    steps = lf_slic(np.full((100, 150, 3), 150, np.uint8))
    assert len(steps.anchors) == 0 and len(steps.seeds) == pytest.approx(150, rel=0.1) and not steps.mask.any()


def test_hough_finds_hair_and_bubbles_but_not_a_round_lesion():
    grey = cv2.circle(np.full((384, 512), 190, np.uint8), (250, 190), 70, 70, -1)
    cv2.line(grey, (20, 20), (200, 60), 30, 2)
    cv2.circle(grey, (430, 80), 16, 20, 2, cv2.LINE_AA)
    cv2.ellipse(grey, (430, 290), (21, 15), 0, 0, 360, 20, 2, cv2.LINE_AA)
    found = grow(artifacts.find_artifacts(np.dstack([grey] * 3)), 3)
    assert found[40, 110] and found[80, 446] and found[290, 451]
    assert not found[110:270, 170:330].any()


def test_cleaning_takes_out_corners_and_hair():
    plain, marked = (phantom(3, (256, 192), features).image for features in ((), ("hair", "vignette")))
    cleaned, in_view = cleaning.clean(marked)
    assert not in_view[0, 0] and in_view[96, 128] and cleaning.clean(plain)[1].all()
    assert (cleaned.astype(int) - plain < -70).sum() < 0.25 * (marked.astype(int) - plain < -70).sum()


def test_stored_trees_predict_what_they_learned():
    cues = np.random.default_rng(0).normal(size=(6000, 3))
    lesion = (cues[:, 0] > 0.3) & (cues[:, 2] < 0.5)
    fitted = trees.fit_trees(cues, lesion, np.ones(6000), 80)
    chance = trees.chance_of_lesion(fitted, cues)
    assert ((chance > 0.5) == lesion).mean() > 0.98 and chance.mean() == pytest.approx(lesion.mean(), abs=0.01)


def test_the_voters_can_be_fitted_again(drawn):
    some = [phantom(seed, (256, 192)) for seed in range(10, 18)]
    voters = voting.fit_voters(np.array([p.image for p in some]), np.array([p.mask for p in some]), trees=40)
    assert score(voting.refined_outline(drawn.image, voters).mask((512, 384)), drawn.mask)["JI"] > 0.8
