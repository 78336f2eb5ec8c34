from dataclasses import replace

import pytest

from skinrepro.data.synthetic import write_phantoms
from skinrepro.experiments.matching import matching_experiment
from skinrepro.report.navarro_tables import sharpest_matches
from skinrepro.runs import Run
from skinrepro.runs.profiles import PROFILES
from skinrepro.runs.results import Results
from skinrepro.sp_sift.distortions import KINDS


def test_each_image_gets_one_distortion_and_a_users_folder_is_real(tmp_path, small_dataset):
    run = Run.start(tmp_path / "run", images=4)
    matching_experiment(run, sharper=str(small_dataset))
    rows = Results(run.folder)["matching"]

    origins = set(zip(rows["images"], rows["synthetic"], strict=True))
    assert origins == {("test, 384×288", True), ("sharper copy, 128×96", False)}
    assert rows["images"].iloc[-1] == "test, 384×288"  # the largest images, on which the verdicts rest
    sift = rows[rows["synthetic"] & (rows["features"] == "SIFT")]
    assert tuple(sift["distortion"]) == KINDS
    assert (sift["TP"] > 3 * sift["FP"]).all()


@pytest.mark.parametrize(("profile", "matched_at"), [("demo", "1024×768"), ("cpu", "1200×900")])
def test_only_the_demo_reduces_large_images(tmp_path, monkeypatch, profile, matched_at):
    write_phantoms(tmp_path / "large", (0, 0, 3), (1200, 900))
    monkeypatch.setitem(PROFILES, profile, replace(PROFILES[profile], study_images=1))
    run = Run.start(tmp_path / "run", profile, images=4)
    matching_experiment(run, originals=str(tmp_path / "large"))
    rows = sharpest_matches(Results(run.folder))
    assert set(rows["images"]) == {f"originals, {matched_at}"}
    assert rows["image_id"].nunique() == 1 and set(rows["distortion"]) == set(KINDS)
