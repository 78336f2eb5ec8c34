"""Drive the demos in real JupyterLab, at a projector's size. Screenshots go to runs/screenshots."""

import time

import numpy as np
import pytest

from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.sizes import resize

pytestmark = pytest.mark.browser
PROJECTOR = {"width": 1280, "height": 720}
PATIENCE_MS = 60_000
PICTURES = "panel => [...panel.querySelectorAll('img')].map(picture => picture.src).join()"


@pytest.fixture
def opened(lab, root):
    """A function that opens the notebook of a number, and returns its page and its number of panels."""
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE_MS)
    browser, info = lab
    page = browser.new_page(viewport=PROJECTOR)
    page.set_default_timeout(PATIENCE_MS)

    def open_notebook(number):
        notebook = next((root / "notebooks").glob(f"{number}_*.ipynb"))
        page.goto(f"{info['url']}lab/workspaces/{time.time_ns()}/tree/{notebook.name}?token={info['token']}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
        )
        return page, notebook.read_text(encoding="utf-8").count("An interactive panel")

    yield open_notebook
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    page.close()


def run_all(page, count):
    from playwright.sync_api import expect

    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    panels = page.locator(".widget-vbox")
    expect(panels).to_have_count(count)
    return panels


def upload(page, panel, path):
    with page.expect_file_chooser() as chooser:
        panel.get_by_role("button", name="Your photograph").first.click()
    chooser.value.set_files(path)


@pytest.mark.parametrize("number", range(10, 17))
def test_each_still_becomes_a_panel_that_fits_and_answers(opened, root, number):
    from playwright.sync_api import expect

    page, count = opened(number)
    stills = page.locator(".jp-RenderedImage img[src^='data:image/jpeg']")
    expect(stills).to_have_count(count)
    panels = run_all(page, count)
    expect(stills).to_have_count(0)
    room = page.locator(".jp-NotebookPanel .jp-Notebook").bounding_box()["height"]
    for place, panel in enumerate(panels.all()):
        picture = panel.locator("img").last
        before = panel.evaluate(PICTURES)
        slider = panel.locator(".noUi-base").first
        if slider.count():
            slider.click(position={"x": 0.9 * slider.bounding_box()["width"], "y": 2})
        else:
            panel.locator("select").first.select_option("phantom 1")
        has_changed = f"([panel, before]) => ({PICTURES})(panel) != before"
        page.wait_for_function(has_changed, arg=[panel.element_handle(), before])
        expect(picture).to_be_visible()
        panel.evaluate("panel => panel.scrollIntoView({block: 'center'})")
        page.screenshot(path=root / "runs" / "screenshots" / f"demo-{number}-{place}.png")
        assert panel.bounding_box()["height"] < room


def test_a_large_photograph_reaches_every_panel(opened, drawn, tmp_path):
    from playwright.sync_api import expect

    large = tmp_path / "49 MB.bmp"
    write_image(large, resize(drawn.image, (4800, 3600)))
    too_large = tmp_path / "too large.bmp"
    write_image(too_large, np.zeros((4000, 5000, 3), np.uint8))

    page, count = opened(10)
    first, second = run_all(page, count).all()
    upload(page, first, too_large)
    expect(first.get_by_role("status")).to_contain_text("the limit is 50 MB")
    upload(page, first, large)
    expect(first.get_by_role("status")).to_contain_text(f"[{large.name};")
    second.locator("select").select_option(large.name)
    expect(second.get_by_role("status")).to_contain_text(f"[{large.name};")


def test_an_id_is_found_and_the_slider_comes_back(opened):
    from playwright.sync_api import expect

    page, count = opened(14)
    panel = run_all(page, count)
    for typed, said in (("ISIC_0012086", "is 1 of 1."), ("", "is 1 of 600.")):
        panel.locator("input[type=text]").fill(typed)
        panel.locator("input[type=text]").press("Enter")
        expect(panel.get_by_role("status")).to_contain_text(said)
    panel.locator(".noUi-base").click(position={"x": 60, "y": 2})
    expect(panel.get_by_role("status")).not_to_contain_text("is 1 of")


def test_a_link_opens_the_docs(opened):
    page, _ = opened(16)
    page.get_by_role("link", name="our own method").click()
    page.wait_for_function("jupyterapp.shell.currentWidget.context.path == 'docs/compare-method.md'")
