"""Correct a mask with the mouse, in real JupyterLab. A screenshot goes to runs/screenshots."""

from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest

from skinrepro import read_mask
from skinrepro.data.check import checked_dataset

pytestmark = pytest.mark.browser
NOTEBOOK = "22_correct_masks.ipynb"
WIDTH_PX = 640  # of the notebook's phantoms


def test_a_mask_is_brushed_clicked_scaled_and_saved(lab, root):
    from playwright.sync_api import expect

    browser, info = lab
    page = browser.new_page(viewport={"width": 1000, "height": 3000})  # so narrow that the picture is shown reduced
    hosts = set()
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    page.goto(f"{info['url']}lab/workspaces/22/tree/{NOTEBOOK}?token={info['token']}")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'", timeout=90_000
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    canvas = page.locator(".skinrepro-canvas[data-subject$='.png']")
    expect(canvas).to_be_visible(timeout=120_000)
    editor = page.locator(".widget-vbox")
    name = canvas.get_attribute("data-subject")
    results = Path(info["root_dir"]) / "runs" / "practice" / "results"
    before = read_mask(results / name)

    def move_to(x, y):
        box = canvas.bounding_box()
        shown_per_px = box["width"] / WIDTH_PX
        page.mouse.move(box["x"] + x * shown_per_px, box["y"] + y * shown_per_px, steps=4)

    def drag(start, end, outcome):
        move_to(*start)
        page.mouse.down()
        move_to(*end)
        page.mouse.up()
        expect(editor).to_contain_text(outcome, timeout=60_000)

    def press(label, outcome):
        editor.get_by_role("button", name=label).click()
        expect(editor).to_contain_text(outcome, timeout=20_000)

    drag((610, 30), (610, 30), "1 unsaved")
    press("Brush", "paint lesion")
    drag((30, 30), (130, 30), "2 unsaved")
    press("Ruler", "two marks")
    drag((100, 440), (100, 440), "second mark")
    drag((500, 440), (500, 440), "3 unsaved")
    press("Next", "Unsaved edits wait")
    press("Previous", "3 unsaved")
    press("Save", "Saved and measured")
    page.screenshot(path=root / "runs" / "screenshots" / "22_correct_masks.png")
    page.close()

    after = read_mask(results / name)
    added = after & ~before
    assert added[30, [30, 80, 130, 610]].all() and not added[60, 80] and not added[30, 160]
    row = pd.read_csv(results / "measurements.csv", index_col="mask").loc[name]
    assert (row["method"], row["area_px"]) == ("corrected", after.sum())
    assert row["diameter_mm"] / row["diameter_px"] == pytest.approx(10 / 400, rel=0.01)
    assert len(checked_dataset(results.with_name("results-corrected")).samples) == 1
    assert hosts <= {"127.0.0.1", None}
