import csv
import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import skinrepro
from skinrepro.batch import analysis, segment_files
from skinrepro.compact.segmenter import SHIPPED_MODEL
from skinrepro.imaging.decoding import read_tag
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.scores import score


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


@pytest.mark.parametrize("wrong", [("--method", "magic"), ("--weights", "nowhere"), ("--mm-per-pixel", "0")])
def test_a_wrong_call_exits_with_2(cli, photo, tmp_path, wrong):
    assert cli("segment", photo, "--out", tmp_path / "out", *wrong)[0] == 2
    assert not (tmp_path / "out").exists()


def cells(out, name="measurements.csv", encoding="utf-8", **dialect):
    with (out / name).open(encoding=encoding, newline="") as file:
        return list(csv.DictReader(file, **dialect))


def save_cells(out, rows, encoding="utf-8", **dialect):
    with (out / "measurements.csv").open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)


def many(folder, drawn, count, first=0):
    for number in range(count):
        write_image(folder / f"{number:03}.jpg", np.roll(drawn.image, first + number, axis=1))
    return folder


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8", ","), ("utf-8-sig", ";"), ("cp1252", ";"), ("cp1250", ",")]
)
def test_a_users_columns_stay_as_typed(photo, drawn, tmp_path, encoding, delimiter):
    write_image(photo.with_name("other.png"), drawn.image[::-1])
    out = tmp_path / "out"
    segment_files(photo.parent, out, "otsu")
    save_cells(out, [row | {"patient": "00123", "seen by": "Zoë"} for row in cells(out)], encoding, delimiter=delimiter)
    segment_files(photo, out, "threshold")
    rows = [
        (row["method"], row["patient"], row["seen by"]) for row in cells(out, encoding=encoding, delimiter=delimiter)
    ]
    assert rows == [("threshold", "00123", "Zoë"), ("otsu", "00123", "Zoë")]
    assert not list(out.rglob("*.kept-*"))


def test_an_edited_cell_and_an_edited_overlay_are_kept(photo, drawn, tmp_path):
    segment_files(photo, tmp_path, "otsu")
    save_cells(tmp_path, [row | {"note": "looked at twice"} for row in cells(tmp_path)])
    write_image(tmp_path / "overlays" / "mole_overlay.jpg", drawn.image // 2)
    segment_files(photo, tmp_path, "threshold")
    assert cells(tmp_path, "measurements.kept-1.csv")[0]["note"] == "looked at twice"
    assert skinrepro.read_image(tmp_path / "overlays" / "mole_overlay.kept-1.jpg").max() < 140


def test_a_foreign_table_stops_the_command_before_any_work(cli, photo, tmp_path):
    (tmp_path / "measurements.csv").write_text("my,own\n1,2\n")
    assert cli("segment", photo, "--out", tmp_path, "--method", "otsu")[0] == 2
    assert (tmp_path / "measurements.csv").read_text() == "my,own\n1,2\n" and not list(tmp_path.glob("*.png"))


def test_a_corrected_mask_that_kept_its_tag_is_left_alone(photo, drawn, tmp_path):
    segment_files(photo, tmp_path, "otsu")
    mask = tmp_path / "mole_segmentation.png"
    write_image(mask, drawn.mask, read_tag(mask))
    for method in ("otsu", "threshold"):
        assert list(segment_files(photo, tmp_path, method)["mask"]) == ["mole-2_segmentation.png"]
    assert np.array_equal(read_mask(mask), drawn.mask)


def test_two_calls_at_once_with_the_same_names_lose_nothing(drawn, tmp_path):
    folders = [many(tmp_path / name, drawn, 6, first) for name, first in (("a", 0), ("b", 10))]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda folder: segment_files(folder, tmp_path / "out", "otsu"), folders))
    rows = cells(tmp_path / "out")
    assert len({row["image"] for row in rows}) == len(list(tmp_path.glob("out/*.png"))) == 12
    for row in rows:
        assert np.array_equal(read_mask(tmp_path / "out" / row["mask"]), skinrepro.segment(row["image"], "otsu"))


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_keeps_what_is_finished_and_the_next_call_goes_on(drawn, tmp_path):
    folder, out = many(tmp_path / "in", drawn, 60), tmp_path / "out"
    process = subprocess.Popen(
        [sys.executable, "-m", "skinrepro", "segment", folder, "--out", out],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
    )
    while len(list(out.glob("[!.]*.png"))) < 3 and process.poll() is None:
        time.sleep(0.005)
    process.send_signal(signal.SIGINT)
    assert process.wait(120) == 130
    finished = {row["mask"]: (out / row["mask"]).stat().st_mtime_ns for row in cells(out)}
    assert 0 < len(finished) < 60
    assert list(segment_files(folder, out)["status"]) == ["ok"] * 60 == [row["status"] for row in cells(out)]
    assert finished == {name: (out / name).stat().st_mtime_ns for name in finished}


def test_another_scale_is_measured_afresh(photo, tmp_path):
    first, again, second = (segment_files(photo, tmp_path, "otsu", None, scale) for scale in (0.01, 0.01, 0.02))
    assert again.equals(first) and second["diameter_mm"][0] == pytest.approx(2 * first["diameter_mm"][0])


def test_running_out_of_memory_costs_one_picture_until_it_is_tried_again(drawn, tmp_path, cli, monkeypatch):
    read = analysis.read_for_segmenting

    def greedy(path, find):
        if path.stem == "001":
            raise MemoryError
        return read(path, find)

    command = "segment", many(tmp_path / "in", drawn, 3), "--out", tmp_path / "out", "--method", "otsu"
    with monkeypatch.context() as patch:
        patch.setattr(analysis, "read_for_segmenting", greedy)
        status, said = cli(*command)
    assert status == 1 and "001.jpg: there was not enough memory" in said and "Segmented 2 of 3" in said
    assert cli(*command)[0] == 0 and [row["status"] for row in cells(tmp_path / "out")] == ["ok"] * 3


def test_a_full_disk_is_named_and_leaves_only_whole_files(drawn, tmp_path, cli, monkeypatch):
    folder, out = many(tmp_path / "in", drawn, 3), tmp_path / "out"
    segment_files(folder, out, "otsu")
    before = {path: path.read_bytes() for path in out.rglob("*.*") if path.is_file()}

    def half_written(picture, path, *_, **__):
        if isinstance(path, os.PathLike):
            path.write_bytes(b"half")
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Image.Image, "save", half_written)
    status, said = cli("segment", folder, "--out", out, "--method", "threshold")
    assert status == 1 and "No space left on device" in said and "000_segmentation.png" in said
    assert {path: path.read_bytes() for path in out.rglob("*.*") if path.is_file()} == before


@pytest.mark.parametrize(("gain", "status"), [(1 / 16, "too dark to judge"), (40, "too bright to judge")])
def test_a_picture_that_cannot_be_judged_gets_no_mask(cli, drawn, tmp_path, gain, status):
    write_image(tmp_path / "a.png", ((drawn.image + 8.0) * gain).clip(0, 255).astype(np.uint8))
    code, said = cli("segment", tmp_path / "a.png", "--out", tmp_path / "out", "--method", "otsu")
    assert code == 1 and status in said and "no lesion" not in said
    assert cells(tmp_path / "out")[0]["status"] == status and not list(tmp_path.glob("out/*.png"))


def test_paths_are_stored_as_given_and_never_name_the_home_folder(photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    assert list(segment_files("in", "out", "otsu")["image"]) == ["in/mole.png"]
    segment_files([photo, photo.with_name("absent.png")], "out", "otsu")
    assert [row["image"] for row in cells(tmp_path / "out")] == ["~/in/mole.png", "~/in/absent.png"]
    assert not any(
        tmp_path.name.encode() in path.read_bytes() for path in tmp_path.glob("out/**/*.*") if path.is_file()
    )


def test_a_runs_fine_tuned_model_is_preferred_and_the_weights_are_named(cli, photo, demo_run, tmp_path):
    run = shutil.copytree(demo_run / "weights", tmp_path / "run" / "weights").parent
    said = cli("segment", photo, "--out", tmp_path / "out", "--weights", run)[1]
    assert "compact-fold0.safetensors, trained on SYNTHETIC phantoms" in said
    shutil.copyfile(SHIPPED_MODEL, run / "weights" / "fine-tuned-fold0.safetensors")
    cli("segment", photo, "--out", tmp_path / "out", "--weights", run)
    (row,) = cells(tmp_path / "out")
    assert row["weights"].endswith("fine-tuned-fold0.safetensors") and row["trained_on"] == "ISIC 2017"


@pytest.mark.parametrize("is_a_copy", [False, True])
def test_a_users_note_never_passes_to_another_photograph_of_the_same_name(drawn, tmp_path, is_a_copy):
    out = tmp_path / "out"
    segment_files(many(tmp_path / "p1", drawn, 1), out, "otsu")
    save_cells(out, [row | {"dx": "melanoma"} for row in cells(out)])
    if not is_a_copy:
        (out / "000_segmentation.png").unlink()
    segment_files(many(tmp_path / "p2", drawn, 1, first=0 if is_a_copy else 9), out, "otsu")
    assert [(row["image"][-10:], row["dx"]) for row in cells(out)] == [("p1/000.jpg", "melanoma"), ("p2/000.jpg", "")]


def test_a_very_long_name_and_a_folder_called_segmentation(drawn, tmp_path):
    write_image(tmp_path / "segmentation" / f"{'x' * 245}.png", drawn.image)
    assert list(segment_files(tmp_path / "segmentation", tmp_path / "out", "otsu")["status"]) == ["ok"]
