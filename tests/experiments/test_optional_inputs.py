"""The parts of the notebooks that the default parameters leave out."""

import shutil

import pytest

from skinrepro.experiments import superpixels
from skinrepro.runs import Run


@pytest.fixture
def run(demo_run, tmp_path):
    return Run.open(shutil.copytree(demo_run, tmp_path / "run"))


def test_the_ablation_on_another_copy(run, small_dataset):
    assert set(superpixels.ablation(run, str(small_dataset))["resolution"]) == {128, 256}
