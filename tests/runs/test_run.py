import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from skinrepro.data.layouts import open_dataset
from skinrepro.experiments import training
from skinrepro.experiments.scoring import score_method
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.mask_files import read_mask
from skinrepro.learning.records import read_weights_record
from skinrepro.methods import segmenter
from skinrepro.report.build import show
from skinrepro.runs import Run, origins
from skinrepro.runs.record import stored_path
from skinrepro.runs.results import Results, StaleResult
from skinrepro.support.errors import InputError

ROWS = pd.DataFrame({"image_id": ["a"], "JI": [0.5]})


@pytest.fixture
def start(tmp_path, small_dataset):
    return lambda **choices: Run.start(tmp_path / "run", data=str(small_dataset), **choices)


def change_a_mask(dataset):
    mask = open_dataset(dataset).training(0)[0].mask
    write_image(mask, np.roll(read_mask(mask), 3, axis=1))


def test_missing_inputs_name_their_notebook(tmp_path, start):
    with pytest.raises(InputError, match="01_data"):
        Run.open(tmp_path)
    with pytest.raises(InputError, match="03_skinnet"):
        start().trained("skinnet-crops")


def test_changed_data_leaves_no_stale_result_or_weights(start, small_dataset):
    run = start()
    training.train_networks(run, ["skinnet"], epochs=1)
    assert read_weights_record(run.trained("skinnet"))["about"]["training_ids"] == [
        s.id for s in run.dataset.training(0)
    ]
    change_a_mask(small_dataset)
    with pytest.raises(InputError, match="have changed"):
        _ = Run.open(run.folder).dataset
    assert "training" not in Results(start().folder)
    with pytest.raises(InputError, match=r"other images.*03_skinnet"):
        Run.open(run.folder).trained("skinnet")


def test_touching_or_moving_the_images_or_the_run_changes_nothing(start, small_dataset, tmp_path):
    start().write("alpha", ROWS)
    next(small_dataset.glob("test/masks/*")).touch()
    assert Run.open(shutil.copytree(tmp_path / "run", tmp_path / "far" / "away")).dataset.samples
    moved = small_dataset.rename(tmp_path / "moved")
    assert "alpha" in Results(Run.start(tmp_path / "run", data=str(moved)).folder)


def test_scores_do_not_outlive_their_weights(start):
    run = start()
    training.train_networks(run, ["skinnet"], epochs=1)
    run.write("segmentation", ROWS, part="networks")
    training.train_networks(run, ["skinnet"], epochs=1)
    assert len(Results(run.folder)["segmentation"]) == 1
    training.train_networks(run, ["skinnet"], epochs=2)
    with pytest.raises(StaleResult, match=r"before skinnet-fold0.safetensors was trained again. Run 04_two_stage"):
        show(run, "all-methods")
    assert "needs PH2" in show(start(), "vesal-table-1").text  # the chain can still begin
    assert Run.open(run.folder).record["settings"]["skinnet"]["schedule"]["epochs"] == 2


def test_a_kernel_left_open_cannot_slip_old_results_into_a_new_run(start):
    earlier = start()
    start(seed=1)
    earlier.write("alpha", ROWS)
    with pytest.raises(StaleResult, match="another seed"):
        Results(earlier.folder)["alpha"]


def test_edited_results_and_other_code_are_pointed_out(start, monkeypatch):
    run = start()
    run.write("alpha", ROWS)
    assert Results(run.folder).notices == []
    (run.folder / "results" / "alpha.csv").write_text("image_id,JI\na,0.9\n")
    monkeypatch.setattr(origins, "code_digest", lambda *_: "other")
    edited, outdated = Results(run.folder).notices
    assert "alpha.csv was edited" in edited and "05_lf_slic.ipynb" in outdated


def test_another_seed_clears_only_the_kits_own_files(start):
    run = start()
    run.write("alpha", ROWS)
    run.write("ablation", ROWS)
    show(run, "vesal-table-1")
    own = [run.folder / name for name in ("results/mine.csv", "figures/poster.png", "results/ablation.csv")]
    for path in own:
        path.write_text("mine")
    start(seed=1)
    left = {path.name for name in ("results", "figures") for path in (run.folder / name).rglob("*.*")}
    assert left == {"data.csv", "mine.csv", "poster.png", "ablation.kept-1.csv"}


def test_another_run_or_a_strangers_folder_is_never_overwritten(tmp_path, small_dataset):
    Run.start(tmp_path / "run", "cpu", str(small_dataset))
    (tmp_path / "mine" / "figures").mkdir(parents=True)
    other = shutil.copytree(small_dataset, tmp_path / "clinic" / "own")
    change_a_mask(other)
    for folder, profile, data in (("run", "demo", small_dataset), ("run", "cpu", other), ("mine", "demo", other)):
        with pytest.raises(InputError, match="another folder"):
            Run.start(tmp_path / folder, profile, str(data))


def test_a_test_set_must_be_what_it_is_said_to_be(start, small_dataset):
    with pytest.raises(InputError, match="does not look like PH2"):
        start(test_sets={"ph2": str(small_dataset)})


def test_shipped_weights_are_not_scored_on_their_training_images(start):
    sample = start().dataset.split("test")[0]
    samples = [replace(sample, id=name) for name in ("ISIC_0000000", "ISIC_0000001_jpg.rf.5a", "ISIC_0012086")]
    assert list(score_method(segmenter("otsu"), samples, method="default")["image_id"]) == ["ISIC_0012086"]
    assert len(score_method(segmenter("otsu"), samples, method="otsu")) == 3


def test_a_stored_path_never_names_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "ann"))
    assert stored_path(tmp_path / "ann" / "data", tmp_path / "ann" / "runs" / "a") == "../../data"
    assert stored_path(tmp_path / "ann" / "data", tmp_path / "scratch") == "~/data"
