import shutil

import numpy as np
import pytest

from skinrepro.demos.browser import Browser
from skinrepro.experiments.scoring import score_method
from skinrepro.imaging.encoding import write_image
from skinrepro.methods import segmenter
from skinrepro.runs import Run


def test_the_recorded_scores_are_filtered_and_sorted():
    browser = Browser()
    rows = browser.rows.query("method == 'two-stage' and diagnosis == 'melanoma'")
    view = browser.view("two-stage", diagnosis="melanoma", order="left's best first", place=2)
    second = rows.nlargest(2, "JI").iloc[1]
    assert view.text.startswith(f"{second['image_id']} is 2 of {len(rows)}.")
    assert f"{rows['JI'].mean():.3f} for two-stage" in view.text
    assert view.table["JI"][0] == f"{second['JI']:.3f}"


def test_an_image_is_found_by_its_id_whatever_the_filters():
    browser = Browser()
    wanted = browser.rows.query("diagnosis != 'melanoma'")["image_id"].iloc[0]
    panel = browser.panel()
    panel.controls["diagnosis"].value = "melanoma"
    panel.controls["place"].value = 50
    panel.controls["find"].value = f" {wanted.lower()}"
    assert panel.view.text.startswith(f"{wanted} is 1 of 1.")
    panel.controls["find"].value = "(<b>"
    assert "No test image has" in panel.screen.value and "<b>" not in panel.screen.value


def test_every_choice_of_the_panel_can_be_drawn():
    panel = Browser().panel()
    for name in ("left", "order", "size", "diagnosis"):
        for value in panel.controls[name].options:
            panel.controls[name].value = value
            assert "recorded mean JI" in panel.view.text or "No image fits" in panel.view.text


def test_each_mask_is_shown_with_its_own_scores(demo_run, tmp_path):
    view = Browser(str(demo_run)).view("otsu", "lf-slic", order="left's best first")
    recorded, drawn, _, drawn_right = view.table["JI"]
    assert recorded == drawn
    assert list(view.pictures) == [f"Left: otsu, JI {drawn}", f"Right: lf-slic, JI {drawn_right}"]

    images = Run.open(demo_run).dataset.samples[0].image.parents[2]
    browser = Browser(str(demo_run), str(shutil.copytree(images, tmp_path / "copy")))
    corner = np.zeros((288, 384), bool)
    corner[:20, :20] = True
    write_image(browser.samples[view.text.split()[0]].mask, corner)
    view = browser.view("otsu", "two-stage-true-box", order="left's best first")
    assert list(view.table["JI"][:2]) == [recorded, "0.000"]
    assert list(view.pictures) == ["Left: otsu, JI 0.000", "Right: two-stage-true-box, whose mask was not kept"]


def test_a_run_on_the_shipped_weights_shows_their_masks(small_dataset, tmp_path):
    run = Run.start(tmp_path / "run", data=str(small_dataset), weights="shipped")
    rows = score_method(segmenter("skinnet-tuned"), run.dataset.split("test"), method="skinnet-tuned", dataset="own")
    run.write("segmentation", rows.assign(fold=0), part="networks")
    recorded, drawn, *_ = Browser(str(run.folder)).view("skinnet-tuned", "skinnet-tuned").table["JI"]
    assert float(drawn) == pytest.approx(float(recorded), abs=0.002)
