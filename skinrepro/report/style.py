"""One colour-blind-safe style, and things that show themselves in a notebook."""

import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from cycler import cycler
from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")  # Okabe and Ito's
STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
}
_DOTS_PER_INCH = 110
_GRID_WIDTH_INCHES = 9.3  # at that resolution, the width of a notebook's output
_TITLE_INCHES = 0.25
_CAPTION_INCHES = 0.2
_SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "png": {},
    "pdf": {"metadata": {"CreationDate": None}},  # without a date, the same chart is the same file
    "jpeg": {"pil_kwargs": {"quality": 80, "subsampling": 0}},  # thin lines keep their colour
}
_MARKDOWN_SIGNS = re.compile(r"[\\|<&$*`\[]|(?<!\w)_")  # inside a word, an underscore starts nothing


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (4.2, 3.0), **options: Any
) -> tuple[Figure, np.ndarray]:
    """A figure, and its axes as a flat array.

    Args:
        rows: How many panels stand above each other.
        columns: How many stand side by side.
        size: One panel's width and height, in inches.
        **options: For `Figure.subplots`, such as `sharey=True`.
    """
    width, height = size
    figure = Figure((width * columns, height * rows + _CAPTION_INCHES), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def picture_grid(pictures: Sequence[tuple[str, np.ndarray]], columns: int = 3) -> Figure:
    """Titled images in rows.

    Args:
        pictures: A title for each, and an RGB uint8 image or a bool mask. The first sets the panels' shape.
        columns: How many stand in a row.
    """
    height_px, width_px = pictures[0][1].shape[:2]
    width = _GRID_WIDTH_INCHES / columns
    height = width * height_px / width_px + _TITLE_INCHES
    figure, axes = panels(math.ceil(len(pictures) / columns), columns, (width, height))
    for ax in axes:
        ax.axis("off")
    for ax, (title, pixels) in zip(axes, pictures, strict=False):
        ax.imshow(pixels, cmap="gray", vmin=0, vmax=1 if pixels.dtype == bool else 255)
        ax.set_title(title, fontsize=9, parse_math=False)
    return figure


def captioned(figure: Figure, caption: str) -> Figure:
    """The figure, with a grey line of plain text below it."""
    figure.supxlabel(caption, fontsize=8, color="#595959", parse_math=False)
    return figure


def rendered(figure: Figure, kind: str) -> bytes:
    """The content of a "png", "pdf" or "jpeg" file of the figure."""
    buffer = io.BytesIO()
    with matplotlib.rc_context(STYLE):  # ticks are only made now
        figure.savefig(buffer, format=kind, dpi=_DOTS_PER_INCH, **_SAVE_OPTIONS[kind])
    return buffer.getvalue()


def as_text(value: object) -> str:
    """A value on one line, escaped so that Markdown shows it as it is."""
    one_line = " ".join(str(value).splitlines())
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", one_line)


def markdown(table: pd.DataFrame) -> str:
    """A Markdown table whose cells read exactly as they do in `table`: "0.880" keeps its last digit."""
    escaped = table.map(as_text).rename(columns=as_text)
    return escaped.to_markdown(index=False, disable_numparse=True)


@dataclass(frozen=True)
class Shown:
    """A notebook output.

    Attributes:
        title: What stands in for it where only plain text is shown.
        text: Markdown, shown below the picture if there is one.
        picture: The content of a PNG or JPEG file.
    """

    title: str
    text: str = ""
    picture: bytes = b""

    def __repr__(self) -> str:
        return self.title

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if self.picture:
            kind = "png" if self.picture.startswith(b"\x89PNG") else "jpeg"
            display({f"image/{kind}": self.picture, "text/plain": self.title}, raw=True)
        if self.text:
            display({"text/markdown": self.text, "text/plain": self.title}, raw=True)
