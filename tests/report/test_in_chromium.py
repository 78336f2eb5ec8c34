"""The report's layout in a real browser."""

import shutil

import pytest

from skinrepro.report.build import write_report
from skinrepro.runs.results import TABLES, Results

pytestmark = pytest.mark.browser
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
RIGHTMOST = "elements => Math.max(...elements.map(element => element.getBoundingClientRect().right))"
PHONE_PX = 390
A4_PX = 680  # 210 mm, less the page's two margins


def test_the_report_fits_a_phone_and_an_a4_page(folder_with):
    from playwright.sync_api import sync_playwright

    report = write_report(folder_with(*(table for table in TABLES if table in Results.recorded())).run)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": PHONE_PX, "height": 800})
        page.goto(report.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_PX
        assert 0 < page.locator("td[data-column=verdict]").evaluate_all(RIGHTMOST) <= PHONE_PX

        with page.expect_download() as download:
            page.locator("table.claims a[download]").first.click()
        assert "box IoU" in download.value.path().read_text(encoding="utf-8")

        page.set_viewport_size({"width": A4_PX, "height": 1000})
        page.emulate_media(media="print")
        assert 0 < page.locator("table, img").evaluate_all(RIGHTMOST) <= A4_PX
