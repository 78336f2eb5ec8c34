import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize
from skinrepro.support.files import atomic


def test_segment_writes_masks_overlays_and_measurements(cli, photo, drawn, tmp_path):
    write_image(photo.with_name("blank.jpg"), np.full((60, 80, 3), 200, np.uint8))
    status, said = cli("segment", photo.parent, "--out", tmp_path / "out", "--mm-per-pixel", "0.02")
    mask = np.asarray(Image.open(tmp_path / "out" / "mole_segmentation.png"))
    assert status == 0 and "blank.jpg: no lesion found" in said
    assert mask.dtype == np.uint8 and set(np.unique(mask)) == {0, 255} and score(mask > 0, drawn.mask)["JI"] > 0.8
    blank, mole = pd.read_csv(tmp_path / "out" / "measurements.csv").itertuples()
    assert np.isnan(blank.diameter_mm) and mole.confidence > 0.7
    assert mole.area_mm2 == pytest.approx((mask > 0).sum() * 0.02**2, abs=1e-3)
    assert (tmp_path / "out" / "overlays" / "mole_overlay.jpg").exists()


def test_a_bad_file_does_not_stop_the_batch(cli, photo, tmp_path):
    photo.with_name("cut.png").write_bytes(photo.read_bytes()[:900])
    status, said = cli("segment", photo.parent, tmp_path / "absent.jpg", "--out", tmp_path / "out", "--method", "otsu")
    assert status == 1 and "cut.png" in said and "absent.jpg" in said
    assert [path.name for path in (tmp_path / "out").glob("*.png")] == ["mole_segmentation.png"]


def test_nothing_is_overwritten_or_segmented_twice(cli, photo, drawn):
    write_image(photo.with_name("MOLE.jpg"), drawn.image[::-1])
    write_image(truth := photo.with_name("mole_segmentation.png"), drawn.mask)
    for _ in range(2):
        assert cli("segment", photo.parent, "--out", photo.parent, "--method", "otsu")[0] == 0
    assert np.array_equal(read_mask(truth), drawn.mask)
    assert pd.read_csv(photo.with_name("measurements.csv"))["mask"].str.lower().nunique() == 2
    assert len(list(photo.parent.glob("*_segmentation.png"))) == 3


def test_a_later_call_keeps_the_results_of_an_earlier_one(cli, photo, drawn, tmp_path):
    for image in (drawn.image, drawn.image[::-1]):  # a camera uses its file names again
        write_image(photo, image)
        cli("segment", photo, "--out", tmp_path / "out", "--method", "otsu")
    assert list(pd.read_csv(tmp_path / "out" / "measurements.csv")["mask"]) == [
        "mole_segmentation.png",
        "mole-2_segmentation.png",
    ]


def test_file_names_stay_text_and_exif_stays_behind(cli, drawn, tmp_path):
    exif = Image.Exif()
    exif[270] = "a patient's name"
    Image.fromarray(drawn.image).save(tmp_path / "=1+1.jpg", exif=exif)
    cli("segment", tmp_path / "=1+1.jpg", "--out", tmp_path / "out", "--method", "otsu")
    assert pd.read_csv(tmp_path / "out" / "measurements.csv")["mask"][0] == "'=1+1_segmentation.png"
    assert not any(b"patient" in path.read_bytes() for path in (tmp_path / "out").rglob("*.*"))


@pytest.mark.parametrize("wrong", [("--method", "magic"), ("--method", "two-stage"), ("--mm-per-pixel", "0")])
def test_a_wrong_call_exits_with_2(cli, photo, tmp_path, wrong):
    assert cli("segment", photo, "--out", tmp_path / "out", *wrong)[0] == 2
    assert not (tmp_path / "out").exists()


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


def test_copied_notebooks_are_never_replaced(cli, tmp_path):
    (tmp_path / "01_data.ipynb").write_text("mine")
    assert cli("notebooks", tmp_path)[0] == 0
    assert (tmp_path / "01_data.ipynb").read_text() == "mine" and len(list(tmp_path.glob("*.ipynb"))) == 15


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.csv").write_text("whole")
    with pytest.raises(OSError, match="full"), atomic(path) as temporary:
        temporary.write_text("ha")
        raise OSError("disk full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["whole"]
