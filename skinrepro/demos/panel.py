"""Sliders and menus above a picture that follows them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import ipywidgets as widgets

from skinrepro.demos.view import View
from skinrepro.support.errors import InputError


class Slider(NamedTuple):
    """A number's range, and the value that it opens with. An int `step` makes it a whole number."""

    lowest: float
    highest: float
    step: float
    first: float


Control = Slider | list[str] | str  # a list is a menu, which opens on its first entry; a string is a text field's hint


def first_value(control: Control) -> float | str:
    """The value that a control opens with."""
    if isinstance(control, str):
        return ""
    return control.first if isinstance(control, Slider) else control[0]


def extremes(control: Control) -> Sequence[float | str]:
    """Both ends of a slider, or every entry of a menu."""
    return [control.lowest, control.highest] if isinstance(control, Slider) else control


def _widget(name: str, control: Control) -> widgets.Widget:
    look = {
        "description": name.replace("_", " "),
        "style": {"description_width": "initial"},
        "layout": {"width": "300px" if isinstance(control, Slider) else "240px", "margin": "2px 14px 2px 0"},
    }
    if isinstance(control, str):
        return widgets.Text(placeholder=control, continuous_update=False, **look)
    if not isinstance(control, Slider):
        return widgets.Dropdown(options=control, **look)
    slider = widgets.IntSlider if isinstance(control.step, int) else widgets.FloatSlider
    return slider(
        control.first, min=control.lowest, max=control.highest, step=control.step, continuous_update=False, **look
    )


class Panel(widgets.VBox):
    """Controls above a view. A saved notebook keeps the view that it opened with, as a still.

    Args:
        draw: Takes each control's value by its name.
        controls: The sliders, menus and text fields, by name.
        beside: Further widgets, each by the name of the control that it stands beside.

    Attributes:
        view: What is shown now.
    """

    def __init__(
        self,
        draw: Callable[..., View],
        controls: Mapping[str, Control],
        beside: Mapping[str, widgets.Widget] | None = None,
    ) -> None:
        self.draw = draw
        self.controls = {name: _widget(name, control) for name, control in controls.items()}
        self.beside = beside or {}
        self.screen = widgets.HTML()
        self._is_adjusting = False

        row = []
        for name, control in self.controls.items():
            control.observe(lambda _: self.redraw(), "value")
            row.append(control)
            if name in self.beside:
                row.append(self.beside[name])
        super().__init__([widgets.Box(row, layout={"flex_flow": "row wrap"}), self.screen])
        self.redraw()

    @contextmanager
    def _adjusting(self) -> Iterator[None]:
        """Change controls without a redraw."""
        self._is_adjusting = True
        try:
            yield
        finally:
            self._is_adjusting = False

    def redraw(self) -> None:
        """Draw the view for the controls' present values. A failure takes its place."""
        if self._is_adjusting:
            return
        values = {name: control.value for name, control in self.controls.items()}
        try:
            self.show(self.draw(**values))
        except Exception as error:  # Jupyter would only log it, and leave the old picture under the new values
            self.show_failure(error)

    def show(self, view: View) -> None:
        """Put a view on the screen, and end its sliders where it says."""
        self.view = view
        self.screen.value = view.html()
        with self._adjusting():
            for name, highest in view.highest.items():
                self.controls[name].max = highest

    def show_failure(self, error: Exception) -> None:
        """Put an error's message in the picture's place."""
        is_for_users = isinstance(error, InputError)
        self.show(View({}, str(error) if is_for_users else f"This could not be drawn. {type(error).__name__}: {error}"))

    def offer(self, name: str, entry: str) -> None:
        """Add an entry to the menu of this name, and leave its choice as it is."""
        menu = self.controls[name]
        chosen = menu.value
        with self._adjusting():
            menu.options = [*menu.options, entry]
            menu.value = chosen

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return super()._repr_mimebundle_(**options) | {"image/jpeg": self.view.still()}

    def __repr__(self) -> str:
        return "An interactive panel. Run this notebook in JupyterLab to use it."
