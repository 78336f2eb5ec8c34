"""One colour-blind-safe style, and things that show themselves in a notebook."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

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
    "savefig.dpi": 110,
}


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (4.2, 3.0), **options: bool
) -> tuple[Figure, np.ndarray]:
    """A figure, and its axes as a flat array. `size` is one panel's, in inches."""
    figure = Figure((size[0] * columns, size[1] * rows + 0.2), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()  # type: ignore[call-overload]


def picture_grid(pictures: Sequence[tuple[str, np.ndarray]], columns: int = 3) -> Figure:
    """Titled images or masks in rows."""
    height, width = pictures[0][1].shape[:2]
    figure, axes = panels(-(-len(pictures) // columns), columns, (9.3 / columns, 9.3 / columns * height / width + 0.25))
    for ax in axes:
        ax.axis("off")
    for ax, (title, pixels) in zip(axes, pictures, strict=False):
        ax.imshow(pixels, cmap="gray", vmin=0, vmax=1 if pixels.dtype == bool else 255)
        ax.set_title(title, fontsize=9, parse_math=False)
    return figure


def captioned(figure: Figure, caption: str) -> Figure:
    figure.supxlabel(caption, fontsize=8, color="#595959", parse_math=False)
    return figure


def rendered(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    options = {"pdf": {"metadata": {"CreationDate": None}}, "jpeg": {"pil_kwargs": {"quality": 85}}}.get(kind, {})
    figure.savefig(buffer, format=kind, dpi=110, **options)  # type: ignore[arg-type]
    return buffer.getvalue()


def markdown(table: pd.DataFrame) -> str:
    plain = table.astype(str).map(lambda cell: re.sub(r"([\\|<*`\[]|(?<!\w)_)", r"\\\1", cell))
    lines = [list(map(str, table.columns)), ["---"] * table.shape[1], *plain.to_numpy().tolist()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


@dataclass(frozen=True)
class Shown:
    """A notebook output: Markdown, a picture, or both."""

    title: str
    text: str = ""
    picture: bytes = b""

    def __repr__(self) -> str:
        return self.title

    def _repr_mimebundle_(self, **_: object) -> dict[str, str | bytes]:
        kind = "png" if self.picture.startswith(b"\x89PNG") else "jpeg"
        return {f"image/{kind}": self.picture} if self.picture else {"text/markdown": self.text}
