"""changes.html and its pictures. The tests marked `browser` open it in Chromium."""

import csv
import io
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from skinrepro.batch.comparing.page import EMBEDDED_PAIRS
from skinrepro.batch.comparing.pictures import pictures_of

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def decoded(content):
    return np.array(Image.open(io.BytesIO(content)), float)


def test_the_map_tells_darker_paler_and_unassessed_from_unchanged(grown):
    change = np.zeros(grown.frame.in_view.shape)
    middle = len(change) // 2
    places = [np.s_[middle - 8 : middle + 8, left : left + 16] for left in (120, 140, 160, 180)]
    for place, value in zip(places, (-2, 2, np.nan, 0.9), strict=True):
        change[place] = value
    picture = decoded(pictures_of(replace(grown, change_map=change))["changes"])
    darker, paler, unassessed, unchanged = (picture[place] for place in places)

    redness = [(patch[..., 0] - patch[..., 2]).mean() for patch in (darker, paler, unchanged)]
    assert redness[0] > 50 and redness[1] < -50 and abs(redness[2]) < 5
    assert unassessed.std() > 3 * unchanged.std()


def test_the_wipe_is_the_frame_enlarged(grown):
    wipe = Image.open(io.BytesIO(pictures_of(grown)["after"]))
    height, width = grown.frame.in_view.shape
    difference = np.array(wipe.resize((width, height)), float) - grown.frame.images[1]
    assert max(wipe.size) == 640 and np.median(np.abs(difference[grown.frame.in_view])) <= 2


def test_a_wrong_scale_keeps_its_warning(cli, here, page):
    scales = ["--before-mm-per-pixel", 0.02, "--after-mm-per-pixel", 0.04]
    _, said = cli("compare", "a.jpg", "b.jpg", *scales, "--out", "out")
    table, details = page().split("<main>")
    assert all("given scales differ" in text for text in (said, table, details))


@pytest.fixture
def clinic(cli, rows):
    """A page of 500 lesions, made from a changed pair, a pair of strangers and an unchanged pair."""
    Path("pairs.csv").write_text("before,after,lesion_id\na.jpg,b.jpg,0\na.jpg,other.jpg,1\na.jpg,a.jpg,2")
    cli("compare", "--pairs", "pairs.csv", "--out", "out")
    real = rows()
    with Path("out/changes.csv").open("a", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, real[0])
        for number in range(3, 500):
            row = real[number % 3] | {"pair_id": f"copy{number}", "lesion_id": f"patient_with_a_long_name_{number}"}
            if row["finding"] == "changed":
                row |= {"change_score": 100 + number, "diameter_change_percent": 60 - number / 10}
            if number == 499:
                row = real[0] | {"pair_id": "shrunk", "lesion_id": "shrunk_499", "diameter_change_percent": -9}
            shutil.copytree(Path("out/pairs", real[number % 3]["pair_id"]), Path("out/pairs", row["pair_id"]))
            writer.writerow(row)
    cli("compare", "--pairs", "pairs.csv", "--out", "out")
    return Path("out/changes.html").absolute()


@pytest.fixture
def tab():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        errors = []
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
        assert not errors


@pytest.mark.browser
def test_a_long_page_opens_lightly_and_can_be_sorted_filtered_and_wiped(clinic, tab, rows):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(clinic.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [clinic.as_uri()]
    assert clinic.stat().st_size < 12e6 and tab.locator("section:visible").count() == 1

    names = tab.locator("#lesions tbody tr:visible th")
    assert names.count() == 500 and names.first.inner_text().endswith("498")
    for first in ("_3", "_499"):  # the largest growth, then the smallest; what was not measured stays last
        tab.get_by_role("button", name="Diameter").click()
        assert names.first.inner_text().endswith(first)
        assert "not measured" in tab.locator("#lesions tbody tr").last.inner_text()

    unassessed = sum(row["finding"] == "not assessed" for row in rows())
    tab.locator("#counts").get_by_text(f"{unassessed} not assessed").click()
    assert names.count() == unassessed > 100
    tab.get_by_role("link", name="1", exact=True).click()
    assert tab.locator("section:visible .halves img").count() == 2

    tab.goto(f"{clinic.as_uri()}#lesion-{EMBEDDED_PAIRS + 1}")
    wipe = tab.locator("section:visible .wipe")
    tab.wait_for_function("document.querySelector(':target .wipe img').naturalWidth > 0")
    box = wipe.bounding_box()
    wipe.click(position={"x": 0.2 * box["width"], "y": 50})
    divider = wipe.locator(".divider").bounding_box()
    assert box["width"] > 600 and (divider["x"] - box["x"]) / box["width"] == pytest.approx(0.2, abs=0.02)


@pytest.mark.browser
def test_nothing_sticks_out_of_a_phone(cli, here, tab):
    name = "a_lesion_whose_name_has_no_place_to_break_" * 2
    cli("compare", "a.jpg", "b.jpg", "c.jpg", "other.jpg", "--lesion-id", name, "--out", "out")
    tab.set_viewport_size({"width": 360, "height": 740})
    tab.goto((here / "out" / "changes.html").as_uri())
    assert tab.locator(".timeline svg").is_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
