from dataclasses import replace

import numpy as np
import pytest

from skinrepro.superpixels.clustering import grid_seeds
from skinrepro.superpixels.seeds import gaussian_seeds, place_seeds
from skinrepro.superpixels.settings import PUBLISHED


def test_seeds_are_shared_evenly_among_the_anchors_with_the_given_spread():
    anchors = np.array([[50.0, 50], [150, 50]])
    seeds = gaussian_seeds(anchors, (200, 100), count=2000, sigma_px=5, seed=0)
    left = seeds[seeds[:, 0] < 100]
    assert len(left) == 1000
    assert left.mean(axis=0) == pytest.approx([50, 50], abs=0.5)
    assert left.std(axis=0) == pytest.approx([5, 5], rel=0.1)


def test_seeds_outside_the_frame_are_mirrored_in():
    seeds = gaussian_seeds(np.array([[0.0, 99]]), (200, 100), count=500, sigma_px=300, seed=0)
    assert ((seeds > 0) & (seeds < [199, 99])).all()


def test_a_share_of_the_seeds_can_lie_on_a_grid():
    settings = replace(PUBLISHED, n_segments=20, grid_share=0.4)
    seeds = place_seeds(np.array([[50.0, 50]]), (200, 100), settings)
    assert len(seeds) == 20
    assert np.array_equal(seeds[12:], grid_seeds((200, 100), 8))
