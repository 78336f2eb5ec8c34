import cv2
import numpy as np
import pytest

from skinrepro.change import growth
from skinrepro.imaging import geometry
from skinrepro.sp_sift import descriptor, distortions, evolution, features, matching
from skinrepro.sp_sift.matching import judge
from skinrepro.superpixels import slic


def test_the_descriptor_ignores_every_pixel_outside_its_superpixel(drawn):
    grey, labels = features.grey_of(drawn.image), slic(drawn.image, 150)
    noise = np.random.default_rng(0).integers(0, 256, grey.shape, np.uint8)
    points = sorted(cv2.SIFT.create(contrastThreshold=0.02).detect(grey), key=lambda point: point.size)
    for point in [*points[::15], points[-1]]:
        spoilt = np.where(labels == labels[round(point.pt[1]), round(point.pt[0])], grey, noise)
        assert np.array_equal(descriptor.describe(grey, [point], labels), descriptor.describe(spoilt, [point], labels))
    assert np.abs(descriptor.describe(grey, points, labels) - descriptor.describe(grey, points)).max() > 0.1


@pytest.mark.parametrize("kind", distortions.KINDS)
def test_without_superpixels_it_matches_as_well_as_opencv(drawn, kind):
    second, transform = distortions.distort(drawn.image, kind, 1)
    greys, sift = [features.grey_of(image) for image in (drawn.image, second)], cv2.SIFT.create(contrastThreshold=0.015)
    found = [sift.detectAndCompute(grey, None) for grey in greys]
    theirs = [features.Features.of(*pair) for pair in found]
    ours = [
        features.Features.of(points, descriptor.describe(grey, points))
        for grey, (points, _) in zip(greys, found, strict=True)
    ]
    correct = [judge(*pair, transform, (512, 384))[1].sum() for pair in (ours, theirs)]
    assert correct[0] >= 0.92 * correct[1] > 20


@pytest.mark.parametrize("name", features.DESCRIBERS)
def test_each_describer_puts_its_points_as_x_y(drawn, name):
    describe, shift = features.DESCRIBERS[name], geometry.similarity(np.zeros(2), np.array([32, 0]))
    _, correct, _ = judge(describe(drawn.image), describe(np.roll(drawn.image, 32, axis=1)), shift, (512, 384))
    assert correct.sum() >= 5 and correct.mean() > 0.6
    assert len(matching.match(describe(drawn.image * 0), describe(drawn.image))) == 0


def test_precision_and_recall_count_as_defined():
    first = features.Features(
        np.array([[1.0, 1], [20, 20], [30, 30], [99, 1]]), np.array([[1, 0], [0, 1], [0.5, 0.5], [1, 0]])
    )
    second = features.Features(np.array([[2.0, 1], [40, 40]]), np.eye(2))
    _, correct, unmatched = judge(first, second, np.eye(3), (50, 50))
    assert (correct.tolist(), unmatched) == ([True, False], 1)  # the fourth is out of view


@pytest.mark.parametrize("seed", range(5))
def test_transforms(seed):
    rng = np.random.default_rng(seed)
    source, target, zoom = rng.uniform(30, 60, 2), rng.uniform(30, 60, 2), rng.uniform(0.5, 2)
    transform = geometry.similarity(source, target, zoom, rng.uniform(0, 360))
    disc = np.hypot(*(np.indices((100, 100)) - source[::-1, None, None])) < 12
    assert geometry.apply(transform, source) == pytest.approx(target, abs=1e-4)
    assert geometry.zoom_at(transform, source) == pytest.approx(zoom)
    assert geometry.centroid(geometry.warp(disc, transform, (100, 100))) == pytest.approx(target, abs=0.5)


@pytest.mark.parametrize("kind", growth.KINDS)
def test_simulated_growth_is_as_asked_and_leaves_the_skin(drawn, kind):
    image, mask = growth.grow_lesion(drawn.image, drawn.mask, 1.2, kind)
    assert geometry.diameter(mask) / geometry.diameter(drawn.mask) == pytest.approx(1.2, abs=0.01)
    assert np.array_equal(image[:30], drawn.image[:30])


def test_the_papers_pipeline(drawn):
    grown, _ = growth.grow_lesion(drawn.image, drawn.mask, 1.2, "one-sided")
    result = evolution.evolution(drawn.image, np.roll(grown, 16, axis=0))
    assert geometry.apply(result.alignment.before_to_after, np.array([150.0, 150])) == pytest.approx([150, 166], abs=2)
    sizes = [geometry.diameter(mask) for mask in (result.before_mask, result.after_mask)]
    assert result.change_px == pytest.approx(sizes[1] - sizes[0], abs=8)
    assert evolution.evolution(drawn.image, drawn.image).change_px == pytest.approx(0, abs=0.1)
    assert np.isnan(evolution.evolution(drawn.image, drawn.image * 0).change_px)
