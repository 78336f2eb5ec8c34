import re
import shutil

import numpy as np

from skinrepro.demos.browser import Browser
from skinrepro.imaging.encoding import write_image
from skinrepro.runs import Run


def test_the_recorded_scores_are_filtered_and_sorted():
    browser = Browser()
    rows = browser.rows.query("method == 'two-stage' and diagnosis == 'melanoma'")
    _, text = browser.view("two-stage", diagnosis="melanoma", order="JI, highest first", place=2)
    assert f"{len(rows)} images, mean JI {rows['JI'].mean():.3f}" in text
    assert re.findall(r"ISIC_\d+", text) == list(rows.nlargest(7, "JI")["image_id"][1:])


def test_every_choice_of_the_panel_can_be_drawn():
    panel = Browser().panel()
    for control in panel.controls.values():
        for value in getattr(control, "options", None) or (control.max, control.min):
            control.value = value
            assert "As recorded" in panel.text.value or "No image fits" in panel.text.value


def test_a_mask_is_shown_with_its_own_score(demo_run, tmp_path):
    images = Run.open(demo_run).dataset.samples[0].image.parents[2]
    browser = Browser(str(demo_run), str(shutil.copytree(images, tmp_path / "copy")))
    best = browser.rows.query("method == 'otsu'").nlargest(1, "JI").iloc[0]

    def scores():
        _, text = browser.view("otsu", order="JI, highest first")
        return re.search(r"just now, with JI (\d\.\d+)\. The run recorded (\d\.\d+)", text).groups()

    assert scores() == (f"{best['JI']:.3f}", f"{best['JI']:.3f}")
    corner = np.zeros((288, 384), bool)
    corner[:20, :20] = True
    write_image(browser.samples[best["image_id"]].mask, corner)
    assert scores() == ("0.000", f"{best['JI']:.3f}")
    assert "Blue: the recorded box. Red: two-stage" in browser.view("two-stage")[1]
    assert "was not kept" in browser.view("two-stage-true-box")[1]
