import numpy as np
import pytest

from skinrepro.superpixels.assignment import UNREACHED, cut_into_tiles, draw_labels, reassign

SPACE_WEIGHT = 3.0
BAND = (0, 3)


@pytest.fixture
def lab():
    return np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)


def pixels_of(lab):
    ys, xs = np.indices(lab.shape[:2])
    return np.dstack([xs, ys, lab])


def random_centres(seed):
    return np.random.default_rng(seed).uniform(0, [31, 23, 255, 255, 255], (6, 5)).astype(np.float32)


def nearest_by_the_formula(lab, centres):
    weights = [SPACE_WEIGHT, SPACE_WEIGHT, (100 / 255) ** 2, 1, 1]
    return ((pixels_of(lab)[:, :, None] - centres) ** 2 @ weights).argmin(axis=2)


def test_each_pixel_gets_its_nearest_centre(lab):
    centres = random_centres(1)
    labels = np.empty((24, 32), np.int32)
    draw_labels(cut_into_tiles(lab), centres, np.full(6, 99.0), SPACE_WEIGHT, labels, BAND)
    assert np.array_equal(labels, nearest_by_the_formula(lab, centres))


def test_a_centre_takes_only_the_tiles_that_its_window_touches(lab):
    centres = np.array([[7, 3, 0, 0, 0]], np.float32)
    labels = np.empty((24, 32), np.int32)
    draw_labels(cut_into_tiles(lab), centres, np.array([2.0]), SPACE_WEIGHT, labels, BAND)
    expected = np.full((24, 32), UNREACHED)
    expected[:8, :16] = 0
    assert np.array_equal(labels, expected)


def test_the_sums_follow_the_pixels_from_round_to_round(lab):
    owners = np.full((3, 4, 64), UNREACHED, np.int32)
    sums = np.zeros((7, 6), np.int64)
    for seed in (1, 2):
        centres = random_centres(seed)
        reassign(cut_into_tiles(lab), centres, np.full(6, 99.0), SPACE_WEIGHT, BAND, owners, sums)
        nearest = nearest_by_the_formula(lab, centres)
        for k in range(6):
            own = pixels_of(lab)[nearest == k]
            assert sums[k].tolist() == [*own.sum(axis=0), len(own)]
