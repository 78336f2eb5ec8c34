import cv2
import numpy as np
import pytest

from skinrepro.sp_sift.descriptor import describe
from skinrepro.sp_sift.distortions import KINDS, distort
from skinrepro.sp_sift.features import Features, grey_of
from skinrepro.sp_sift.matching import judge
from skinrepro.superpixels import slic


def test_it_ignores_every_pixel_outside_its_superpixel(drawn):
    grey = grey_of(drawn.image)
    labels = slic(drawn.image, 150)
    noise = np.random.default_rng(0).integers(0, 256, grey.shape, np.uint8)
    points = sorted(cv2.SIFT.create(contrastThreshold=0.02).detect(grey), key=lambda point: point.size)
    for point in [*points[::15], points[-1]]:
        x, y = point.pt
        spoilt = np.where(labels == labels[round(y), round(x)], grey, noise)
        descriptor = describe(grey, [point], labels)
        assert np.linalg.norm(descriptor) == pytest.approx(1, abs=0.01)
        assert np.array_equal(describe(spoilt, [point], labels), descriptor)
        assert not np.array_equal(describe(spoilt, [point]), descriptor)


@pytest.mark.parametrize("kind", KINDS)
def test_without_superpixels_it_matches_as_well_as_opencv(drawn, kind):
    distorted, transform = distort(drawn.image, kind, 1)
    ours, theirs = [], []
    for grey in (grey_of(drawn.image), grey_of(distorted)):
        points, descriptors = cv2.SIFT.create(contrastThreshold=0.015).detectAndCompute(grey, None)
        theirs.append(Features.of(points, descriptors))
        ours.append(Features.of(points, describe(grey, points)))

    ours_correct = judge(*ours, transform, (512, 384)).correct.sum()
    theirs_correct = judge(*theirs, transform, (512, 384)).correct.sum()
    assert ours_correct >= 0.92 * theirs_correct > 20
