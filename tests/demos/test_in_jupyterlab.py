"""Drive the demos in real JupyterLab. Screenshots go to runs/screenshots."""

import pytest

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("number", range(10, 15))
def test_sliders_and_uploads_change_the_picture(lab, root, photo, number):
    from playwright.sync_api import expect

    browser, info = lab
    notebook = next((root / "notebooks").glob(f"{number}_*.ipynb"))
    page = browser.new_page(viewport={"width": 1300, "height": 3600})
    page.goto(f"{info['url']}lab/workspaces/{number}/tree/{notebook.name}?token={info['token']}")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'", timeout=90_000
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    panels = page.locator(".widget-vbox")
    expect(panels).to_have_count(notebook.read_text(encoding="utf-8").count("An interactive panel"), timeout=90_000)
    for panel in panels.all():
        picture, text = panel.locator("img"), panel.locator("pre")
        before = picture.get_attribute("src"), text.inner_text()
        panel.locator(".noUi-base").last.click(position={"x": 50 if number == 14 else 4, "y": 2})
        expect(text).not_to_have_text(before[1], timeout=20_000)
        assert number == 14 or picture.get_attribute("src") != before[0]
    if number < 13:
        with page.expect_file_chooser() as chooser:
            panels.first.locator(".widget-upload").click()
        chooser.value.set_files(photo)
        expect(panels.first.locator("pre")).to_contain_text(photo.name, timeout=60_000)
    page.screenshot(path=root / "runs" / "screenshots" / f"{notebook.stem}.png")
    page.close()
