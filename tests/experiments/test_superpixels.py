from dataclasses import replace

import numpy as np
import pytest

import skinrepro
from skinrepro.experiments import superpixels
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.scores import score
from skinrepro.learning.records import read_weights_record
from skinrepro.methods import METHODS
from skinrepro.runs import Run
from skinrepro.runs.results import Results


@pytest.fixture
def run(tmp_path):
    return Run.start(tmp_path / "run", images=4)


def test_the_registry_decides_which_methods_are_scored(run, monkeypatch):
    monkeypatch.setitem(METHODS, "added", replace(METHODS["otsu"], name="added", family="navarro"))
    superpixels.score_superpixel_methods(run)
    results = Results(run.folder)
    assert list(results["segmentation"]["method"].unique()) == ["lf-slic", "lf-slic-refined", "added"]
    assert list(results["baselines"]["method"].unique()) == ["otsu", "threshold"]


def test_a_further_test_set_is_not_marked_synthetic(tmp_path, ph2_folder):
    run = Run.start(tmp_path / "run", images=4, test_sets={"ph2": ph2_folder})
    superpixels.score_superpixel_methods(run)
    for table in ("segmentation", "baselines"):
        rows = Results(run.folder)[table]
        assert set(zip(rows["dataset"], rows["synthetic"], strict=True)) == {("phantoms", True), ("ph2", False)}


def test_a_higher_alpha_changes_the_masks(run):
    rows = superpixels.alpha_sweep(run)
    assert set(rows["split"]) == {"train", "validation"}
    assert rows.groupby("alpha")["JI"].mean().nunique() > 1


def test_the_ablation_uses_a_users_folder_at_its_own_size_and_as_real(run, small_dataset):
    superpixels.ablation(run, str(small_dataset))
    rows = Results(run.folder)["ablation"]
    assert set(zip(rows["resolution"], rows["synthetic"], strict=True)) == {(256, True), (128, False)}
    assert rows.groupby("resolution")["variant"].nunique().to_dict() == {128: 4, 256: 4 + len(superpixels.READINGS)}


def test_refitted_trees_know_their_data_and_segment_takes_them(tmp_path, photo, drawn, cli):
    run = Run.start(tmp_path / "run", images=10)
    path = superpixels.refit_trees(run)

    record = read_weights_record(path)
    assert record["kind"] == "Trees"
    assert record["about"]["dataset"] == "phantoms" and record["about"]["synthetic"] is True
    assert record["about"]["training_ids"] == [sample.id for sample in run.dataset.training(0)]
    assert record["about"]["training_images"] == len(record["about"]["training_ids"])

    mask = skinrepro.segment(photo, "lf-slic-refined", weights=path)
    assert score(mask, drawn.mask)["JI"] > 0.7
    assert not np.array_equal(mask, skinrepro.segment(photo, "lf-slic-refined"))

    status, _ = cli("segment", photo, "--out", tmp_path / "out", "--method", "lf-slic-refined", "--weights", run.folder)
    assert status == 0
    (written,) = (tmp_path / "out").rglob("*_segmentation.png")
    assert np.array_equal(read_mask(written), mask)
