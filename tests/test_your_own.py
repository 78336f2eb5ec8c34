"""The how-to page, and the commands that it shows."""

import inspect
import pydoc
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import skinrepro
from skinrepro.data.phantoms import phantom
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.masks import grow
from skinrepro.report.evaluation import holm


@pytest.fixture(autouse=True)
def _with_my_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["mole", *"abcdfghi"]):
        drawn = phantom(seed, (160, 120), ())
        write_image(Path(f"my-data/images/{name}.png"), drawn.image)
        write_image(Path(f"my-data/masks/{name}.png"), drawn.mask)


def test_the_pages_python_runs_as_it_stands(root):
    examples = re.findall(r"```python\n(.*?)```", (root / "docs" / "your-own.md").read_text(encoding="utf-8"), re.S)
    names = {}
    exec("\n".join(examples), names)
    assert "Diameter" in names["result"]._repr_html_() and names["result"].mask.shape == (120, 160)
    assert list(names["tables"]["means"]["method"]) == ["dark", "otsu", "default (kit)", "lf-slic-refined (kit)"]
    assert set(names["rows"]["method"]) == {"otsu"} and names["mask"].any()
    assert names["scores"].groupby("method")["JI"].mean().nunique() == 2
    assert "<td>dark</td>" in names["report"].read_text(encoding="utf-8").split('id="part2"')[1]
    assert list(names["trainings"].table["settings that differ"]) == ["learning_rate=0.001", "learning_rate=0.0001"]
    assert set(pd.read_csv("slow/measurements.csv")["method"]) == {"slow"} and Path("curves/curves.pdf").exists()
    assert names["corrected"]["diameter_mm"] == pytest.approx(0.05 * names["corrected"]["diameter_px"])
    assert Path("dark-corrected/masks/mole.png").exists()
    assert all(Path("comparison", name).stat().st_size for name in ("means.tex", "breakdown.md", "contours.pdf"))


def test_a_function_in_a_file_is_taken_at_its_word(cli):
    Path("mine_1.py").write_text("def dark(image):\n    assert image[0, 0, 0]\n    return image[..., 2] < 120\n")
    large = phantom(1, (1000, 900), ()).image
    write_image(Path("in/large.png"), large)
    write_image(Path("in/black.png"), large * 0)
    search_path = list(sys.path)
    status, said = cli("segment", "in", "--out", "out", "--method", "mine_1:dark")
    assert status == 1 and "black.png: mine_1:dark failed (AssertionError" in said and sys.path == search_path
    assert np.array_equal(skinrepro.read_mask("out/large_segmentation.png"), large[..., 2] < 120)
    assert cli("segment", "in", "--out", "out", "--method", "mine_1:light")[0] == 2


@pytest.mark.parametrize("form", [lambda m: m * np.uint8(255), lambda m: m * 0.6 + 0.2, lambda m: m[None] * 8.0 - 4])
def test_a_function_may_give_a_mask_or_chances_or_logits(drawn, form):
    assert np.array_equal(skinrepro.segment(drawn.image, lambda _: form(drawn.mask)), drawn.mask)
    with pytest.raises(skinrepro.InputError, match="shape"):
        skinrepro.segment(drawn.image, lambda _: form(drawn.mask.T))


def test_a_corrected_mask_is_measured_again_at_its_scale(cli):
    cli("segment", "my-data/images", "--out", "out", "--method", "otsu", "--mm-per-pixel", "0.05")
    before = pd.read_csv("out/measurements.csv", index_col="mask")
    larger = grow(skinrepro.read_mask("out/a_segmentation.png"), 5)
    write_image(Path("out/a_segmentation.png"), larger)
    assert cli("measure", "my-data/images", "out", "--out", "out")[0] == 0
    after = pd.read_csv("out/measurements.csv", index_col="mask")
    row = after.loc["a_segmentation.png"]
    assert (row["method"], row["area_px"]) == ("corrected", larger.sum())
    assert row["area_mm2"] == pytest.approx(larger.sum() * 0.05**2, rel=1e-3)
    assert after[1:][["method", "area_px"]].equals(before[1:][["method", "area_px"]])
    assert not list(Path("out").rglob("*.kept-*"))


def test_masks_from_elsewhere_are_measured_as_drawn(cli):
    write_image(Path("my-data/masks/stray.png"), phantom(0, (160, 120)).mask)
    status, said = cli("measure", "my-data/images", "my-data/masks", "--out", "out")
    rows = pd.read_csv("out/measurements.csv")
    assert status == 1 and "stray.png: found no photograph" in said and set(rows["method"]) == {"as drawn"}
    assert list(rows["area_px"]) == [skinrepro.read_mask(path).sum() for path in rows["mask"]] and len(rows) == 9


def test_folders_of_one_name_are_told_apart_in_the_report(cli):
    for name, radius in (("near", 1), ("far", 6)):
        for path in Path("my-data/masks").iterdir():
            write_image(Path(name, "masks", path.name), grow(skinrepro.read_mask(path), radius))
    assert cli("evaluate", "near/masks", "far/masks", "my-data/masks", "--report", "report")[0] == 0
    (row,) = pd.read_csv("report/differences.csv").to_dict("records")
    assert row["comparison"] == "near/masks − far/masks" and row["difference in JI"].startswith("'+")
    assert row["p (Holm)"] == pytest.approx(2 / 2**9, abs=1e-4)  # nine of nine in one direction


def test_holms_correction():
    assert holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_finetune_prints_both_scores(cli):
    status, said = cli("finetune", "my-data", "--out", "mine", "--epochs", "1")
    assert status == 0 and re.search(r"0\.\d+ before, 0\.\d+ after", said)
    assert (
        "Weights: mine, trained on own images"
        in cli("segment", "my-data/images/a.png", "--out", "o", "--weights", "mine")[1]
    )


def test_help_lists_the_public_functions():
    text = pydoc.render_doc(skinrepro, renderer=pydoc.plaintext).partition("FUNCTIONS")[2]
    functions = [name for name in skinrepro.__all__ if inspect.isfunction(getattr(skinrepro, name))]
    assert len(functions) == 5 and all(f"{name}(" in text for name in functions)


def test_a_comparison_shows_its_finding_and_both_visits(drawn):
    same, other = (skinrepro.compare(drawn.image, after) for after in (drawn.image, phantom(9).image))
    assert "no change seen" in same._repr_html_() and "not assessed" in other._repr_html_()
    assert same._repr_html_().count("<img") == other._repr_html_().count("<img") == 2
