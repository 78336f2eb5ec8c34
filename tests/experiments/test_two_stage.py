import shutil

import pytest
import torch

from skinrepro.experiments import detection, two_stage
from skinrepro.report import vesal_tables
from skinrepro.runs import Run
from skinrepro.runs.results import Results


@pytest.fixture
def run(demo_run, tmp_path):
    return Run.open(shutil.copytree(demo_run, tmp_path / "run"))


def test_the_ph2_columns_fill_in(run, ph2_folder):
    assert vesal_tables.segmentation(Results(run.folder))["JI on PH2"].iloc[-1] == "needs PH2"
    run = Run.start(run.folder, test_sets={"ph2": ph2_folder})
    detection.find_boxes(run)
    two_stage.score_networks(run)
    assert float(vesal_tables.segmentation(Results(run.folder))["JI on PH2"].iloc[-1]) > 0.7
    elsewhere = vesal_tables.segmentation_elsewhere(Results(run.folder)).set_index("method")
    assert float(elsewhere["DC"]["two-stage-true-box"]) > float(elsewhere["JI"]["two-stage-true-box"]) > 0.7
    assert elsewhere["no box"]["two-stage-tuned"] == "0 of 3"
    assert vesal_tables.images_per_split(Results(run.folder))["test"].iloc[-1] == "3"
    for table in ("detections", "segmentation"):
        synthetic = Results(run.folder)[table].groupby("dataset")["synthetic"].mean()
        assert synthetic.to_dict() == {"ph2": 0, run.dataset.name: 1}


def test_the_box_study_worsens_with_the_box_and_leaves_the_random_state(run):
    before = torch.get_rng_state()
    means = two_stage.box_study(run).groupby("box")[["iou", "JI"]].mean()
    assert torch.equal(torch.get_rng_state(), before)
    assert means.loc["true", "iou"] == 1
    assert (means.loc["jitter 0.2"] < means.loc["jitter 0.03"]).all()
