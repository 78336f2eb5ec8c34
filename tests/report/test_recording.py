import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from skinrepro.report import recording
from skinrepro.report.catalogue import SECTIONS


def git(folder, *arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.run([*command, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def test_the_recorded_page_follows_from_its_csv_files(root, tmp_path, cli):
    made = shutil.ignore_patterns("README.md", "tables", "charts", ".*")
    copy = shutil.copytree(root / "figures", tmp_path / "figures", ignore=made)
    assert cli("figures", "--out", copy)[0] == 0
    for name in ["README.md", *(path.relative_to(copy) for path in (copy / "tables").iterdir())]:
        assert (copy / name).read_text(encoding="utf-8") == (root / "figures" / name).read_text(encoding="utf-8")
    assert "ipynb" not in (copy / "tables" / "claims.md").read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_rebuild_in_a_fresh_clone_sets_aside_only_uncommitted_edits(folder_with, root, tmp_path):
    folder = folder_with("held_out")
    recording.rebuild(folder.path)
    (folder.path / ".skinrepro-written.json").unlink()
    shutil.copy(root / ".gitignore", tmp_path)
    for command in (["init"], ["add", "."], ["commit", "-m", "results"]):
        git(tmp_path, *command)
    (folder.path / "tables" / "confidence.tex").write_text("my work")

    for jaccard in (0.111, 0.222):
        folder["held_out"] = folder["held_out"].assign(JI=jaccard)
        recording.rebuild(folder.path)
        assert str(jaccard) in (folder.path / "README.md").read_text(encoding="utf-8")
    assert git(tmp_path, "ls-files", "--others", "--exclude-standard").split() == ["run/tables/confidence.kept-1.tex"]
    assert (folder.path / "tables" / "confidence.kept-1.tex").read_text() == "my work"


def test_recording_keeps_a_users_files_and_no_paths(folder_with, tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "SECTIONS", {"Claims": SECTIONS["Claims"]})  # no pictures: they need weights
    monkeypatch.setattr(recording, "_PHANTOMS", 1)
    source = folder_with(
        "held_out", "sizes", data="/home/ann/isic", test_sets={"ph2": {"data": "/home/ann/ph2", "images": 3}}
    )
    target = tmp_path / "figures"
    recording.record(source.path, target)
    (target / "results" / "mine.csv").write_text("my work")
    (source.path / "results" / "sizes.csv").unlink()
    recording.record(source.path, target)

    assert sorted(path.name for path in (target / "results").iterdir()) == ["data.csv", "held_out.csv", "mine.csv"]
    record = json.loads((target / "run.json").read_text(encoding="utf-8"))
    assert (record["data"], record["test_sets"]) == ("isic", {"ph2": {"data": "ph2", "images": 3}})


def test_a_demo_cannot_be_recorded(folder_with, tmp_path, cli):
    status, said = cli("figures", "--record", folder_with(profile="demo").path, "--out", tmp_path / "figures")
    assert status == 1 and "no reproduction" in said
    assert not (tmp_path / "figures").exists()


def test_the_readmes_picture_is_what_the_command_draws(root, folder_with, cli):
    folder = folder_with().path
    assert cli("figures", "--cover", "--out", folder)[0] == 0
    drawn = np.array(Image.open(folder / "cover.jpg"), float)
    committed = np.array(Image.open(root / "figures" / "cover.jpg"), float)
    assert np.abs(drawn - committed).mean() < 8  # levels of 255; the matches and the fonts depend on the machine
