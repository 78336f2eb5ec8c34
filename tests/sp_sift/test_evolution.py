"""The paper's pipeline against the truth: where it should work, and the two ways in which it is known to fail."""

import numpy as np
import pytest

from skinrepro.change.growth import grow_lesion
from skinrepro.data.phantoms import phantom
from skinrepro.imaging.geometry import apply, diameter, similarity, warp, zoom_at
from skinrepro.imaging.scores import score
from skinrepro.sp_sift.evolution import evolution

CENTRE = np.array([256.0, 192])


def grown_by_a_fifth(drawn, kind):
    """The second visit's image and mask, and the true change in diameter."""
    image, mask = grow_lesion(drawn.image, drawn.mask, 1.2, kind)
    return image, mask, diameter(mask) - diameter(drawn.mask)


@pytest.mark.parametrize("seed", [0, 6])  # phantoms that LF-SLIC outlines well
def test_it_measures_one_sided_growth_although_the_camera_moved(seed):
    drawn = phantom(seed, features=())
    grown, _, true_change_px = grown_by_a_fifth(drawn, "one-sided")
    camera = similarity(CENTRE, np.array([262, 200]), zoom=1.15, degrees=10)

    result = evolution(drawn.image, warp(grown, camera, (512, 384), repeat_edge=True))

    places = np.array([[150.0, 150], [350, 250]])
    assert apply(result.alignment.before_to_after, places) == pytest.approx(apply(camera, places), abs=1.5)
    assert result.change_px == pytest.approx(true_change_px, rel=0.45)
    unaligned_change_px = diameter(result.after_mask) - diameter(result.before_mask)
    assert unaligned_change_px > 1.5 * true_change_px


def test_it_takes_a_large_lesions_even_growth_for_zoom():
    drawn = phantom(1, features=())
    grown, grown_mask, true_change_px = grown_by_a_fifth(drawn, "even")

    result = evolution(drawn.image, grown)

    assert score(result.before_mask, drawn.mask)["JI"] > 0.8
    assert score(result.after_mask, grown_mask)["JI"] > 0.8
    assert zoom_at(result.alignment.before_to_after, CENTRE) == pytest.approx(1.2, abs=0.02)  # the camera stood still
    assert abs(result.change_px) < 0.25 * true_change_px


def test_a_leak_in_the_masks_hides_growth_although_the_alignment_is_right(drawn):
    grown, _, true_change_px = grown_by_a_fifth(drawn, "one-sided")

    result = evolution(drawn.image, np.roll(grown, 16, axis=0))

    assert apply(result.alignment.before_to_after, np.array([150.0, 150])) == pytest.approx([150, 166], abs=2)
    assert score(result.before_mask, drawn.mask)["JI"] < 0.5
    assert result.change_px < 0 < true_change_px


def test_the_same_picture_shows_no_change(drawn):
    assert evolution(drawn.image, drawn.image).change_px == pytest.approx(0, abs=0.1)


def test_a_picture_that_cannot_be_aligned_gives_no_number(drawn):
    result = evolution(drawn.image, np.zeros_like(drawn.image))
    assert result.alignment.before_to_after is None
    assert np.isnan(result.change_px)
