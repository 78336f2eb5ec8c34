"""What users stored with the first release still opens whole."""

import csv
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import skinrepro
from skinrepro.data.datasets import Sample
from skinrepro.data.phantoms import phantom
from skinrepro.experiments import training
from skinrepro.imaging.decoding import read_tag
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.masks import grow
from skinrepro.imaging.scores import score
from skinrepro.report.build import write_report
from skinrepro.runs import Run
from skinrepro.runs.results import Results, StaleResult
from skinrepro.support.files import fingerprint, stamp

STORED = Path(__file__).parent / "format_1"
# The split and fold that format 1 gave a user's images called 0 to 9.
OWN_SPLITS = [("train", 1), ("train", 2), ("train", 4), ("validation", -1), ("train", 0)]
OWN_SPLITS += [("train", 3), ("test", -1), ("train", 1), ("train", 0), ("test", -1)]


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "study"))


def cells(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("method", ["skinnet", "default"])
def test_weights_give_the_masks_that_they_gave(method):
    then = skinrepro.read_mask(f"a-by-{method}.png")
    assert then.any() and score(skinrepro.segment("photos/a.jpg", method, "run"), then)["JI"] > 0.93


def test_a_run_gives_every_table_and_its_report():
    run = Run.open("run")
    for path in STORED.glob("run/results/*.csv"):
        assert len(Results("run")[path.stem]) == len(pd.read_csv(path))
    assert len(run.dataset.samples) == 136 and run.trained("skinnet").exists()
    jaccard = pd.read_csv("run/results/segmentation.csv").query("method == 'two-stage'")["JI"].mean()
    assert f"{jaccard:.3f}" in write_report(run).read_text(encoding="utf-8")


def test_a_run_begun_again_keeps_its_results_and_weights():
    run = Run.start("run")
    assert run.record["format"] == 2 and run.trained("skinnet").exists()
    assert len(Results("run")["segmentation"]) == 8 * 24 and not list(Path("run").rglob("*.kept-*"))


def test_its_scores_do_not_outlive_its_weights():
    training.train_networks(Run.open("run"), ["skinnet"], epochs=1)
    with pytest.raises(StaleResult):
        Results("run")["segmentation"]
    kept = Path("run/weights/skinnet-fold0.kept-1.safetensors")
    assert kept.read_bytes() == (STORED / "run/weights/skinnet-fold0.safetensors").read_bytes()


def test_a_run_on_a_users_own_images_keeps_its_splits():
    samples = []
    for number, (split, fold) in enumerate(OWN_SPLITS):
        drawn = phantom(number, (64, 48))
        samples.append(
            Sample(str(number), Path(f"own/images/{number}.png"), Path(f"own/masks/{number}.png"), split, fold)
        )
        write_image(samples[-1].image, drawn.image)
        write_image(samples[-1].mask, drawn.mask)
    record = json.loads(Path("run/run.json").read_text(encoding="utf-8"))
    record |= {"dataset": "own", "synthetic": False, "data": str(Path("own").resolve())}
    record["fingerprint"] = fingerprint([(s.id, s.split, s.fold, stamp(s.image), stamp(s.mask)) for s in samples])
    Path("run/run.json").write_text(json.dumps(record))
    for begin in (Run.open, lambda run: Run.start(run, data="own"), lambda run: Run.start(run, data="own"), Run.open):
        run = begin("run")
        assert [(sample.split, sample.fold) for sample in run.dataset.samples] == OWN_SPLITS
        assert run.trained("skinnet").exists() and "alpha" in Results("run")


def test_measurements_are_added_to_and_a_corrected_mask_is_told_from_an_untouched_one(cli):
    corrected = Path("segmented/b_segmentation.png")
    write_image(corrected, grow(skinrepro.read_mask(corrected), 4), read_tag(corrected))
    content, before = corrected.read_bytes(), cells("segmented/measurements.csv")
    assert cli("segment", "photos/a.jpg", "photos/b.jpg", "--out", "segmented", "--method", "threshold")[0] == 0
    after = cells("segmented/measurements.csv")
    assert [row["mask"] for row in after] == ["a_segmentation.png", "b_segmentation.png", "", "b-2_segmentation.png"]
    assert all(old.items() <= new.items() for old, new in zip(before[1:], after[1:3], strict=True))
    assert corrected.read_bytes() == content and cells("segmented/measurements.kept-1.csv") == before


def test_changes_are_added_to(cli):
    (before,) = cells("compared/changes.csv")
    assert cli("compare", "photos/a.jpg", "photos/a.jpg", "--out", "compared")[0] == 0
    old, new = cells("compared/changes.csv")
    assert before.items() <= old.items() and old["lesion_id"] == "007" and new["registered"] == "true"
