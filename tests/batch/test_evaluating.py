import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from skinrepro.batch.evaluating import evaluate
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.sizes import resize


def test_evaluate_pairs_by_id_and_names_what_is_missing(cli, drawn, tmp_path):
    for name in ("a", "b", "c_lesion"):
        write_image(tmp_path / "truth" / f"{name}_segmentation.png", drawn.mask)
    write_image(tmp_path / "found" / "c_lesion.png", resize(drawn.mask, (256, 192)))
    write_image(tmp_path / "found" / "B.png", drawn.mask & False)
    status, said = cli("evaluate", tmp_path / "found", tmp_path / "truth", "--out", tmp_path / "scores.csv")
    assert status == 1 and "a: no prediction" in said
    assert pd.read_csv(tmp_path / "scores.csv").set_index("image_id")["JI"].to_dict() == pytest.approx(
        {"b": 0, "c": 1}, abs=0.03
    )


def test_evaluate_sets_isic_test_ids_beside_the_recorded_methods(cli, drawn, tmp_path):
    write_image(tmp_path / "found" / "ISIC_0012086_segmentation.png", drawn.mask)
    shutil.copytree(tmp_path / "found", tmp_path / "truth")
    write_image(tmp_path / "truth" / "ISIC_0000000_segmentation.png", drawn.mask)  # of another split
    status, said = cli("evaluate", tmp_path / "found", tmp_path / "truth")
    assert status == 0 and "yours" in said and "lf-slic-refined" in said


def test_every_truth_is_scored_whatever_its_name(drawn, tmp_path):
    for name in ("a", "b", "c-lesion", "d_mask"):
        write_image(tmp_path / "truth" / f"{name}.tif", drawn.mask)
    for name in ("a_segmentation", "b", "c", "d"):
        write_image(tmp_path / "found" / f"{name}.png", drawn.mask)
    result = evaluate(tmp_path / "found", tmp_path / "truth")
    assert list(result.rows["image_id"]) == list("abcd") and result.problems == []


@pytest.mark.parametrize("twin", ["A.bmp", "a_mask.png", "more/a.png"])
def test_two_predictions_for_one_id_are_both_named(drawn, tmp_path, twin):
    for name in ("truth/a.png", "truth/b.png", "found/a.png", "found/b.png", f"found/{twin}"):
        write_image(tmp_path / name, drawn.mask)
    (problem,) = evaluate(tmp_path / "found", tmp_path / "truth").problems
    assert all(str(tmp_path / "found" / name) in problem for name in ("a.png", twin))


@pytest.mark.parametrize(("truth", "words"), [("image", "looks like a photograph"), ("empty", "Every mask is empty")])
def test_a_truth_that_is_none_is_refused(cli, drawn, tmp_path, truth, words):
    write_image(tmp_path / "found" / "a.png", drawn.mask)
    write_image(tmp_path / "truth" / "a.jpg", drawn.image * (truth == "image"))
    status, said = cli("evaluate", tmp_path / "found", tmp_path / "truth")
    assert status == 1 and words in said and "Means" not in said


def test_the_lesions_values_can_be_chosen(cli, drawn, tmp_path):
    write_image(tmp_path / "a.png", ~drawn.mask)
    write_image(tmp_path / "b.png", drawn.mask * np.uint8(1) + (np.arange(512) < 20) * np.uint8(2))
    assert "holds the values" in cli("evaluate", tmp_path / "a.png", tmp_path / "b.png")[1]
    assert "look inverted" in cli("evaluate", tmp_path / "a.png", tmp_path / "b.png", "--truth-values", "1")[1]
    assert evaluate(tmp_path / "a.png", tmp_path / "b.png", "0", "1").rows["JI"][0] == 1


def test_images_that_the_method_learnt_from_give_no_test_score(cli, drawn, tmp_path):
    for name in ("ISIC_0000000", "ISIC_0012086"):  # of the training and the test set
        write_image(tmp_path / "data" / "images" / f"{name}.jpg", drawn.image)
        write_image(tmp_path / "data" / "masks" / f"{name}.png", drawn.mask)
    cli("segment", tmp_path / "data", "--out", tmp_path / "out", "--method", "lf-slic-refined")
    status, said = cli("evaluate", tmp_path / "out", tmp_path / "data")
    assert status == 0 and "Means over 1 images" in said and "Not a test score: means over 1 images" in said
    assert "Passed over 2 as photographs" in said


def test_a_users_own_table_is_not_lost_to_the_scores(cli, drawn, tmp_path):
    write_image(tmp_path / "a.png", drawn.mask)
    (tmp_path / "scores.csv").write_text("mine")
    cli("evaluate", tmp_path / "a.png", tmp_path / "a.png", "--out", tmp_path / "scores.csv")
    assert (tmp_path / "scores.kept-1.csv").read_text() == "mine"


@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1)])
def test_a_truth_drawn_on_a_turned_photographs_stored_pixels(cli, drawn, tmp_path, orientation, turns):
    exif = Image.Exif()
    exif[274] = orientation
    write_image(tmp_path / "data" / "a_mask.png", np.rot90(drawn.mask[60:, 100:], turns))
    Image.fromarray(np.rot90(drawn.image[60:, 100:], turns)).save(tmp_path / "data" / "a.jpg", exif=exif)
    cli("segment", tmp_path / "data", "--out", tmp_path / "out", "--method", "otsu")
    assert evaluate(tmp_path / "out", tmp_path / "data").rows["JI"][0] > 0.9


def test_another_programs_masks_of_training_images_get_a_caution(drawn, tmp_path):
    write_image(tmp_path / "ISIC_0000003.png", drawn.mask)
    assert "no test score" in evaluate(tmp_path, tmp_path).notes[0]
