import pytest

from skinrepro.change.growth import follow_up, grow_lesion
from skinrepro.data.datasets import Dataset, Sample
from skinrepro.data.phantoms import phantom
from skinrepro.experiments import change, follow_ups, painted
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.sizes import resize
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
    assert list(ours["finding"]) == list(ours["finding_when_swapped"]) == ["no change seen"] * 2
    assert "registered" in show(run, "repeats").text and "2 of 2" in show(run, "repeat-findings").text


def test_follow_ups_are_measured_in_millimetres(run, table):
    ours = follow_ups.real_follow_ups(run, table).query("pipeline == 'compare'")
    assert list(ours["change_mm"]) == pytest.approx([0, 0], abs=0.1)
    assert not Results(run.folder)["follow_ups"]["synthetic"].any()
    assert "3a.png" in show(run, "follow-ups").text


def test_painted_changes_are_found_in_phantoms(run):
    rows = painted.painted_changes(run)
    clear = rows[rows["strength"] >= painted.CLEARLY_VISIBLE]
    assert len(set(clear["kind"])) == 8 and set(clear["finding"]) == {"changed"}
    assert Results(run.folder)["painted"]["synthetic"].all()
    assert "8 of 8" in show(run, "painted").text and show(run, "painted-by-strength").picture


def test_isic_follow_ups_are_unsqueezed_and_checked_against_the_ruler(run, tmp_path, monkeypatch):
    pair = follow_ups.isic_pairs().query("before == 'ISIC_0013274'").iloc[0]
    drawn = phantom(3, (640, 425), features=("ruler",))
    samples = []
    for image_id, factor in ((pair["before"], 1), (pair["after"], 1.2)):
        write_image(tmp_path / f"{image_id}.png", resize(grow_lesion(drawn.image, drawn.mask, factor)[0], (600, 600)))
        samples.append(Sample(image_id, tmp_path / f"{image_id}.png", tmp_path / "no mask"))
    monkeypatch.setattr(Run, "dataset", Dataset("isic2017", tuple(samples)))
    (ours,) = follow_ups.isic_follow_ups(run).query("pipeline == 'compare'").itertuples()
    assert ours.percent == pytest.approx(20, abs=2) and [ours.zoom, ours.ruler_zoom] == pytest.approx([1, 1], abs=0.01)
    assert pair["lesion_id"] in show(run, "isic-follow-ups").text
