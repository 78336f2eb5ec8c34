from itertools import pairwise

import cv2
import numpy as np
import pytest
from PIL import Image

import skinrepro
from skinrepro.change import growth
from skinrepro.data.phantoms import phantom, with_lens_marks
from skinrepro.imaging import geometry
from skinrepro.imaging.masks import grow
from skinrepro.imaging.sizes import resize


@pytest.mark.parametrize("kind", growth.KINDS)
@pytest.mark.parametrize("factor", [1.0, 1.2])
def test_growth_is_never_taken_for_zoom(drawn, kind, factor):
    later = growth.follow_up(drawn.image, drawn.mask, factor, kind, seed=len(kind))
    result = skinrepro.compare(drawn.image, later.image)
    assert result.registered and result.scale_from == "skin" and result.diameter_change_mm is None
    assert abs(result.diameter_change_percent - later.true_percent) < result.diameter_uncertainty_percent < 8
    corners = np.array([[100.0, 100], [400, 300]])
    assert geometry.apply(result.transform, corners) == pytest.approx(
        geometry.apply(later.before_to_after, corners), abs=1.5
    )


@pytest.mark.parametrize("number", [1, 2, 5])
def test_a_pale_part_outside_the_outline_does_not_set_the_zoom(number):
    drawn = phantom(number)
    later = growth.follow_up(drawn.image, grow(drawn.mask, 51), 1.2, seed=number)  # more grows than is outlined
    outline = growth.grow_lesion(drawn.image, drawn.mask, 1.2)[1]
    outline = geometry.warp(outline, later.before_to_after, (512, 384))
    result = skinrepro.compare(drawn.image, later.image, before_mask=drawn.mask, after_mask=outline)
    centre = geometry.centroid(drawn.mask)
    true_zoom = geometry.zoom_at(later.before_to_after, centre)
    assert geometry.zoom_at(result.transform, centre) == pytest.approx(true_zoom, rel=0.02)


def test_shrinkage_is_negative(drawn):
    later = growth.follow_up(drawn.image, drawn.mask, 1.25)
    assert skinrepro.compare(later.image, drawn.image).diameter_change_percent == pytest.approx(-20, abs=2)


def test_a_new_lobe_counts(drawn):
    x, y = geometry.centroid(drawn.mask) + np.array([geometry.diameter(drawn.mask) / 2, 0])
    lobe = np.hypot(*(np.indices(drawn.mask.shape) - np.array([y, x])[:, None, None])) < 55
    later = (drawn.image * (1 - 0.3 * cv2.blur((lobe & ~drawn.mask) * 1.0, (5, 5)))[..., None]).astype(np.uint8)
    true = 100 * (geometry.diameter(lobe | drawn.mask) / geometry.diameter(drawn.mask) - 1)
    assert skinrepro.compare(drawn.image, later).diameter_change_percent > 0.7 * true > 7


@pytest.mark.parametrize("tint", [(0, 20, 12), (18, 27, 33)], ids=["pink", "light brown"])
def test_a_pale_new_rim_is_growth(drawn, tint):
    rim = cv2.blur((grow(drawn.mask, 24) & ~drawn.mask) * 1.0, (5, 5))[..., None]
    later = (drawn.image - rim * tint).clip(0).astype(np.uint8)
    assert skinrepro.compare(drawn.image, later).diameter_change_percent > 8


def test_a_rim_too_faint_to_size_is_still_a_change(drawn):
    rim = cv2.blur((grow(drawn.mask, 24) & ~drawn.mask) * 1.0, (5, 5))[..., None]
    result = skinrepro.compare(drawn.image, (drawn.image - rim * (6, 9, 11)).astype(np.uint8))
    assert (result.finding, result.changes, result.diameter_change_percent) == ("changed", "darker at the border", None)


def test_one_scale_gives_millimetres_and_never_the_zoom(drawn):
    result = skinrepro.compare(drawn.image, resize(drawn.image[40:340, 50:450], (1600, 1200)), mm_per_pixel=0.03)
    assert result.diameter_change_mm == pytest.approx(0, abs=0.05)
    assert result.diameter_before_mm == pytest.approx(0.03 * geometry.diameter(drawn.mask), rel=0.1)
    assert geometry.apply(result.transform, np.array([250.0, 190])) == pytest.approx([801.5, 601.5], abs=3)


def test_without_skin_only_given_scales_yield_a_number(drawn):
    bare = np.where(grow(drawn.mask, 3)[..., None], drawn.image, drawn.image[5, 5])
    later = growth.grow_lesion(bare, drawn.mask, 1.2)[0]
    unknown = skinrepro.compare(bare, later)
    assert unknown.registered and unknown.diameter_change_percent is None and "can't be measured" in unknown.reason
    known = skinrepro.compare(bare, later, before_mm_per_pixel=0.02, after_mm_per_pixel=0.02)
    assert known.diameter_change_percent == pytest.approx(20, abs=2) and known.scale_from == "given scales"


@pytest.mark.parametrize("seed", range(4))
def test_different_lesions_through_one_dermatoscope_are_refused(seed):
    result = skinrepro.compare(*(with_lens_marks(phantom(seed + n, features=()).image, seed) for n in (0, 20)))
    assert not result.registered and result.diameter_change_percent is None and result.transform is None


def test_different_lesions_in_small_blurred_pictures_are_refused():
    images = [cv2.GaussianBlur(phantom(seed, (256, 192)).image, (0, 0), 0.8) for seed in range(13)]
    assert not any(skinrepro.compare(*pair).registered for pair in pairwise(images))


def test_dust_on_the_lens_does_not_set_the_zoom(drawn):
    later = growth.follow_up(drawn.image, drawn.mask, 1.2, seed=4)
    result = skinrepro.compare(with_lens_marks(drawn.image, 1), with_lens_marks(later.image, 1))
    assert result.diameter_change_percent == pytest.approx(20, abs=2.5)


def test_a_lesion_cut_by_the_frame_is_no_change(drawn):
    edge = np.flatnonzero(drawn.mask.any(0))
    slightly, half = (
        skinrepro.compare(drawn.image, drawn.image[:, :right]) for right in (edge[-8], edge[len(edge) // 3])
    )
    assert slightly.diameter_change_percent == pytest.approx(0, abs=1) and "of the border" in slightly.reason
    assert half.registered and half.diameter_change_percent is None and half.reason


def test_own_masks_are_measured_as_drawn(drawn):
    larger = grow(drawn.mask, 10)
    result = skinrepro.compare(drawn.image, drawn.image, before_mask=drawn.mask, after_mask=larger)
    assert result.area_change_percent == pytest.approx(100 * (larger.sum() / drawn.mask.sum() - 1), abs=1)
    with pytest.raises(skinrepro.InputError, match="must be equal"):
        skinrepro.compare(drawn.image, drawn.image, before_mask=drawn.mask[1:])


def test_it_takes_pil_images(drawn):
    result = skinrepro.compare(Image.fromarray(drawn.image), Image.fromarray(drawn.image))
    assert result.diameter_change_percent == pytest.approx(0, abs=0.5) and result.before == ""


def test_the_measured_masks_lie_in_their_own_photographs(drawn):
    later = growth.follow_up(drawn.image, drawn.mask, 1.2, seed=1)
    result = skinrepro.compare(drawn.image, resize(later.image, (1024, 768)))
    assert (result.finding, result.changes[:6]) == ("changed", "larger") and result.change_score > 1
    for mask, truth in zip(result.measured_masks(), (drawn.mask, resize(later.mask, (1024, 768))), strict=True):
        assert (mask & truth).sum() / (mask | truth).sum() > 0.8


@pytest.mark.parametrize("seed", [2, 3])
def test_a_wide_surround_that_grows_with_the_lesion_is_not_taken_for_zoom(seed):
    drawn = phantom(seed)
    later = growth.follow_up(drawn.image, grow(drawn.mask, 72), 1.2, seed=seed)
    _, grown = growth.grow_lesion(drawn.image, drawn.mask, 1.2)
    after_mask = geometry.warp(grown, later.before_to_after, later.image.shape[1::-1])
    result = skinrepro.compare(drawn.image, later.image, before_mask=drawn.mask, after_mask=after_mask)
    assert result.diameter_change_percent == pytest.approx(20, abs=3)
