import cv2
import numpy as np

from skinrepro.imaging.masks import grow
from skinrepro.superpixels.artifacts import find_artifacts


def test_hough_finds_hair_and_bubbles_but_not_a_round_lesion():
    grey = cv2.circle(np.full((384, 512), 190, np.uint8), (250, 190), 70, 70, -1)
    cv2.line(grey, (20, 20), (200, 60), 30, 2)
    cv2.circle(grey, (430, 80), 16, 20, 2, cv2.LINE_AA)
    cv2.ellipse(grey, (430, 290), (21, 15), 0, 0, 360, 20, 2, cv2.LINE_AA)

    found = grow(find_artifacts(np.dstack([grey] * 3)), 3)

    assert found[40, 110], "the hair"
    assert found[80, 446], "the round bubble"
    assert found[290, 451], "the oval bubble"
    assert not found[110:270, 170:330].any(), "the lesion"
