import cv2
import numpy as np
import pytest

from skinrepro.imaging.geometry import apply, centroid
from skinrepro.sp_sift.distortions import KINDS, distort
from skinrepro.support.errors import UsageError


@pytest.mark.parametrize("kind", ["scale", "viewpoint", "orientation"])
def test_the_transform_says_where_a_spot_went(kind):
    spot = np.array([130.0, 70])
    image = cv2.circle(np.zeros((200, 200, 3), np.uint8), (130, 70), 4, (255, 255, 255), -1)
    distorted, transform = distort(image, kind, seed=1)
    found = centroid(distorted[..., 0])
    assert found == pytest.approx(apply(transform, spot), abs=0.3)
    assert np.linalg.norm(found - spot) > 1


def test_light_changes_the_colours_and_moves_nothing(drawn):
    distorted, transform = distort(drawn.image, "light", seed=1)
    assert np.array_equal(transform, np.eye(3))
    assert np.abs(distorted.astype(int) - drawn.image).mean() > 3


@pytest.mark.parametrize("kind", KINDS)
def test_a_strength_of_nil_changes_nothing(drawn, kind):
    distorted, _ = distort(drawn.image, kind, seed=1, strength=0)
    assert np.array_equal(distorted, drawn.image)


def test_an_unknown_kind_lists_the_known(drawn):
    with pytest.raises(UsageError, match="light, scale, viewpoint, orientation"):
        distort(drawn.image, "blur", seed=0)
