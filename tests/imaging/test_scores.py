import numpy as np
import pytest

from skinrepro.imaging.measurements import measure
from skinrepro.imaging.scores import interval, score
from skinrepro.support.errors import InputError


def test_known_answer():
    truth, predicted = np.zeros((2, 10, 10), bool)
    truth[:4], predicted[1:6] = True, True  # 30 hits, 10 misses, 20 false alarms
    assert score(predicted, truth) == pytest.approx(
        {"AC": 0.7, "DC": 2 / 3, "JI": 0.5, "SE": 0.75, "SP": 2 / 3, "TJI": 0}
    )


def test_two_empty_masks_agree():
    assert set(score(*np.zeros((2, 4, 4), bool)).values()) == {1.0}


def test_sizes_must_match():
    with pytest.raises(InputError, match="truth's size"):
        score(np.zeros((2, 3), bool), np.zeros((3, 2), bool))


@pytest.mark.parametrize("seed", range(10))
def test_identities(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.random((2, 20, 30)) < rng.random((2, 1, 1))
    scores = score(a, b)
    assert scores["DC"] == pytest.approx(2 * scores["JI"] / (1 + scores["JI"]))
    assert scores["JI"] == score(b, a)["JI"]
    assert scores["SE"] == score(~a, ~b)["SP"]
    assert scores["AC"] == pytest.approx(scores["SE"] * b.mean() + scores["SP"] * (1 - b.mean()))


def test_the_interval_matches_the_normal_one():
    values = np.random.default_rng(0).normal(0, 1, 400)
    assert interval(values) == pytest.approx(values.mean() + np.array([-1.96, 1.96]) * values.std() / 20, abs=0.01)


@pytest.mark.parametrize("radius", [40, 300])
def test_a_disc_measures_as_one_at_any_size(radius):
    disc = np.hypot(*(np.indices((700, 700)) - 350)) <= radius
    row = measure(np.full((70, 70, 3), 90, np.uint8), disc, mm_per_pixel=0.01)
    assert (row["diameter_mm"], row["longest_diameter_mm"]) == pytest.approx((radius / 50,) * 2, rel=0.02)
    assert (row["asymmetry"], row["border_irregularity"], row["colour_spread"]) == pytest.approx((0, 0, 0), abs=0.03)


def test_an_l_shape_is_asymmetric_and_has_no_millimetres_without_a_scale():
    shape = np.zeros((100, 100), bool)
    shape[10:90, 10:30] = shape[70:90, 10:60] = True
    row = measure(np.zeros((100, 100, 3), np.uint8), shape)
    assert row["asymmetry"] > 0.25 and row["border_irregularity"] > 0.8 and row["area_px"] == 2200
    assert not any("mm" in name.split("_")[-1] for name in row if name != "asymmetry")
