"""What a lesson shows, and its two forms: HTML for the live panel, and a still for readers without a kernel."""

import textwrap
from dataclasses import dataclass, field
from html import escape

import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from skinrepro.imaging.drawing import Colour
from skinrepro.imaging.encoding import encoded
from skinrepro.report.style import panels, rendered
from skinrepro.support.pages import data_uri

_PICTURE_HEIGHT = "48vh"  # leaves room for the controls and the text on a projector of 1280×720
_PICTURE_HEIGHT_ABOVE_TABLE = "34vh"
_STILL_INCHES = (9.0, 3.3)  # the width of all pictures together, and their greatest height
_STILL_TEXT_INCHES = 1.1
_STILL_LINE_LETTERS = 105


@dataclass(frozen=True)
class View:
    """Pictures side by side, with what they show in words.

    Attributes:
        pictures: RGB uint8 pictures by their titles. Two titles must differ.
        text: What to read from them.
        key: The colour of each kind of mark, by its meaning.
        highest: By a slider's name, the value beyond which it would change nothing. The panel ends the slider there.
        table: Text to show in rows and columns.
    """

    pictures: dict[str, np.ndarray]
    text: str
    key: dict[str, Colour] = field(default_factory=dict)
    highest: dict[str, float] = field(default_factory=dict)
    table: pd.DataFrame | None = None

    def html(self) -> str:
        """The view as large as its place allows."""
        height = _PICTURE_HEIGHT if self.table is None else _PICTURE_HEIGHT_ABOVE_TABLE
        figures = "".join(_figure(title, pixels, height) for title, pixels in self.pictures.items())
        key = " ".join(_swatch(meaning, colour) for meaning, colour in self.key.items())
        table = "" if self.table is None else self.table.to_html(index=False, border=0)
        return (
            "<div style='font-size:17px;line-height:1.4'>"
            f"<div style='display:flex;gap:8px;align-items:flex-end'>{figures}</div>"
            f"<div>{key}</div><div role='status'>{escape(self.text)}</div>"
            f"<div class='jp-RenderedHTMLCommon'>{table}</div></div>"
        )

    def still(self) -> bytes:
        """The pictures, the key and the text as the content of a JPEG file."""
        width, tallest = _STILL_INCHES
        aspects = [pixels.shape[1] / pixels.shape[0] for pixels in self.pictures.values()] or [width]
        height = min(width / sum(aspects), tallest)
        size = (width / len(aspects), height + _STILL_TEXT_INCHES)
        figure, axes = panels(1, len(aspects), size, width_ratios=aspects)
        for ax in axes:
            ax.axis("off")
        for ax, (title, pixels) in zip(axes, self.pictures.items(), strict=False):
            ax.imshow(pixels)
            ax.set_title(title, fontsize=12, parse_math=False)

        swatches = []
        for meaning, colour in self.key.items():
            swatches.append(Patch(facecolor=f"#{bytes(colour).hex()}", edgecolor="black", label=meaning))
        legend = figure.legend(
            handles=swatches or [Patch(visible=False, label=" ")],
            title=textwrap.fill(self.text, _STILL_LINE_LETTERS),
            loc="outside lower center",
            ncols=max(len(swatches), 1),
            fontsize=10,
            title_fontsize=10,
            frameon=False,
        )
        legend.get_title().set_parse_math(False)
        return rendered(figure, "jpeg")


def _figure(title: str, pixels: np.ndarray, height: str) -> str:
    aspect = pixels.shape[1] / pixels.shape[0]
    place = f"flex:{100 * aspect:.0f} 1 0;min-width:0;max-width:calc({aspect:.3f}*{height})"
    address = data_uri(encoded(pixels), "jpeg")
    return (
        f"<div style='{place}'><b style='overflow-wrap:anywhere'>{escape(title)}</b>"
        f"<img style='display:block;width:100%' alt='{escape(title)}' src='{address}'></div>"
    )


def _swatch(meaning: str, colour: Colour) -> str:
    square = f"display:inline-block;width:.8em;height:.8em;border:1px solid;background:#{bytes(colour).hex()}"
    return f"<span style='margin-right:1em;white-space:nowrap'><span style='{square}'></span> {escape(meaning)}</span>"
