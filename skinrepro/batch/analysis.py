"""`skinrepro.analyse`: one photograph's mask, confidence and measurements."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from skinrepro.compact.segmenter import model_in
from skinrepro.imaging import drawing
from skinrepro.imaging.decoding import LONG_SIDE, Picture
from skinrepro.imaging.encoding import encoded
from skinrepro.imaging.masks import touches_frame
from skinrepro.imaging.measurements import checked_scale, measure, tight_sizes
from skinrepro.imaging.outline import UNFAMILIAR, Outline, Segmenter, read_for_segmenting
from skinrepro.imaging.sizes import Size, shrink, size_of
from skinrepro.methods import MethodChoice, segmenter
from skinrepro.support.pages import captioned_pictures

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NO_LESION = "no lesion found"
_COLOUR_SIDE = 256  # the colour is measured on a copy of this size
_SAME_LESION = 0.3  # a tight outline with less of itself inside the mask is of something else


def _status_of(outline: Outline, mask: np.ndarray) -> str:
    if outline.unjudged:
        return outline.unjudged
    if outline.is_unfamiliar:
        return UNFAMILIAR
    return "ok" if mask.any() else NO_LESION


def _tight_area_px(image: np.ndarray, size: Size, outline: Outline, mask: np.ndarray) -> int:
    """The area within the lesion's visible edge, at full size. The shipped model finds it for methods that can't."""
    if not mask.any():
        return 0
    if outline.edge:
        return int(np.count_nonzero(outline.edge().mask(size)))
    edge = model_in().edge_of(image, outline).mask(size)
    area_px = int(np.count_nonzero(edge))
    is_this_lesion = np.count_nonzero(edge & mask) >= _SAME_LESION * area_px
    return area_px if is_this_lesion else 0


@dataclass(frozen=True, eq=False)
class Analysis:
    """What was found in one photograph. In a notebook it shows itself as an overlay.

    Attributes:
        status: "ok", "no lesion found", "unlike the training images", "too dark to judge" or "too bright to judge".
        confidence: From 0 to 1, or NaN if the method has none.
        note: Anything else that the user should know.
        measurements: Sizes, shape and colour by the names of measurements.csv; NaN if there is no lesion.
        mask: bool (H, W), at the photograph's full size.
        overlay: The border on a copy of at most 768 px.
    """

    status: str
    confidence: float
    note: str
    measurements: dict[str, float] = field(repr=False)
    mask: np.ndarray = field(repr=False)
    overlay: np.ndarray = field(repr=False)

    @classmethod
    def of(cls, image: np.ndarray, size: Size, outline: Outline, mm_per_pixel: float | None) -> Analysis:
        """Measure an outline. `image` is the photograph at any size, and `size` its full one."""
        mask = outline.mask(size)
        notes = [outline.note] if outline.note else []
        if touches_frame(mask):
            notes.append("the lesion is cut by the frame")
        small = shrink(image, LONG_SIDE)
        measurements = measure(shrink(image, _COLOUR_SIDE), mask, mm_per_pixel)
        tight_area_px = _tight_area_px(small, size, outline, mask)
        return cls(
            status=_status_of(outline, mask),
            confidence=outline.confidence,
            note="; ".join(notes),
            measurements=measurements | tight_sizes(tight_area_px, mm_per_pixel),
            mask=mask,
            overlay=drawing.contour(small, outline.mask(size_of(small))),
        )

    def row(self) -> dict[str, Any]:
        """Its columns of measurements.csv."""
        width, height = size_of(self.mask)
        described = {"status": self.status, "confidence": self.confidence, "width_px": width, "height_px": height}
        return {**described, **self.measurements, "note": self.note}

    def summary(self) -> str:
        """The result in a line."""
        if self.status != "ok":
            return f"{self.status.capitalize()}."
        unit, digits = ("mm", 1) if "diameter_mm" in self.measurements else ("px", 0)
        parts = [f"Diameter {self.measurements[f'diameter_{unit}']:.{digits}f} {unit}"]
        if not math.isnan(self.confidence):
            parts.append(f"confidence {self.confidence:.2f}")
        return "; ".join(filter(None, [*parts, self.note])) + "."

    def plot(self) -> Figure:
        """The overlay under its summary, as a matplotlib figure."""
        from matplotlib.figure import Figure

        figure = Figure(layout="constrained")
        ax = figure.subplots()
        ax.imshow(self.overlay)
        ax.set_title(self.summary(), parse_math=False)
        ax.axis("off")
        return figure

    def _repr_html_(self) -> str:
        return captioned_pictures(self.summary(), {"The lesion's border, in green": encoded(self.overlay)})


def analysed(find: Segmenter, picture: Picture, mm_per_pixel: float | None) -> Analysis:
    """`analyse` with a method that is already loaded."""
    image, size = read_for_segmenting(picture, find)
    return Analysis.of(image, size, find(image), mm_per_pixel)


def analyse(
    image: Picture,
    method: MethodChoice = "default",
    weights: str | Path | None = None,
    mm_per_pixel: float | None = None,
) -> Analysis:
    """Find the lesion in one photograph, and measure it.

    Args:
        image: An RGB uint8 array (H, W, 3), a PIL image, or a picture file.
        method: As for `segment`.
        weights: A run folder or a weights file. None means the shipped weights.
        mm_per_pixel: The photograph's scale, for sizes in millimetres.
    """
    checked_scale(mm_per_pixel)
    return analysed(segmenter(method, weights), image, mm_per_pixel)
