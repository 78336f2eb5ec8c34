import itertools
import re
from datetime import UTC, datetime

import numpy as np
import pytest

from skinrepro.demos import widgets
from skinrepro.demos.browser import Browser
from skinrepro.demos.lessons import Scene
from skinrepro.imaging.encoding import encoded


def ends(control):
    return control if isinstance(control, list) else control[:2]


@pytest.mark.parametrize("name", widgets.DEMOS)
def test_every_control_works_at_the_ends_of_its_range(name):
    demo, blank = widgets.DEMOS[name], Scene(np.full((288, 384, 3), 200, np.uint8), np.zeros((288, 384), bool), "blank")
    views = set()
    for values in itertools.product(*map(ends, demo.controls.values())):
        picture, text = demo.view(widgets.scene_named("phantom 3"), **dict(zip(demo.controls, values, strict=True)))
        assert picture.dtype == np.uint8 and picture.shape[2] == 3 and "nan" not in text.split()
        views.add(picture.tobytes())
    assert len(views) > 1
    assert demo.view(blank)[1]


def test_the_growth_demo_makes_its_point():
    text = widgets.DEMOS["growth"].view(widgets.scene_named("phantom 3"), percent=20)[1]
    assert [int(n) for n in re.findall(r"([+-]\d+)%", text)] == pytest.approx([20, 0, 20], abs=2)


def test_a_panel_redraws_and_takes_uploads(drawn, small_dataset):
    panel = widgets.interact("box", str(small_dataset))
    first = bytes(panel.picture.value)
    panel.controls["image"].value = panel.controls["image"].options[-1]
    assert bytes(panel.picture.value) != first
    upload = panel.children[0].children[-1]
    for content, words in ((encoded(drawn.image), "its mask is the model"), (b"junk", "not a picture")):
        upload.value = (
            {
                "name": "<b>.jpg",
                "type": "",
                "size": 1,
                "content": memoryview(content),
                "last_modified": datetime.now(UTC),
            },
        )
        assert words in panel.text.value and "&lt;b&gt;.jpg" in panel.text.value


def test_the_browser_filters_sorts_and_overlays(demo_run):
    from skinrepro.runs import Run

    images = Run.open(demo_run).dataset.samples[0].image.parents[2]
    for browser in (Browser(), Browser(str(demo_run), str(images))):
        panel = browser.panel()
        for control in panel.controls.values():
            for value in getattr(control, "options", None) or (control.max, control.min):
                control.value = value
        worst = browser.rows.query("method == 'two-stage'").sort_values("JI")["image_id"].iloc[0]
        picture, text = browser.view("two-stage")
        assert worst in text and ("two-stage red" in text) == bool(browser.samples) == (picture.shape[0] > 100)
