"""`skinrepro compare` from end to end, with the real method."""

import shutil
from pathlib import Path

import pytest

from skinrepro.imaging.decoding import picture_size
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.geometry import diameter
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.masks import grow
from skinrepro.learning.records import SHIPPED_WEIGHTS


def test_a_row_for_each_pair_and_a_timeline(cli, here, rows, page):
    lines = "a.jpg,b.jpg,=<b>x\na.jpg,gone.jpg,y\nb.jpg,c.jpg,=<b>x\na.jpg,other.jpg,z\n"
    Path("pairs.csv").write_text(f"before,after,lesion_id\n{lines}")
    status, said = cli("compare", "--pairs", "pairs.csv", "--out", "out")

    assert status == 1 and "gone.jpg: no such file" in said
    assert said.startswith("changed: a.jpg -> b.jpg") and "\nnot assessed: a.jpg -> other.jpg" in said
    assert "4 pairs: 2 changed, 2 not assessed, 0 no change seen." in said
    assert [row["registered"] for row in rows()] == ["true", "false", "true", "false"]
    assert [row["finding"] for row in rows()] == ["changed", "not assessed"] * 2
    assert [float(row["diameter_change_percent"]) for row in rows()[::2]] == pytest.approx([10, 10], abs=2)
    assert [row["diameter_change_percent"] + row["change_score"] for row in rows()[1::2]] == ["", ""]
    assert rows()[0]["lesion_id"] == "'=<b>x"
    assert ">=&lt;b&gt;x</a>" in page() and "<b>" not in page() and page().count("<h3>Timeline") == 1
    assert "as taken and not aligned" in page()
    assert not any(str(here).encode() in path.read_bytes() for path in Path("out").rglob("*") if path.is_file())


def test_a_corrected_mask_is_used_and_never_replaced(cli, rows):
    command = ["compare", "a.jpg", "b.jpg", "--mm-per-pixel", 0.1, "--out", "out"]
    cli(*command)
    (first,) = rows()
    saved = Path("out", "pairs", first["pair_id"], "before_mask.png")
    assert picture_size(saved) == picture_size("a.jpg") and first["own_masks"] == ""
    assert float(first["diameter_before_mm"]) == pytest.approx(0.1 * diameter(read_mask(saved)), rel=0.02)

    larger = grow(read_mask(saved), 6)
    write_image(saved, larger)
    corrected = saved.read_bytes()
    status, said = cli(*command)
    assert status == 0 and "your own masks were used (before)" in said and saved.read_bytes() == corrected
    assert float(rows()[0]["diameter_before_mm"]) == pytest.approx(0.1 * diameter(larger), rel=0.02)

    saved.unlink()
    cli(*command)
    assert rows() == [first]


def test_a_folder_is_grouped_aloud(cli, compared, rows, page):
    Path("clinic").mkdir()
    names = {"b": "p1_back_2024-09-01", "a": "P1_back_20240301", "c": "p2_arm_2024-01-01", "other": "IMG_0001"}
    for source, name in names.items():
        shutil.copy(f"{source}.jpg", f"clinic/{name}.jpg")
    for _ in range(2):  # the second call must not take the first's pictures for photographs
        status, said = cli("compare", "clinic", "--out", "clinic/out")
        assert status == 1 and said.count("not placed") == 2
    assert "P1_back: 2 visits, grouped by name, ordered by the dates in their names" in said

    shutil.move("clinic/out", "out")
    (row,) = rows()
    assert (row["before"], row["lesion_id"], row["days"]) == ("P1_back_20240301.jpg", "P1_back", "184")
    cli("compare", "a.jpg", "c.jpg", "--out", "out")
    assert "IMG_0001.jpg: a camera" in page() and "no other visit of p2_arm" in page()


def test_a_folder_without_a_pair_says_how_to_name_them(cli, here):
    status, said = cli("compare", ".", "--out", "out")
    assert status == 1 and "other.jpg" in said and "p12_back_2024-03-01.jpg" in said and not Path("out").exists()


def test_without_a_ruler_in_view_there_are_no_millimetres(cli, rows):
    cli("compare", "a.jpg", "b.jpg", "--out", "out")
    status, said = cli("compare", "a.jpg", "b.jpg", "--ruler-tick-mm", 1, "--out", "out")
    assert status == 0 and "no ruler is clear" in said and rows()[0]["diameter_change_mm"] == ""


def test_rows_say_which_weights_ran(cli, rows):
    shutil.copy(SHIPPED_WEIGHTS / "default.safetensors", "mine.safetensors")
    assert cli("compare", "a.jpg", "b.jpg", "--weights", "mine.safetensors", "--out", "out")[0] == 0
    assert rows()[0]["weights"].startswith("mine.safetensors")


@pytest.mark.parametrize(
    "arguments",
    [
        "a.jpg",
        ". a.jpg",
        "a.jpg b.jpg --pairs pairs.csv",
        "--pairs pairs.csv --lesion-id back",
        "a.jpg b.jpg c.jpg --before-date 2024-01-01",
        "a.jpg b.jpg c.jpg --mm-per-pixel 0.02",
        "a.jpg b.jpg --before-date 10:11:12",
        "a.jpg b.jpg --before-date 2025-01-01 --after-date 2024-01-01",
        "a.jpg b.jpg --ruler-tick-mm 0",
        "a.jpg b.jpg --ruler-tick-mm 1 --mm-per-pixel 0.02",
        "a.jpg b.jpg --weights missing.safetensors",
    ],
)
def test_a_wrong_call_does_nothing(cli, here, arguments):
    assert cli("compare", *arguments.split(), "--out", "out")[0] == 2
    assert not Path("out").exists()
