import pytest

from skinrepro.change.growth import follow_up
from skinrepro.data.phantoms import phantom
from skinrepro.experiments import change
from skinrepro.imaging.encoding import write_image
from skinrepro.report.build import show
from skinrepro.runs import Run
from skinrepro.runs.results import Results


@pytest.fixture
def run(tmp_path):
    return Run.start(tmp_path / "run", images=4)


@pytest.fixture
def table(tmp_path):
    """Two lesions, each photographed twice without a change."""
    lines = ["before,after,lesion_id,before_mm_per_pixel,true_change_mm"]
    for seed in (3, 7):
        drawn = phantom(seed)
        write_image(tmp_path / f"{seed}a.png", drawn.image)
        write_image(tmp_path / f"{seed}b.png", follow_up(drawn.image, drawn.mask, 1).image)
        lines.append(f"{seed}a.png,{seed}b.png,{seed},0.04,0")
    (tmp_path / "pairs.csv").write_text("\n".join(lines))
    return str(tmp_path / "pairs.csv")


def test_repeats_show_no_growth_and_strangers_are_refused(run, table):
    ours = change.repeat_control(run, table).query("pipeline == 'compare'")
    assert list(ours["percent"]) == pytest.approx([0, 0], abs=1.5)
    assert list(Results(run.folder)["strangers"]["registered"]) == [False, False]
    assert "registered" in show(run, "repeats").text


def test_follow_ups_are_measured_in_millimetres(run, table):
    ours = change.real_follow_ups(run, table).query("pipeline == 'compare'")
    assert list(ours["change_mm"]) == pytest.approx([0, 0], abs=0.1)
    assert not Results(run.folder)["follow_ups"]["synthetic"].any()
    assert "3a.png" in show(run, "follow-ups").text
