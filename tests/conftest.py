import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from skinrepro.cli.entry import main
from skinrepro.data.phantoms import phantom
from skinrepro.data.synthetic import write_phantoms
from skinrepro.imaging.encoding import write_image

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test may reach the hub or the user's cache."""
    os.environ.update(SKINREPRO_CACHE=str(tmp_path_factory.mktemp("cache")), HF_HUB_OFFLINE="1", TQDM_DISABLE="1")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def drawn():
    return phantom(3, features=())


@pytest.fixture
def photo(tmp_path, drawn):
    write_image(tmp_path / "in" / "mole.png", drawn.image)
    return tmp_path / "in" / "mole.png"


@pytest.fixture
def small_dataset(tmp_path):
    write_phantoms(tmp_path / "own", (6, 2, 2), (128, 96))
    return tmp_path / "own"


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, "".join(capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def nbval(tmp_path_factory):
    """Every notebook executed in order by nbval, in a copy, against its stored outputs."""
    folder = tmp_path_factory.mktemp("chain") / "notebooks"
    shutil.copytree(ROOT / "notebooks", folder, ignore=shutil.ignore_patterns(".*"))
    (folder / "conftest.py").write_text(
        "def pytest_collectstart(collector):\n"
        "    if hasattr(collector, 'skip_compare'):\n"
        "        collector.skip_compare += ('stderr', 'application/vnd.jupyter.widget-view+json')\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "--nbval", "--nbval-current-env", "--color=no"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True), folder


@pytest.fixture(scope="session")
def demo_run(request, tmp_path_factory):
    """The run folder that the notebooks leave behind, or a copy of the one that SKINREPRO_TEST_RUN names."""
    if finished := os.environ.get("SKINREPRO_TEST_RUN"):
        return shutil.copytree(finished, tmp_path_factory.mktemp("runs") / "demo-phantoms")
    _, notebooks = request.getfixturevalue("nbval")
    return notebooks.parent / "runs" / "demo-phantoms"


@pytest.fixture
def painted():
    """A batch of two images (2, 3, 64, 96) with a dark box at (20, 16, 70, 40), and their masks."""
    import torch

    masks = torch.zeros(2, 1, 64, 96)
    masks[..., 16:40, 20:70] = 1
    return (0.9 - 0.7 * masks).expand(-1, 3, -1, -1), masks


@pytest.fixture
def ph2_folder(tmp_path):
    """Three phantoms, laid out and named as PH2 is."""
    for number in range(3):
        name, drawn = f"IMD00{number}", phantom(number, (383, 287))
        folder = tmp_path / "PH2 Dataset images" / name
        write_image(folder / f"{name}_Dermoscopic_Image" / f"{name}.bmp", drawn.image)
        write_image(folder / f"{name}_lesion" / f"{name}_lesion.bmp", drawn.mask)
    return str(folder.parent)


QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Chromium, and a plain `jupyter lab` among copied notebooks."""
    from playwright.sync_api import sync_playwright

    folder = tmp_path_factory.mktemp("lab")
    main(["notebooks", str(folder / "notebooks")])
    settings = folder / "@jupyterlab" / "notebook-extension" / "tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')  # so that cells out of sight can be found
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
