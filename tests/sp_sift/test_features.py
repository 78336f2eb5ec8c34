import numpy as np
import pytest

from skinrepro.imaging.geometry import similarity
from skinrepro.sp_sift.features import DESCRIBERS, sift, sp_sift
from skinrepro.sp_sift.matching import judge, match


@pytest.mark.parametrize("name", DESCRIBERS)
def test_each_describer_puts_its_points_as_x_y(drawn, name):
    describe = DESCRIBERS[name]
    shifted = np.roll(drawn.image, 32, axis=1)
    shift = similarity(np.zeros(2), np.array([32, 0]))
    correct = judge(describe(drawn.image), describe(shifted), shift, (512, 384)).correct
    assert correct.sum() >= 5
    assert correct.mean() > 0.6


@pytest.mark.parametrize("name", DESCRIBERS)
def test_a_black_picture_has_no_features_and_matches_nothing(drawn, name):
    describe = DESCRIBERS[name]
    nothing = describe(np.zeros_like(drawn.image))
    assert nothing.points.shape == (0, 2)
    assert match(nothing, describe(drawn.image)).shape == (0, 2)


def test_sp_sift_keeps_sifts_points_and_describes_them_otherwise(drawn):
    plain, within = sift(drawn.image), sp_sift(drawn.image)
    assert np.array_equal(within.points, plain.points)
    cosines = (within.descriptors * plain.descriptors).sum(axis=1) / np.linalg.norm(plain.descriptors, axis=1)
    assert cosines.max() > 0.95  # a window that lies inside its superpixel
    assert cosines.min() < 0.6  # and one that mostly does not
