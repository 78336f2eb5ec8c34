import subprocess
import sys
from pathlib import Path

import pytest

from skinrepro.data.layouts import open_dataset
from skinrepro.report.links import link_to
from skinrepro.runs import Run
from skinrepro.support import notebook
from skinrepro.support.notebook import OVERVIEW, typed_path


@pytest.fixture
def among_notebooks(tmp_path, monkeypatch):
    folder = tmp_path / "notebooks"
    folder.mkdir()
    (folder / OVERVIEW).touch()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(notebook, "in_notebook", lambda: True)
    return folder


def test_a_run_finds_data_by_the_path_that_a_command_would_take(among_notebooks, small_dataset):
    run = Run.start("../runs/mine", data=small_dataset.name)
    assert len(run.dataset.samples) == len(open_dataset(small_dataset.name).samples) == 10
    assert Run.open("runs/mine").record["data"] == "../../own"


def test_what_lies_beside_the_notebook_comes_first(among_notebooks, small_dataset):
    assert typed_path("./own") == Path("own")
    (among_notebooks / "own").mkdir()
    assert typed_path("own") == Path("own")


def test_new_files_stay_within_jupyterlabs_reach(among_notebooks, root, monkeypatch):
    assert typed_path("data/new") == Path("data/new")
    monkeypatch.chdir(root / "notebooks")
    assert typed_path("data/new") == Path("../data/new")


def test_a_command_takes_its_paths_as_they_are(root, monkeypatch):
    monkeypatch.chdir(root / "notebooks")
    assert typed_path("docs") == Path("docs")


def test_a_link_is_relative_and_its_name_stays_text(among_notebooks, tmp_path):
    assert link_to(tmp_path / "my run" / "*.html").text == r"Open [\*.html](../my%20run/%2A.html)."


def test_a_missing_input_is_one_line_that_names_a_parameter(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cell = "from skinrepro.data.layouts import open_dataset; open_dataset('absent')"
    done = subprocess.run([sys.executable, "-m", "IPython", "-c", cell], cwd=tmp_path, capture_output=True, text=True)
    (line,) = done.stdout.strip().splitlines()
    assert line.endswith("InputError: absent: no such folder. `download_to` in notebook 01 fetches ISIC 2017.")
