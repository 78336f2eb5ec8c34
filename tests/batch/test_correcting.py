import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import ExifTags, Image

from skinrepro import read_mask
from skinrepro.batch import segment_files
from skinrepro.batch.correcting import FillHoles, Patch, ResultsFolder, Ruler, Stroke
from skinrepro.batch.measuring import measure_files
from skinrepro.data.check import checked_dataset
from skinrepro.data.phantoms import phantom
from skinrepro.imaging.decoding import read_tag
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.outline import outline_of_mask
from skinrepro.support.errors import InputError, UsageError

MASK = "a_segmentation.png"
DOT = Stroke([(10, 10)], 5)


def photograph(path, seed):
    write_image(Path(path), phantom(seed, (160, 120), ()).image)


def table(folder="out"):
    return pd.read_csv(f"{folder}/measurements.csv", index_col="mask")


@pytest.fixture(autouse=True)
def _segmented(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["a", "b", "=c"]):
        photograph(f"in/{name}.png", seed)
    segment_files("in", "out", "otsu")


def test_the_least_confident_come_first_and_the_corrected_last():
    segment_files("in", "rated", lambda image: outline_of_mask(image[..., 2] < 120, image.mean() / 255))
    order = list(ResultsFolder("rated").rows)
    assert order == [name.lstrip("'") for name in table("rated")["confidence"].sort_values().index]
    ResultsFolder("rated").open(order[0]).save()
    assert list(ResultsFolder("rated").rows) == [*order[1:], order[0]]


def test_a_save_measures_again_and_loses_nothing():
    table().assign(remark="mine").to_csv("out/measurements.csv")
    before = table()
    original = Path("out", MASK).read_bytes()
    correction = ResultsFolder("out").open(MASK)
    correction.apply(DOT)
    correction.apply(Ruler((0, 0), (30, 40), 2))
    assert Path("out", MASK).read_bytes() == original
    correction.save()

    saved = read_mask(f"out/{MASK}")
    row = table().loc[MASK]
    assert saved[10, 10] and saved.sum() > before.loc[MASK, "area_px"]
    assert (row["method"], row["area_px"], row["remark"], row["image"]) == (
        "corrected",
        saved.sum(),
        "mine",
        "in/a.png",
    )
    assert row["area_mm2"] == pytest.approx(saved.sum() * 0.04**2, rel=1e-3)
    assert table().drop(MASK)["area_px"].equals(before.drop(MASK)["area_px"])
    assert Path("out/.skinrepro-earlier/a_segmentation.kept-1.png").read_bytes() == original
    (sample,) = checked_dataset("out-corrected").samples
    assert np.array_equal(read_mask(sample.mask), saved)

    segment_files("in", "out", "threshold")
    assert set(measure_files("in", "out", "out")["status"]) == {"ok"}
    assert np.array_equal(read_mask(f"out/{MASK}"), saved)
    assert table().loc[MASK, ["method", "area_mm2"]].tolist() == ["corrected", pytest.approx(row["area_mm2"], rel=1e-3)]


def test_a_scale_alone_outlives_segmenting_again():
    correction = ResultsFolder("out").open(MASK)
    correction.apply(Ruler((0, 0), (100, 0), 2))
    diameter_mm = correction.save()["diameter_mm"]
    segment_files("in", "out", "otsu")
    assert table().loc[MASK, "diameter_mm"] == pytest.approx(diameter_mm, abs=1e-4)


def test_unsaved_edits_come_back_and_can_be_undone():
    first = ResultsFolder("out").open(MASK)
    untouched = first.mask
    edits = [
        Stroke([(5, 5), (25, 5), (25, 25), (5, 25), (5, 5)], 1),
        FillHoles(),
        Patch([(0, 0), (9, 0), (0, 9)], False),
    ]
    for edit in edits:
        first.apply(edit)
    assert first.mask[15, 15] and not first.mask[2, 2]
    second = ResultsFolder("out").open(MASK)
    assert np.array_equal(second.mask, first.mask)
    second.apply(Stroke([(150, 110)], 3))
    first.apply(DOT)  # the first window takes up the second's stroke
    assert first.mask[110, 150]
    for _ in range(6):
        first.undo()
    assert np.array_equal(first.mask, untouched) and not ResultsFolder("out").has_draft(MASK)


def test_a_mask_that_was_edited_elsewhere_meanwhile_is_shown_before_it_is_saved():
    correction = ResultsFolder("out").open(MASK)
    correction.apply(DOT)
    write_image(Path("out", MASK), Stroke([(150, 110)], 3).applied_to(read_mask(f"out/{MASK}")))
    with pytest.raises(InputError, match="changed elsewhere"):
        correction.save()
    correction.save()
    saved = read_mask(f"out/{MASK}")
    assert saved[10, 10] and saved[110, 150]


def test_a_save_that_fails_keeps_the_edits():
    Path("out-corrected").write_text("a file in the folder's way")
    correction = ResultsFolder("out").open(MASK)
    correction.apply(Ruler((0, 0), (100, 0), 2))
    with pytest.raises(OSError):
        correction.save()
    assert ResultsFolder("out").open(MASK).ruler.length_mm == 2


def test_only_the_very_photograph_is_taken(monkeypatch):
    monkeypatch.chdir("out")
    assert ResultsFolder(".").open(MASK).photograph.samefile("../in/a.png")
    shutil.move("../in", "../moved")
    photograph("../in/a.png", 7)
    with pytest.raises(InputError, match="moved or changed"):
        ResultsFolder(".").open(MASK)
    assert ResultsFolder(".", photos="../moved").open(MASK).photograph.samefile("../moved/a.png")


def test_the_dataset_keeps_namesakes_apart_and_patients_together():
    for seed, name in enumerate(["p1/back", "p1/arm", "p2/back"]):
        photograph(f"clinic/{name}.png", seed)
    segment_files("clinic", "visits", "otsu")
    folder = ResultsFolder("visits")
    for name in [*folder.rows, *folder.rows]:
        folder.open(name).save()
    samples = checked_dataset(folder.dataset).samples
    assert [sample.image.parts[-2:] for sample in samples] == [
        ("p1", "arm.jpg"),
        ("p1", "back.jpg"),
        ("p2", "back-2.jpg"),
    ]

    edited = samples[0].mask
    write_image(edited, DOT.applied_to(read_mask(edited)), read_tag(edited))
    folder.open("arm_segmentation.png").save()
    assert read_mask(folder.dataset / ".skinrepro-earlier" / "arm.kept-1.png")[10, 10]


def test_a_turned_photograph_keeps_its_mask_upright():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    image = np.full((120, 160, 3), 200, np.uint8)
    image[10:40, 10:50] = 40
    Image.fromarray(image).save("turned.jpg", exif=exif)
    segment_files("turned.jpg", "one", lambda _: image[..., 0] < 100)  # it misses, where a guess would turn it
    correction = ResultsFolder("one").open("turned_segmentation.png")
    correction.save()
    assert np.array_equal(correction.mask, image[..., 0] < 100)
    with Image.open("one-corrected/images/turned.jpg") as copy:
        assert not copy.getexif() and copy.getpixel((140, 100))[0] < 100


def test_the_first_releases_masks_are_corrected_for_good(root):
    shutil.copytree(root / "tests/format_1/segmented", "old")
    photos = root / "tests/format_1/photos"
    assert set(measure_files(photos, "old", "old")["method"]) == {"otsu"}
    correction = ResultsFolder("old", photos).open(MASK)
    correction.apply(DOT)
    assert correction.save()["diameter_mm"] > 2.2509
    other = Path("old/b_segmentation.png")
    write_image(other, DOT.applied_to(read_mask(other)), read_tag(other))  # as by an editor that keeps the tag
    for _ in range(2):
        assert set(measure_files(photos, "old", "old")["method"]) == {"corrected"}
    segment_files(photos, "old", "otsu")
    assert read_mask(f"old/{MASK}")[10, 10] and read_mask(other)[10, 10]


def test_wrong_calls():
    with pytest.raises(InputError, match="holds no masks"):
        ResultsFolder("in")
    with pytest.raises(UsageError, match="lies in the results"):
        ResultsFolder("out", dataset="out/corrected")
    with pytest.raises(UsageError, match="one place"):
        Ruler((3, 3), (3, 3), 1)
    with pytest.raises(UsageError, match="above zero"):
        Ruler((0, 0), (9, 9), 0)


def test_a_mask_that_another_program_inverted_is_not_measured():
    path = Path("out", MASK)
    write_image(path, ~read_mask(path), read_tag(path))
    row = measure_files("in", "out", "out").set_index("mask").loc[MASK]
    assert row["status"] == "unreadable" and "looks inverted" in row["note"]
