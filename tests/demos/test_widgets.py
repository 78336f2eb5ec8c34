import itertools
import re
from datetime import UTC, datetime

import cv2
import numpy as np
import pytest

from skinrepro.demos.panel import Panel, Slider, extremes
from skinrepro.demos.scenes import Scene, scene_named
from skinrepro.demos.widgets import DEMOS, interact
from skinrepro.imaging.encoding import encoded

PLAIN_SKIN = np.full((288, 384, 3), (220, 170, 150), np.uint8)


def upload(panel, content, name="mole.jpg"):
    file = {"name": name, "type": "", "size": 1, "content": memoryview(content), "last_modified": datetime.now(UTC)}
    panel.children[0].children[-1].value = (file,)


@pytest.mark.parametrize("name", DEMOS)
def test_every_control_changes_the_picture_and_works_at_its_ends(name):
    demo = DEMOS[name]
    pictures = {}
    for values in itertools.product(*map(extremes, demo.controls.values())):
        picture, text = demo.view(scene_named("phantom 3"), **dict(zip(demo.controls, values, strict=True)))
        assert picture.dtype == np.uint8 and picture.shape[2] == 3
        assert not re.search(r"\bnan\b", text)
        pictures[values] = picture.tobytes()
    for place, control in enumerate(demo.controls):
        by_the_others = {}
        for values, picture in pictures.items():
            by_the_others.setdefault(values[:place] + values[place + 1 :], set()).add(picture)
        assert any(len(seen) > 1 for seen in by_the_others.values()), f"{control} changes nothing"


@pytest.mark.parametrize("name", [name for name, demo in DEMOS.items() if demo.needs != "nothing"])
def test_an_image_without_a_lesion_gets_no_score(name):
    _, text = DEMOS[name].view(Scene(PLAIN_SKIN, np.zeros((288, 384), bool), "blank"))
    assert text.endswith("[blank]")
    assert "JI" not in text and "IoU" not in text


def test_a_collapsed_fit_is_called_no_fit(monkeypatch):
    monkeypatch.setattr(
        cv2, "estimateAffinePartial2D", lambda points, *_, **__: (np.zeros((2, 3)), np.ones(len(points)))
    )
    _, text = DEMOS["growth"].view(scene_named("phantom 1"), percent=50)
    assert "(left): no fit" in text


def test_a_failure_replaces_the_picture_until_the_next_success():
    panel = Panel(lambda divisor: (PLAIN_SKIN, f"{6 / divisor}"), {"divisor": Slider(0, 3, step=1, first=1)})
    panel.controls["divisor"].value = 0
    assert "ZeroDivisionError" in panel.text.value
    assert not panel.picture.value
    panel.controls["divisor"].value = 2
    assert ">3.0<" in panel.text.value
    assert panel.picture.value and panel.picture.layout.display is None


def test_a_panel_offers_a_datasets_images(small_dataset):
    panel = interact("box", str(small_dataset))
    first = bytes(panel.picture.value)
    image_id = panel.controls["image"].options[-1]
    panel.controls["image"].value = image_id
    assert f"[{image_id}]" in panel.text.value
    assert bytes(panel.picture.value) != first


def test_a_panel_says_what_became_of_an_upload(drawn):
    panel = interact("box")
    upload(panel, encoded(drawn.image), "<b>.jpg")
    assert "Box IoU" in panel.text.value and "&lt;b&gt;.jpg; its mask is the model" in panel.text.value
    upload(panel, encoded(PLAIN_SKIN))
    assert "needs a lesion" in panel.text.value
    upload(panel, b"junk", "<b>.jpg")
    assert "not a picture" in panel.text.value and "&lt;b&gt;.jpg" in panel.text.value
    assert not panel.picture.value
