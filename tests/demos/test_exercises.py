"""The answers in the demo notebooks are true of what a student sees. Each test is named after its exercise."""

import re
from itertools import pairwise

import numpy as np
import pytest

from skinrepro.demos.browser import Browser
from skinrepro.demos.lessons.change import two_visits
from skinrepro.demos.scenes import scene_named
from skinrepro.demos.sketch import YELLOW
from skinrepro.demos.widgets import DEMOS
from skinrepro.learning.records import SHIPPED_WEIGHTS, read_weights_record
from skinrepro.report.cells import SIZES


def view_of(demo, phantom=3, **values):
    return DEMOS[demo].view(scene_named(f"phantom {phantom}"), **values)


def numbers_in(text):
    return [float(number) for number in re.findall(r"[+-]?\d+(?:\.\d+)?", text.split(" [")[0])]


def numbers_of(demo, phantom=3, **values):
    return numbers_in(view_of(demo, phantom, **values).text)


def growths_of(phantom, **values):
    return numbers_in(" ".join(view_of("growth", phantom, **values).pictures))


@pytest.fixture(scope="module")
def browser():
    return Browser()


def test_10_1_a_low_spread_leaves_large_superpixels():
    assert numbers_of("seeding", 4, spread=0.02)[-1] > 5 > numbers_of("seeding", 4)[-1]


def test_10_2_the_labelling_limits_lf_slic_more_than_its_superpixels():
    usual = numbers_of("seeding")[1]
    fine = numbers_of("seeding", count=800)[1]
    assert usual + 0.03 > fine > usual > 0.9
    assert numbers_of("labelling")[0] < 0.7


def test_10_3_no_one_alpha_suits_every_image():
    low_jaccard, low_bound = numbers_of("labelling", alpha=0.01, step=0)
    jaccard, bound = numbers_of("labelling", step=0)
    assert low_jaccard > jaccard and low_bound > bound
    assert numbers_of("labelling", 5, alpha=0.01)[0] == 0 < numbers_of("labelling", 5)[0]


def test_11_1_one_anchor_is_positive_although_none_reaches_the_threshold():
    positive, _, _, best_iou = numbers_of("anchors")
    assert positive == 1 and best_iou < 0.7


def test_11_2_a_factor_of_four_leaves_holes():
    assert [numbers_of("dilation", factor=factor)[0] for factor in (1, 2, 3, 4)] == [7, 15, 27, 27]
    (bare,) = view_of("dilation", layers=1).pictures.values()
    gaps = {}
    for factor in (3, 4):
        (picture,) = view_of("dilation", factor=factor).pictures.values()
        columns = np.flatnonzero((picture != bare).any(axis=(0, 2)))
        gaps[factor] = np.diff(columns).max()
    assert gaps[3] == 1 < gaps[4]


def test_11_3_the_score_inside_a_shifted_box_stays_perfect():
    _, whole_image, inside, _ = numbers_of("box", shift=0.5)
    assert whole_image == pytest.approx(0.5, abs=0.06) and inside == 1


def test_12_1_sp_sift_loses_matches_to_a_change_of_light():
    sift = numbers_of("matching", describer="SIFT", distortion="light")[0]
    assert numbers_of("matching", describer="SP-SIFT", distortion="light")[0] < sift / 2


@pytest.mark.parametrize("percent", range(0, 51, 5))
def test_12_2_points_in_the_lesion_hide_all_growth(percent):
    assert growths_of(3, percent=percent) == pytest.approx([0, percent], abs=1)


def test_12_3_the_larger_lesion_outvotes_its_skin():
    assert growths_of(3, points="anywhere") == pytest.approx([20, 20], abs=1)
    assert growths_of(1, points="anywhere") == pytest.approx([0, 20], abs=1)
    assert scene_named("phantom 1").truth.sum() > 2 * scene_named("phantom 3").truth.sum()


def test_13_1_accuracy_flatters_a_missed_lesion():
    accuracy, _, jaccard, _, _ = numbers_of("overlap", lesion_percent=1.0, shift=1.0)
    assert (accuracy, jaccard) == pytest.approx((0.98, 0), abs=0.002)


def test_13_2_a_mean_dice_is_at_most_the_dice_of_the_mean_jaccard(browser):
    means = browser.rows.groupby("method")[["JI", "DC"]].mean()
    assert (means["DC"] <= 2 * means["JI"] / (1 + means["JI"])).all()


def test_13_3_pooling_meets_the_mean_when_both_images_count_alike():
    mean, pooled = numbers_of("pooling")
    assert pooled > mean + 0.3
    assert numbers_of("pooling", small_percent=25.0) == pytest.approx([mean, mean], abs=0.04)


def test_14_1_lf_slic_takes_large_lesions_for_skin(browser):
    small, _, large = SIZES
    rows = browser.rows.query("method == 'lf-slic'").groupby("size", observed=True)
    assert rows["JI"].mean()[large] < rows["JI"].mean()[small] - 0.15
    assert rows["touches_frame"].mean()[large] > 1 / 3
    for place in range(1, 6):
        worst = browser.view("lf-slic", size=large, place=place).table.iloc[0]
        assert float(worst["SE"]) == 0 and float(worst["SP"]) > 0.98


def test_14_2_the_worse_method_wins_on_some_images(browser):
    view = browser.view(order="right's lead first", place=10)
    default, lf_slic = view.table["JI"].astype(float)
    mean_default, mean_lf_slic = map(float, re.findall(r"0\.\d{3}", view.text))
    assert lf_slic > default and mean_default > mean_lf_slic + 0.2


def test_14_3_the_true_box_wins_on_most_images(browser):
    view = browser.view("two-stage-true-box", "two-stage", order="left's lead first", place=450)
    with_true_box, with_found_box = view.table["JI"].astype(float)
    assert with_true_box > with_found_box


def test_15_1_the_rcnn_overrules_the_rpn():
    scores = [numbers_of("detector", proposal=number)[0] for number in range(1, 17)]
    assert min(scores[:3]) > 0.9
    assert any(earlier < 0.1 and later > 0.9 for earlier, later in pairwise(scores))


def test_15_2_the_mask_grows_with_the_box():
    area, jaccard = numbers_of("skinnet")
    loose_area, loose_jaccard = numbers_of("skinnet", zoom=2.0)
    assert loose_area > 2 * area and loose_jaccard < 0.5 < jaccard
    trained_with = read_weights_record(SHIPPED_WEIGHTS / "skinnet-crops.safetensors")["settings"]
    assert trained_with["margin"] == trained_with["box_jitter"] == 0


def test_15_3_a_box_of_half_the_size_holds_less_than_half_of_the_lesion():
    lesion_percent = 100 * scene_named("phantom 3").truth.mean()
    picture = view_of("skinnet", zoom=0.5).pictures["The mask"]
    rows, columns = np.nonzero((picture == YELLOW).all(axis=2))
    assert 100 * np.ptp(rows) * np.ptp(columns) / picture[..., 0].size < lesion_percent / 2


def test_16_1_only_the_map_shows_a_blotch():
    text = view_of("change", change="dark blotch").text
    growth, uncertainty = numbers_in(text)
    assert "changed: darker inside" in text and abs(growth) < uncertainty


def test_16_2_another_camera_is_no_change():
    assert "no change seen" in view_of("change", strength=0.0).text


def test_16_3_two_lesions_are_not_assessed():
    view = two_visits(scene_named("phantom 3"), scene_named("phantom 1, later"))
    assert "not assessed" in view.text and "After, not aligned" in view.pictures
