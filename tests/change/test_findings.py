"""What `compare` says about changes that were painted into a second photograph."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import skinrepro
from skinrepro.change.comparison import compare_visits
from skinrepro.change.growth import follow_up
from skinrepro.change.painting import paint
from skinrepro.change.visit import Visit
from skinrepro.data.phantoms import phantom, with_lens_marks
from skinrepro.imaging.geometry import apply, centroid, diameter
from skinrepro.imaging.masks import grow


@pytest.fixture(scope="module")
def later(drawn):
    """The same lesion through another camera."""
    return follow_up(drawn.image, drawn.mask, 1, seed=2)


def test_an_unchanged_lesion_shows_no_change(drawn, later):
    result = skinrepro.compare(drawn.image, later.image)
    assert (result.finding, result.changes) == ("no change seen", "") and result.change_score < 1
    assert result.change_map.shape == result.frame.in_view.shape and np.nanmax(np.abs(result.change_map)) < 1


def test_hair_a_ruler_and_dust_are_no_change(drawn):
    hairy = with_lens_marks(phantom(3, features=("hair", "bubbles")).image, 1)
    assert skinrepro.compare(drawn.image, hairy).finding == "no change seen"


@pytest.mark.parametrize(
    ("kind", "words", "words_when_swapped"),
    [
        ("pale rim", "larger; darker at the border", "smaller; paler at the border"),
        ("dark blotch", "darker inside", "paler inside"),
        ("fading patch", "paler inside", "darker inside"),
        ("new spot", "a new spot beside the lesion", "paler beside the lesion"),
        ("removal", "the lesion is gone, or has all but faded", "the lesion is new"),
    ],
)
def test_each_change_is_named_in_either_order(drawn, later, kind, words, words_when_swapped):
    painted, _ = paint(later.image, later.mask, kind)
    result, swapped = skinrepro.compare(drawn.image, painted), skinrepro.compare(painted, drawn.image)
    assert (result.finding, result.changes) == ("changed", words)
    assert (swapped.finding, swapped.changes) == ("changed", words_when_swapped)
    assert swapped.change_score == pytest.approx(result.change_score)
    assert (result.diameter_change_percent is None) == (kind == "removal")


@pytest.mark.parametrize("exposure", [0.85, 1.05])
def test_the_map_marks_a_blotch_where_it_is(drawn, exposure):
    """The darker picture is read first, so the two exposures take both ways to the first visit's frame."""
    centre = centroid(drawn.mask)
    blotch = cv2.circle(np.ones(drawn.mask.shape), centre.astype(int) + 20, 18, 0.55, cv2.FILLED)
    blotched = cv2.convertScaleAbs(drawn.image * blotch[..., None] * exposure)
    result = skinrepro.compare(drawn.image, np.ascontiguousarray(blotched[::-1, ::-1]))
    expected = apply(result.frame.before_to_frame, centre + 20)
    assert centroid(result.change_map < -1) == pytest.approx(expected, abs=3)
    assert not (result.change_map > 1).any()


def test_a_pale_halo_is_not_shrinkage(drawn):
    halo = cv2.blur((grow(drawn.mask, 30) & ~grow(drawn.mask, 6)) * 1.0, (5, 5))[..., None]
    result = skinrepro.compare(drawn.image, cv2.convertScaleAbs(drawn.image * (1 + halo * [0.1, 0.16, 0.18])))
    assert result.finding == "changed" and "paler at the border" in result.changes and "smaller" not in result.changes


def test_a_second_lesion_is_pointed_out(drawn):
    both = cv2.convertScaleAbs(drawn.image * cv2.circle(np.ones(drawn.mask.shape), (60, 70), 36, 0.6, -1)[..., None])
    assert "second lesion" in skinrepro.compare(both, both).reason
    assert "a new spot" in skinrepro.compare(drawn.image, both).changes


def test_without_a_size_there_is_no_claim_of_no_change(drawn):
    bare = np.where(grow(drawn.mask, 3)[..., None], drawn.image, drawn.image[5, 5])
    result = skinrepro.compare(bare, bare)
    assert result.registered and (result.finding, result.change_score) == ("not assessed", None) and result.reason


def test_different_lesions_with_scales_are_not_assessed(drawn):
    other = phantom(8, features=())
    same_size = 0.02 * diameter(drawn.mask) / diameter(other.mask)
    for scale, sized in ((same_size, False), (2 * same_size, True)):
        result = skinrepro.compare(drawn.image, other.image, before_mm_per_pixel=0.02, after_mm_per_pixel=scale)
        assert result.finding == "not assessed" and (result.diameter_change_percent is not None) == sized


def test_a_wrong_scale_keeps_its_warning_and_is_no_growth(drawn):
    result = skinrepro.compare(drawn.image, drawn.image, before_mm_per_pixel=0.02, after_mm_per_pixel=0.024)
    assert result.finding == "not assessed" and "check them" in result.reason


def test_one_mask_stays_as_drawn(drawn):
    grown = follow_up(drawn.image, drawn.mask, 1.2, seed=2)
    tight = grow(drawn.mask, -3)
    result = skinrepro.compare(drawn.image, grown.image, 0.02, before_mask=tight)
    assert result.diameter_before_mm == pytest.approx(0.02 * diameter(tight), rel=0.01)
    assert result.diameter_change_percent == pytest.approx(20, abs=2)
    assert np.array_equal(result.measured_masks()[0], tight)


def test_one_mask_that_the_pictures_do_not_bear_out_asks_for_the_other(drawn):
    result = skinrepro.compare(drawn.image, drawn.image, after_mask=grow(drawn.mask, 25))
    assert result.finding == "not assessed" and "Give a mask for that picture too" in result.reason


def test_a_size_that_the_map_contradicts_is_withheld(drawn):
    rimmed, _ = paint(drawn.image, drawn.mask, "pale rim")
    result = skinrepro.compare(drawn.image, rimmed, before_mask=drawn.mask, after_mask=grow(drawn.mask, -12))
    assert (result.finding, result.changes) == ("changed", "darker at the border")
    assert result.diameter_change_percent is None and "outlines disagree" in result.reason


def test_an_unchanged_outline_that_the_model_doubts_rules_nothing_out(drawn):
    visits = [Visit.of(image) for image in (drawn.image, follow_up(drawn.image, drawn.mask, 1).image)]
    assert compare_visits(*visits).finding == "no change seen"
    result = compare_visits(*(replace(visit, confidence=0.5) for visit in visits))
    assert result.finding == "not assessed" and result.diameter_change_percent is None
    assert "wrong thing" in result.reason
