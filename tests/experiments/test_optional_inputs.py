"""The parts of the notebooks that the default parameters leave out."""

import shutil

import pytest

from skinrepro.change.growth import follow_up
from skinrepro.data.phantoms import phantom
from skinrepro.experiments import change, superpixels
from skinrepro.imaging.encoding import write_image
from skinrepro.report.build import show
from skinrepro.runs import Run
from skinrepro.runs.results import Results


@pytest.fixture
def run(demo_run, tmp_path):
    return Run.open(shutil.copytree(demo_run, tmp_path / "run"))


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


def test_the_ablation_on_another_copy(run, small_dataset):
    assert set(superpixels.ablation(run, str(small_dataset))["resolution"]) == {128, 256}
