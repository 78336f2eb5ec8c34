import shutil
from dataclasses import replace

import pytest

from skinrepro.data.manifests import official_images
from skinrepro.data.phantoms import phantom
from skinrepro.experiments import detection, training
from skinrepro.imaging.encoding import write_image
from skinrepro.report.build import show
from skinrepro.runs import Run
from skinrepro.runs.profiles import PROFILES
from skinrepro.runs.results import Results
from skinrepro.runs.tables import HELD_OUT_FIFTH


@pytest.fixture
def run(demo_run, tmp_path):
    return Run.open(shutil.copytree(demo_run, tmp_path / "run"))


def test_the_depth_experiment(run):
    assert set(detection.depth_experiment(run, "2", epochs=1)["base_stages"]) == {2}
    assert "box IoU on validation" in show(run, "vesal-depth").text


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


def test_on_the_shipped_weights_only_unseen_training_images_are_scored(tmp_path):
    by_fold = official_images().query("split == 'train'").groupby("fold").head(1)
    for seed, image_id in enumerate([*by_fold.index, "ISIC_0001769", "ISIC_0012086"]):
        drawn = phantom(seed, (256, 192))
        write_image(tmp_path / "isic" / f"{image_id}.jpg", drawn.image)
        write_image(tmp_path / "isic" / f"{image_id}_segmentation.png", drawn.mask)
    run = Run.start(tmp_path / "run", "gpu", str(tmp_path / "isic"), weights="shipped")
    rows = detection.find_boxes(run)
    assert list(rows[rows["split"] == HELD_OUT_FIFTH]["image_id"]) == list(by_fold.query("fold == 0").index)

    recorded = Results.recorded()
    copied = rows.query("detector == 'detector-70'")
    assert list(copied["iou"]) == list(recorded["detections"].query("detector == 'detector-70'")["iou"])
    assert detection.depth_experiment(run, "").equals(recorded["depth"])
