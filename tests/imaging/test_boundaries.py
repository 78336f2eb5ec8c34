import numpy as np
import pytest
from scipy import ndimage

from skinrepro.data.phantoms import phantom
from skinrepro.imaging.boundaries import boundary_scores
from skinrepro.imaging.sizes import resize


@pytest.mark.parametrize("seed", range(3))
def test_the_distances_are_those_of_a_distance_transform(seed):
    first, second = (phantom(number, (160, 120)).mask[30:] for number in (seed, seed + 5))  # cut by the frame
    borders = [mask ^ ndimage.binary_erosion(mask) for mask in (first, second)]
    distances = np.concatenate([ndimage.distance_transform_edt(~a)[b] for a, b in (borders, borders[::-1])])
    distances *= 100 / np.hypot(90, 160)
    scores = boundary_scores(first, second)
    assert (scores["HD95"], scores["ASD"]) == pytest.approx((np.percentile(distances, 95), distances.mean()))


def test_the_resolution_hardly_matters(drawn):
    moved = np.roll(drawn.mask, 12, axis=1)
    large = boundary_scores(resize(moved, (2048, 1536)), resize(drawn.mask, (2048, 1536)))
    assert large == pytest.approx(boundary_scores(moved, drawn.mask), rel=0.12) and 0.1 < large["BF"] < 0.6


def test_empty_masks(drawn):
    empty = np.zeros_like(drawn.mask)
    assert boundary_scores(empty, empty) == boundary_scores(drawn.mask, drawn.mask) == {"HD95": 0, "ASD": 0, "BF": 1}
    assert (
        boundary_scores(empty, drawn.mask) == boundary_scores(drawn.mask, empty) == {"HD95": 100, "ASD": 100, "BF": 0}
    )
