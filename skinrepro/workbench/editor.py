"""The editor of notebook 22: go through a results folder, mend each outline, set its scale, and save."""

import math
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path

import ipywidgets as widgets
import numpy as np

from skinrepro.batch.correcting import FillHoles, ResultsFolder, Ruler
from skinrepro.batch.correcting.edits import Point
from skinrepro.batch.correcting.folder import confidence_in
from skinrepro.batch.outputs import CORRECTED
from skinrepro.data.folders import some_of
from skinrepro.support.errors import InputError
from skinrepro.workbench.canvas import Canvas
from skinrepro.workbench.view import View

CLICK = "Click"
BRUSH = "Brush"
ERASER = "Eraser"
RULER = "Ruler"
_HINTS = {
    CLICK: "Click on skin to add its patch to the lesion, or on the lesion to take its patch away.",
    BRUSH: "Drag to paint lesion.",
    ERASER: "Drag to paint skin.",
    RULER: "Enter the distance between two marks of the ruler, then click on each.",
}


def _button(label: str, action: Callable[[], None]) -> widgets.Button:
    button = widgets.Button(description=label, layout={"width": "6.5em"})
    button.on_click(lambda _: action())
    return button


class Editor(widgets.VBox):
    """Shows a results folder's masks one by one, least confident first.

    Unsaved edits are kept on disk, so leaving a mask or closing the notebook loses none.

    Args:
        results: A folder that `segment` has written.
        photos: The folder of the photographs. It is needed only if they have been moved.
        dataset: Where saved masks go with their photographs, for `finetune`. The default is RESULTS-corrected.
    """

    def __init__(self, results: str | Path, photos: str | Path = "", dataset: str | Path = "") -> None:
        self.results = ResultsFolder(results, photos, dataset)
        self.view: View | None = None
        self._first_mark: Point | None = None

        self.choice = widgets.Dropdown(options=list(self.results.rows), layout={"width": "24em"})
        self.tool = widgets.ToggleButtons(options=list(_HINTS), style={"button_width": "6em"})
        self.radius = widgets.IntSlider(15, min=2, max=60, description="brush")
        self.length_mm = widgets.FloatText(10, description="marks apart (mm)", style={"description_width": "initial"})
        self.canvas = Canvas(lambda points: self._do(lambda: self._use_tool(points)))
        self.text = widgets.HTML()
        actions: dict[str, Callable[[], str | None]] = {
            "Fill holes": lambda: self._opened().correction.apply(FillHoles()),
            "Undo": self._undo,
            "Save": self._save,
        }
        self.buttons = {
            "Previous": _button("Previous", lambda: self._move(-1)),
            "Next": _button("Next", lambda: self._move(+1)),
        }
        for label, action in actions.items():
            self.buttons[label] = _button(label, partial(self._do, action))
        self.buttons["Save"].button_style = "primary"

        rows = [[self.choice, *self.buttons.values()], [self.tool, self.radius, self.length_mm]]
        bars = [widgets.Box(row, layout={"flex_flow": "row wrap"}) for row in rows]
        super().__init__([*bars, self.canvas, self.text])

        self.choice.observe(lambda _: self._do(self._open), "value")
        self.tool.observe(lambda _: self._do(self._take_tool), "value")
        self.radius.observe(lambda _: self._size_brush(), "value")
        self.length_mm.observe(lambda _: self._do(self._correct_length), "value")
        self._take_tool()
        self._do(self._open)

    def _do(self, action: Callable[[], str | None]) -> None:
        """Take one action, and show its outcome. Jupyter would only log an error, and the user would not see it."""
        try:
            message = action() or _HINTS[self.tool.value]
        except (InputError, OSError) as error:
            message = f"Not done: {error}"
        except Exception as error:
            message = f"Not done: {type(error).__name__}: {error}"
        self.canvas.show(self.choice.value, self.view.picture(self._first_mark) if self.view else None)
        lines = f"{self._state_in_words()}\n{message}"
        self.text.value = f"<pre style='line-height:1.4;white-space:pre-wrap;word-break:normal'>{escape(lines)}</pre>"

    def _state_in_words(self) -> str:
        place = f"{self.choice.index + 1} of {len(self.results.rows)}"
        if self.view is None:
            return f"{place}."
        correction = self.view.correction
        confidence = confidence_in(correction.row)
        if correction.edits:
            state = f"{len(correction.edits)} unsaved edit(s)"
        elif correction.row.get("method") == CORRECTED:
            state = CORRECTED
        else:
            state = "no confidence" if math.isnan(confidence) else f"confidence {confidence:.2f}"
        sentences = [f"{place}: {state}.", self.view.size_in_words()]
        unsaved = [name for name in self.results.rows if name != self.choice.value and self.results.has_draft(name)]
        if unsaved:
            sentences.append(f"Unsaved edits wait in {some_of(unsaved)}.")
        return " ".join(sentences)

    def _opened(self) -> View:
        if self.view is None:
            raise InputError("This mask could not be opened. Choose another.")
        return self.view

    def _open(self) -> None:
        self.view = None  # if the new mask cannot be opened, nothing may be drawn on the last one in its place
        self._first_mark = None
        self.view = View(self.results.open(self.choice.value))

    def _move(self, steps: int) -> None:
        self.choice.index = (self.choice.index + steps) % len(self.results.rows)

    def _size_brush(self) -> None:
        self.canvas.brush_px = self.radius.value if self.tool.value in (BRUSH, ERASER) else 0

    def _take_tool(self) -> None:
        self._first_mark = None
        self._size_brush()
        self.radius.layout.display = None if self.canvas.brush_px else "none"
        self.length_mm.layout.display = None if self.tool.value == RULER else "none"

    def _use_tool(self, points: np.ndarray) -> str | None:
        view = self._opened()
        if self.tool.value == RULER:
            (mark,) = view.in_photograph(points[:1])
            return self._mark_ruler(mark)
        if self.tool.value == CLICK:
            view.correction.apply(view.patch_at(points[0]))
        else:
            view.correction.apply(view.stroke(points, self.radius.value, is_lesion=self.tool.value == BRUSH))
        return None

    def _mark_ruler(self, mark: Point) -> str:
        if self._first_mark is None:
            self._first_mark = mark
            return "Now click on the second mark."
        start = self._first_mark
        self._first_mark = None
        self._opened().correction.apply(Ruler(start, mark, self.length_mm.value))
        return f"The marks are taken to be {self.length_mm.value:g} mm apart. Change that number if they are not."

    def _correct_length(self) -> None:
        """A distance that is entered after the clicks counts for them too."""
        correction = self._opened().correction
        if correction.ruler:
            correction.apply(Ruler(correction.ruler.start, correction.ruler.end, self.length_mm.value))

    def _undo(self) -> None:
        if self._first_mark is None:
            self._opened().correction.undo()
        self._first_mark = None

    def _save(self) -> str:
        self._opened().correction.save()
        return f"Saved and measured again. It is also in {self.results.dataset.name}/, for fine-tuning."

    def __repr__(self) -> str:
        return "An interactive editor. Run this notebook in JupyterLab to use it."
