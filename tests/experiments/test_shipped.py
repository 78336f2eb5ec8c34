import shutil

import numpy as np
import pytest

from skinrepro.experiments import shipped
from skinrepro.imaging.encoding import write_image
from skinrepro.report.build import show
from skinrepro.runs import Run


@pytest.fixture
def run(demo_run, tmp_path):
    return Run.open(shutil.copytree(demo_run, tmp_path / "run"))


def test_other_copies_and_fine_tuning(run, small_dataset, cli, tmp_path):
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
