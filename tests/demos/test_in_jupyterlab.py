"""Drive the demos in real JupyterLab. Screenshots go to runs/screenshots."""

import json
import shutil
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.browser
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def lab(root, tmp_path_factory):
    from playwright.sync_api import sync_playwright

    folder = tmp_path_factory.mktemp("lab")
    shutil.copytree(root / "notebooks", folder / "notebooks")
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser", "--LabApp.news_url=None"]
    options += [
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        for name in ("JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR", "JUPYTERLAB_SETTINGS_DIR"):
            patch.setenv(name, str(folder))
        server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=folder / "notebooks")
        try:
            while not (found := list(folder.glob("jpserver-*.html"))) and server.poll() is None:
                time.sleep(0.2)
            info = json.loads(next(found[0].parent.glob("jpserver-*.json")).read_text())
            yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET), info
        finally:
            server.terminate()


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
