import numpy as np
import pytest

from skinrepro.superpixels.quality import best_jaccard, boundary_recall

STRIPES = np.tile(np.arange(256) // 64, (20, 1))


def left_of(x):
    return np.tile(np.arange(256) < x, (20, 1))


def test_the_best_jaccard_takes_a_superpixel_only_if_that_pays():
    assert best_jaccard(STRIPES, left_of(128)) == 1
    assert best_jaccard(STRIPES, left_of(70)) == pytest.approx(64 / 70)
    assert best_jaccard(STRIPES, left_of(120)) == pytest.approx(120 / 128)


def test_boundary_recall_allows_one_pixel():
    assert boundary_recall(STRIPES, left_of(66)) == 1
    assert boundary_recall(STRIPES, left_of(67)) == 0
