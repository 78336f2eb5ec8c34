from dataclasses import replace

import numpy as np
import pytest

from skinrepro.data.phantoms import phantom
from skinrepro.experiments import shipped
from skinrepro.imaging.encoding import write_image
from skinrepro.learning.records import read_weights_record, weights_file
from skinrepro.methods import METHODS
from skinrepro.report.build import show
from skinrepro.runs import Run
from skinrepro.runs.results import Results
from skinrepro.support.errors import InputError


@pytest.fixture
def run(tmp_path):
    """A phantom run with nothing trained."""
    return Run.start(tmp_path / "run", images=5)


def write_pair(folder, name, image, mask):
    write_image(folder / "images" / f"{name}.png", image)
    write_image(folder / "masks" / f"{name}.png", mask)


def write_splits(folder, **names):
    for split, ids in names.items():
        for name in ids:
            drawn = phantom(sum(name.encode()), (128, 96))
            write_pair(folder / split, name, drawn.image, drawn.mask)
    return str(folder)


def test_a_newly_registered_method_is_scored_and_a_further_test_set_is_real(tmp_path, ph2_folder, monkeypatch):
    monkeypatch.setitem(METHODS, "new", replace(METHODS["otsu"], name="new", family="kit"))
    run = Run.start(tmp_path / "run", images=4, test_sets={"ph2": ph2_folder})
    shipped.score_shipped(run)
    rows = Results(run.folder)["segmentation"]
    assert {"default", "new"} <= set(rows["method"])
    assert rows.groupby("dataset")["synthetic"].mean().to_dict() == {run.dataset.name: 1, "ph2": 0}


def test_other_sizes(run, tmp_path):
    shipped.other_sizes(run, ["", write_splits(tmp_path / "copy", test=["a", "b"])])
    rows = Results(run.folder)["sizes"]
    assert rows["agreement"].mean() > 0.85 and not rows["synthetic"].any()


def test_fine_tuning_scores_only_what_neither_model_was_trained_on(run, tmp_path, cli, caplog):
    seen = ["ISIC_0000000", "isic_0000001_downsampled"]
    folder = write_splits(tmp_path / "mine", train=["a", "b", "c"], test=["d", "e", *seen])
    shipped.fine_tune(run, folder, epochs=2)

    rows = Results(run.folder)["fine_tuning"]
    assert set(rows["image_id"]) == {"d", "e"} and not rows["synthetic"].any()
    scores = rows.groupby("method")["JI"].mean()
    assert scores["fine-tuned"] > 0.75 and scores["fine-tuned"] != scores["default"]
    assert "are not scored" in caplog.text

    tuned = weights_file(run.folder, "fine-tuned")
    about = read_weights_record(tuned)["about"]
    assert len(about["training_ids"]) == 2003 and {"a", "ISIC_0000000"} < set(about["training_ids"])
    assert about["synthetic"] is False
    assert cli("segment", tmp_path / "mine" / "test" / "images", "--out", tmp_path / "out", "--weights", tuned)[0] == 0


def test_fine_tuning_needs_a_new_test_image(run, tmp_path):
    folder = write_splits(tmp_path / "mine", train=["a", "b"], test=["ISIC_0000000"])
    with pytest.raises(InputError, match="0 test image"):
        shipped.fine_tune(run, folder)


def test_plain_skin_takes_the_clear_corners_and_counts_false_outlines(run, tmp_path):
    """The lesion reaches both right corners. The top left has a second one, which the mask leaves out."""
    image = phantom(3, (1024, 768), ()).image[:192, :256]
    image = np.tile(image, (2, 2, 1))
    image[:128, :170] = phantom(3, (170, 128), ()).image
    mask = np.zeros((384, 512), bool)
    mask[40:240, 200:480] = True
    write_pair(tmp_path / "copy", "a", image, mask)
    shipped.plain_skin(run, str(tmp_path / "copy"))

    rows = Results(run.folder)["plain_skin"].query("method == 'default'")
    assert dict(zip(rows["corner"], rows["outlined"], strict=True)) == {"top left": True, "bottom left": False}
    assert not rows["synthetic"].any()
    assert "1 of 2" in show(run, "plain-skin").text
