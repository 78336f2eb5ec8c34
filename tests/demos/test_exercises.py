"""The answers in the demo notebooks are true of what a student sees."""

import re
from dataclasses import replace

import numpy as np
import pytest

from skinrepro.demos.scenes import scene_named
from skinrepro.demos.widgets import DEMOS
from skinrepro.superpixels.seeds import lf_superpixels
from skinrepro.superpixels.settings import PUBLISHED


def text_of(demo, phantom=3, **values):
    return DEMOS[demo].view(scene_named(f"phantom {phantom}"), **values)[1]


def scores_of(demo, phantom=3, **values):
    return [float(number) for number in re.findall(r"\d\.\d+", text_of(demo, phantom, **values))]


def test_a_low_spread_leaves_large_superpixels():
    settings = replace(PUBLISHED, n_segments=150, compactness=10, spread=0.02)
    areas = np.bincount(lf_superpixels(scene_named("phantom 4").image, settings)[2].ravel())
    assert areas.max() > 4 * areas.mean()


def test_the_labelling_limits_lf_slic_more_than_its_superpixels():
    _, usual = scores_of("seeding")
    _, fine = scores_of("seeding", count=800)
    assert fine > usual > 0.9
    assert scores_of("labelling")[0] < 0.75


def test_no_one_alpha_suits_every_image():
    assert scores_of("labelling", 3, alpha=0.01)[0] > scores_of("labelling", 3)[0]
    assert scores_of("labelling", 5, alpha=0.01)[0] == 0 < scores_of("labelling", 5)[0]


def test_one_anchor_is_positive_although_none_reaches_the_threshold():
    assert text_of("anchors").startswith("1 positive")
    assert scores_of("anchors")[0] < 0.7


def test_the_score_inside_a_shifted_box_stays_perfect():
    _, whole_frame, inside, _ = scores_of("box", shift=0.5)
    assert whole_frame < 0.6 and inside == 1


@pytest.mark.parametrize(("phantom", "seen_on_the_left"), [(3, 0), (2, 20)])
def test_aligning_on_any_points_can_hide_growth(phantom, seen_on_the_left):
    percents = [int(number) for number in re.findall(r"([+-]\d+)%", text_of("growth", phantom, percent=20))]
    assert percents == pytest.approx([20, seen_on_the_left, 20], abs=2)


def test_accuracy_flatters_a_missed_lesion():
    accuracy, _, jaccard, _, _ = scores_of("overlap", lesion_percent=1.0, shift=1.0)
    assert (accuracy, jaccard) == pytest.approx((0.98, 0), abs=0.002)
