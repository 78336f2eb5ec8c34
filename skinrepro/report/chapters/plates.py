"""A plate: one row of panels under a title, with a key to its colours. A chapter shows each step as one."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike
from skimage.measure import find_contours

from skinrepro.imaging import drawing
from skinrepro.imaging.sizes import Size, size_of
from skinrepro.report.style import Shown, rendered

# Light colours with a dark rim show on skin and on pigment alike. No two differ only by red against green.
WHITE = "#ffffff"
YELLOW = "#f0e442"
SKY = "#56b4e9"
BLUE = "#0072b2"
ORANGE = "#e69f00"
PINK = "#f5a9d4"
GREY = "#999999"

_WIDTH_INCHES = 8.6
_TALLEST_INCHES = 3.2  # of a picture
_PAD_INCHES = 0.1  # keeps the title clear of a printed line above it
_TEXT_INCHES = 1.2  # the title, the panels' titles and the key
_RIM = 1.65  # a line with its rim is so many times as wide
_KEY_CHARACTERS = 75  # a longer key takes two rows
_TINT = 0.65


class Pen(NamedTuple):
    """How something is drawn, and what the key calls it."""

    label: str
    colour: str
    width: float = 1.8  # of a line, in points; a dot is a few times as wide
    style: Any = "solid"

    @property
    def line(self) -> dict[str, Any]:
        rim = withStroke(linewidth=_RIM * self.width, foreground="#000000b0")
        return {"color": self.colour, "linewidth": self.width, "linestyle": self.style, "path_effects": [rim]}


TRUE_BORDER = Pen("true border", WHITE, style="dashed")
TRUE_BOX = Pen("true box", WHITE, style="dashed")


class Picture:
    """An image on a plate, to be drawn on. Its masks may have any size: each is stretched over the whole frame."""

    def __init__(self, ax: Axes, frame: Size, key: dict[str, Any]) -> None:
        self.ax = ax
        self._frame = frame
        self._key = key

    def lines(self, lines: Sequence[ArrayLike] | np.ndarray, pen: Pen) -> None:
        """Lines, each a sequence of (x, y) counted from the frame's corner."""
        self.ax.add_collection(LineCollection(list(lines), **pen.line), autolim=False)
        self._key[pen.label] = Line2D([], [], **pen.line)

    def boxes(self, boxes: ArrayLike, pen: Pen) -> None:
        """One box or several, as left, top, right and bottom."""
        rings = []
        for left, top, right, bottom in np.asarray(boxes).reshape(-1, 4):
            rings.append([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
        self.lines(rings, pen)

    def border(self, mask: np.ndarray, pen: Pen) -> None:
        """The border of a bool mask."""
        stretch = np.divide(self._frame, size_of(mask))
        contours = find_contours(np.pad(mask, 1).astype(float), 0.5)  # as (row, column) of the padded mask
        self.lines([(contour[:, ::-1] - 0.5) * stretch for contour in contours], pen)

    def dots(self, points: ArrayLike, pen: Pen) -> None:
        """Points (N, 2) as (x, y)."""
        xs, ys = np.asarray(points).reshape(-1, 2).T
        look: dict[str, Any] = {"color": pen.colour, "markersize": 2.5 * pen.width, "markeredgewidth": 0.5}
        (self._key[pen.label],) = self.ax.plot(xs, ys, "o", markeredgecolor="black", **look)

    def tint(self, mask: np.ndarray, pen: Pen) -> None:
        """The pixels of a bool mask, under a veil of colour."""
        patch = Patch(facecolor=pen.colour, edgecolor="black", linewidth=0.5)
        veil = np.zeros((*mask.shape, 4))
        veil[mask] = patch.get_facecolor()
        width, height = self._frame
        self.ax.imshow(veil, alpha=_TINT, extent=(0, width, height, 0))
        self._key[pen.label] = patch


class Plate:
    """Panels are added from left to right, with `picture` and `chart`.

    Args:
        title: What the plate shows.
        source: Which image or data it shows, for the title.
        widths: Each panel's width, relative to the others'.
        shape: The narrowest panel's height over its width.
    """

    def __init__(self, title: str, source: str, widths: Sequence[float], shape: float = 0.75) -> None:
        self._title = title
        self._key: dict[str, Any] = {}
        narrowest_inches = _WIDTH_INCHES * min(widths) / sum(widths)
        height_inches = min(shape * narrowest_inches, _TALLEST_INCHES) + _TEXT_INCHES
        self.figure = Figure((_WIDTH_INCHES, height_inches), layout=ConstrainedLayoutEngine(h_pad=_PAD_INCHES))
        heading = f"{title} ({source})" if source else title
        self.figure.suptitle(heading, fontsize=11, weight="bold", parse_math=False)
        self._free = list(self.figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0])

    def chart(self, title: str, x_label: str = "", y_label: str = "") -> Axes:
        """The next panel, as plain axes. Whatever is drawn there with a `label` joins the key."""
        ax = self._free.pop(0)
        ax.set_title(title, fontsize=9.5, parse_math=False)
        ax.set_xlabel(x_label, fontsize=9)
        ax.set_ylabel(y_label, fontsize=9)
        ax.tick_params(labelsize=8)
        ax.spines[["top", "right"]].set_visible(False)
        return ax

    def picture(self, title: str, pixels: ArrayLike, frame: Size | None = None) -> Picture:
        """The next panel, as a picture.

        Args:
            title: It stands above the panel.
            pixels: An RGB image (H, W, 3); or a map (H, W), drawn from black for 0 to white for its largest value.
            frame: The width and height in which boxes and points are given. By default it is the image's own.
        """
        values = np.asarray(pixels)
        width, height = frame or size_of(values)
        ax = self.chart(title)
        ax.imshow(values, cmap="gray", vmin=0, vmax=max(values.max(), 1e-6), extent=(0, width, height, 0))
        ax.set(xlim=(0, width), ylim=(height, 0), xticks=[], yticks=[])
        ax.spines[:].set_visible(False)
        return Picture(ax, (width, height), self._key)

    def explain(self, label: str, colour: str) -> None:
        """Add a colour to the key that no pen has drawn, such as the white of a map."""
        self._key[label] = Patch(facecolor=colour, edgecolor="black", linewidth=0.5)

    def shown(self) -> Shown:
        """The finished plate, as a notebook output."""
        key = dict(self._key)
        for ax in self.figure.axes:
            handles, labels = ax.get_legend_handles_labels()
            key.update(zip(labels, handles, strict=True))
        if key:
            rows = 1 if len("".join(key)) <= _KEY_CHARACTERS else 2
            columns = math.ceil(len(key) / rows)
            self.figure.legend(key.values(), key, loc="outside lower center", ncols=columns, frameon=False, fontsize=9)
        return Shown(self._title, picture=rendered(self.figure, "jpeg"))


def with_seams(image: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """An image with thin white lines between superpixels, whose `labels` (h, w) may be of a smaller copy."""
    rows, columns = (np.arange(new) * old // new for new, old in zip(image.shape[:2], labels.shape, strict=True))
    return drawing.seams(image, labels[np.ix_(rows, columns)])
