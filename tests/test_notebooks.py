import ast
import json
from pathlib import Path

import pandas as pd
import pytest

from skinrepro.methods import methods_of
from skinrepro.report.catalogue import ITEMS, SECTIONS
from skinrepro.runs.parameters import declared_parameters

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


def cells(path, kind):
    return [cell for cell in json.loads(path.read_text(encoding="utf-8"))["cells"] if cell["cell_type"] == kind]


def test_nbval_finds_the_stored_outputs(nbval):
    done, _ = nbval
    assert done.returncode == 0, done.stdout[-6000:]
    assert f"{sum(len(cells(path, 'code')) for path in NOTEBOOKS)} passed" in done.stdout


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_skeleton(path):
    text = "\n".join("".join(cell["source"]) for cell in cells(path, "markdown"))
    chapter = ("**Question.**", "**Reads**", "**Writes**", " and us", "## Next")
    assert all(part in text for part in (chapter if path.name[0] == "0" else ("## Exercises", "<details>")))
    assert declared_parameters(path)
    code = cells(path, "code")
    assert all(cell["execution_count"] for cell in code), "nbval compares nothing in a stripped notebook"
    assert any(cell["outputs"] and not cell["metadata"].get("tags") for cell in code)
    assert any(key.startswith("image/") for c in code for o in c["outputs"] for key in o.get("data", ()))
    nodes = [node for cell in code for node in ast.walk(ast.parse("".join(cell["source"])))]
    defines_code = any(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in nodes)
    assert not defines_code or path.stem.endswith("coding_exercises")


@pytest.mark.parametrize("number", ["00", "01", "02", "03", "04", "05", "06", "09"])
def test_a_chapter_explains_and_shows_only_phantoms(number):
    (path,) = [path for path in NOTEBOOKS if path.name.startswith(number)]
    text = "\n".join("".join(cell["source"]) for cell in cells(path, "markdown"))
    assert len(text.split()) >= 1000 and "$$" in text and "**Try it.**" in text

    outputs = [output for cell in cells(path, "code") for output in cell["outputs"]]
    plain = ["".join(output.get("data", {}).get("text/plain", "")) for output in outputs]
    assert not any(line.startswith(("(", "[")) for line in plain), "a bare tuple or list explains nothing"
    assert not any(output.get("name") == "stderr" for output in outputs)
    assert all("SYNTHETIC" in line for line in plain if line.startswith("Run("))


def test_the_chain_scores_every_method_on_every_test_image(demo_run):
    rows = pd.read_csv(demo_run / "results" / "segmentation.csv")
    assert rows.groupby("method")["image_id"].nunique().to_dict() == dict.fromkeys(
        ["two-stage-true-box", *(method.name for method in methods_of("vesal", "navarro", "kit"))], 24
    )
    assert rows["synthetic"].all()
    means = rows.groupby("method")["JI"].mean()
    assert means[["two-stage-true-box", "skinnet-tuned", "two-stage-tuned", "default"]].min() > 0.6


def test_a_demo_report_never_passes_for_a_reproduction(demo_run):
    page = (demo_run / "report.html").read_text(encoding="utf-8")
    recorded, own = page.split('id="part2"')
    assert "ISIC 2017" in recorded
    assert "SYNTHETIC" in own
    assert "reproduced</td>" not in own
    assert "Not drawn" not in page and "not complete" not in page
    assert 'src="http' not in page and "<script" not in page


def test_every_table_and_figure_is_written(demo_run):
    kinds = {"table": (".csv", ".md", ".tex"), "chart": (".png", ".pdf"), "picture": (".jpg",)}
    for key in (key for items in SECTIONS.values() for key in items if not ITEMS[key].needs):
        for suffix in kinds[ITEMS[key].kind]:
            assert (demo_run / "figures" / f"{ITEMS[key].kind}s" / f"{key}{suffix}").stat().st_size > 100
