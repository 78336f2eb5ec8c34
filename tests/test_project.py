import os
import re
import subprocess
import sys
import tomllib

import yaml

from skinrepro.runs.results import Results
from skinrepro.support.files import PACKAGE


def test_the_conda_route_installs_this_project(root):
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    python, _, pip = yaml.safe_load((root / "environment.yml").read_text())["dependencies"]
    assert python.removeprefix("python=") == project["requires-python"].removeprefix(">=")
    assert pip == {"pip": ["--editable .[test]"]} and "test" in project["optional-dependencies"]
    assert str(yaml.safe_load((root / "CITATION.cff").read_text(encoding="utf-8"))["version"]) == project["version"]


def test_the_readmes_scores_are_the_recorded_ones(root):
    stated = dict(
        re.findall(r"^\| `([a-z-]+)` \|[^|]*\| (0\.\d{3}) \|", (root / "README.md").read_text(encoding="utf-8"), re.M)
    )
    recorded = Results.recorded()["segmentation"].query("dataset == 'isic2017'").groupby("method")["JI"]
    assert set(recorded.size()) == {600}
    assert stated == recorded.mean().map("{:.3f}".format).to_dict()


def test_links_in_the_docs_lead_somewhere(root):
    for page in [
        *root.glob("*.md"),
        *root.glob("docs/*.md"),
        root / "figures" / "README.md",
        *root.glob("notebooks/*.ipynb"),
    ]:
        for target in re.findall(r"\]\(((?!http)[\w./-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8")):
            is_made_by_a_run = target.startswith("../runs/")
            assert is_made_by_a_run or (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_shipped_weights_are_small():
    assert all(1e5 < path.stat().st_size < 30e6 for path in (PACKAGE / "weights").iterdir())


def test_the_installed_wheel_works_away_from_the_checkout(root, photo, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=root, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 95e6
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", tmp_path / "site", wheel]
    subprocess.run(install, check=True)
    code = (
        "import sys, skinrepro.cli; from skinrepro.runs.results import Results\n"
        "assert 'site' in skinrepro.__path__[0] and 'bundled' in Results.recorded().folder.parts\n"
        "assert Results.recorded().is_reproduction\n"
        "assert skinrepro.cli.main(['notebooks', 'copies']) == 0\n"
        "assert skinrepro.cli.main(['segment', sys.argv[1], '--out', 'masks']) == 0\n"
        "assert skinrepro.cli.main(['compare', sys.argv[1], 'absent.jpg', '--out', 'change']) == 1\n"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run([sys.executable, "-c", code, photo], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "copies" / "01_data.ipynb").exists() and (tmp_path / "masks" / "mole_segmentation.png").exists()
    templates = {path.relative_to(PACKAGE) for path in PACKAGE.rglob("templates/*")}
    assert templates and all((tmp_path / "site" / "skinrepro" / name).exists() for name in templates)
