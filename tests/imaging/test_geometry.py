import numpy as np
import pytest

from skinrepro.imaging import geometry


@pytest.mark.parametrize("seed", range(5))
def test_a_similarity_moves_points_and_masks_alike(seed):
    rng = np.random.default_rng(seed)
    source, target = rng.uniform(30, 60, (2, 2))
    zoom = rng.uniform(0.5, 2)
    transform = geometry.similarity(source, target, zoom, rng.uniform(0, 360))
    ys, xs = np.indices((100, 100))
    disc = np.hypot(xs - source[0], ys - source[1]) < 12

    assert geometry.apply(transform, source) == pytest.approx(target, abs=1e-4)
    assert geometry.zoom_at(transform, source) == pytest.approx(zoom)
    assert geometry.centroid(geometry.warp(disc, transform, (100, 100))) == pytest.approx(target, abs=0.5)
