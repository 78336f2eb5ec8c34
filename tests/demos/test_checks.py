"""Notebook 17: its solutions pass, common mistakes do not, and the student's copy runs without them."""

import json

import numpy as np
import pytest

from skinrepro.demos import checks
from skinrepro.imaging.boxes import paired_iou

NOTEBOOK = "17_coding_exercises.ipynb"
EXERCISES = ("dice", "nms", "grubbs_bound", "is_outlier")


def code_of(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return "\n".join(source for source in sources if source.startswith(("import", "def")))


def defined_by(code):
    names = {}
    exec(code, names)
    return names


def verdict(code, name):
    return getattr(checks, f"check_{name}")(defined_by(code)[name]).title


@pytest.fixture(scope="module")
def solutions(root):
    return code_of(root / "notebooks" / NOTEBOOK)


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solutions_pass(solutions, name):
    assert verdict(solutions, name).startswith("Right in all")


@pytest.mark.parametrize(
    ("name", "right", "wrong", "said"),
    [
        ("dice", "2 * shared / total", "shared / (total - shared)", "gave 0.33"),
        ("dice", "return 1.0", "return 0.0", "two empty masks"),
        ("dice", "return 2 * shared", "2 * shared", "gave None"),
        ("nms", "argsort(-scores)", "argsort(scores)", "expected [1, 0]"),
        ("nms", "<= limit", "< limit", "equals the limit"),
        ("nms", "pop(0)", "pop(9)", "raised IndexError"),
        ("grubbs_bound", "alpha / (2 * m)", "alpha / m", "M = 10"),
        ("is_outlier", "ddof=1", "ddof=0", "expected False"),
        ("is_outlier", "abs(level", "(level", "expected True"),
    ],
)
def test_a_mistake_is_named(solutions, name, right, wrong, said):
    assert said in verdict(solutions.replace(right, wrong), name)


def test_17_1_navarros_alpha_lowers_the_bound(solutions):
    bound = defined_by(solutions)["grubbs_bound"]
    assert (bound(10, 0.91), bound(10, 0.05)) == pytest.approx((1.6, 2.3), abs=0.05)


def test_17_2_nms_at_the_ends_of_its_range(solutions):
    nms = defined_by(solutions)["nms"]
    boxes = np.array([[0, 0, 10, 10], [0, 0, 10, 10], [9, 9, 15, 15], [20, 0, 30, 10]], float)
    scores = np.array([0.9, 0.8, 0.7, 0.6])
    assert nms(boxes, scores, 1) == [0, 1, 2, 3]
    assert nms(boxes, scores, 0) == [0, 3] and paired_iou(boxes[0], boxes[3]) == 0


def test_the_student_copy_has_the_questions_and_no_answers(cli, tmp_path):
    assert cli("notebooks", tmp_path, "--student")[0] == 0
    for path in tmp_path.glob("1*.ipynb"):
        text = path.read_text(encoding="utf-8")
        assert "**2.**" in text
        assert not any(part in text for part in ("<details>", "</details>", "SOLUTION", "Right in all"))
    assert {verdict(code_of(tmp_path / NOTEBOOK), name) for name in EXERCISES} == {"Not written yet."}
    assert "with any answers that it holds" in cli("notebooks", tmp_path, "--student")[1]
