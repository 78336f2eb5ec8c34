import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skinrepro import read_mask
from skinrepro.batch import segment_files
from skinrepro.data.phantoms import phantom
from skinrepro.imaging.encoding import write_image
from skinrepro.workbench.editor import Editor


@pytest.fixture
def editor(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["a", "b"]):
        write_image(Path(f"in/{name}.png"), phantom(seed, (400, 300), ()).image)  # half the size that is shown
    segment_files("in", "out", "otsu")
    return Editor("out")


def draw(editor, tool, *points):
    editor.tool.value = tool
    editor.canvas.receive(None, {"subject": editor.canvas.subject, "points": points}, [])


def test_each_tool_acts_where_the_pointer_was(editor):
    before = read_mask("out/a_segmentation.png")
    draw(editor, "Brush", (40, 40), (140, 40))
    draw(editor, "Eraser", (90, 40))
    draw(editor, "Click", (799, 599))
    draw(editor, "Ruler", (100, 500))
    draw(editor, "Ruler", (500, 500))
    editor.length_mm.value = 4
    assert "0.02 mm per pixel" in editor.text.value
    editor.buttons["Save"].click()

    added = read_mask("out/a_segmentation.png") & ~before
    assert added[20, [20, 45, 70, 85]].tolist() == [True, False, True, False] and added[-1, -1]
    assert added[:, 25].sum() == pytest.approx(15, abs=2) and added[150:, 200:].sum() < 1000
    row = pd.read_csv("out/measurements.csv").iloc[0]
    assert row["method"] == "corrected" and row["diameter_mm"] == pytest.approx(0.02 * row["diameter_px"], rel=1e-3)


def test_a_click_on_the_lesion_takes_its_patch_away(editor):
    before = editor.view.correction.mask
    row, column = np.argwhere(before).mean(axis=0).astype(int)
    draw(editor, "Click", (2 * column + 1, 2 * row + 1))
    assert before[row, column] and not editor.view.correction.mask[row, column]
    editor.buttons["Undo"].click()
    assert np.array_equal(editor.view.correction.mask, before)


def test_edits_stay_with_their_own_mask(editor):
    draw(editor, "Brush", (40, 40))
    editor.buttons["Next"].click()
    editor.canvas.receive(None, {"subject": "a_segmentation.png", "points": [(9, 9)]}, [])  # it came too late
    assert not editor.view.correction.edits and "Unsaved edits wait in a_segmentation.png" in editor.text.value
    editor.buttons["Previous"].click()
    assert "1 unsaved edit" in editor.text.value


def test_a_mask_that_cannot_be_opened_says_so_and_takes_no_stroke(editor):
    Path("in/b.png").unlink()
    editor.buttons["Next"].click()
    assert "moved or changed" in editor.text.value and not editor.canvas.picture
    draw(editor, "Brush", (40, 40))
    assert "Not done" in editor.text.value and not any(map(editor.results.has_draft, editor.results.rows))


def test_it_needs_no_torch(editor):
    code = (
        "import sys; sys.modules['torch'] = None\n"
        "from skinrepro.workbench.editor import Editor\n"
        "editor = Editor('out')\n"
        "editor.canvas.receive(None, {'subject': editor.canvas.subject, 'points': [(9, 9)]}, [])\n"
        "editor.buttons['Save'].click()\n"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert read_mask("out-corrected/masks/a.png")[4, 4]
