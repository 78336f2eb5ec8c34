"""The parts of the notebooks that the default parameters leave out."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from skinrepro.change.growth import follow_up
from skinrepro.data.manifests import official_images
from skinrepro.data.phantoms import phantom
from skinrepro.experiments import change, detection, shipped, superpixels, training, two_stage
from skinrepro.imaging.encoding import write_image
from skinrepro.report import vesal_tables
from skinrepro.report.build import show
from skinrepro.runs import Run
from skinrepro.runs.profiles import PROFILES
from skinrepro.runs.results import Results


@pytest.fixture
def run(demo_run, tmp_path):
    return Run.open(shutil.copytree(demo_run, tmp_path / "run"))


def test_the_ph2_columns_fill_in(run, tmp_path):
    for n in range(3):
        drawn, folder = phantom(n, (383, 287)), tmp_path / "PH2 Dataset images" / f"IMD00{n}"
        write_image(folder / f"IMD00{n}_Dermoscopic_Image" / f"IMD00{n}.bmp", drawn.image)
        write_image(folder / f"IMD00{n}_lesion" / f"IMD00{n}_lesion.bmp", drawn.mask)
    assert vesal_tables.segmentation(Results(run.folder))["JI on PH2"].iloc[-1] == "needs PH2"
    run.record["test_sets"] = {"ph2": str(folder.parent)}
    detection.find_boxes(run)
    two_stage.score_networks(run)
    assert float(vesal_tables.segmentation(Results(run.folder))["JI on PH2"].iloc[-1]) > 0.7
    assert vesal_tables.images_per_split(Results(run.folder))["test"].iloc[-1] == "3"


def test_the_depth_experiment(run):
    assert set(detection.depth_experiment(run, "2", epochs=1)["base_stages"]) == {2}
    assert "box IoU on validation" in show(run, "vesal-depth").text


def test_other_copies_and_fine_tuning(run, small_dataset, cli, tmp_path):
    assert set(superpixels.ablation(run, str(small_dataset))["resolution"]) == {128, 256}
    assert shipped.other_sizes(run, [str(small_dataset)])["agreement"].mean() > 0.85
    scores = shipped.fine_tune(run, str(small_dataset), epochs=2).groupby("method")["JI"].mean()
    assert scores["fine-tuned"] > 0.75 and scores["fine-tuned"] != scores["default"]
    tuned = run.folder / "weights" / "fine-tuned-fold0.safetensors"
    assert cli("segment", small_dataset / "test", "--out", tmp_path / "out", "--weights", tuned)[0] == 0


def test_plain_skin_takes_only_the_corners_clear_of_the_lesion(run, tmp_path):
    for seed in range(2):
        mask = np.zeros((192, 256), bool)
        mask[20:120, 100:240] = True
        write_image(tmp_path / "copy" / "images" / f"{seed}.png", np.full((192, 256, 3), (220, 170, 150), np.uint8))
        write_image(tmp_path / "copy" / "masks" / f"{seed}.png", mask)
    rows = shipped.plain_skin(run, str(tmp_path / "copy"))
    assert set(rows["corner"]) == {"top left", "bottom left"} and not rows["outlined"].any()
    assert "0 of 4" in show(run, "plain-skin").text


def test_tables_of_real_pairs(run, tmp_path):
    lines = ["before,after,lesion_id,before_mm_per_pixel,true_change_mm"]
    for seed in (3, 7):
        drawn = phantom(seed)
        write_image(tmp_path / f"{seed}a.png", drawn.image)
        write_image(tmp_path / f"{seed}b.png", follow_up(drawn.image, drawn.mask, 1).image)
        lines.append(f"{seed}a.png,{seed}b.png,{seed},0.04,0")
    (table := tmp_path / "pairs.csv").write_text("\n".join(lines))
    assert change.repeat_control(run, str(table)).query("pipeline == 'compare'")["percent"].abs().max() < 1.5
    assert not Results(run.folder)["strangers"]["registered"].any()
    assert change.real_follow_ups(run, str(table)).query("pipeline == 'compare'")["change_mm"].abs().max() < 0.1
    assert "registered" in show(run, "repeats").text and "3a.png" in show(run, "follow-ups").text


def test_the_papers_own_detection_split(tmp_path, monkeypatch):
    official = official_images().query("split == 'train'").groupby("detection_split").head(3)
    for seed, image_id in enumerate([*official.index, "ISIC_0012086"]):
        drawn = phantom(seed, (128, 96))
        write_image(tmp_path / "isic" / f"{image_id}.jpg", drawn.image)
        write_image(tmp_path / "isic" / f"{image_id}_segmentation.png", drawn.mask)
    small = {name: settings.without_download() for name, settings in PROFILES["demo"].networks.items()}
    monkeypatch.setitem(PROFILES, "paper", replace(PROFILES["paper"], size=(128, 96), networks=small, folds=2))
    run = Run.start(tmp_path / "run", "paper", str(tmp_path / "isic"))
    training.train_networks(run, detection.DETECTORS, epochs=1)
    rows = detection.find_boxes(run, epochs=1)
    assert rows.query("detector == 'detector-70'")["split"].value_counts().to_dict() == {
        "20% of training": 3,
        "10% of training": 3,
    }
    assert set(rows["fold"]) == {0, 1} and "isic2017 10% of training" in show(run, "vesal-detection").text
