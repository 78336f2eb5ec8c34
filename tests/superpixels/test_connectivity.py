import numpy as np
import pytest
from skimage import measure

from skinrepro.superpixels.connectivity import connect


@pytest.mark.parametrize("seed", range(6))
def test_it_finds_the_same_pieces_as_scikit_image(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(-1, 2, (40, 50)).repeat(rng.integers(1, 12, 50), axis=1).astype(np.int32)
    assert np.array_equal(connect(labels.copy(), 1) + 1, measure.label(labels + 2, connectivity=1))


def test_a_small_stray_joins_its_left_neighbour_but_a_clusters_only_piece_stays():
    labels = np.array([[5, 5, 5, 7, 7, 7], [5, 5, 5, 7, 5, 7], [5, 9, 5, 7, 7, 7]], np.int32)
    assert connect(labels, 3).tolist() == [[0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 1], [0, 2, 0, 1, 1, 1]]
