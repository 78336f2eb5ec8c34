"""Sliders and menus above a picture that follows them."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import NamedTuple

import ipywidgets as widgets

from skinrepro.demos.scenes import SIDE_PX, View
from skinrepro.imaging.encoding import encoded


class Slider(NamedTuple):
    """A number's range, and the value that it opens with. An int `step` makes it a whole number."""

    lowest: float
    highest: float
    step: float
    first: float


Control = Slider | list[str]  # a list is a menu, which opens on its first entry


def first_value(control: Control) -> float | str:
    """The value that a control opens with."""
    return control.first if isinstance(control, Slider) else control[0]


def extremes(control: Control) -> Sequence[float | str]:
    """Both ends of a slider, or every entry of a menu."""
    return [control.lowest, control.highest] if isinstance(control, Slider) else control


def _widget(name: str, control: Control) -> widgets.Widget:
    look = {"description": name.replace("_", " "), "style": {"description_width": "8em"}}
    if not isinstance(control, Slider):
        return widgets.Dropdown(options=control, **look)
    slider = widgets.IntSlider if isinstance(control.step, int) else widgets.FloatSlider
    return slider(
        control.first, min=control.lowest, max=control.highest, step=control.step, continuous_update=False, **look
    )


class Panel(widgets.VBox):
    """Controls above a picture and a line of text.

    Args:
        draw: Takes each control's value by its name, and returns the picture and the text.
        controls: The sliders and menus, by name.
        extras: Further widgets to stand beside them.
    """

    def __init__(
        self, draw: Callable[..., View], controls: Mapping[str, Control], extras: Sequence[widgets.Widget] = ()
    ) -> None:
        self.draw = draw
        self.controls = {name: _widget(name, control) for name, control in controls.items()}
        self.picture = widgets.Image(
            format="jpeg", layout={"max_width": f"{2 * SIDE_PX}px", "align_self": "flex-start"}
        )
        self.text = widgets.HTML()
        top = widgets.Box([*self.controls.values(), *extras], layout={"flex_flow": "row wrap"})
        super().__init__([top, self.picture, self.text])

        for control in self.controls.values():
            control.observe(lambda _: self.redraw(), "value")
        self.redraw()

    def redraw(self) -> None:
        """Draw the picture for the controls' present values."""
        values = {name: control.value for name, control in self.controls.items()}
        try:
            picture, text = self.draw(**values)
        except Exception as error:  # Jupyter would only log it, and leave the old picture under the new values
            self.show_failure(f"This could not be drawn. {type(error).__name__}: {error}")
            return
        self.picture.value = encoded(picture)
        self.picture.layout.display = None
        self._say(text)

    def show_failure(self, message: str) -> None:
        """Put a message in the picture's place."""
        self.picture.value = b""
        self.picture.layout.display = "none"
        self._say(message)

    def _say(self, text: str) -> None:
        self.text.value = f"<pre style='line-height:1.4;white-space:pre-wrap'>{escape(text)}</pre>"

    def __repr__(self) -> str:
        return "An interactive panel. Run this notebook in JupyterLab to use it."
