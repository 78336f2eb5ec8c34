"""A picture in a notebook that reports clicks and strokes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import traitlets
from anywidget import AnyWidget

from skinrepro.imaging.encoding import encoded


class Canvas(AnyWidget):
    """Its script is in canvas.js, and loads nothing from the network.

    Args:
        on_stroke: Is given the points (N, 2) of each click or stroke, as (x, y) from the picture's top left corner.

    Attributes:
        brush_px: The radius of the brush that follows the pointer, or 0 for none.
    """

    _esm = (Path(__file__).parent / "canvas.js").read_text(encoding="utf-8")

    picture = traitlets.Bytes().tag(sync=True)
    subject = traitlets.Unicode().tag(sync=True)
    brush_px = traitlets.Int().tag(sync=True)

    def __init__(self, on_stroke: Callable[[np.ndarray], None]) -> None:
        super().__init__()
        self._on_stroke = on_stroke
        self.on_msg(self.receive)

    def receive(self, _widget: Any, message: dict[str, Any], _buffers: Any) -> None:
        """Take a stroke from the browser, unless it was drawn on a picture that has been left meanwhile."""
        if message["subject"] == self.subject:
            self._on_stroke(np.array(message["points"], float))

    def show(self, subject: str, image: np.ndarray | None) -> None:
        """Show an RGB uint8 image, or nothing. `subject` says what it is of."""
        with self.hold_sync():
            self.subject = subject
            self.picture = b"" if image is None else encoded(image)
