import cv2
import numpy as np
import pandas as pd
import pytest
import skimage.data
from sklearn.datasets import load_sample_image

import skinrepro
from skinrepro.compact.confidence import UNCALIBRATED, expected_scores, fitted_weights
from skinrepro.compact.segmenter import SECOND_LESION
from skinrepro.data.phantoms import phantom
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.masks import grow
from skinrepro.imaging.outline import UNFAMILIAR
from skinrepro.imaging.scores import score
from skinrepro.support.errors import UsageError


def test_the_tight_outline_lies_closer_to_a_sharp_edge():
    phantoms = [phantom(seed) for seed in range(6)]
    scores = {
        method: np.mean([score(skinrepro.segment(one.image, method), one.mask)["JI"] for one in phantoms])
        for method in ("default", "tight")
    }
    assert scores["tight"] > max(scores["default"], 0.9)


def test_the_tight_outline_of_a_small_lesion_shows_a_notch():
    skin = phantom(3, (2048, 1536), ()).image[:384, :512]
    lesion = cv2.circle(np.zeros(skin.shape[:2], np.uint8), (256, 192), 45, 1, cv2.FILLED)
    notch = cv2.fillPoly(np.zeros_like(lesion), [np.array([[275, 192], [310, 178], [310, 206]])], 1) & lesion
    cover = cv2.GaussianBlur((lesion - notch).astype(np.float32), (0, 0), 1)[..., None]
    image = (skin * (1 - cover * [0.4, 0.55, 0.6])).astype(np.uint8)
    tight, default = (skinrepro.segment(image, method)[notch > 0].mean() for method in ("tight", "default"))
    assert tight < min(default, 0.5)


@pytest.mark.parametrize("method", ["default", "tight", "otsu"])
def test_every_row_has_the_tight_sizes(method, photo, drawn, tmp_path, cli):
    assert cli("segment", photo, "--out", tmp_path / "out", "--method", method, "--mm-per-pixel", 0.02)[0] == 0
    row = pd.read_csv(tmp_path / "out" / "measurements.csv").iloc[0]
    tight_area = skinrepro.segment(drawn.image, "tight").sum()
    assert row["tight_area_px"] == pytest.approx(tight_area, rel=0.05 if method == "otsu" else 0)
    assert row["tight_diameter_mm"] == pytest.approx(0.02 * 2 * np.sqrt(row["tight_area_px"] / np.pi), abs=1e-3)


def test_a_mask_of_something_else_gets_no_tight_sizes(drawn):
    corner = np.zeros_like(drawn.mask)
    corner[5:25, 5:25] = True
    assert not (grow(drawn.mask, 20) & corner).any()
    assert np.isnan(skinrepro.analyse(drawn.image, lambda image: corner).measurements["tight_area_px"])


@pytest.mark.parametrize("method", ["default", "tight"])
@pytest.mark.parametrize("picture", [skimage.data.cat(), load_sample_image("china.jpg")], ids=["trained on", "unseen"])
def test_a_picture_of_something_else_is_not_ok(method, picture, tmp_path, cli, caplog):
    write_image(tmp_path / "other.png", picture)
    _, said = cli("segment", tmp_path / "other.png", "--out", tmp_path / "out", "--method", method)
    row = pd.read_csv(tmp_path / "out" / "measurements.csv").iloc[0]
    assert row["status"] == UNFAMILIAR and UNFAMILIAR in said and row["confidence"] == 0
    skinrepro.segment(tmp_path / "other.png", method)
    assert UNFAMILIAR in caplog.text


def test_two_pictures_of_a_cat_are_not_assessed():
    cat = skimage.data.chelsea()
    result = skinrepro.compare(cat, cat[10:, 10:])
    assert result.finding == "not assessed" and UNFAMILIAR in result.reason


def test_phantoms_are_familiar_and_show_one_lesion():
    analyses = [skinrepro.analyse(phantom(seed).image) for seed in range(8)]
    assert {one.status for one in analyses} == {"ok"} and not any(SECOND_LESION in one.note for one in analyses)


def test_a_second_lesion_is_noted():
    half = phantom(3, features=()).image
    analysis = skinrepro.analyse(np.hstack([half, half[:, ::-1]]))
    assert analysis.status == "ok" and SECOND_LESION in analysis.note
    assert analysis.mask[:, :512].any() != analysis.mask[:, 512:].any()


def test_weights_with_one_outline_cannot_be_tight(root, drawn):
    with pytest.raises(UsageError, match="no tight outline"):
        skinrepro.segment(drawn.image, "tight", root / "tests" / "format_1" / "run")


def test_calibration_finds_the_law_behind_the_scores_and_keeps_its_weights_without_any():
    signs = np.column_stack([np.ones(3000), np.random.default_rng(0).normal(1, 1, (3000, 2))])
    law = np.array([-0.5, 0.9, 0.1])
    earlier = np.array(UNCALIBRATED)
    assert np.allclose(fitted_weights(signs, expected_scores(signs, law), earlier), law, atol=0.01)
    assert np.allclose(fitted_weights(signs[:0], np.zeros(0), earlier), earlier)
