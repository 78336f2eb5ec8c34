import re
import subprocess
import sys

import cv2
import numpy as np
import pytest

from skinrepro.demos import widgets
from skinrepro.demos.panel import Panel, Slider
from skinrepro.demos.scenes import PHANTOMS, Scene, scene_named
from skinrepro.demos.uploads import Album
from skinrepro.demos.view import View
from skinrepro.demos.widgets import DEMOS, interact, two_visits
from skinrepro.imaging.encoding import encoded

PLAIN_SKIN = np.full((288, 384, 3), (220, 170, 150), np.uint8)
SWEPT = [PHANTOMS[0], *(pytest.param(name, marks=pytest.mark.sweep) for name in PHANTOMS[1:])]


@pytest.fixture(autouse=True)
def _no_uploads_yet(monkeypatch):
    monkeypatch.setattr(widgets, "ALBUM", Album())


def upload(panel, content, name="mole.jpg", menu="image"):
    for start in range(0, max(len(content), 1), 5000):
        panel.beside[menu].take_piece(name, len(content), start, content[start : start + 5000])


def ends_and_middle(slider, highest):
    steps = round((highest - slider.lowest) / slider.step)
    return [slider.lowest + count * slider.step for count in (0, steps // 2, steps)]


@pytest.mark.parametrize("image", SWEPT)
@pytest.mark.parametrize("name", DEMOS)
def test_every_entry_of_a_menu_and_each_half_of_a_slider_changes_the_view(name, image):
    demo = DEMOS[name]
    scene = scene_named(image)
    highest = demo.view(scene).highest
    for parameter, control in demo.controls.items():
        is_slider = isinstance(control, Slider)
        values = ends_and_middle(control, highest.get(parameter, control.highest)) if is_slider else control
        views = [demo.view(scene, **{parameter: value}) for value in values]
        assert all(view.pictures and not re.search(r"\bnan\b", view.text) for view in views)
        assert len({view.html() for view in views}) == len(values), f"{parameter} changes nothing within {values}"


@pytest.mark.parametrize("name", [name for name, demo in DEMOS.items() if demo.needs != "nothing"])
def test_an_image_without_a_lesion_gets_no_score(name):
    text = DEMOS[name].view(Scene(PLAIN_SKIN, np.zeros((288, 384), bool), "blank", PLAIN_SKIN)).text
    assert text.endswith("[blank]")
    assert "JI" not in text and "IoU" not in text


def test_a_collapsed_fit_is_called_no_fit(monkeypatch):
    monkeypatch.setattr(
        cv2, "estimateAffinePartial2D", lambda points, *_, **__: (np.zeros((2, 3)), np.ones(len(points)))
    )
    assert "Points in the lesion: no fit" in DEMOS["growth"].view(scene_named("phantom 1"), percent=50).pictures


def test_a_failure_replaces_the_picture_until_the_next_success():
    panel = Panel(lambda divisor: View({"skin": PLAIN_SKIN}, f"{6 / divisor}"), {"divisor": Slider(0, 3, 1, 1)})
    panel.controls["divisor"].value = 0
    assert "ZeroDivisionError" in panel.screen.value and "<img" not in panel.screen.value
    assert panel.view.still()
    panel.controls["divisor"].value = 2
    assert ">3.0<" in panel.screen.value and "<img" in panel.screen.value


def test_a_slider_ends_where_the_rounds_do():
    panel = interact("labelling", step=8)
    panel.controls["image"].value = "phantom 1"
    last = panel.controls["step"].max
    assert last < 8 and f"Round {last} of {last}" in panel.view.pictures


def test_a_panel_offers_a_datasets_images(small_dataset):
    panel = interact("box", str(small_dataset))
    image_id = panel.controls["image"].options[-1]
    panel.controls["image"].value = image_id
    assert f"[{image_id}]" in panel.view.text and "Box IoU" in panel.view.text


def test_an_upload_is_offered_by_every_panel_under_its_own_name(drawn):
    first, second = interact("box"), interact("nms")
    second.controls["image"].value = "phantom 2"
    upload(first, encoded(drawn.image), "<i>.jpg")
    assert "Box IoU" in first.view.text and "&lt;i&gt;.jpg; the shipped model" in first.screen.value
    assert second.controls["image"].value == "phantom 2"
    upload(second, encoded(PLAIN_SKIN), "<i>.jpg")
    assert "needs a lesion" in second.view.text and "Box IoU" in first.view.text

    later = interact("dilation")
    assert later.controls["image"].value == PHANTOMS[0], "a saved notebook would keep the photograph in its still"
    assert all(panel.controls["image"].options[-2:] == ("<i>.jpg", "<i>.jpg (2)") for panel in (first, second, later))


def test_two_uploads_are_compared():
    panel = two_visits()
    upload(panel, encoded(scene_named("phantom 2").image), "may.jpg", "before")
    upload(panel, encoded(scene_named("phantom 2, later").image), "june.jpg", "after")
    assert "changed: larger" in panel.view.text and "[may.jpg; june.jpg]" in panel.view.text


def test_a_panel_says_why_it_refuses_an_upload():
    panel = interact("box")
    for content in (b"junk", b""):
        upload(panel, content, "notes.jpg")
        assert panel.view.text.startswith("notes.jpg: not a picture") and not panel.view.pictures
    panel.beside["image"].take_piece("huge.tif", 60 * 2**20, 0, b"")
    assert panel.view.text.startswith("huge.tif has 60 MB; the limit is 50 MB.")


def test_the_demos_that_run_no_network_do_not_import_torch():
    code = (
        "import sys\n"
        "from skinrepro.demos import browser, checks, scenes, widgets\n"
        "browser.Browser().view()\n"
        "for name in widgets.DEMOS.keys() - {'detector', 'skinnet'}:\n"
        "    widgets.DEMOS[name].view(scenes.scene_named('phantom 3'))\n"
        "assert 'torch' not in sys.modules\n"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
